"""The cells of a sheet as text."""

import datetime
import warnings
import zlib
from collections.abc import Iterator
from typing import IO, Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import python_calamine as calamine

from chaintag.data import CorpusError
from chaintag.formats.lines import Lines
from chaintag.formats.spreadsheet.unpacked import SheetLines
from chaintag.formats.xlsx.number_formats import NumberFormat, formats_in, general

_DAMAGED = calamine.CalamineError, BadZipFile, zlib.error, ParseError, LookupError, ValueError


def first_sheet(file: IO[bytes], name: str) -> Lines:
    """The first that is visible and not empty."""
    try:
        book = calamine.CalamineWorkbook.from_filelike(file)
        visible = calamine.SheetTypeEnum.WorkSheet, calamine.SheetVisibleEnum.Visible
        titles = [x.name for x in book.sheets_metadata if (x.typ, x.visible) == visible]
        every = (book.get_sheet_by_name(x, load_merged_cells=False) for x in titles)
        sheets = (x for x in every if x.start is not None)
        sheet, others = next(sheets, None), [x.name for x in sheets]
        formats = {} if sheet is None else formats_in(file, sheet.name)
    except _DAMAGED as error:
        raise CorpusError(f"{name}: cannot be read as an .xlsx workbook: {error}") from None
    if sheet is None or sheet.start is None:
        return Lines.made([], name, file.close)
    if others:
        cause = f"only the sheet {sheet.name!r} is read, and not {', '.join(map(repr, others))}"
        warnings.warn(f"{name}: {cause}", stacklevel=2)
    return SheetLines.of(_rows(sheet, *sheet.start, formats), name, sheet.start[0] + 1, file.close)


def _rows(
    sheet: Any, top: int, left: int, formats: dict[tuple[int, int], NumberFormat]
) -> Iterator[list[str]]:
    for row, cells in enumerate(sheet.to_python(preserve_errors=True), top):
        yield [
            x if type(x) is str else _shown(x, formats.get((row, n)))
            for n, x in enumerate(cells, left)
        ]


def _shown(value: Any, format: NumberFormat | None) -> str:
    """How a date looks depends on the reader's country, so dates follow ISO 8601."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return general(value) if format is None else format.shown(value)
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(abs(total := round(value.total_seconds())), 60)
        return f"{'-' * (total < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return value.value if isinstance(value, calamine.CellError) else str(value)
