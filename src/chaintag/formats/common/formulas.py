"""Keeps text that looks like a formula from running in a spreadsheet."""

import os
from collections.abc import Callable, Sequence

from chaintag._support.files import FilePath
from chaintag._support.patterns import pattern

# A spreadsheet would run these as formulas, but shows them as text behind an apostrophe.
# Those that already have apostrophes get one more, so that reading can always take one off.
_FORMULA = pattern(r"'*[ ]*[=+\-@\t\r]")
_FORMULA_STARTS = "' =+-@\t\r"
_NUMBER = pattern(r"[+-]?[0-9]+(?:[.,][0-9]+)?")


def is_tsv(path: FilePath) -> bool:
    return os.fspath(path).lower().removesuffix(".gz").endswith(".tsv")


def as_read(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def as_text(value: str) -> str:
    return f"'{value}" if value[:1] in _FORMULA_STARTS and _FORMULA.match(value) else value


def kept_harmless(cell: str) -> str:
    """For a cell that is only passed through."""
    is_plain = cell[:1] not in _FORMULA_STARTS or cell.startswith("'") or _NUMBER.fullmatch(cell)
    return cell if is_plain else as_text(cell)


def all_guarded(guard: Callable[[str], str], cells: Sequence[str]) -> Sequence[str]:
    """After `as_text` or `kept_harmless`, which few of them need."""
    return [guard(x) if x and x[0] in _FORMULA_STARTS else x for x in cells]
