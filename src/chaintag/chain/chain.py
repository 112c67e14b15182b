"""`Chain`: the distribution over tag paths that a set of scores defines."""

from collections.abc import Callable
from typing import NamedTuple, NoReturn, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from chaintag._support.arguments import seed_or_random, whole_number
from chaintag._support.arrays import (
    Booleans,
    Floats,
    Integers,
    edges,
    offsets_from,
    read_only,
    split_evenly,
)
from chaintag._support.limits import MAX_SAMPLED_TAGS
from chaintag._support.threads import check_threads, thread_map
from chaintag.chain import checks
from chaintag.chain.moves import Moves

Result = TypeVar("Result")

DEFAULT_SWEEPS = 1000
_OPERATIONS_PER_TASK = 8_000_000  # some tenths of a millisecond: more than waking a thread costs
_FEW_SCORES = 1024  # a short text a call is common, and cannot pay for any sharing
_MOST_TASKS = 32
_BUNDLE, _LONGEST_BUNDLED = 16, 255  # kernels take so many short sentences in one pass
_ENOUGH_TO_BUNDLE = 256  # among so many sentences, most find others of like length
_FEW_TASKS = 4
_FAR_FROM_ZERO = 1e4  # beside such a score, float32 loses differences of a thousandth
_MOST_PAIR_COUNTS = 2**25  # each task sums transition counts into a matrix of its own


class NoPathError(ValueError):
    """Every tagging of a sentence is forbidden."""


class ExpectedCounts(NamedTuple):
    """The gradient of sum_b weights[b] * log Z_b with respect to each array of scores."""

    emissions: Floats
    transitions: Floats
    start: Floats
    stop: Floats
    log_partition: Floats


class LikelihoodGradient(NamedTuple):
    """The gradient of sum_b weights[b] * log p(labels_b) with respect to each array of scores."""

    emissions: Floats
    transitions: Floats
    start: Floats
    stop: Floats
    log_likelihood: Floats


class GibbsResult(NamedTuple):
    samples: Integers  # [samples, N]
    marginals: Floats  # [N, K]


def check_sweeps(sweeps: int, burn_in: int | None) -> tuple[int, int]:
    sweeps = whole_number("sweeps", sweeps, least=1)
    burn_in = sweeps // 2 if burn_in is None else whole_number("burn_in", burn_in)
    if burn_in >= sweeps:
        raise ValueError(f"burn_in must be less than sweeps ({sweeps}), not {burn_in}")
    return sweeps, burn_in


