"""Which of a sentence's columns go with it into another format."""

import warnings
from collections.abc import Iterable, Iterator

from chaintag.data import Sentence
from chaintag.data.matching import is_empty
from chaintag.data.source import Source, Values
from chaintag.formats import conllu, csv_writer, inline, jsonl
from chaintag.formats.columns import ColumnRows
from chaintag.formats.common import fields
from chaintag.formats.common.output import SPACED, TABBED, Field
from chaintag.formats.marked import Excerpt
from chaintag.formats.spreadsheet import Cells

_TABLES = {"columns": ColumnRows, "csv": Cells}
_LINES = ("pairs", "slash")


def with_columns(sentences: Iterable[Sentence], format: str) -> Iterator[Sentence]:
    """Each one marked with the columns that the format can hold. A warning names the others."""
    left_out: dict[str, None] = {}
    first: Sentence | None = None
    places: list[str] = []  # of a table, which its first sentence settles
    for sentence in sentences:
        is_first, first = first is None, sentence if first is None else first
        source = sentence.source
        if is_first and source is not None:
            places = _columns_of(source, format)
            if _is_at_home(source, source, format):  # a position in one file is none in another
                places = [x for x in places if x != sentence.tag_column and not x.isdecimal()]
        if source is None or _is_at_home(source, first.source, format):
            yield sentence
            continue
        written = {sentence.tag_column, *(x.column for x in sentence.predictions)}
        if format in _TABLES:
            written.update(inline.own_columns(sentence))
        carried = {}
        for name in (x for x in _columns_of(source, format) if x not in written):
            values = sentence.checked_column(name)
            if format in _LINES or (format in _TABLES and name not in places):
                kept: Values = [None] * len(values)
            else:
                field = _field(format, name, first.source)
                kept = carried[name] = values if field is None else field.blanking(values)
            if kept != values and not is_empty(values):
                left_out[name] = None
        if is_first and format in _TABLES and not _is_at_home(source, source, format):
            places = list(carried)
        yield sentence.carrying(carried) if carried else sentence
    if left_out:
        names = ", ".join(left_out)
        message = f"{format} cannot hold some or all of these columns: {names}; jsonl can hold any"
        warnings.warn(message, stacklevel=2)


def _is_at_home(source: Source, first: Source | None, format: str) -> bool:
    """Whether the writer starts from its own rows or record."""
    if isinstance(source, ColumnRows | Cells) and type(source) is _TABLES.get(format):
        return type(first) is type(source) and getattr(first, "layout", None) == source.layout
    if format == "jsonl":
        return isinstance(source, jsonl.Item | Excerpt)
    return format == "conllu" and isinstance(source, conllu.ConlluRows)


def _columns_of(source: Source, format: str) -> list[str]:
    """Without the numbers of words and sentences, which each format gives in its own way."""
    if isinstance(source, conllu.ConlluRows):  # MISC has its keys, even those that come up late
        has_names = format in ("jsonl", "csv")
        return [x for x in source.schema.names if has_names or x in conllu.COLUMNS]
    numbering = source.numbering()
    if isinstance(source, Cells):  # an id such as a post's is data
        numbering = [x for x in numbering if fields.Header([x]).sentence]
    return [name for name in source.names() if name not in numbering]


def _field(format: str, name: str, first: Source | None) -> Field | None:
    if format == "columns":
        return SPACED if isinstance(first, ColumnRows) and first.layout.separator == " " else TABBED
    return {"conllu": conllu.field_for(name), "csv": csv_writer.CELL}.get(format)
