"""The standard parser of CSV, with room for a cell as long as a line.

Its limit belongs to the module, so this is a second instance: the caller's `csv` keeps its own.
"""

import _csv
from collections import deque
from collections.abc import Callable, Iterator
from importlib.util import module_from_spec
from itertools import islice
from typing import Any

from chaintag._support.limits import MAX_LINE_CHARACTERS
from chaintag.formats.lines import BLANK, Lines, Piece

assert _csv.__spec__ is not None and _csv.__spec__.loader is not None
_own: Any = module_from_spec(_csv.__spec__)
_csv.__spec__.loader.exec_module(_own)
_own.field_size_limit(MAX_LINE_CHARACTERS)

_FENCE = "```"  # around a table that was copied from Markdown

reader = _own.reader
Error: type[Exception] = _own.Error


def split_line(line: str, delimiter: str) -> list[str] | None:
    try:
        return next(reader([line], delimiter=delimiter, strict=True), [])
    except Error:
        return None


def read_cells(
    lines: Lines,
    header: int,
    delimiter: str,
    unquoted: Callable[[str], list[str] | None],
    verbatim: bool,
    holds_texts: bool,
) -> Iterator[Piece]:
    """The rows below the `header`'s line, as pieces. One that `unquoted` splits is not parsed.

    Rows that are not read `verbatim` hold words, and a bad one leaves its sentence in doubt.
    """
    rest = lines.verbatim() if verbatim else lines.with_pauses()
    unpaused = (line for line in rest if line is not None)
    number = 1 + len(list(islice(unpaused, header + 1)))
    waiting: deque[str] = deque()  # lines that have been read, but not parsed
    feed: Iterator[Any] = iter(lambda: waiting.popleft() if waiting else next(unpaused, None), None)
    feed = feed if verbatim else (line.rstrip(BLANK) + "\n" for line in feed)
    rows = reader(feed, delimiter=delimiter, strict=True, skipinitialspace=not verbatim)
    n_tabs = "".join(lines.head[header : header + 1]).count("\t")

    def runs_on(line: str) -> bool:
        """Whether a row of tabs ends in a quoted text, and the next line is no row of its own."""
        if split_line(line, "\t") is not None or not split_line(line.rstrip("\r\n") + '"', "\t"):
            return False
        while not (waiting and waiting[-1].strip()):
            if (more := next(unpaused, None)) is None:
                return False
            waiting.append(more)
        return waiting[-1].count("\t") < n_tabs

    may_run_on = holds_texts and delimiter == "\t"
    is_fenced = any(x.startswith(_FENCE) for x in lines.head[:header])
    for line in rest:
        if line is None:
            yield None
        while line is not None:
            is_open = may_run_on and '"' in line and runs_on(line)
            if is_fenced and line.strip() == _FENCE:
                yield number, []
                number += 1
            elif not is_open and (cells := unquoted(line)) is not None:
                yield number, cells
                number += 1
            else:
                waiting.appendleft(line)
                n_read = rows.line_num
                try:
                    yield number, next(rows)
                except Error as error:
                    if rows.line_num > n_read + 1 or not verbatim:  # skipping could lose good rows
                        cause = f"{_cause_of(error)}, so the row has no clear end"
                        raise lines.error(number, cause) from None
                    yield lines.error(number, _cause_of(error))
                number += rows.line_num - n_read
            line = waiting.popleft() if waiting else None


def _cause_of(error: Exception) -> str:
    if "field limit" in str(error):
        limit = f"the limit of {MAX_LINE_CHARACTERS:,} characters"
        return f"a quote is not closed, or a cell is past {limit}"
    return f"a quote is not closed or not doubled ({error})"
