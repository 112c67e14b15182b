"""One thread pool for all work that releases the GIL."""

import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

from chaintag._support.arguments import whole_number

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 64
_MOST_DEFAULT_THREADS = 8


class _ThreadState(threading.local):
    # The failures of each map that this thread is working for, outermost first.
    failures: tuple[list[BaseException], ...] = ()


_state = _ThreadState()


@cache
def _pool() -> Any:
    from concurrent.futures import ThreadPoolExecutor  # slow to import, and a short run needs none

    return ThreadPoolExecutor(_MOST_THREADS, thread_name_prefix="chaintag")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child inherits no threads


def check_threads(threads: int | None) -> int | None:
    return None if threads is None else whole_number("threads", threads, least=1)


def default_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_DEFAULT_THREADS)


def raise_if_abandoned() -> None:
    """Stop this thread's share of a map once another share has failed or met Ctrl-C.

    Only the main thread gets signals. A kernel calls this when one call of it runs long, so a
    loop of short calls must do so itself, or report its progress.
    """
    if any(_state.failures):
        from concurrent.futures import CancelledError

        raise CancelledError


def thread_map(
    function: Callable[[Item], Result], items: Sequence[Item], threads: int | None
) -> list[Result]:
    """`[function(item) for item in items]`, shared with the pool. This thread takes the first."""
    n_threads = min(len(items), _MOST_THREADS)
    if n_threads > 1:
        n_threads = min(n_threads, threads or default_threads())
    if n_threads <= 1:
        raise_if_abandoned()
        return [function(item) for item in items]

    results: dict[int, Result] = {}
    unclaimed, claiming = iter(range(1, len(items))), threading.Lock()
    failures: list[BaseException] = []
    watched = (*_state.failures, failures)

    def claim() -> int | None:
        with claiming:  # without the GIL, a shared iterator can give two threads the same item
            return next(unclaimed, None)

    def work(index: int | None = None) -> None:
        outer, _state.failures = _state.failures, watched
        try:
            index = claim() if index is None else index
            while index is not None:
                raise_if_abandoned()
                results[index] = function(items[index])
                index = claim()
        except BaseException as error:
            failures.append(error)
        finally:
            _state.failures = outer

    try:
        helpers = []
        with suppress(RuntimeError):  # no thread can be had, as at exit; this one does it all
            for _ in range(n_threads - 1):
                helpers.append(_pool().submit(work))
        work(0)
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    except BaseException as error:
        failures.append(error)
        raise
    if failures:
        raise failures[0]
    return [results[index] for index in range(len(items))]
