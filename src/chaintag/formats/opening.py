"""The one way to open a file of any format, which is told from its name or its first lines."""

import io
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from chaintag._support.files import FilePath
from chaintag.formats.columns import COLUMNS
from chaintag.formats.columns.layout import fits_untagged
from chaintag.formats.common.formulas import is_tsv
from chaintag.formats.common.head import Head
from chaintag.formats.format import Format
from chaintag.formats.inline import TOKENS
from chaintag.formats.lines import Lines, Live, check_encoding, open_lines, suffix_of
from chaintag.formats.registry import FORMATS, named
from chaintag.formats.spreadsheet.header import refuse_headless
from chaintag.formats.text import TEXT


@contextmanager
def open_file(
    path: FilePath,
    format: str | None,
    encoding: str | None,
    tagset: Collection[str] = (),
    may_be_prose: bool = False,
    live: Live | None = None,
) -> Iterator[tuple[Format, Lines]]:
    """A file that fits no format is `tokens` or, if it `may_be_prose`, `text`.

    The `tagset` of a model that is to read it helps to tell the format.
    """
    found = _of_path(path, may_be_prose) if format is None else named(format)
    encoding = check_encoding(encoding)
    if found and found.opens_itself:
        yield found, Lines(io.BytesIO(), os.fspath(path), encoding)
        return
    if found and format and live:
        live = live._replace(fewest_lines=found.fewest_lines)
    with open_lines(path, encoding, live) as lines:
        yield found or _of_lines(lines, tagset, may_be_prose), lines


def _of_path(path: FilePath, may_be_prose: bool) -> Format | None:
    """Where prose is wanted, a text stays one whatever spans lie beside it."""
    formats = [x for x in FORMATS if not (may_be_prose and x.is_standoff)]
    joint = next((x for x in formats if x.companions(Path(path))), None)
    return joint or next((x for x in formats if suffix_of(path) in x.suffixes), None)


def _of_lines(lines: Lines, tagset: Collection[str], may_be_prose: bool) -> Format:
    likely = next((x for x in FORMATS if suffix_of(lines.name) in x.likely_suffixes), None)
    head = Head(lines.head, likely is not None, tagset, may_be_prose)
    fallback = TEXT if may_be_prose else TOKENS
    if certain := next((x for x in FORMATS if x.has_signature and x.fits(head)), None):
        return certain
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
