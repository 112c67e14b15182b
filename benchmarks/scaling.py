"""How the kernels' cost grows with tags and length, and how near it is to the processor's limit.

The limit is the rate of multiply-adds that BLAS reaches on a large matrix product, on one thread.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from measure import best_times, print_table
from threadpoolctl import threadpool_info, threadpool_limits

from chaintag import Chain

SWEEPS = 50
# The multiply-adds, or add-and-max pairs, that each recurrence needs for one word of K tags.
NEEDED = {
    "viterbi": lambda k: k * k,
    "log_partition": lambda k: k * k,
    "marginals": lambda k: 2 * k * k,
    "expected_counts": lambda k: 3 * k * k,
    "gibbs": lambda k: 4 * k,
}


def nanoseconds_a_word(n_tags: int, length: int) -> list[float]:
    """In float32 on one thread; for Gibbs, for one update."""
    generator = np.random.default_rng(0)
    lengths = [length] * max(1, min(24_000, 10**9 // n_tags**2) // length)
    emissions = generator.normal(0, 2, (sum(lengths), n_tags)).astype(np.float32)
    chain = Chain(emissions, generator.normal(size=(n_tags, n_tags)), lengths=lengths, threads=1)
    calls = {name: getattr(chain, name) for name in NEEDED}
    calls["gibbs"] = partial(chain.gibbs, sweeps=SWEEPS, seed=0)
    times = dict(zip(calls, best_times(*calls.values(), rounds=5), strict=True))
    times["gibbs"] /= SWEEPS
    return [1e9 * seconds / len(emissions) for seconds in times.values()]


def multiply_adds_a_nanosecond() -> float:
    matrix = np.ones((1536, 1536), np.float32)
    with threadpool_limits(1):
        return len(matrix) ** 3 / best_times(lambda: matrix @ matrix)[0] / 1e9


def rows(limit: float) -> Iterator[list[object]]:
    by_tags = [(n_tags, 24) for n_tags in (4, 17, 49, 256, 1024)]
    for n_tags, length in [*by_tags, (17, 4), (17, 1000), (17, 100_000)]:
        costs = zip(nanoseconds_a_word(n_tags, length), NEEDED.values(), strict=True)
        cells = [f"{ns:,.0f} ({needed(n_tags) / ns / limit:.0%})" for ns, needed in costs]
        yield [f"{n_tags:,}", f"{length:,}", *cells]


if __name__ == "__main__":
    limit = multiply_adds_a_nanosecond()
    blas = [library.get("architecture") for library in threadpool_info()]
    print(f"Nanoseconds a word, and the share of {limit:.0f} multiply-adds a nanosecond {blas}.")
    print_table(["Tags", "Length", *(f"`{name}`" for name in NEEDED)], rows(limit))
