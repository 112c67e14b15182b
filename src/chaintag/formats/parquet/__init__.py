"""`parquet`: read as the JSON Lines that its rows would be, and written from those.

The other modules here import pyarrow, so they are imported only when a file needs them.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from chaintag._support.extras import require
from chaintag._support.files import FilePath
from chaintag.formats.format import Format, packed_format
from chaintag.formats.jsonl import JSONL
from chaintag.formats.lines import Lines
from chaintag.formats.spreadsheet import CSV


def require_pyarrow() -> None:
    require("pyarrow", extra="parquet")


@contextmanager
def _unpack(path: FilePath, wants_tags: bool) -> Iterator[tuple[Format, Lines]]:
    require_pyarrow()
    from chaintag.formats.parquet.reading import open_rows

    with open_rows(path) as rows:
        if rows.is_sheet(wants_tags):
            yield packed_format("parquet", CSV), rows.as_csv()
        else:
            yield replace(PARQUET, table=rows), rows.as_json_lines()


def _pack(texts: Iterable[str | bytes], source: Any) -> Iterator[bytes]:
    require_pyarrow()
    from chaintag.formats.parquet.writing import of_json_lines

    return of_json_lines(texts, source and source.schema)


PARQUET = packed_format(
    "parquet", JSONL, suffixes=(".parquet", ".pq"), magic=b"PAR1", unpack=_unpack, pack=_pack
)
