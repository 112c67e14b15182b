"""The five ways to choose one tagging from a chain."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from chaintag.arguments import seed_or_random
from chaintag.arrays import Floats, Integers
from chaintag.chain import Chain, GibbsResult, Moves
from chaintag.chain.chain import check_sweeps
from chaintag.models import Model

DECODERS = ("viterbi", "max-marginal", "gibbs", "gibbs-sample", "naive")


class Sweeps(NamedTuple):
    """The settings of a Gibbs run."""

    sweeps: int
    burn_in: int
    seed: int

    @classmethod
    def checked(cls, sweeps: int, burn_in: int | None, seed: int | None) -> "Sweeps":
        return cls(*check_sweeps(sweeps, burn_in), seed_or_random(seed))


def check_decoder(decoder: str) -> str:
    if decoder not in DECODERS:
        raise ValueError(f"decoder must be one of {', '.join(DECODERS)}, not {decoder!r}")
    return decoder


class Decoding:
    """Decodes one chain, sharing work between decoders. `legal` scores a scheme's moves 0."""

    def __init__(self, chain: Chain, model: Model, legal: Moves | None, sweeps: Sweeps) -> None:
        self.chain, self._model, self._legal, self._sweeps = chain, model, legal, sweeps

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
        if self._legal is None:
            return np.asarray(scores.argmax(axis=1), np.int64)
        return Chain._from_parts(scores, self._legal, self.chain._offsets, 1).viterbi()[0]
