"""The five ways to choose one tagging from a chain."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from chaintag._support.arguments import seed_or_random
from chaintag._support.arrays import Floats, Integers
from chaintag.chain import Chain, GibbsResult
from chaintag.chain.chain import DEFAULT_SWEEPS, check_sweeps
from chaintag.data import Batch
from chaintag.models import Model

DECODERS = ("viterbi", "max-marginal", "gibbs", "gibbs-sample", "naive")


class Sweeps(NamedTuple):
    """The settings of a Gibbs run."""

    sweeps: int = DEFAULT_SWEEPS
    burn_in: int | None = None
    seed: int = 0

    @classmethod
    def checked(cls, sweeps: int, burn_in: int | None, seed: int | None) -> "Sweeps":
        return cls(*check_sweeps(sweeps, burn_in), seed_or_random(seed))


def check_decoder(decoder: str) -> str:
    if decoder not in DECODERS:
        raise ValueError(f"decoder must be one of {', '.join(DECODERS)}, not {decoder!r}")
    return decoder


class Decoding:
    """Decodes one batch with one model, sharing work between decoders."""

    def __init__(
        self, model: Model, batch: Batch, sweeps: Sweeps, threads: int | None = None
    ) -> None:
        self.batch, self.chain = batch, model.chain(batch, threads)
        self._model, self._sweeps = model, sweeps

    def named(self, tags: Integers) -> list[list[str]]:
        return self.batch.named(tags, self._model.layer.tags)

    def tags(self, decoder: str) -> Integers:
        if decoder == "viterbi":
            return self.chain.viterbi()[0]
        if decoder == "max-marginal":
            return self._best_per_word(self.marginals)
        if decoder == "gibbs":
            return self._best_per_word(self._one_run.marginals)
        if decoder == "gibbs-sample":
            return np.asarray(self._one_run.samples[0])
        return self._best_per_word(self._model.naive_scores(self.chain.emissions))

    def confidences(self, tags: Integers) -> Floats:
        return np.minimum(self.marginals[np.arange(len(tags)), tags], 1)

    def samples(self, n: int, method: str) -> Integers:
        if method not in ("exact", "gibbs"):
            raise ValueError(f"method must be exact or gibbs, not {method!r}")
        if method == "exact":
            return self.chain.sample(n, seed=self._sweeps.seed)
        return self._gibbs(n).samples

    def _gibbs(self, samples: int) -> GibbsResult:
        sweeps, burn_in, seed = self._sweeps
        return self.chain.gibbs(
            sweeps=sweeps, burn_in=burn_in, samples=samples, init=self.tags("naive"), seed=seed
        )

    @cached_property
    def marginals(self) -> Floats:
        return self.chain.marginals()

    @cached_property
    def _one_run(self) -> GibbsResult:
        return self._gibbs(1)

    def _best_per_word(self, scores: Floats) -> Integers:
        """Each word's best tag or, under a scheme, the legal tagging with the best sum."""
        if self._model.layer.scheme is None:
            return np.asarray(scores.argmax(axis=1), np.int64)
        legal = self._model.legal_moves
        return Chain.from_moves(scores, legal, self.batch.offsets, threads=1).viterbi()[0]
