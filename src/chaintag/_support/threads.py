"""One thread pool for all work that releases the GIL."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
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


def map_ahead(
    function: Callable[[Item, int | None], Result],
    items: Iterable[Item | None],
    workers: int | None,
    threads: int | None,
) -> Iterator[Result]:
    """A lazy map, in which the pool works on the next few items while the caller uses a result.

    At an item of None, all results so far are yielded before another item is asked for. The
    function is also given how many threads it may use itself: `threads` if it runs alone.
    """
    n_workers = min(workers or default_threads(), _MOST_THREADS)
    if n_workers == 1:
        yield from (function(item, threads) for item in items if item is not None)
        return
    pending: deque[tuple[Item, Any]] = deque()  # each with its future, unless it is alone
    failures: list[BaseException] = []
    watched, process = (*_state.failures, failures), os.getpid()
    turns = threading.Semaphore(n_workers)  # more wait, so that none waits for the caller

    def work(item: Item) -> Result:
        _state.failures = watched
        try:
            with turns:
                raise_if_abandoned()
                return function(item, 1)
        finally:
            _state.failures = ()

    def start(item: Item) -> tuple[Item, Any]:
        with suppress(RuntimeError):  # no thread can be had, as at exit
            return item, _pool().submit(work, item)
        return item, None

    def finish(n_left: int) -> Iterator[Result]:
        while len(pending) > n_left:
            item, future = pending.popleft()
            is_running = future is not None and os.getpid() == process
            yield future.result() if is_running else function(item, threads)

    try:
        for item, error in _with_error(items):
            if item is None:
                yield from finish(0)
                if error:
                    raise error
                continue
            if len(pending) == 1 and pending[0][1] is None:
                pending[0] = start(pending[0][0])
            ready = list(finish(2 * n_workers - 1))
            pending.append(start(item) if pending or ready else (item, None))
            yield from ready
    except BaseException as error:
        failures.append(error)
        raise


def _with_error(items: Iterable[Item]) -> Iterator[tuple[Item | None, Exception | None]]:
    """The last is None, with whatever the items raised."""
    try:
        for item in items:
            yield item, None
    except Exception as error:
        yield None, error
    else:
        yield None, None
