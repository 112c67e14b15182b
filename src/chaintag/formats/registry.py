"""The list of formats."""

from collections.abc import Iterable
from pathlib import Path

from chaintag._support.files import FilePath
from chaintag.data import CorpusError
from chaintag.formats import columns, conllu, inline, jsonl, parquet, spreadsheet, text, xlsx
from chaintag.formats.common.listing import files_in
from chaintag.formats.format import Format
from chaintag.formats.lines import suffix_of
from chaintag.formats.standoff import brat, docbin, markup, pubtator, webanno, xml_records

# Of those with a signature, the first that fits a file is taken.
FORMATS = [
    jsonl.JSON,
    jsonl.JSONL,
    webanno.WEBANNO,
    brat.BRAT,
    docbin.DOCBIN,
    conllu.CONLLU,
    pubtator.PUBTATOR,
    xml_records.XML,
    spreadsheet.CSV,
    markup.MARKUP,
    parquet.PARQUET,
    xlsx.XLSX,
    columns.COLUMNS,
    *inline.FORMATS,
    text.TEXT,
]


def readable() -> list[str]:
    return sorted(x.name for x in FORMATS)


def writable() -> list[str]:
    return sorted(x.name for x in FORMATS if x.write)


def with_texts() -> list[str]:
    return sorted(x.name for x in FORMATS if x.open_records or x is text.TEXT)


def named(name: str, among: Iterable[str] = ()) -> Format:
    if name not in (names := list(among) or readable()):
        raise ValueError(f"format must be one of {', '.join(names)}, not {name!r}")
    return next(x for x in FORMATS if x.name == name)


def to_write(path: FilePath, *, likely: bool = False) -> Format | None:
    """The one that a name asks for, or is `likely` to."""
    suffix, writers = suffix_of(path), (x for x in FORMATS if x.write)
    return next((x for x in writers if suffix in x.suffixes + x.likely_suffixes * likely), None)


def unknown(path: FilePath) -> CorpusError:
    """For a file that should have tags, and fits no format."""
    names = ", ".join(x for x in readable() if x not in (inline.TOKENS.name, text.TEXT.name))
    name = "standard input" if path == "-" else path
    return CorpusError(f"{name} is in no known format with tags. These are read: {names}")


def by_suffix(path: FilePath) -> Format | None:
    return next((x for x in FORMATS if suffix_of(path) in x.suffixes), None)


def companions(path: FilePath) -> list[Path]:
    if Path(path).is_dir():
        return files_in(Path(path))
    return [other for x in FORMATS for other in x.companions(Path(path))]
