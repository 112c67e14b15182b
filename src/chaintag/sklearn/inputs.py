"""Checks the estimator's arguments, X and y, and says where they are wrong."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from typing import Any

import numpy as np

from chaintag._support.arrays import Floats
from chaintag.chain import checks
from chaintag.crfsuite import BaseTrainer, Trainer
from chaintag.crfsuite.settings import PARAMETERS

_MISSING = object()


class LinePerIterationTrainer(Trainer):
    def on_iteration(self, log: str, info: dict[str, Any]) -> None:
        numbers = ((x, y) for x, y in info.items() if isinstance(y, int | float))
        print("  ".join(f"{name}={value:.6g}" for name, value in numbers), flush=True)


def checked_trainer(given: Mapping[str, Any]) -> BaseTrainer:
    kind = given["trainer_cls"] or LinePerIterationTrainer
    if not (isinstance(kind, type) and issubclass(kind, BaseTrainer)):
        raise ValueError(
            f"trainer_cls must be a subclass of chaintag.crfsuite.Trainer, not {kind!r}"
        )
    algorithm = given["algorithm"] or "lbfgs"
    trainer: BaseTrainer = kind(algorithm=algorithm, params={}, verbose=given["verbose"])
    for name, parameter in PARAMETERS.items():
        if given[parameter.field] is not None:
            trainer.settings.set(name, given[parameter.field], parameter.field)
    return trainer


def pairs_of(X: Iterable[Any], y: Iterable[Any], suffix: str = "") -> Iterator[tuple[Any, Any]]:
    pairs = zip_longest(X, y, fillvalue=_MISSING)
    for number, (items, labels) in enumerate(pairs):
        if items is _MISSING or labels is _MISSING:
            longer = number + 1 + sum(1 for _ in pairs)
            n_x, n_y = (number, longer) if items is _MISSING else (longer, number)
            raise ValueError(f"X{suffix} has {n_x} sequences, but y{suffix} has {n_y}")
        yield items, labels


def sentence_weights(given: Any, n_sentences: int) -> Floats:
    weights = checks.sentence_weights(np.ones(n_sentences) if given is None else given, n_sentences)
    if (weights < 0).any():
        raise ValueError("sample_weight must not be negative")
    return weights
