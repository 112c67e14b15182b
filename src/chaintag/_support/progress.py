"""How long work reports on itself. Work that has been abandoned stops at its next report."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeAlias, TypeVar

from chaintag._support.threads import raise_if_abandoned

Item = TypeVar("Item")

# Called with what is being done, the steps done, and the steps in all if that is known.
Progress: TypeAlias = Callable[[str, int, int | None], None]


def silent(task: str, done: int, total: int | None) -> None:
    """Report nothing."""
    raise_if_abandoned()


def counted(items: Iterable[Item], progress: Progress, task: str) -> Iterator[Item]:
    for number, item in enumerate(items):
        if number % 100 == 0:
            progress(task, number, None)
        yield item


def added_up(progress: Progress, n_jobs: int) -> list[Progress]:
    """One for each of some like jobs, which may run in threads. `progress` hears their sums."""
    steps: dict[str, list[int]] = defaultdict(lambda: [0] * n_jobs)
    lock = threading.Lock()

    def report(job: int, task: str, done: int, total: int | None) -> None:
        raise_if_abandoned()
        with lock:
            steps[task][job] = done
            progress(task, sum(steps[task]), total and total * n_jobs)

    return [partial(report, job) for job in range(n_jobs)]
