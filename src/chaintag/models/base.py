"""What every kind of model provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

from chaintag.arrays import Booleans, Floats, Integers
from chaintag.chain import Moves
from chaintag.features._lexicon import Lexicon
from chaintag.modelfile import Record


class Model(ABC):
    kind: ClassVar[str]
    # A classmethod: train(corpus: TrainingSet, dev: TrainingSet | None, seed, progress, **options)
    train: ClassVar[Callable[..., "Model"]]
    # Whether `score` gains from being called on small batches in several threads.
    scores_in_threads: ClassVar[bool] = True

    def __init__(self, words: list[str], moves: Moves) -> None:
        self.lexicon = Lexicon(words)
        self.moves = moves

    @classmethod
    @abstractmethod
    def from_record(cls, record: Record, words: list[str], moves: Moves) -> "Model":
        """The model whose `fields` these are."""

    @abstractmethod
    def fields(self) -> dict[str, Any]:
        """What a model file holds besides the words and the moves."""

    @abstractmethod
    def score(self, sentences: list[list[str]]) -> tuple[Floats, Integers]:
        """float32 emissions [N, K], and the sentences' offsets."""

    def naive_scores(self, emissions: Floats) -> Floats:
        """How each word's tags rank when the neighbouring tags are ignored."""
        return emissions

    def knows(self, sentences: list[list[str]]) -> Booleans:
        """Whether each word was seen in training."""
        return self.lexicon.numbers(sentences)[0] < len(self.lexicon.words)
