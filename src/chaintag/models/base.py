"""What every kind of model provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple

from chaintag._support.arrays import Floats
from chaintag._support.progress import Progress
from chaintag.chain import Chain, Moves
from chaintag.data import Batch
from chaintag.data.batch import Needs
from chaintag.features.lexicon import Lexicon
from chaintag.models.state import LayerState
from chaintag.storage import Record
from chaintag.storage.record import Fields


class Run(NamedTuple):
    """The settings of training that every kind takes."""

    seed: int
    threads: int | None
    progress: Progress
    temperatures: Sequence[float] | None = None  # for each layer, if they are known already


class Model(ABC):
    """Scores one layer. A tagger's models are trained and loaded together, and share a lexicon."""

    kind: ClassVar[str]
    # A classmethod: (corpus: TrainingSet, dev: TrainingSet | None, run: Run, *, its options),
    # which returns a model for each of the corpus's layers.
    train: ClassVar[Callable[..., Sequence["Model"]]]
    reads_columns: ClassVar[bool] = False
    # Whether it gains from scoring small batches in several threads.
    scores_in_threads: ClassVar[bool] = True
    # From so many words on, or with a dev corpus, it fits its own temperatures as it trains.
    # Otherwise it is first trained on up to `most_folds` parts of the corpus, to find them.
    calibrates_itself_from: ClassVar[int | None] = None
    most_folds: ClassVar[int] = 5

    needs = Needs()

    def __init__(self, state: LayerState, lexicon: Lexicon) -> None:
        self.state, self.layer, self.lexicon = state, state.layer, lexicon
        self.moves = Moves.from_square(state.moves / state.temperature)

    @classmethod
    @abstractmethod
    def load(cls, shared: Record, layers: Sequence[tuple[LayerState, Record]]) -> Sequence["Model"]:
        """The models whose `shared_fields` and `fields` these are."""

    def shared_fields(self) -> Fields:
        """What a model file holds once for all the layers."""
        return {"words": self.lexicon.words}

    @abstractmethod
    def fields(self) -> Fields:
        """What it holds for this layer, besides the state."""

    @abstractmethod
    def emissions(self, batch: Batch) -> Floats:
        """[N, K] in float32, divided by the temperature."""

    def chain(self, batch: Batch, threads: int | None = None) -> Chain:
        return Chain.from_moves(
            self.emissions(batch),
            self.moves,
            batch.offsets,
            threads=threads,
            first_sentence=batch.first_sentence,
        )

    @cached_property
    def legal_moves(self) -> Moves:
        """Scores of 0 for whatever the layer's scheme allows."""
        return Moves.from_square(self.layer.legal.scores())

    def naive_scores(self, emissions: Floats) -> Floats:
        """How each word's tags rank when the neighbouring tags are ignored."""
        return emissions
