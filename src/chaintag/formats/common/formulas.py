"""Keeps text that looks like a formula from running in a spreadsheet."""

import os

from chaintag._support.files import FilePath
from chaintag._support.patterns import pattern

# A spreadsheet would run these as formulas, but shows them as text behind an apostrophe.
# Those that already have apostrophes get one more, so that reading can always take one off.
_FORMULA = pattern(r"'*[ ]*[=+\-@\t\r]")
_NUMBER = pattern(r"[+-]?[0-9]+(?:[.,][0-9]+)?")


def is_tsv(path: FilePath) -> bool:
    return os.fspath(path).lower().removesuffix(".gz").endswith(".tsv")


def as_read(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def as_text(value: str) -> str:
    return f"'{value}" if _FORMULA.match(value) else value


def kept_harmless(cell: str) -> str:
    """For a cell that is only passed through."""
    return cell if cell.startswith("'") or _NUMBER.fullmatch(cell) else as_text(cell)
