"""The rows of a binary table as the lines of a CSV file."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import cast

from chaintag.data import CorpusError
from chaintag.formats.lines import Lines
from chaintag.formats.spreadsheet.writer import exact_cell, rows_as_text

_ROWS = 256


class SheetLines(Lines):
    """Its errors name the table's rows, whose cells may have several lines."""

    _first: int  # the number of the first row
    _continued: list[int]  # the lines that go on with a row

    @classmethod
    def of(
        cls, rows: Iterable[Sequence[str]], name: str, first: int, close: Callable[[], None]
    ) -> Lines:
        continued = list[int]()
        lines = cast(SheetLines, cls.made(_parts(iter(rows), continued), name, close))
        lines._first, lines._continued = first, continued
        return lines

    def error(self, line: int | None, cause: object) -> CorpusError:
        if line is None or self.unit != "row":  # it is still reading its first lines
            return super().error(None, cause)
        row = line - bisect_left(self._continued, line + 1) + self._first - 1
        return super().error(row or None, cause)


def _parts(rows: Iterator[Sequence[str]], continued: list[int]) -> Iterator[str]:
    line = 0
    while part := [list(map(exact_cell, row)) for row in islice(rows, _ROWS)]:
        for row in part:
            cells = ",".join(row)
            n_breaks = cells.count("\n") + cells.count("\r") - cells.count("\r\n")
            continued += range(line + 2, line + 2 + n_breaks)
            line += 1 + n_breaks
        yield rows_as_text(part, ",")
