"""`csv`: a spreadsheet with a header, and a word, a sentence or a text a row."""

from collections.abc import Iterator

from chaintag.data import Document, Sentence
from chaintag.formats.common.head import Head
from chaintag.formats.common.raw import RawText
from chaintag.formats.format import Format, ReadOptions
from chaintag.formats.lines import Lines
from chaintag.formats.spreadsheet import header, naming, records, sentences, writer


def _fits(head: Head) -> bool:
    return header.fits(head) or (not head.may_be_prose and records.has_spans(head.raw))


def _read(lines: Lines, options: ReadOptions) -> Iterator[Sentence | Document | RawText]:
    has_spans = options.split is None and records.has_spans(lines.head)
    if has_spans or (options.as_texts and header.holds_texts(lines.head)):
        return records.read(lines, options.column)
    return sentences.read(lines, options)


CSV = Format(
    "csv",
    _read,
    _fits,
    writer.write,
    suffixes=(".csv",),
    has_signature=True,
    takes_column=True,
    fewest_lines=2,
    open_records=records.open_records,
    name_text=naming.name_text,
    sources=(sentences.Cells,),
    cell=lambda *_: writer.CELL,
    has_fixed_columns=True,
    names_columns=True,
    write_raw=writer.write_raw,
    raw_from="csv",
)
