"""The five ways to choose one tagging from a chain."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from chaintag._support.arguments import real_number, seed_or_random
from chaintag._support.arrays import Floats, Integers
from chaintag.chain import Chain, GibbsResult
from chaintag.chain.chain import DEFAULT_SWEEPS, check_sweeps
from chaintag.data import Batch
from chaintag.data.annotations import LabelledSpans, values_of
from chaintag.data.taggings import tags_for
from chaintag.inference.entities import Entity, by_sentence
from chaintag.models import Model

DECODERS = ("viterbi", "max-marginal", "gibbs", "gibbs-sample", "naive")
_LEAST_THRESHOLD = 0.001


class DecodingOptions(NamedTuple):
    """The settings of a Gibbs run, and the least probability of a span if that is to decide."""

    sweeps: int = DEFAULT_SWEEPS
    burn_in: int | None = None
    seed: int = 0
    threshold: float | None = None

    @classmethod
    def checked(
        cls,
        sweeps: int = DEFAULT_SWEEPS,
        burn_in: int | None = None,
        seed: int | None = 0,
        threshold: float | None = None,
    ) -> "DecodingOptions":
        if (
            threshold is not None
            and not _LEAST_THRESHOLD <= real_number("threshold", threshold) <= 1
        ):
            raise ValueError(f"threshold must be from {_LEAST_THRESHOLD} to 1, not {threshold}")
        return cls(*check_sweeps(sweeps, burn_in), seed_or_random(seed), threshold)


def check_decoder(decoder: str) -> str:
    if decoder not in DECODERS:
        raise ValueError(f"decoder must be one of {', '.join(DECODERS)}, not {decoder!r}")
    return decoder


def confidences_of(marginals: Floats, tags: Integers) -> Floats:
    return np.minimum(marginals[np.arange(len(tags)), tags], 1)


def _confidences(chain: Chain, tags: Integers) -> Floats:
    return confidences_of(chain.marginals(), tags)


class Decoding:
    """Decodes one batch with one model, sharing work between decoders."""

    def __init__(
        self, model: Model, batch: Batch, options: DecodingOptions, threads: int | None = None
    ) -> None:
        self.batch, self.model, self.options, self.threads = batch, model, options, threads
        self._chain: Chain | None = None

    @property
    def chain(self) -> Chain:
        if self._chain is None:
            self._emissions = self._scores()
            self._chain = self.model.chain_on(self._emissions, self.batch, self.threads)
        return self._chain

    def _scores(self) -> Floats:
        return self.model.scores(self.batch, self.threads)

    @property
    def emissions(self) -> Floats:
        _ = self.chain
        return self._emissions

    def named(self, tags: Integers) -> list[list[str]]:
        """Each sentence's values: its tags, or the lemmas that they make."""
        layer, batch = self.model.layer, self.batch
        if layer.edits is None:
            return batch.named(tags, layer.tags)
        return values_of(layer, batch.types, tags).by_sentence(batch.offsets)

    def tags(self, decoder: str) -> Integers:
        return self._decoded(decoder)

    def _decoded(self, decoder: str) -> Integers:
        if decoder == "viterbi":
            if self.options.threshold is not None and self.model.layer.scheme is not None:
                if not (self.model.layer.spans.label[:-1] < 0).any():
                    raise ValueError(
                        "`threshold=` needs a model with a tag for what lies outside the spans"
                    )
                return tags_for(self.spans(decoder).spans, self.model.layer, self.batch.offsets)
            best = self.model.best_tags(self.batch) if self._chain is None else None
            return self.chain.viterbi()[0] if best is None else best
        if decoder == "max-marginal":
            return self._best_per_word(self.marginals)
        if decoder == "gibbs":
            return self._best_per_word(self._one_run.marginals)
        if decoder == "gibbs-sample":
            return np.asarray(self._one_run.samples[0])
        return self._best_per_word(self.model.naive_scores(self.emissions))

    def entities(self, decoder: str = "viterbi") -> list[list[Entity]]:
        return by_sentence(self.all_spans(decoder), self.batch.offsets)

    def spans(self, decoder: str) -> LabelledSpans:
        """Those of its tags, with their probabilities."""
        return self._spans_of(self.model, decoder)

    def all_spans(self, decoder: str) -> LabelledSpans:
        """With the inner ones, which a hidden type may hold too."""
        model, threshold = self.model, self.options.threshold
        if model.nesting is None:
            return self.spans(decoder)
        outer, matches = self._spans_of(model.unhidden, decoder), model.matches(self.batch)
        parts = [outer, *model.nesting.inside(self.batch, outer, threshold)]
        if matches is not None:
            parts = [matches, *(x.taken(~x.spans.cross(matches.spans)) for x in parts)]
        return LabelledSpans.merged(parts, model.all_types).without(model.state.hidden_types)

    def found_by(self, find: Callable[["Decoding"], LabelledSpans]) -> LabelledSpans:
        """The spans that `find` makes of the words as the model reads them."""
        return find(self)

    def _spans_of(self, model: Model, decoder: str) -> LabelledSpans:
        threshold, offsets = self.options.threshold, self.batch.offsets
        if decoder == "viterbi" and threshold is not None:
            spans, found = model.span_probabilities.at_least(self.emissions, offsets, threshold)
        else:
            spans = model.spans.find(self._decoded(decoder), offsets)
            found = model.span_probabilities.of(self.emissions, offsets, spans)
        return LabelledSpans(spans, found, model.layer.spans.labels)

    def word_marginals(self) -> Floats:
        """Those that go with `tags`."""
        return self.marginals

    def confidences(self, tags: Integers) -> Floats:
        return confidences_of(self.marginals, tags)

    def confidences_later(self, tags: Integers) -> Callable[[], Floats]:
        """It keeps the scores, but not the rest of the batch."""
        return partial(_confidences, self.chain, tags)

    def samples(self, n: int, method: str) -> Integers:
        if method not in ("exact", "gibbs"):
            raise ValueError(f"method must be exact or gibbs, not {method!r}")
        if method == "exact":
            return self.chain.sample(n, seed=self.options.seed)
        return self._gibbs(n).samples

    def _gibbs(self, samples: int) -> GibbsResult:
        sweeps, burn_in, seed, _ = self.options
        return self.chain.gibbs(
            sweeps=sweeps, burn_in=burn_in, samples=samples, init=self._decoded("naive"), seed=seed
        )

    @cached_property
    def marginals(self) -> Floats:
        return self.chain.marginals()

    @cached_property
    def _one_run(self) -> GibbsResult:
        return self._gibbs(1)

    def _best_per_word(self, scores: Floats) -> Integers:
        """Each word's best tag or, under a scheme, the legal tagging with the best sum."""
        if self.model.layer.scheme is None:
            return np.asarray(scores.argmax(axis=1), np.int64)
        legal = self.model.legal_moves
        return Chain.from_moves(scores, legal, self.batch.offsets, threads=1).viterbi()[0]
