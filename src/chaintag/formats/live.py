"""Input that arrives bit by bit, from a pipe or a terminal."""

import os
import select
from collections.abc import Callable
from typing import Any, NamedTuple


class Live(NamedTuple):
    patience: float  # the seconds without input that make a pause
    before_waiting: Callable[[], object]
    fewest_lines: int = 1  # to tell a layout by, besides blank lines and those that start with #

    def pauses(self, stream: Any) -> bool:
        """Whether reading has to wait. Windows cannot tell for a pipe, so there it always may."""
        return os.name == "nt" or not select.select([stream], [], [], self.patience)[0]
