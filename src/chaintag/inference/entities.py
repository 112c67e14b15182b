"""The spans of a best tagging, each with its exact probability."""

from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Floats
from chaintag.chain import Chain
from chaintag.data.spans import SpanTags


class Entity(NamedTuple):
    label: str
    start: int
    end: int  # exclusive
    probability: float


# P(span) = Z(taggings with exactly this span) / Z. Those taggings enter the span by a move that
# opens it, stay by moves that extend it, and leave by one that does not. Forward and backward
# scores sum up all that lies outside, so the span needs only a short chain of its own.
def find_entities(chain: Chain, tags: SpanTags) -> list[Entity]:
    """For a chain of one sentence."""
    emissions, transitions = (
        chain.emissions.astype(np.float64),
        chain.transitions.astype(np.float64),
    )
    start, stop, n_words = chain.start, chain.stop, len(emissions)
    spans = tags.find(chain.viterbi()[0], np.array([0, n_words]))
    if not len(spans.first):
        return []
    whole = Chain(emissions, transitions, start, stop)
    alpha, log_z = whole.forward(), whole.log_partition()[0]
    beta = Chain(emissions[::-1], transitions.T, stop, start).forward()[::-1]
    every = np.arange(len(start))
    extends = tags.continues(every[:, None], every)
    within, across = (
        np.where(extends, transitions, -np.inf),
        np.where(extends, -np.inf, transitions),
    )

    entities = []
    for first, last, label in zip(*(part.tolist() for part in spans), strict=True):
        own = np.flatnonzero(tags.label == label)
        enter = _sum_over(alpha[first - 1], across[:, own]) if first else start[own]
        leave = _sum_over(beta[last + 1], across[own].T) if last + 1 < n_words else stop[own]
        span = Chain(emissions[first : last + 1, own], within[np.ix_(own, own)], enter, leave)
        probability = min(float(np.exp(span.log_partition()[0] - log_z)), 1.0)
        entities.append(Entity(tags.labels[label], first, last + 1, probability))
    return entities


def _sum_over(scores: Floats, moves: Floats) -> Floats:
    return np.asarray(np.logaddexp.reduce(scores[:, None] + moves, axis=0))
