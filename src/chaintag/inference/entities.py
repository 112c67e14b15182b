"""Spans with their exact probabilities: those of a tagging, or all that are likely enough."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Booleans, Floats, Integers, distinct, edges
from chaintag.chain import Chain
from chaintag.data import Layer
from chaintag.data.marks import BEGIN, INSIDE
from chaintag.data.spans import Spans, SpanTags


class Entity(NamedTuple):
    label: str
    start: int
    end: int  # exclusive
    probability: float


class SpanProbabilities:
    """P(a span has exactly these words and this type), summed over all taggings of a chain."""

    def __init__(self, chain: Chain, tags: SpanTags) -> None:
        scores = chain.emissions.astype(np.float64), chain.transitions, chain.start, chain.stop
        self._chain, self._tags = Chain(*scores, lengths=chain.lengths), tags

    @cached_property
    def _marginals(self) -> Floats:
        return self._chain.marginals()

    @cached_property
    def _ahead(self) -> Floats:
        """[t, k]: the log sum over all ways to end the sentence, from tag k's emission at t on."""
        chain = self._chain
        scores = chain.emissions[::-1], chain.transitions.T, chain.stop, chain.start
        return Chain(*scores, lengths=chain.lengths[::-1]).forward()[::-1]

    @cached_property
    def _is_last(self) -> Booleans:
        is_last = np.zeros(len(self._chain.emissions), bool)
        is_last[edges(self._chain.offsets)[1]] = True
        return is_last

    # Given the words, the tags are a Markov chain. Its moves that extend a span are
    #   stay[t, i, j] = exp(transitions[i, j] + ahead[t + 1, j] - ahead[t, i] + emissions[t, i])
    def _stay(self, words: Integers, own: Integers) -> Floats:
        """[words, own, own]. Nothing stays past the end of a sentence."""
        chain, stay = self._chain, np.zeros((len(words), len(own), len(own)))
        inner = ~self._is_last[words]
        here, after = np.ix_(words[inner], own), np.ix_(words[inner] + 1, own)
        extends = self._tags.continues(own[:, None], own)
        moves = np.where(extends, chain.transitions[np.ix_(own, own)], -np.inf)
        with np.errstate(invalid="ignore", over="ignore"):  # where a tag is impossible anyway
            rest = self._ahead[here] - chain.emissions[here]
            stay[inner] = np.exp(moves + self._ahead[after][:, None] - rest[:, :, None])
        return np.nan_to_num(stay, posinf=0)

    # open[first] = marginals[first] - marginals[first - 1] @ stay[first - 1]
    # open[t + 1] = open[t] @ stay[t]        P(span from first to t) = sum(open[t] - open[t + 1])
    def _grown(
        self, firsts: Integers, label: int, floors: Floats
    ) -> Iterator[tuple[Integers, Integers, Floats]]:
        """Which of the spans from `firsts` could end at which word, and how likely that is.

        One is given up once it is less likely than its floor to have got so far.
        """
        own, which, words = (
            np.flatnonzero(self._tags.label == label),
            np.arange(len(firsts)),
            firsts,
        )
        before = self._marginals[np.ix_(firsts - 1, own)]
        entered = np.einsum("ni,nij->nj", before, self._stay(firsts - 1, own))
        mass = (self._marginals[np.ix_(firsts, own)] - entered).clip(0)
        while (alive := mass.sum(axis=1) >= floors[which]).any():
            which, words, mass = which[alive], words[alive], mass[alive]
            onward = np.einsum("ni,nij->nj", mass, self._stay(words, own))
            yield which, words, (mass.sum(axis=1) - onward.sum(axis=1)).clip(0, 1)
            words, mass = words + 1, onward

    def of(self, spans: Spans) -> Floats:
        result = np.zeros(len(spans.first))
        for label in distinct(spans.label).tolist():
            chosen = np.flatnonzero(spans.label == label)
            floors = np.full(len(chosen), 1e-300)
            for which, words, probabilities in self._grown(spans.first[chosen], label, floors):
                ends = words == spans.last[chosen[which]]
                result[chosen[which[ends]]], floors[which[ends]] = probabilities[ends], np.inf
        return result

    def at_least(self, threshold: float) -> Spans:
        """In order. Of those that overlap, the likeliest is kept."""
        found: list[tuple[float, int, int, int]] = []
        for label in range(len(self._tags.labels)):
            inside = self._marginals[:, self._tags.label[:-1] == label].sum(axis=1)
            firsts = np.flatnonzero(inside >= threshold)
            for which, words, p in self._grown(firsts, label, np.full(len(firsts), threshold)):
                rows = zip((-p).tolist(), firsts[which].tolist(), words.tolist(), strict=True)
                found += ((*row, label) for row in rows if -row[0] >= threshold)
        taken, kept = np.zeros(len(self._marginals), bool), []
        for _, first, last, label in sorted(found):
            if not taken[first : last + 1].any():
                taken[first : last + 1] = True
                kept.append((first, last, label))
        return Spans(*np.array(sorted(kept), np.int64).reshape(-1, 3).T)


def tags_for(spans: Spans, layer: Layer, offsets: Integers) -> Integers:
    """The tagging that has just those spans, as nearly as the layer's tags can write it."""
    own = layer.spans
    if not (own.label[:-1] < 0).any():
        raise ValueError("`threshold=` needs a model with a tag for what lies outside the spans")
    # First in IOB2, with the numbers 2 * label and 2 * label + 1, and O last.
    plain = SpanTags([*(f"{x}-{n}" for n in range(len(own.labels)) for x in "BI"), "O"])
    tags = np.full(offsets[-1], len(plain.tagset) - 1)
    for first, last, label in zip(*(part.tolist() for part in spans), strict=True):
        tags[first : last + 1], tags[first] = 2 * label + 1, 2 * label
    scheme = "IOE2" if layer.scheme == "IOE" else layer.scheme or ""
    roles = plain.right_roles(tags, distinct(offsets), scheme)
    numbers = np.empty((len(own.labels) + 1, own.role.max() + 1), np.int64)
    for role in (None, INSIDE, BEGIN):  # a stand-in, for a role that has no tag of its own
        chosen = np.flatnonzero(own.role[:-1] == role) if role else np.arange(len(layer.tags))
        numbers[own.label[chosen]] = chosen[:, None]
    numbers[own.label[:-1], own.role[:-1]] = np.arange(len(layer.tags))
    return np.asarray(numbers[tags // 2, roles])
