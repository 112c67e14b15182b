"""`xlsx`: a workbook's first sheet, read as the CSV file that it would be saved as."""

from collections.abc import Iterator
from contextlib import contextmanager

from chaintag._support.extras import require
from chaintag._support.files import FilePath
from chaintag.formats.format import Format, packed_format
from chaintag.formats.lines import Lines, open_seekable
from chaintag.formats.spreadsheet import CSV


@contextmanager
def _unpack(path: FilePath, _: bool) -> Iterator[tuple[Format, Lines]]:
    require("python_calamine", extra="xlsx")
    from chaintag.formats.xlsx.sheet import first_sheet

    with open_seekable(path) as opened:
        yield XLSX, first_sheet(*opened)


XLSX = packed_format("xlsx", CSV, suffixes=(".xlsx", ".xlsm"), unpack=_unpack)
