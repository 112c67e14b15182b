"""Label-error detection by cross-validation: each word is judged by a model that did not see it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from chaintag._support.arrays import Integers
from chaintag._support.progress import added_up, counted
from chaintag._support.threads import thread_map
from chaintag.chain import Chain
from chaintag.chain.calibration import fit_temperature
from chaintag.data.duplicates import folds
from chaintag.formats import sentences_of
from chaintag.models import Run
from chaintag.models.kinds import KINDS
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
    probability: float  # of the suggestion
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
    found = [_doubted(chain, temperature, words, labels.tags[words]) for chain, words in chains]
    numbers = np.flatnonzero([bool(sentence.words) for sentence in sentences])[tagged]
    suspects = []
    for _, word, best, probability in sorted(row for rows in found for row in rows):
        owner = int(np.searchsorted(offsets, word, side="right")) - 1
        number, index = int(numbers[owner]), int(word - offsets[owner])
        sentence, tags = sentences[number], labels.layer.tags
        if (tag := sentence.tags[index] or tags[labels.tags[word]]) != tags[best]:
            words, first = sentence.words, 0
            if len(words) > _WHOLE:
                first = max(index - _CONTEXT, 0)
                words = words[first : index + _CONTEXT + 1]
            file = (sentence.schema and sentence.schema.file) or None
            place = file, sentence.line_of(index), number, index, sentence.words[index]
            suspects.append(Suspect(*place, tag, tags[best], min(probability, 1.0), words, first))
    return suspects


def _doubted(chain: Chain, temperature: float, words: Integers, gold: Integers) -> Iterator[Any]:
    """Each word that has a likelier tag, as (rank, word, that tag, its probability)."""
    moves = chain.moves.at_temperature(temperature)
    marginals = Chain.from_moves(chain.emissions / temperature, moves, chain.offsets).marginals()
    rows = np.flatnonzero((gold >= 0) & (marginals.argmax(axis=1) != gold))
    best, own = marginals[rows].argmax(axis=1), marginals[rows, gold[rows]].astype(np.float64)
    columns = -marginals[rows, best] / own.clip(1e-30), words[rows], best, marginals[rows, best]
    return zip(*(column.tolist() for column in columns), strict=True)
