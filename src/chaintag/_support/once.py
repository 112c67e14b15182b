"""A cache for work that is too costly for threads to repeat."""

import os
import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

Result = TypeVar("Result")


def once(function: Callable[..., Result]) -> Callable[..., Result]:
    """As `functools.cache`, but a thread waits for a result that another is finding."""
    results: dict[tuple[Any, ...], Result] = {}
    locks: dict[tuple[Any, ...], threading.Lock] = {}
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=locks.clear)  # their holders are not in the child

    @wraps(function)
    def cached(*arguments: Any) -> Result:
        if arguments not in results:
            with locks.setdefault(arguments, threading.Lock()):
                if arguments not in results:
                    results[arguments] = function(*arguments)
        return results[arguments]

    return cached
