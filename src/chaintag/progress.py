"""How long work reports on itself."""

from collections.abc import Callable
from typing import TypeAlias

# Called with what is being done, the steps done, and the steps in all if that is known.
Progress: TypeAlias = Callable[[str, int, int | None], None]


def silent(task: str, done: int, total: int | None) -> None:
    """Report nothing."""
