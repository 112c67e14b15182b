"""A file's records as they are written, so that their texts can change and all else stay the same.

The file may hold personal data, so no error here quotes any of it.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from chaintag._support.files import FilePath
from chaintag.formats import jsonl, registry
from chaintag.formats.format import Format
from chaintag.formats.lines import Lines, Live
from chaintag.formats.opening import open_file
from chaintag.formats.spreadsheet import CSV
from chaintag.formats.text import TEXT
from chaintag.formats.text.pieces import pieces
from chaintag.formats.verbatim import json_records, rows
from chaintag.formats.verbatim.record import Record
from chaintag.tokenizer import Split

__all__ = ["Record", "open_verbatim"]


@contextmanager
def open_verbatim(
    path: FilePath,
    format: str | None,
    columns: Sequence[str],
    encoding: str | None,
    live: Live,
    by_line: bool,
    split: Split,
) -> Iterator[tuple[Format, Lines, Iterator[Record | None]]]:
    """The records join to the whole file, after any byte-order mark. None stands for a pause."""
    if format is not None:
        registry.named(format, registry.with_texts())
    with open_file(path, format, encoding, (), True, live) as (found, lines):
        if format and found is TEXT and columns:
            raise lines.error(None, "raw text has no fields to choose (`text=`)")
        found = CSV if columns and not found.open_records else found
        if found.plain is CSV:
            yield found, lines, rows.records(lines, columns)
        elif found.plain in (jsonl.JSONL, jsonl.JSON):
            yield found, lines, json_records.records(lines, columns)
        elif found is TEXT:
            texts = lines.verbatim() if by_line else pieces(lines, split)
            yield found, lines, (None if x is None else Record.plain(x) for x in texts)
        else:
            hint = "`format=` text takes any file as it stands"
            raise lines.error(None, f"this looks like {found.name}, which has no raw texts; {hint}")
