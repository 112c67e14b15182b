"""Checks the estimator's arguments, X and y, and says where they are wrong."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from chaintag._support.arguments import real_number, whole_number
from chaintag._support.arrays import Floats, Integers
from chaintag._support.limits import check_tag_count
from chaintag._support.threads import check_threads
from chaintag.chain import checks
from chaintag.linear import Features, Lbfgs
from chaintag.sklearn._items import Encoder

_LINE_SEARCHES = (None, "MoreThuente", "Backtracking", "StrongBacktracking")
_OF_OTHER_ALGORITHMS = (
    *("calibration_eta", "calibration_rate", "calibration_samples", "calibration_candidates"),
    *("calibration_max_trials", "pa_type", "c", "error_sensitive", "averaging"),
    *("variance", "gamma"),
)
_REAL_SETTINGS = ("c1", "c2", "min_freq", "epsilon", "delta")
_LEAST_COUNTS = {"max_iterations": 0, "num_memories": 1, "period": 0, "max_linesearch": 1}


def checked_trainer(given: dict[str, Any]) -> Lbfgs:
    if given["algorithm"] not in (None, "lbfgs"):
        raise ValueError(f"algorithm {given['algorithm']!r} is not supported; only 'lbfgs' is")
    for name in _OF_OTHER_ALGORITHMS:
        if given[name] is not None:
            raise ValueError(
                f"{name} belongs to an algorithm that is not supported; only 'lbfgs' is"
            )
    for name in ("model_filename", "trainer_cls"):
        if given[name] is not None:
            raise ValueError(f"{name} is not supported; to keep a model, pickle the estimator")
    if given["linesearch"] not in _LINE_SEARCHES:
        raise ValueError(f"linesearch must be one of {', '.join(map(str, _LINE_SEARCHES))}")
    checked: dict[str, Any] = {"threads": check_threads(given["threads"])}
    for name, value in given.items():
        if value is not None and name in _REAL_SETTINGS:
            checked[name] = real_number(name, value)
        elif value is not None and name in _LEAST_COUNTS:
            count = int(value) if isinstance(value, float) and value.is_integer() else value
            checked[name] = whole_number(name, count, least=_LEAST_COUNTS[name])
        elif name in ("all_possible_states", "all_possible_transitions"):
            checked[name] = bool(value)
    return Lbfgs(**checked)


def encode(X: Iterable[Any], columns: dict[str, int], learning: bool) -> tuple[Features, Integers]:
    """Also returns the sequences' lengths."""
    arrays, lengths = Encoder(columns, learning).encode(X)
    return Features(*arrays, len(columns)), lengths


def label_lists(y: Iterable[Any], lengths: Integers) -> list[list[Any]]:
    lists = []
    for b, labels in enumerate(y):
        if isinstance(labels, str | bytes) or not isinstance(labels, Iterable):
            raise TypeError(f"y[{b}] is {labels!r:.40}, where a list of labels belongs")
        lists.append(labels.tolist() if isinstance(labels, np.ndarray) else list(labels))
        if b < len(lengths) and len(lists[b]) != lengths[b]:
            raise ValueError(
                f"X[{b}] has {lengths[b]} items, but y[{b}] has {len(lists[b])} labels"
            )
    if len(lists) != len(lengths):
        raise ValueError(f"X has {len(lengths)} sequences, but y has {len(lists)}")
    return lists


def number_labels(lists: list[list[Any]]) -> tuple[list[Any], Integers]:
    numbers: dict[Any, int] = {}
    tags = []
    for b, labels in enumerate(lists):
        for t, label in enumerate(labels):
            if not isinstance(label, str | int | np.integer):
                raise TypeError(f"y[{b}][{t}] is {label!r:.40}; a label is a string or an integer")
            tags.append(numbers.setdefault(label, len(numbers)))
    check_tag_count(len(numbers))
    return list(numbers), np.array(tags, np.int32)


def sentence_weights(given: Any, lengths: Integers) -> Floats:
    weights = checks.sentence_weights(
        np.ones(len(lengths)) if given is None else given, len(lengths)
    )
    if (weights < 0).any():
        raise ValueError("sample_weight must not be negative")
    if not weights @ lengths:
        raise ValueError("there are no items, or none with a weight above 0")
    return weights
