"""Label-error detection by cross-validation: each word is judged by a model that did not see it."""

from typing import Any, NamedTuple

import numpy as np

from chaintag._support.arrays import Floats, Integers
from chaintag._support.progress import added_up, counted
from chaintag._support.threads import thread_map
from chaintag.chain import Chain
from chaintag.chain.calibration import fit_temperature
from chaintag.data.duplicates import folds
from chaintag.formats import sentences_of
from chaintag.models import Run
from chaintag.models.kinds import KINDS
from chaintag.review.label_noise import HeldOut, doubts
from chaintag.training.dataset import Wanted, read_dataset

_FOLDS = 5
_WHOLE = 200  # words; a longer sentence is shown only around each suspect
_CONTEXT = 20


class Suspect(NamedTuple):
    file: str | None
    line: int | None
    sentence: int  # its number in the corpus, from 0, as the word's is in it
    position: int
    word: str
    tag: str
    suggested: str
    probability: float  # that the tag is wrong, and the suggestion right
    words: list[str]  # the sentence or, of a long one, the part around the word
    offset: int = 0  # the position of the first of those


def audit(source: Any, scheme: str, run: Run) -> list[Suspect]:
    sentences = list(counted(sentences_of(source), run.progress, "Reading sentences"))
    corpus, tagged, *_ = read_dataset(sentences, Wanted(scheme=scheme))
    labels, offsets = corpus.labels[0], corpus.offsets
    if labels.layer.edits is not None:
        raise ValueError("an audit is of tags, not of lemmas; `evaluate` shows their errors")
    parts = corpus.folds(_FOLDS)
    if len(parts) < 2:  # one sentence may have most of the words
        parts = folds(corpus.originals, np.arange(len(offsets)), _FOLDS)
    if len(parts) < 2:
        raise ValueError("an audit needs several different sentences, to judge each by the others")
    steps = added_up(run.progress, len(parts))

    def unseen(n: int) -> tuple[Chain, Integers]:
        seen = corpus.part(np.setdiff1d(np.arange(len(offsets) - 1), parts[n]))
        (model,) = KINDS["crf"].fit(seen, None, Run(run.seed, 1, steps[n], [1.0]))
        return model.chain(corpus.part(parts[n]).batch, 1), corpus.words_of(np.sort(parts[n]))

    chains = thread_map(unseen, range(len(parts)), run.threads)
    temperature = fit_temperature([(chain, labels.tags[words]) for chain, words in chains])
    held_out = (HeldOut(x, labels.tags[x], _marginals(chain, temperature)) for chain, x in chains)
    layer = labels.layer
    is_outside = layer.spans.label[:-1] < 0 if layer.scheme else np.zeros(len(layer.tags), bool)
    numbers = np.flatnonzero([bool(sentence.words) for sentence in sentences])[tagged]
    suspects = []
    for word, best, probability in doubts(held_out, is_outside):
        owner = int(np.searchsorted(offsets, word, side="right")) - 1
        number, index = int(numbers[owner]), int(word - offsets[owner])
        sentence, tags = sentences[number], layer.tags
        if (tag := sentence.tags[index] or tags[labels.tags[word]]) != tags[best]:
            words, first = sentence.words, 0
            if len(words) > _WHOLE:
                first = max(index - _CONTEXT, 0)
                words = words[first : index + _CONTEXT + 1]
            file = (sentence.schema and sentence.schema.file) or None
            place = file, sentence.line_of(index), number, index, sentence.words[index]
            suspects.append(Suspect(*place, tag, tags[best], probability, words, first))
    return suspects


def _marginals(chain: Chain, temperature: float) -> Floats:
    moves = chain.moves.at_temperature(temperature)
    return Chain.from_moves(chain.emissions / temperature, moves, chain.offsets).marginals()
