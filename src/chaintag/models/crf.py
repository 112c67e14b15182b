"""A linear-chain CRF over built-in features that assume no language."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from chaintag.arguments import real_number, whole_number
from chaintag.arrays import Array, Floats, Integers, split_evenly
from chaintag.chain import Chain, Moves
from chaintag.chain.calibration import fit_sharpness
from chaintag.features._scorer import SumScorer
from chaintag.features._spelling import ATTRIBUTES
from chaintag.features._templates import Templates
from chaintag.features.learning import Examples, Schedule, learn
from chaintag.features.weights import Weights
from chaintag.modelfile import Record
from chaintag.models import ambiguity
from chaintag.models.base import Model
from chaintag.models.training_set import TrainingSet
from chaintag.progress import Progress

TEMPLATES = [
    # The word itself.
    *("", "form", "plain", "shape", "length case", "coda", "second_last"),
    *("prefix1", "prefix2", "prefix3", "prefix4"),
    *("suffix1", "suffix2", "suffix3", "suffix4", "suffix5"),
    *("suffix1 case", "suffix2 case", "suffix1 length"),
    *("class", "plain_class case", "stem_class ending"),
    *("first_part", "last_part", "first_class", "last_class"),
    # One neighbour.
    *("plain[-1]", "shape[-1]", "suffix2[-1]", "suffix3[-1]", "plain_class[-1]"),
    *("plain[+1]", "shape[+1]", "suffix2[+1]", "suffix3[+1]", "plain_class[+1]"),
    *("plain[-2]", "plain[+2]", "plain_class[-2]", "plain_class[+2]"),
    # Several words. Only these cost a look-up for every token.
    *("plain[-2] plain[-1]", "plain[-1] plain", "plain plain[+1]", "plain[+1] plain[+2]"),
    *("plain_class[-1] plain", "plain plain_class[+1]"),
    *("plain_class[-2] plain_class[-1]", "plain_class[+1] plain_class[+2]"),
    *("shape[-1] shape shape[+1]", "casing case case[-1]"),
]
_FOLDS = 10
_BATCH_WORDS = 8192
_MARGIN = 4.0


class Crf(Model):
    kind = "crf"

    def __init__(
        self,
        words: list[str],
        moves: Moves,
        templates: list[str],
        classes: Integers,
        weights: Weights,
    ) -> None:
        super().__init__(words, moves)
        self._templates, self._classes, self._weights = templates, classes, weights
        speller = ambiguity.speller(words, classes)
        self._scorer = SumScorer(self.lexicon, speller, weights.lookup(moves), templates)

    @classmethod
    def train(
        cls,
        corpus: TrainingSet,
        dev: TrainingSet | None,
        seed: int,
        progress: Progress,
        *,
        epochs: int = 10,
        learning_rate: float = 0.08,
        dropout: float = 0.25,
    ) -> "Crf":
        schedule = Schedule(
            whole_number("epochs", epochs, least=1),
            real_number("learning_rate", learning_rate, positive=True, below=10),
            real_number("dropout", dropout, below=1),
            _MARGIN,
        )
        classes = ambiguity.AmbiguityClasses(corpus)
        keys = _training_keys(corpus, classes, progress)
        examples = Examples(keys, len(TEMPLATES), corpus.tags, corpus.offsets)
        weights, moves = learn(
            examples, corpus.legal, schedule, seed, progress, calibrate=dev is None
        )
        model = cls(corpus.vocabulary, moves, TEMPLATES, classes.by_word(), weights)
        return model if dev is None else model._calibrated(dev)

    def _calibrated(self, dev: TrainingSet) -> "Crf":
        emissions, offsets = self.score(dev.sentences())
        sharpness = fit_sharpness(Chain._from_parts(emissions, self.moves, offsets), dev.tags)
        weights = self._weights._replace(values=self._weights.values * np.float16(sharpness))
        moves = self.moves.times(sharpness)
        return Crf(self.lexicon.words, moves, self._templates, self._classes, weights)

    @classmethod
    def from_record(cls, record: Record, words: list[str], moves: Moves) -> "Crf":
        classes = record.array("classes", np.int32, len(words), 2)
        weights = Weights.from_record(record.part("weights"), moves.n_tags)
        return cls(words, moves, record.strings("templates"), classes, weights)

    def fields(self) -> dict[str, Any]:
        weights = self._weights._asdict()
        return {"templates": self._templates, "classes": self._classes, "weights": weights}

    def score(self, sentences: list[list[str]]) -> tuple[Floats, Integers]:
        return self._scorer.score(sentences)


def _training_keys(
    corpus: TrainingSet, classes: ambiguity.AmbiguityClasses, progress: Progress
) -> Iterator[Array]:
    """Each tenth of the corpus gets its classes from the rest, as new text will.

    So the model learns how far to trust a class, and what to do for a word that has none.
    """
    templates = Templates(TEMPLATES, ATTRIBUTES)
    folds = split_evenly(corpus.offsets, _FOLDS)
    for done, fold in enumerate(folds, 1):
        offsets = corpus.offsets[fold.start : fold.stop + 1]
        words = slice(offsets[0], offsets[-1])
        types, rows = np.unique(corpus.words[words], return_inverse=True)
        spellings = [corpus.vocabulary[n] for n in types.tolist()]
        attributes = classes.speller_without(words).attributes(spellings)
        offsets = offsets - offsets[0]
        for batch in split_evenly(offsets, len(rows) // _BATCH_WORDS):
            bounds = offsets[batch.start : batch.stop + 1]
            batch_rows = rows[bounds[0] : bounds[-1]].astype(np.int32)
            yield templates.keys(attributes, batch_rows, bounds - bounds[0])
        progress("Finding features", done, len(folds))
