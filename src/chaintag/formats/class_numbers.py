"""Moved."""

from typing import Any


def checked_labels(labels: Any) -> Any:
    return labels
