"""Progress, on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from chaintag._support.progress import Progress, silent
from chaintag.cli.messages import inert

if TYPE_CHECKING:
    from rich.progress import TaskID


@contextmanager
def progress_bar(wanted: bool = True) -> Iterator[Progress]:
    """Shows the latest task, on a terminal only, and leaves nothing behind."""
    if not (wanted and sys.stderr.isatty()):
        yield silent
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
    )
    current: dict[str, TaskID] = {}
    with bars.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as display:

        def report(task: str, done: int, total: int | None) -> None:
            if task not in current:
                if current:
                    display.remove_task(current.popitem()[1])
                current[task] = display.add_task(inert(task), total=total)
            display.update(current[task], completed=done, total=total)

        yield report
