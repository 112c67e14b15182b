"""The one way to open a file of any format, which is told from its name or its first lines."""

import io
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from chaintag._support.files import FilePath, has_content
from chaintag.data import CorpusError
from chaintag.data.source import find_name
from chaintag.formats.columns import COLUMNS
from chaintag.formats.columns.layout import fits_untagged
from chaintag.formats.common.formulas import is_tsv
from chaintag.formats.common.head import Head
from chaintag.formats.common.listing import parts_in
from chaintag.formats.format import Format
from chaintag.formats.inline import TOKENS
from chaintag.formats.lines import Lines, Live, check_encoding, open_lines, suffix_of
from chaintag.formats.parquet import PARQUET
from chaintag.formats.registry import FORMATS, named
from chaintag.formats.spreadsheet import CSV
from chaintag.formats.spreadsheet.header import heading_with, refuse_headless
from chaintag.formats.text import TEXT

_MAGIC_BYTES = 4


@contextmanager
def open_file(
    path: FilePath,
    format: str | None,
    encoding: str | None,
    tagset: Collection[str] = (),
    may_be_prose: bool = False,
    live: Live | None = None,
    text: str | None = None,
) -> Iterator[tuple[Format, Lines]]:
    """A file that fits no format is `tokens` or, if it `may_be_prose`, `text`.

    The `tagset` of a model that is to read it helps to tell the format. So does the name of its
    `text`, as only records have one.
    """
    found = format_of_path(path, format, may_be_prose)
    encoding = check_encoding(encoding)
    if found and found.unpack:
        with found.unpack(path, not may_be_prose) as unpacked:
            yield unpacked
        return
    if found and found.opens_itself:
        yield found, Lines(io.BytesIO(), os.fspath(path), encoding)
        return
    if path != "-" and Path(path).is_dir():
        raise CorpusError(f"{path} is a folder, and not one of Parquet files alone; name a file")
    if found and format and live:
        live = live._replace(fewest_lines=found.fewest_lines)
    with open_lines(path, encoding, live) as lines:
        yield found or _of_lines(lines, tagset, may_be_prose, text), lines


def format_of_path(path: FilePath, format: str | None, may_be_prose: bool) -> Format | None:
    """None if its lines must tell. Where prose is wanted, spans beside a text do not count."""
    if format is not None:
        return named(format)
    if is_parquet_folder(path):
        return PARQUET
    formats = [x for x in FORMATS if not (may_be_prose and x.is_standoff)]
    joint = next((x for x in formats if x.companions(Path(path))), None)
    by_name = (x for x in formats if suffix_of(path) in x.suffixes)
    return joint or _by_magic(path) or next(by_name, None)


def is_parquet_folder(path: FilePath) -> bool:
    parts = parts_in(Path(path)) if path != "-" and Path(path).is_dir() else []
    return bool(parts) and all(
        suffix_of(x) in PARQUET.suffixes or _by_magic(x) is PARQUET for x in parts
    )


def _by_magic(path: FilePath) -> Format | None:
    """Text may start so too, but a Parquet file also ends with it."""
    if path == "-" or not has_content(path):
        return None
    with Path(path).open("rb") as file:
        head = file.read(_MAGIC_BYTES)
        file.seek(-len(head), os.SEEK_END)
        tail = file.read()
    return next((x for x in FORMATS if x.magic == head == tail), None)


def _of_lines(
    lines: Lines, tagset: Collection[str], may_be_prose: bool, text: str | None
) -> Format:
    likely = next((x for x in FORMATS if suffix_of(lines.name) in x.likely_suffixes), None)
    head = Head(lines.head, likely is not None, tagset, may_be_prose)
    fallback = TEXT if may_be_prose else TOKENS
    if certain := next((x for x in FORMATS if x.has_signature and x.fits(head)), None):
        return certain
    if text is not None and find_name(text, heading_with(lines.head, text).header.names):
        return CSV
    if head.is_markup():  # whose </name> would pass for word/TAG
        return fallback
    fitting = [x for x in FORMATS if not x.has_signature and x.fits(head)]
    if likely and (likely in fitting or likely is not COLUMNS):
        return likely
    if len(fitting) > 1:
        names = " or ".join(x.name for x in fitting)
        raise lines.error(None, f"the format could be {names}; use `format=`")
    if fitting:
        return fitting[0]
    refuse_headless(head, lines)
    is_table = likely and not (may_be_prose and is_tsv(lines.name))  # a sheet may hold prose
    return COLUMNS if is_table or fits_untagged(head) else fallback
