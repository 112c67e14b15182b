"""Entities as callers get them."""

from typing import NamedTuple


class Entity(NamedTuple):
    label: str
    start: int
    end: int  # exclusive
    probability: float


class TextEntity(NamedTuple):
    text: str
    label: str
    start: int
    end: int  # exclusive
    probability: float
