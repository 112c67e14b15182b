"""scikit-learn's metrics over lists of label lists, as in sklearn-crfsuite. Each item counts once.

For entities, `chaintag.score_tags` scores whole spans.
"""

from collections.abc import Iterable
from typing import Any

from sklearn import metrics

Labels = Iterable[Iterable[Any]]


def _pairs(y_true: Labels, y_pred: Labels) -> list[tuple[list[Any], list[Any]]]:
    true, predicted = list(map(list, y_true)), list(map(list, y_pred))
    if list(map(len, true)) != list(map(len, predicted)):
        raise ValueError("y_true and y_pred must have sequences of the same lengths")
    return list(zip(true, predicted, strict=True))


def _flat(y_true: Labels, y_pred: Labels) -> list[list[Any]]:
    pairs = _pairs(y_true, y_pred)
    return [[label for pair in pairs for label in pair[side]] for side in (0, 1)]


def flat_accuracy_score(y_true: Labels, y_pred: Labels) -> Any:
    return metrics.accuracy_score(*_flat(y_true, y_pred))


def flat_precision_score(y_true: Labels, y_pred: Labels, **kwargs: Any) -> Any:
    return metrics.precision_score(*_flat(y_true, y_pred), **kwargs)


def flat_recall_score(y_true: Labels, y_pred: Labels, **kwargs: Any) -> Any:
    return metrics.recall_score(*_flat(y_true, y_pred), **kwargs)


def flat_f1_score(y_true: Labels, y_pred: Labels, **kwargs: Any) -> Any:
    return metrics.f1_score(*_flat(y_true, y_pred), **kwargs)


def flat_fbeta_score(y_true: Labels, y_pred: Labels, beta: float, **kwargs: Any) -> Any:
    return metrics.fbeta_score(*_flat(y_true, y_pred), beta=beta, **kwargs)


def flat_classification_report(
    y_true: Labels, y_pred: Labels, labels: Any = None, **kwargs: Any
) -> Any:
    return metrics.classification_report(*_flat(y_true, y_pred), labels=labels, **kwargs)


def sequence_accuracy_score(y_true: Labels, y_pred: Labels) -> float:
    """The share of sequences with every label right."""
    pairs = _pairs(y_true, y_pred)
    return sum(true == predicted for true, predicted in pairs) / max(len(pairs), 1)
