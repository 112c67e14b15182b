"""`xlsx`: a workbook's first sheet, read as the CSV file that it would be saved as."""

from typing import IO

from chaintag._support.extras import require
from chaintag.formats.format import Format, packed_format
from chaintag.formats.lines import Lines
from chaintag.formats.spreadsheet import CSV


def _unpack(file: IO[bytes], name: str, _: bool) -> tuple[Format, Lines]:
    require("python_calamine", extra="xlsx")
    from chaintag.formats.xlsx.sheet import first_sheet

    return XLSX, first_sheet(file, name)


XLSX = packed_format("xlsx", CSV, suffixes=(".xlsx", ".xlsm"), unpack=_unpack)