class Chain:
    """A batch of linear chains: N words in B sentences, with K tags.

    `emissions` is [N, K], sentences end to end, and its float width sets that of the results.
    `transitions[i, j]` scores going from tag i to tag j. A score of -inf forbids.
    `lengths=None` means one sentence. `threads=None` uses the cores when a batch is worth it.
    The scores are read-only: for other scores, make another chain.
    """

    __slots__ = ("_emissions", "_first_sentence", "_moves", "_offsets", "_threads")

    def __init__(
        self,
        emissions: ArrayLike,
        transitions: ArrayLike,
        start: ArrayLike | None = None,
        stop: ArrayLike | None = None,
        *,
        lengths: ArrayLike | None = None,
        threads: int | None = None,
    ) -> None:
        self._threads = check_threads(threads)
        self._emissions = checks.emission_scores(emissions, threads).view()
        n_words, n_tags = self._emissions.shape
        self._moves = Moves(n_tags, transitions, start, stop, dtype=self._emissions.dtype.type)
        self._offsets = checks.offsets_of_lengths(lengths, n_words)
        self._first_sentence = 0

    @classmethod
    def from_moves(
        cls,
        emissions: ArrayLike,
        moves: Moves,
        offsets: ArrayLike | None = None,
        *,
        threads: int | None = None,
        first_sentence: int = 0,
    ) -> "Chain":
        """A chain on moves that are laid out already, whose float width it takes.

        Sentence b is emissions[offsets[b]:offsets[b + 1]]. `first_sentence` places the batch in
        a longer stream, whose random draws and sentence numbers it then shares.
        """
        if not isinstance(moves, Moves):
            raise TypeError(f"moves must be a Moves, not {type(moves).__name__}")
        chain = cls.__new__(cls)
        ready = moves.kernels.adopt(emissions, offsets)
        chain._emissions, chain._offsets = ready or checks.scores_and_offsets(
            emissions, offsets, moves
        )
        chain._moves, chain._threads = moves, None if threads is None else check_threads(threads)
        is_first = type(first_sentence) is int and first_sentence == 0
        chain._first_sentence = 0 if is_first else whole_number("first_sentence", first_sentence)
        return chain

    def __repr__(self) -> str:
        n_words, n_tags = self._emissions.shape
        return f"<Chain: {self._n_sentences} sentences, {n_words} words, {n_tags} tags>"

    @property
    def emissions(self) -> Floats:
        return read_only(self._emissions)

    @property
    def moves(self) -> Moves:
        return self._moves

    @property
    def transitions(self) -> Floats:
        return self._moves.transitions

    @property
    def start(self) -> Floats:
        return self._moves.start

    @property
    def stop(self) -> Floats:
        return self._moves.stop

    @property
    def offsets(self) -> Integers:
        """[B + 1]: where each sentence starts, and where the last one ends."""
        return read_only(self._offsets.copy())

    @property
    def lengths(self) -> Integers:
        return read_only(np.diff(self._offsets))

    def log_partition(self) -> Floats:
        """log Z of each sentence, [B] in float64; -inf where no path is possible."""
        return self._forward_backward(None, None, None)

    def forward(self) -> Floats:
        """log alpha, [N, K]: the total score of all beginnings that end in each tag."""
        log_alpha = np.empty(self._emissions.shape)
        self._forward_backward_in_log_space(log_alpha=log_alpha)
        return log_alpha.astype(self._emissions.dtype, copy=False)

    def path_score(self, tags: ArrayLike) -> Floats:
        """The score of the given tags [N] in each sentence, [B] in float64."""
        path = checks.tag_numbers("tags", tags, len(self._emissions))
        scores = np.empty(self._n_sentences)
        self._moves.kernels.path_score(self._emissions, self._offsets, path, scores)
        return scores

    def viterbi(self) -> tuple[Integers, Floats]:
        """The best tags [N] and their scores [B]. Ties go to the lower tag."""
        emissions, offsets, viterbi = self._emissions, self._offsets, self._moves.kernels.viterbi
        tags, scores = np.empty(len(emissions), np.int64), np.empty(len(offsets) - 1)
        if len(scores) == 1 or emissions.size < _FEW_SCORES:
            ordinary = viterbi(emissions, offsets, tags, scores)
        else:
            ordinary = all(
                self._map(lambda own, b: viterbi(emissions, own, tags, scores[b]), bundles=True)
            )
        if not ordinary:
            if (levelled := self.levelled()) is not self:
                best = levelled.viterbi()[0]
                return best, self.path_score(best)
            if np.isneginf(scores).any():
                self._raise_no_path()
            if (narrow := self._too_narrow_for(tags)).any():  # the others keep their paths
                wide = self._in_float64().viterbi()[0]
                np.copyto(tags, wide, where=np.repeat(narrow, self.lengths))
                return tags, self.path_score(tags)
        return tags, scores

    def marginals(self) -> Floats:
        """The probability of each tag at each word, [N, K]."""
        marginals = np.empty(self._emissions.shape, self._emissions.dtype)
        self._forward_backward(None, marginals, None)
        return marginals

    def expected_counts(self, weights: ArrayLike | None = None) -> ExpectedCounts:
        """The gradient of sum_b weights[b] * log Z_b, and log Z itself, in one pass."""
        checked = None if weights is None else checks.sentence_weights(weights, self._n_sentences)
        marginals = np.empty_like(self._emissions)
        pair_counts = np.zeros((self._moves.n_tags,) * 2)
        log_z = self._forward_backward(checked, marginals, pair_counts)
        dtype = marginals.dtype
        start, stop = (
            np.add.reduce(marginals.take(words, 0), 0, np.float64).astype(dtype)
            for words in edges(self._offsets)
        )
        return ExpectedCounts(marginals, pair_counts.astype(dtype, copy=False), start, stop, log_z)

    def constrain(self, allowed: ArrayLike) -> "Chain":
        """This chain, limited to the tags where `allowed` [N, K] is true."""
        mask = checks.allowed_tags(allowed, self._emissions.shape)
        emissions = np.full_like(self._emissions, -np.inf)
        np.copyto(emissions, self._emissions, where=mask.astype(bool, copy=False))
        return self._with_emissions(emissions)

    def log_likelihood(self, labels: ArrayLike) -> Floats:
        """log p(labels), [B] in float64. `labels` are tags [N], or the tags allowed [N, K]."""
        log_z = self.log_partition()
        if (levelled := self.levelled(log_z)) is not self:
            return levelled.log_likelihood(labels)
        if log_z.min(initial=0) == -np.inf:
            self._raise_no_path()
        is_partial = np.ndim(labels) == 2
        gold = self.constrain(labels).log_partition() if is_partial else self.path_score(labels)
        return np.minimum(gold - log_z, 0)

    def likelihood_gradient(
        self, labels: ArrayLike, weights: ArrayLike | None = None
    ) -> LikelihoodGradient:
        """The gradient of sum_b weights[b] * log p(labels_b): their counts less those expected."""
        n_sentences = self._n_sentences
        shares = checks.sentence_weights(
            np.ones(n_sentences) if weights is None else weights, n_sentences
        )
        *counts, log_z = self.expected_counts(-shares)
        if (levelled := self.levelled(log_z)) is not self:
            return levelled.likelihood_gradient(labels, weights)
        if np.ndim(labels) == 2:
            *labelled, gold = self.constrain(labels).expected_counts(shares)
            counts = [a + b for a, b in zip(counts, labelled, strict=True)]
        else:
            path = checks.tag_numbers("tags", labels, len(self._emissions))
            gold = self.path_score(path)
            self._moves.kernels.add_path_counts(counts[0], self._offsets, path, shares, *counts[1:])
        return LikelihoodGradient._make([*counts, np.minimum(gold - log_z, 0)])

    def entropy(self) -> Floats:
        """The entropy of each sentence's distribution over paths, in nats: [B] in float64."""
        entropy = np.zeros(self._n_sentences)
        if np.isneginf(self.levelled()._forward_backward_in_log_space(entropy=entropy)).any():
            self._raise_no_path()
        return entropy

    def nbest(self, n: int) -> list[list[tuple[Integers, float]]]:
        """For each sentence, up to `n` possible paths as (tags, score), best first."""
        n = whole_number("n", n, least=1)
        emissions = (levelled := self.levelled())._emissions
        parts = self._map(lambda offsets, _: self._moves.kernels.nbest(emissions, offsets, n))
        ranked = [paths for part in parts for paths in part]
        if any(paths[0][1] == -np.inf for paths in ranked):
            self._raise_no_path()
        if ranked and levelled._too_narrow_for(np.concatenate([x[0][0] for x in ranked])).any():
            return self._in_float64().nbest(n)
        # The search ranks in the emissions' float width, but scores are summed in float64.
        ranked = [sorted(paths, key=lambda path: -path[1]) for paths in ranked]
        if emissions is self._emissions:
            return ranked
        levels = np.split(self._levels().astype(np.float64), self._offsets[1:-1])
        rows = zip(ranked, levels, strict=True)
        return [[(tags, score + float(own.sum())) for tags, score in paths] for paths, own in rows]

    def sample(self, n: int, *, seed: int | None = None) -> Integers:
        """`n` exact, independent draws of every sentence's tags: [n, N]."""
        samples = self._new_samples("n", n)
        seed = seed_or_random(seed)
        emissions, sample = self.levelled()._float64_emissions(), self._moves.log_kernels.sample

        def draw(offsets: Integers, b: slice) -> bool:
            return sample(emissions, offsets, seed, self._first_sentence + b.start, samples)

        if not all(self._map(draw, 16 * (self._moves.n_tags + len(samples)))):
            self._raise_no_path()
        return samples

    def gibbs(
        self,
        *,
        sweeps: int = DEFAULT_SWEEPS,
        burn_in: int | None = None,
        samples: int = 5,
        init: ArrayLike | None = None,
        block: int | None = None,
        seed: int | None = None,
    ) -> GibbsResult:
        """Approximate samples and marginals from the sweeps that follow `burn_in` (default: half).

        Sweeps start from `init` [N] (default: the best emissions), or from the best path in a
        sentence where that is forbidden. `block` words are redrawn together: by default one, or
        the whole sentence if some move is forbidden, since any shorter block can be trapped.
        """
        sweeps, burn_in = check_sweeps(sweeps, burn_in)
        drawn = self._new_samples("samples", samples)
        seed = seed_or_random(seed)
        if block is None:
            block = max(len(self._emissions), 2) if self._moves.constrained else 1
        size = whole_number("block", block, least=1)
        start = self._possible_start(init)
        sample_sweeps = np.random.default_rng(seed).integers(burn_in, sweeps, len(drawn))
        rows = np.argsort(sample_sweeps, kind="stable").astype(np.int64)
        kernels = self._moves.kernels if size == 1 else self._moves.log_kernels
        emissions = self._emissions if size == 1 else self.levelled()._float64_emissions()
        marginals = np.empty_like(emissions)

        def run(offsets: Integers, b: slice) -> None:
            first = self._first_sentence + b.start
            outputs = (sample_sweeps[rows], rows, drawn, marginals)
            kernels.gibbs(emissions, offsets, start, size, sweeps, burn_in, seed, first, *outputs)

        self._map(run, 8 * sweeps)
        return GibbsResult(drawn, marginals.astype(self._emissions.dtype, copy=False))

    @property
    def _n_sentences(self) -> int:
        return len(self._offsets) - 1

    def _levels(self, words: Integers | slice = slice(None)) -> Floats:
        """The top of each row that lies far from 0, and 0 for the others."""
        tops = self._emissions[words].max(axis=1)
        return np.asarray(np.where((np.abs(tops) > _FAR_FROM_ZERO) & (tops > -np.inf), tops, 0))

    def levelled(self, totals: Floats | None = None) -> "Chain":
        """The same distribution, with 0 atop each row that a mask such as -1e9 has sunk.

        The sentences' `totals` may show at little cost that there are none.
        """
        if totals is not None and np.abs(totals).max(initial=0) < _FAR_FROM_ZERO:
            return self
        if not (levels := self._levels()).any():
            return self
        with np.errstate(over="ignore"):
            return self._with_emissions(self._emissions - levels[:, None])

    def _too_narrow_for(self, best: Integers) -> Booleans:
        """By sentence. Forbidden moves may force even the best path through a mask such as -1e9."""
        scores = self._emissions[np.arange(len(best)), best]
        is_far = (np.abs(scores) > _FAR_FROM_ZERO) & (scores.dtype == np.float32)
        n_before = offsets_from(is_far.astype(np.int64))[self._offsets]
        return n_before[1:] > n_before[:-1]

    def _in_float64(self) -> "Chain":
        moves = self._moves
        wide = Moves(moves.n_tags, moves.transitions, moves.start, moves.stop, dtype=np.float64)
        return self._with_emissions(self._float64_emissions(), wide)

    def _with_emissions(self, emissions: Floats, moves: Moves | None = None) -> "Chain":
        return Chain.from_moves(
            emissions,
            moves or self._moves,
            self._offsets,
            threads=self._threads,
            first_sentence=self._first_sentence,
        )

    def _float64_emissions(self) -> Floats:
        return self._emissions.astype(np.float64, copy=False)

    def _map(
        self,
        task: Callable[[Integers, slice], Result],
        operations_per_score: int = 0,
        bundles: bool = False,
    ) -> list[Result]:
        """Call task(offsets, sentences) on runs of sentences, which are long if it `bundles` them.

        The runs do not depend on the number of threads, so neither does any sum over them.
        """
        offsets, n_tags = self._offsets, self._moves.n_tags
        n_sentences = most = len(offsets) - 1
        if bundles and n_sentences >= max(_BUNDLE, len(self._emissions) / _LONGEST_BUNDLED):
            most = max(n_sentences // _ENOUGH_TO_BUNDLE, min(n_sentences // _BUNDLE, _FEW_TASKS))
        operations = self._emissions.size * (operations_per_score or n_tags + 32)
        n_tasks = min(operations // _OPERATIONS_PER_TASK, most)
        if n_tasks < 2:
            return [task(offsets, slice(0, None))]
        runs = split_evenly(offsets, min(n_tasks, _MOST_TASKS, _MOST_PAIR_COUNTS // n_tags**2))
        return thread_map(lambda b: task(offsets[b.start : b.stop + 1], b), runs, self._threads)

    def _forward_backward(
        self, weights: Floats | None, marginals: Floats | None, pair_counts: Floats | None
    ) -> Floats:
        """Fill the arrays given and return log Z, redoing in log space what underflows."""
        log_z = np.empty(len(self._offsets) - 1)
        if len(log_z) == 1 or self._emissions.size < _FEW_SCORES:
            self._run_forward_backward(self._offsets, weights, log_z, marginals, pair_counts)
            return log_z

        def run(offsets: Integers, b: slice) -> Floats | None:
            counts = None if pair_counts is None else np.zeros(pair_counts.shape)
            shares = None if weights is None else weights[b]
            self._run_forward_backward(offsets, shares, log_z[b], marginals, counts)
            return counts

        for counts in self._map(run, bundles=True):
            if pair_counts is not None and counts is not None:
                pair_counts += counts
        return log_z

    def _run_forward_backward(
        self,
        offsets: Integers,
        weights: Floats | None,
        log_z: Floats,
        marginals: Floats | None,
        pair_counts: Floats | None,
    ) -> None:
        kernel = self._moves.kernels.forward_backward
        if kernel(self._emissions, offsets, weights, log_z, marginals, pair_counts):
            return
        failed, lengths = np.isnan(log_z), np.diff(offsets)
        words = offsets[0] + np.flatnonzero(np.repeat(failed, lengths))
        levels = self._levels(words)
        emissions = self._emissions[words].astype(np.float64, copy=False) - levels[:, None]
        exact_log_z = np.empty(np.count_nonzero(failed))
        exact_marginals = None if marginals is None else np.empty_like(emissions)
        self._moves.log_kernels.forward_backward_in_log_space(
            emissions,
            offsets_from(lengths[failed]),
            None if weights is None else weights[failed],
            exact_log_z,
            marginals=exact_marginals,
            pair_counts=pair_counts,
        )
        log_z[failed] = exact_log_z + np.add.reduceat(
            levels, offsets_from(lengths[failed])[:-1], dtype=np.float64
        )
        if marginals is not None:
            if np.isneginf(exact_log_z).any():
                self._raise_no_path()
            marginals[words] = exact_marginals

    def _forward_backward_in_log_space(
        self, log_alpha: Floats | None = None, entropy: Floats | None = None
    ) -> Floats:
        log_z = np.empty(self._n_sentences)
        emissions = self._float64_emissions()
        kernel = self._moves.log_kernels.forward_backward_in_log_space

        def run(offsets: Integers, b: slice) -> None:
            entropies = None if entropy is None else entropy[b]
            kernel(emissions, offsets, None, log_z[b], log_alpha=log_alpha, entropy=entropies)

        self._map(run, 16 * self._moves.n_tags)
        return log_z

    def _new_samples(self, name: str, n: int) -> Integers:
        n_words = len(self._emissions)
        n = whole_number(name, n, most=MAX_SAMPLED_TAGS // max(n_words, 1))
        return np.empty((n, n_words), np.int64)

    def _possible_start(self, init: ArrayLike | None) -> Integers:
        chosen = self._emissions.argmax(axis=1) if init is None else init
        tags = checks.tag_numbers("init", chosen, len(self._emissions))
        forbidden = np.isneginf(self.path_score(tags))
        if forbidden.any():
            np.copyto(tags, self.viterbi()[0], where=np.repeat(forbidden, self.lengths))
        return tags

    def _raise_no_path(self) -> NoReturn:
        impossible = np.flatnonzero(np.isneginf(self.log_partition()))
        if not len(impossible):
            raise ValueError(f"the scores are too low to add up in {self._emissions.dtype}")
        sentence = self._first_sentence + impossible[0]
        raise NoPathError(f"sentence {sentence} has no possible path: every tagging scores -inf")
