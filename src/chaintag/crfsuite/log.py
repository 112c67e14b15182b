"""What training reports, with the names that python-crfsuite gives it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from chaintag.chain import Chain
from chaintag.linear import Examples, Features, Fit
from chaintag.linear.placed import PlacedFeatures

_LINES = {
    "loss": "Loss: {:f}",
    "feature_norm": "Feature norm: {:f}",
    "error_norm": "Error norm: {:f}",
    "active_features": "Active features: {}",
    "linesearch_trials": "Line search trials: {}",
    "linesearch_step": "Line search step: {:f}",
    "eta": "Learning rate (eta): {:f}",
    "time": "Seconds required for this iteration: {:.3f}",
}


class LabelScore(NamedTuple):
    match: int
    model: int
    ref: int
    precision: float | None  # None, as the others are, if no held-out item has the label
    recall: float | None
    f1: float | None


@dataclass
class TrainingLog:
    iterations: list[dict[str, Any]] = field(default_factory=list)
    log: list[str] = field(default_factory=list)  # its lines
    stopped: str | None = None  # why
    featgen_num_features: int | None = None
    featgen_seconds: float | None = None
    training_seconds: float | None = None
    storing_seconds: float | None = None

    @property
    def last_iteration(self) -> dict[str, Any] | None:
        return self.iterations[-1] if self.iterations else None


def scores_of(fit: Fit, held: Examples, labels: Sequence[Any]) -> dict[str, Any]:
    starts, numbers, values, n_features = held.features[:4]
    rows = np.full(n_features, len(fit.table.keys), np.int32)
    rows[fit.table.keys] = np.arange(len(fit.table.keys))
    is_known = rows[numbers] < len(fit.table.keys)
    values = None if values is None else values[is_known]
    own = Features(np.append(0, is_known.cumsum())[starts], rows[numbers][is_known], values, 0)
    emissions = PlacedFeatures(own, fit.table.laid_out(fit.moves)).scores(0, len(held.tags))
    best = Chain.from_moves(emissions, fit.moves, held.offsets).viterbi()[0]
    is_right = best == held.tags
    columns = best[is_right], best, held.tags
    counts = (np.bincount(x, minlength=len(labels)).tolist() for x in columns)
    scores = {label: _label_score(*row) for label, *row in zip(labels, *counts, strict=True)}
    items = Fraction(int(is_right.sum()), len(best))
    whole = np.logical_and.reduceat(is_right, held.offsets[:-1])
    instances = Fraction(int(whole.sum()), len(whole))
    means = {
        f"avg_{name}": sum(getattr(x, name) or 0 for x in scores.values()) / len(scores)
        for name in LabelScore._fields[3:]
    }
    return {
        "scores": scores,
        **means,
        "item_accuracy": items,
        "item_accuracy_float": float(items),
        "instance_accuracy": instances,
        "instance_accuracy_float": float(instances),
    }


def _label_score(match: int, model: int, ref: int) -> LabelScore:
    rates = (match / max(model, 1), match / ref, 2 * match / (model + ref)) if ref else (None,) * 3
    return LabelScore(match, model, ref, *rates)


def lines_of(entry: dict[str, Any]) -> Iterator[str]:
    yield f"***** Iteration #{entry['num']} *****"
    yield from (line.format(entry[name]) for name, line in _LINES.items() if name in entry)
    if entry["scores"]:
        yield "Performance by label (#match, #model, #ref) (precision, recall, F1):"
        for label, score in entry["scores"].items():
            rates = ", ".join("******" if x is None else f"{x:.4f}" for x in score[3:])
            yield f"    {label}: {score[:3]} ({rates})"
        means = ", ".join(f"{entry[f'avg_{name}']:f}" for name in LabelScore._fields[3:])
        yield f"Macro-average precision, recall, F1: ({means})"
        yield f"Item accuracy: {entry['item_accuracy_float']:.4f}"
        yield f"Instance accuracy: {entry['instance_accuracy_float']:.4f}"
    yield ""
