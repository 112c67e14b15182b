"""The figures behind one sentence's tags."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Floats
from chaintag.chain import Chain
from chaintag.tagger import Tagger

_TAGGINGS = 5
_SWEEP_COUNTS = tuple(2**power for power in range(1, 13))
_RUNS = 8


class Choice(NamedTuple):
    word: str
    tag: str
    confidence: float
    rival: str | None
    rival_confidence: float | None


@dataclass(frozen=True)
class Explanation:
    tagset: list[str]
    chain: Chain
    marginals: Floats
    choices: list[Choice]
    taggings: list[tuple[list[str], float]]  # with their probabilities, best first

    def gibbs_errors(self) -> dict[int, float]:
        """By number of sweeps: the largest error in any marginal, as a mean over a few runs."""

        def error(sweeps: int, seed: int) -> float:
            estimate = self.chain.gibbs(sweeps=sweeps, samples=0, seed=seed).marginals
            return float(np.abs(estimate - self.marginals).max())

        return {n: sum(error(n, seed) for seed in range(_RUNS)) / _RUNS for n in _SWEEP_COUNTS}


def explain_sentence(tagger: Tagger, words: list[str]) -> Explanation:
    tagset, chain = tagger.tagset, tagger.chain([words])
    marginals = chain.marginals()
    choices = []
    for word, tag, row in zip(words, chain.viterbi()[0].tolist(), marginals, strict=True):
        rival = next((k for k in np.argsort(-row)[:2].tolist() if k != tag and row[k] > 0), None)
        runner_up = (None, None) if rival is None else (tagset[rival], float(row[rival]))
        choices.append(Choice(word, tagset[tag], float(row[tag]), *runner_up))
    taggings = [(tags, math.exp(log_prob)) for tags, log_prob in tagger.nbest(words, _TAGGINGS)]
    return Explanation(tagset, chain, marginals, choices, taggings)
