"""Which sentences of a corpus are duplicates or near-duplicates of one another.

Whatever is measured on held-out text is wrong if the rest of the corpus has that text too.
"""

import numpy as np

from chaintag._support.arrays import Integers, split_evenly
from chaintag.data._minhash import soonest

_DRAWS = 32
_LEAST_AGREEMENT = 0.5
_LARGEST_SHARE = 0.1
_FEW_ORIGINALS = 3


# Weighted MinHash: in each draw every word type gets a random time, sooner the rarer it is, and a
# sentence notes its soonest. Two sentences agree in a draw as often as they share their words,
# with rare ones counting most. Only sentences that agree in a pair of draws are compared.
def originals(words: Integers, offsets: Integers) -> Integers:
    """For each sentence, the number of the first of its near-duplicates. None may be empty."""
    rarity = np.log(2 * len(words) / np.bincount(words).clip(1)).astype(np.float32)
    times = np.random.default_rng(0).standard_exponential((len(rarity), _DRAWS), np.float32)
    times /= rarity[:, None] ** 2
    draws = soonest(times, words.astype(np.int32, copy=False), offsets.astype(np.int64, copy=False))

    near = np.arange(len(draws))
    for pair in draws.view(np.uint64).T:
        earliest = _first_alike(pair)
        later = np.flatnonzero(earliest < near)
        later = later[(draws[later] == draws[earliest[later]]).mean(axis=1) >= _LEAST_AGREEMENT]
        near[later] = earliest[later]
    while (near[near] != near).any():
        near = near[near]

    # In a small vocabulary all sentences are alike, new ones too. Near-duplicates matter only if
    # they are few and have a word that few others have; otherwise only exact ones stay together.
    exact, lengths = _first_alike(draws.view(np.uint64).sum(axis=1)), np.diff(offsets)
    near = np.where(np.bincount(near, lengths)[near] > _LARGEST_SHARE * len(words), exact, near)
    pairs = np.sort(words.astype(np.int64) * len(near) + np.repeat(near, lengths))
    types, owners = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(near))
    has_rare_word = np.bincount(owners, np.bincount(types)[types] <= _FEW_ORIGINALS, len(near)) > 0
    return np.where(has_rare_word[near], near, exact)


def _first_alike(keys: Integers) -> Integers:
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[groups]


def folds(original: Integers, offsets: Integers, n: int) -> list[Integers]:
    """Up to `n` lists of sentences, which keep near-duplicates together.

    Each is a run of neighbours with their duplicates, which is more like new text than scraps are.
    """
    order = np.argsort(original, kind="stable")
    starts = np.append(np.flatnonzero(np.diff(original[order], prepend=-1)), len(order))
    words_before = np.append(0, np.cumsum(np.diff(offsets)[order]))[starts]
    return [order[starts[run.start] : starts[run.stop]] for run in split_evenly(words_before, n)]
