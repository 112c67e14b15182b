"""Checks the estimator's arguments, X and y, and says where they are wrong."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse

from chaintag.arguments import real_number, whole_number
from chaintag.arrays import Floats, Integers
from chaintag.chain import checks
from chaintag.limits import check_tag_count
from chaintag.parallel import check_threads
from chaintag.sklearn._items import Encoder
from chaintag.sklearn.fitting import Settings

_LINE_SEARCHES = (None, "MoreThuente", "Backtracking", "StrongBacktracking")
_OF_OTHER_ALGORITHMS = (
    *("calibration_eta", "calibration_rate", "calibration_samples", "calibration_candidates"),
    *(
        "calibration_max_trials",
        "pa_type",
        "c",
        "error_sensitive",
        "averaging",
        "variance",
        "gamma",
    ),
)


def checked_settings(given: dict[str, Any]) -> Settings:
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
    check_threads(given["threads"])
    checked: dict[str, Any] = {}
    for name, default in Settings._field_defaults.items():
        if (value := given[name]) is None:
            continue
        if isinstance(default, float):
            checked[name] = real_number(name, value)
        else:
            value = int(value) if isinstance(value, float) and value.is_integer() else value
            checked[name] = whole_number(
                name, value, least=int(name not in ("period", "max_iterations"))
            )
    if checked.get("max_iterations") == 0:  # CRFsuite's word for no limit
        del checked["max_iterations"]
    return Settings(**checked)


def encode(X: Iterable[Any], columns: dict[str, int], learning: bool) -> tuple[Any, Integers]:
    (values, indices, offsets), lengths = Encoder(columns, learning).encode(X)
    offsets = offsets.astype(np.int32) if len(values) < 2**31 else offsets
    return sparse.csr_array((values, indices, offsets), (len(offsets) - 1, len(columns))), lengths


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
    return list(numbers), np.array(tags, np.int64)


def sentence_weights(given: Any, lengths: Integers) -> Floats:
    weights = checks.sentence_weights(
        np.ones(len(lengths)) if given is None else given, len(lengths)
    )
    if (weights < 0).any():
        raise ValueError("sample_weight must not be negative")
    if not weights @ lengths:
        raise ValueError("there are no items, or none with a weight above 0")
    return weights
