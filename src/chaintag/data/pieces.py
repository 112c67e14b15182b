"""The pieces of a corpus that make the updates of training, and those held back to check it."""

from collections.abc import Sequence

import numpy as np

from chaintag._support.arrays import Integers
from chaintag.data.spans import LegalMoves

_LONGEST_PIECE = 256  # longer sentences are cut, so that weights change as often as they should
_HELD_BACK_SHARE = 0.05
_HELD_BACK_WORDS = (250, 10_000)  # fewer say too little; more say nothing new
_HELD_BACK_RUNS = 5


def training_pieces(
    offsets: Integers, layers: Sequence[tuple[Integers, LegalMoves]], longest: int = _LONGEST_PIECE
) -> Integers:
    """[n, 2]: the first word and the end of each run of words that makes one update.

    `layers` has the tags and the legal transitions of each layer that learns from them.
    """
    bounds = [offsets]
    long = np.flatnonzero(np.diff(offsets) > 2 * longest)
    if len(long):
        may_cut = np.ones(offsets[-1] - 1, bool)
        for tags, legal in layers:
            may_cut &= (
                np.append(legal.stop, True)[tags[:-1]] & np.append(legal.start, True)[tags[1:]]
            )
        cuts = np.append(np.flatnonzero(may_cut) + 1, offsets[-1])
        for first, end in zip(offsets[long], offsets[long + 1], strict=True):
            wanted = np.arange(first + longest, end, longest)
            bounds.append(cuts[np.searchsorted(cuts, wanted)])
    starts = np.unique(np.concatenate(bounds))
    labelled = np.logical_or.reduceat(
        np.any([tags >= 0 for tags, _ in layers], axis=0), starts[:-1]
    )
    return np.column_stack([starts[:-1], starts[1:]])[labelled]


def short_pieces(offsets: Integers, tags: Integers, longest: int) -> Integers:
    """[n, 2]: each sentence in equal runs of at most so many words, less those without a label."""
    lengths = np.diff(offsets)
    counts = -(-lengths // longest)
    owners = np.repeat(np.arange(len(lengths)), counts)
    numbers = np.arange(len(owners)) - np.repeat(np.cumsum(counts) - counts, counts)
    starts = np.append(offsets[owners] + lengths[owners] * numbers // counts[owners], offsets[-1])
    labelled = np.logical_or.reduceat(tags >= 0, starts[:-1])
    return np.column_stack([starts[:-1], starts[1:]])[labelled]


def hold_back(
    pieces: Integers,
    offsets: Integers,
    originals: Integers | None,
    most_words: int = _HELD_BACK_WORDS[1],
) -> tuple[Integers, Integers]:
    """The pieces held back, and the rest: a few runs of neighbours, with their duplicates.

    `originals` has, for each sentence, the first of its near-duplicates.
    """
    sizes = pieces[:, 1] - pieces[:, 0]
    wanted = min(_HELD_BACK_SHARE * int(sizes.sum()), _HELD_BACK_WORDS[1], most_words)
    if wanted < _HELD_BACK_WORDS[0]:
        return pieces[:0], pieces
    first = np.arange(len(pieces))  # of the pieces that must stay together
    if originals is not None:
        own = originals[np.searchsorted(offsets, pieces[:, 0], side="right") - 1]
        _, firsts, groups = np.unique(own, return_index=True, return_inverse=True)
        first = np.where(np.bincount(originals)[own] > 1, firsts[groups], first)
    weights = np.bincount(first, sizes, len(pieces))
    places = (np.cumsum(weights) - weights / 2) / sizes.sum() * _HELD_BACK_RUNS % 1
    held = ((places > 1 - wanted / sizes.sum()) & (weights <= max(wanted, _LONGEST_PIECE)))[first]
    return pieces[held], pieces[~held]


def words_in(pieces: Integers) -> Integers:
    lengths = pieces[:, 1] - pieces[:, 0]
    return np.asarray(
        np.arange(lengths.sum()) + np.repeat(pieces[:, 1] - lengths.cumsum(), lengths)
    )
