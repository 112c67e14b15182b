"""The chain kernels beside hmmlearn and a plain Python sampler, from the arrays to the result."""

import random
from collections.abc import Iterator
from functools import partial

import numpy as np
from hmmlearn import _hmmc
from measure import best_times, print_table, versus

from chaintag import Chain
from chaintag.chain import builds

LENGTH = 24
SWEEPS = 200


class Problem:
    """Log probabilities of an HMM, in both the forms that the contenders take."""

    def __init__(
        self, n_tags: int, n_sentences: int, length: int = LENGTH, spread: int = 0
    ) -> None:
        generator = np.random.default_rng(0)
        self.start = generator.dirichlet(np.ones(n_tags))
        self.transitions = generator.dirichlet(np.ones(n_tags), n_tags)
        self.lengths = length + generator.integers(-spread, spread + 1, n_sentences)
        emissions = generator.normal(-5, 2, (self.lengths.sum(), n_tags))
        self.sentences = np.split(emissions, self.lengths.cumsum()[:-1])
        self.emissions = {width: emissions.astype(width) for width in ("float32", "float64")}
        self.n_words = len(emissions)

    def run(self, method: str, width: str, threads: int = 1, **options: int) -> object:
        moves = np.log(self.transitions), np.log(self.start)
        chain = Chain(self.emissions[width], *moves, lengths=self.lengths, threads=threads)
        return getattr(chain, method)(**options)

    def hmmlearn_viterbi(self) -> object:
        return [_hmmc.viterbi(self.start, self.transitions, rows) for rows in self.sentences]

    def hmmlearn_log_z(self) -> object:
        forward = partial(_hmmc.forward_scaling, self.start, self.transitions)
        return [forward(np.exp(rows))[0] for rows in self.sentences]

    def python_gibbs(self) -> object:
        """Draws only, with every exponential taken beforehand; ours also sums marginals."""
        tagset = range(len(self.start))
        out_of = [*self.transitions.tolist(), self.start.tolist()]
        into = [*self.transitions.T.tolist(), [1.0] * len(tagset)]
        results = []
        for rows in self.sentences:
            odds = np.exp(rows).tolist()
            tags = [*rows.argmax(axis=1).tolist(), len(tagset)]
            for _ in range(SWEEPS):
                for t, row in enumerate(odds):
                    factors = zip(out_of[tags[t - 1]], row, into[tags[t + 1]], strict=False)
                    tags[t] = random.choices(tagset, [a * b * c for a, b, c in factors])[0]
            results.append(tags)
        return results


def compare(n_tags: int) -> Iterator[list[object]]:
    large, small = Problem(n_tags, 1000, spread=LENGTH - 1), Problem(n_tags, 16)
    for name, problem, method, options, peer, theirs in (
        ("Viterbi", large, "viterbi", {}, "hmmlearn", large.hmmlearn_viterbi),
        ("log Z", large, "log_partition", {}, "hmmlearn", large.hmmlearn_log_z),
        ("Gibbs", small, "gibbs", {"sweeps": SWEEPS}, "plain Python", small.python_gibbs),
    ):
        ours = (partial(problem.run, method, width, **options) for width in problem.emissions)
        narrow, wide, peer_time = best_times(*ours, theirs, rounds=5 if options else 50)
        count = problem.n_words * options.get("sweeps", 1)
        yield [name, n_tags, peer, *versus(count, wide, peer_time), f"{peer_time / narrow:.1f}x"]


def many_tags() -> list[object]:
    problem = Problem(1024, 16)
    ours = (partial(problem.run, "log_partition", width) for width in problem.emissions)
    narrow, wide, theirs = best_times(*ours, problem.hmmlearn_log_z, rounds=5)
    return [
        "log Z",
        "1,024",
        "hmmlearn",
        *versus(problem.n_words, wide, theirs),
        f"{theirs / narrow:.1f}x",
    ]


def thread_gains() -> Iterator[list[object]]:
    problem = Problem(17, 40_000)
    for method, options in (("viterbi", {}), ("marginals", {}), ("gibbs", {"sweeps": 100})):
        work = (partial(problem.run, method, "float32", threads, **options) for threads in (2, 1))
        yield [method, *versus(problem.n_words, *best_times(*work, rounds=5 if options else 50))]


if __name__ == "__main__":
    print(f"Kernels: {builds.NAME}. Rates are words, or Gibbs updates, a second.")
    print_table(
        ["Work", "Tags", "Peer", "Ours, float64", "Theirs", "Ratio", "Ratio, float32"],
        [*(row for n_tags in (4, 17, 49) for row in compare(n_tags)), many_tags()],
    )
    print_table(["960,000 words, 17 tags", "Two threads", "One thread", "Ratio"], thread_gains())
