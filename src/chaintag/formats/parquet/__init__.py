"""`parquet`: read as the JSON Lines that its rows would be, and written from those.

The other modules here import pyarrow, so they are imported only when a file needs them.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO, Any

from chaintag._support.extras import require
from chaintag.formats.format import Format, packed_format
from chaintag.formats.jsonl import JSONL
from chaintag.formats.lines import Lines
from chaintag.formats.spreadsheet import CSV


def require_pyarrow() -> None:
    require("pyarrow", extra="parquet")


def _unpack(file: IO[bytes], name: str, wants_tags: bool) -> tuple[Format, Lines]:
    require_pyarrow()
    from chaintag.formats.parquet.reading import Rows

    rows = Rows(file, name)
    if rows.is_sheet(wants_tags):
        return packed_format("parquet", CSV), rows.as_csv()
    return replace(PARQUET, table=rows), rows.as_json_lines()


def _pack(texts: Iterable[str | bytes], source: Any) -> Iterator[bytes]:
    require_pyarrow()
    from chaintag.formats.parquet.writing import of_json_lines

    return of_json_lines(texts, source and source.schema)


PARQUET = packed_format(
    "parquet", JSONL, suffixes=(".parquet", ".pq"), magic=b"PAR1", unpack=_unpack, pack=_pack
)
