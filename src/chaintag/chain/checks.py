"""Turns what users pass to `Chain` into arrays that the kernels can trust."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from chaintag._support.arrays import Array, Floats, Integers, offsets_from
from chaintag._support.threads import thread_map
from chaintag.chain import builds

if TYPE_CHECKING:
    from chaintag.chain.moves import Moves

_SCORES_PER_TASK = 2**20


def _as_array(name: str, values: ArrayLike, kinds: str, wanted: str) -> Array:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} must be a rectangular array: {error}") from None
    if array.dtype.kind not in kinds and array.size:
        raise TypeError(f"{name} must hold {wanted}, not {array.dtype}")
    return array


def _check_shape(name: str, array: Array, shape: tuple[int, ...]) -> None:
    if array.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, not {array.shape}")


def _for_kernels(array: Array, dtype: type) -> Array:
    flags = array.flags
    if array.dtype == dtype and flags.c_contiguous and flags.aligned:
        return array
    with np.errstate(over="ignore"):  # a score too low for float32 is as good as forbidden
        return array.astype(dtype, order="C")


def _check_values(name: str, scores: Floats, threads: int | None = 1) -> None:
    width: Any = scores.dtype.type
    limit, are_scores = builds.MODULES[width].LARGEST_SCORE, builds.MODULES[width].are_scores
    if scores.size <= _SCORES_PER_TASK:
        fine = are_scores(scores)
    else:
        parts = np.array_split(scores.ravel(), scores.size // _SCORES_PER_TASK + 1)
        fine = all(thread_map(are_scores, parts, threads))
    if not fine:
        place = np.argwhere(~(scores <= limit))[0].tolist()
        raise ValueError(
            f"{name}{place} is {scores[tuple(place)]}; a score must be -inf or a number "
            f"up to {limit:g}, never NaN or +inf"
        )


def emission_scores(values: ArrayLike, threads: int | None) -> Floats:
    array = _as_array("emissions", values, "fiu", "real numbers")
    if array.ndim != 2 or array.shape[1] == 0:
        raise ValueError(
            f"emissions must have shape (words, tags) with at least one tag, not {array.shape}; "
            "for a batch, put the sentences end to end and pass lengths"
        )
    narrow = array.dtype.kind == "f" and array.itemsize <= 4
    array = _for_kernels(array, np.float32 if narrow else np.float64)
    _check_values("emissions", array, threads)
    return array


def move_scores(name: str, values: ArrayLike, shape: tuple[int, ...], dtype: type) -> Floats:
    """A private copy: the kernels keep theirs, and the two must never differ."""
    array = _as_array(name, values, "fiu", "real numbers")
    _check_shape(name, array, shape)
    array = _for_kernels(array, dtype).copy()
    _check_values(name, array)
    return array


def offsets_of_lengths(lengths: ArrayLike | None, n_words: int) -> Integers:
    if lengths is None:
        return np.array((0, n_words), np.int64)
    array = _as_array("lengths", lengths, "iu", "whole numbers")
    if array.ndim != 1:
        raise ValueError(f"lengths must have one dimension, not shape {array.shape}")
    array = array.astype(np.int64, copy=False)
    if array.size and array.view(np.uint64).max() > n_words:  # negatives wrap to huge values
        raise ValueError(f"lengths must lie between 0 and the {n_words} rows of emissions")
    offsets = offsets_from(array)
    if offsets[-1] != n_words:
        raise ValueError(f"lengths add up to {offsets[-1]}, but emissions has {n_words} rows")
    return offsets


def scores_and_offsets(
    emissions: ArrayLike, offsets: ArrayLike | None, moves: "Moves"
) -> tuple[Floats, Integers]:
    """A view of the emissions and a copy of the offsets, so that neither can change shape."""
    scores = _for_kernels(_as_array("emissions", emissions, "fiu", "real numbers"), moves.dtype)
    scores = emission_scores(scores, 1).view()
    _check_shape("emissions", scores, (len(scores), moves.n_tags))
    given = [0, len(scores)] if offsets is None else offsets
    bounds = _as_array("offsets", given, "iu", "whole numbers").astype(np.int64)
    ends_fit = bounds.ndim == 1 and len(bounds) and (bounds[0], bounds[-1]) == (0, len(scores))
    if not ends_fit or (bounds[1:] < bounds[:-1]).any():
        raise ValueError(f"offsets must ascend from 0 to the {len(scores)} rows of emissions")
    return scores, bounds


def tag_numbers(name: str, values: ArrayLike, n_words: int) -> Integers:
    """A private copy, whose range the kernels check."""
    array = _as_array(name, values, "iu", "whole numbers")
    _check_shape(name, array, (n_words,))
    return array.astype(np.int64)


def sentence_weights(values: ArrayLike, n_sentences: int) -> Floats:
    array = _as_array("weights", values, "fiub", "real numbers")
    _check_shape("weights", array, (n_sentences,))
    if not np.isfinite(array).all():
        raise ValueError("weights must be finite")
    return _for_kernels(array, np.float64)


def allowed_tags(values: ArrayLike, shape: tuple[int, ...]) -> Array:
    array = _as_array("allowed", values, "b", "booleans")
    _check_shape("allowed", array, shape)
    return array
