"""What every kind of model provides."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from chaintag._support.arrays import Floats, Integers
from chaintag._support.progress import Progress
from chaintag.chain import Chain, Moves
from chaintag.data import Batch, Layer
from chaintag.data.annotations import LabelledSpans
from chaintag.data.batch import Needs
from chaintag.data.spans import SpanTags
from chaintag.features.lexicon import Lexicon
from chaintag.models.mentions import add_support
from chaintag.models.resources import NO_RESOURCES, Resources
from chaintag.models.span_probabilities import SpanProbabilities
from chaintag.models.state import Counts, LayerState
from chaintag.storage import Fields

if TYPE_CHECKING:
    from chaintag.encoder import WordEncoder
    from chaintag.models.nesting import Nesting

RULES_ALONE = "rules"  # the kind of a model that has nothing else
OF_ENCODER = "the encoder"  # among the reasons for a score


class Run(NamedTuple):
    """The settings of training that every kind takes."""

    seed: int
    threads: int | None
    progress: Progress
    temperatures: Sequence[float] | None = None  # for each layer, if they are known already
    resources: Resources = NO_RESOURCES
    bases: Sequence["Model | None"] = ()  # for each layer, the model to fine-tune
    most_weights: int | None = None  # for each layer of a model that can be pruned

    def base_of(self, layer: int) -> Any:
        return self.bases[layer] if self.bases else None


class Model(ABC):
    """Scores one layer. A tagger's models are trained and loaded together, and share a lexicon."""

    kind: ClassVar[str]
    # A classmethod: (corpus: TrainingSet, dev: TrainingSet | None, run: Run, *, its options),
    # which returns a model for each of the corpus's layers.
    fit: ClassVar[Callable[..., Sequence["Model"]]]
    # Another: (shared: Record, layers: Sequence[tuple[LayerState, Record]]), which returns the
    # models whose `shared_fields` and `fields` those are.
    load: ClassVar[Callable[..., Sequence["Model"]]]
    # Whether it gains from scoring small batches in several threads.
    scores_in_threads = True

    resources = NO_RESOURCES
    encoder: "WordEncoder | None" = None  # that of its resources, if this layer has weights for it
    helpers: tuple["Model", ...] = ()  # whose tags it reads
    nesting: "Nesting | None" = None  # finds the spans inside those of its tags

    def __init__(self, state: LayerState, lexicon: Lexicon) -> None:
        self.state, self.layer, self.lexicon = state, state.layer, lexicon
        self.moves = Moves.from_square(state.calibrated_moves())
        self.needs = Needs(documents=state.agreement > 0)

    @property
    def without_rules(self) -> "Model":
        return self

    @property
    def all_types(self) -> list[str]:
        """Of span, at any depth."""
        labels = self.layer.spans.labels if self.layer.scheme else []
        return sorted({*labels, *self.nesting.model.types}) if self.nesting else labels

    @property
    def types(self) -> list[str]:
        """Without the hidden ones."""
        return [x for x in self.all_types if x not in self.state.hidden_types]

    def hiding(self, types: Iterable[str]) -> "Model":
        """A copy that shares its weights, and hides just those types."""
        model = copy.copy(self)
        model.state = self.state._replace(hidden_types=tuple(types))
        for name in ("spans", "span_probabilities", "unhidden"):
            vars(model).pop(name, None)
        return model

    @cached_property
    def unhidden(self) -> "Model":
        return self.hiding(())

    def use_span_bonus(self, bonus: float) -> None:
        """At the end of training."""
        self.state = self.state._replace(span_bonus=bonus)
        self.moves = Moves.from_square(self.state.calibrated_moves())
        vars(self).pop("span_probabilities", None)

    def matches(self, batch: Batch) -> LabelledSpans | None:
        """Those of its rules, if it has any."""
        return None

    def use_mentions(self, agreement: float) -> None:
        """The last step of training."""
        self.state = self.state._replace(agreement=agreement)
        self.needs = self.needs._replace(documents=self.needs.documents or agreement > 0)

    def shared_fields(self) -> Fields:
        """What a model file holds once for all the layers."""
        return {"words": self.lexicon.words}

    @abstractmethod
    def fields(self) -> Fields:
        """What it holds for this layer, besides the state."""

    @abstractmethod
    def emissions(self, batch: Batch) -> Floats:
        """[N, K] in float32, divided by the temperature."""

    def scores(self, batch: Batch, threads: int | None = None) -> Floats:
        """The emissions, with what a word's other mentions add to them."""
        emissions = self.emissions(batch)
        if self.state.agreement and batch.has_longer_documents():
            first = Chain.from_moves(emissions, self.moves, batch.offsets, threads=threads)
            add_support(batch, emissions, first.marginals(), self.layer.spans, self.state.agreement)
        return emissions

    def best_tags(self, batch: Batch) -> Integers | None:
        """If its words are independent, so that it can find them without a chain."""
        return None

    def chain(self, batch: Batch, threads: int | None = None) -> Chain:
        return self.chain_on(self.scores(batch, threads), batch, threads)

    def chain_on(self, emissions: Floats, batch: Batch, threads: int | None) -> Chain:
        return Chain.from_moves(
            emissions,
            self.moves,
            batch.offsets,
            threads=threads,
            first_sentence=batch.first_sentence,
        )

    @cached_property
    def spans(self) -> SpanTags:
        """As its layer's, without the hidden types."""
        return SpanTags(self.layer.tags, self.layer.scheme, self.state.hidden_types)

    @cached_property
    def span_probabilities(self) -> SpanProbabilities:
        return SpanProbabilities(self.moves, self.spans)

    @cached_property
    def legal_moves(self) -> Moves:
        """Scores of 0 for whatever the layer's scheme allows."""
        return Moves.from_square(self.layer.legal.scores())

    def commonest_words(self, n: int) -> dict[str, list[str]]:
        """For each tag, in training."""
        found: dict[str, list[str]] = {tag: [] for tag in self.layer.tags}
        pairs = self.state.counts.word_tags
        order = np.argsort(-pairs.values, kind="stable")
        for word, tag in np.column_stack([pairs.entry_keys(), pairs.tags])[order].tolist():
            if len(words := found[self.layer.tags[tag]]) < n:
                words += self.lexicon.words[word : word + 1]
        return found

    def counts_for(self, layer: Layer) -> Counts:
        """Its own, in the terms of a layer with more tags."""
        (words, moves), numbers = self.state.counts, self.layer.numbers_in(layer)
        if (words.keys >= len(self.lexicon.words)).any() or (moves.keys >= len(numbers)).any():
            raise ValueError("the counts in the model of `base=` do not fit its words or tags")
        moves = moves._replace(keys=numbers[moves.keys].astype(np.int32))
        return Counts(*(x._replace(tags=numbers[x.tags]) for x in (words, moves)))

    def reasons(self, batch: Batch) -> dict[str, Floats]:
        """What each of its feature templates adds to the emissions, if it has such."""
        return {}

    def naive_scores(self, emissions: Floats) -> Floats:
        """How each word's tags rank when the neighbouring tags are ignored."""
        return emissions
