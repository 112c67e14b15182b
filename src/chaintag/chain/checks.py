"""Turns what users pass to `Chain` into arrays that the kernels can trust."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from chaintag.arrays import Array, Floats, Integers, offsets_from
from chaintag.chain import builds
from chaintag.parallel import thread_map

# Above these, sums of scores could overflow.
_LARGEST_SCORE = {np.float32: 1e30, np.float64: 1e290}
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
    limit, all_at_most = _LARGEST_SCORE[width], builds.MODULES[width].all_at_most
    if scores.size <= _SCORES_PER_TASK:
        fine = all_at_most(scores, limit)
    else:
        parts = np.array_split(scores.ravel(), scores.size // _SCORES_PER_TASK + 1)
        fine = all(thread_map(lambda part: all_at_most(part, limit), parts, threads))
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


def sentence_offsets(lengths: ArrayLike | None, n_words: int) -> Integers:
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
