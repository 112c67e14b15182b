"""Checks for the plain numbers and names that public functions take."""

import math
import numbers
import operator
import os
from collections.abc import Iterable
from typing import Any


def whole_number(name: str, value: Any, *, least: int = 0, most: int = 2**62) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    number = operator.index(value)
    if number < least:
        raise ValueError(f"{name} must be {least} or more, not {number}")
    if number > most:
        raise ValueError(f"{name} must be {most:,} or less, not {number:,}")
    return number


def real_number(name: str, value: Any, *, positive: bool = False, below: float = math.inf) -> float:
    """A finite number from 0 up to `below`; `positive` rules out 0."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    number = float(value)
    if not 0 <= number < below or (positive and number == 0):
        low = "above 0" if positive else "0 or more"
        high = "finite" if below == math.inf else f"below {below:g}"
        raise ValueError(f"{name} must be {low} and {high}, not {value!r}")
    return number


def seed_or_random(seed: int | None) -> int:
    if seed is None:
        return int.from_bytes(os.urandom(8), "little")
    return whole_number("seed", seed, most=2**64 - 1)


def names_in(name: str, value: Any, *, distinct: bool = True) -> list[str]:
    """A list of strings, or one string alone."""
    names = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if not all(isinstance(x, str) for x in names):
        raise TypeError(f"{name} must be a list of strings, not {value!r:.60}")
    if distinct and (not all(names) or len({x.lower() for x in names}) < len(names)):
        raise ValueError(f"{name} must be names that differ and are not empty, not {names!r:.60}")
    return names
