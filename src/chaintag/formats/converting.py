"""A file in another format."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, groupby
from pathlib import Path
from typing import Any, NamedTuple

from chaintag._support.files import FilePath
from chaintag._support.progress import Progress, counted
from chaintag._support.spool import Spool
from chaintag.data import Document, Sentence
from chaintag.data.passage import Excerpt
from chaintag.formats import registry
from chaintag.formats.common.formulas import is_tsv
from chaintag.formats.common.json_values import line_of
from chaintag.formats.corpus import Item, read_items, sentences_of
from chaintag.formats.format import Format, ReadOptions
from chaintag.formats.inline import TOKENS
from chaintag.formats.jsonl import JSONL
from chaintag.formats.lines import OnBad
from chaintag.formats.losses import Losses
from chaintag.formats.opening import format_of_path, is_parquet_folder, open_file
from chaintag.formats.parquet import PARQUET
from chaintag.formats.spreadsheet import CSV
from chaintag.formats.spreadsheet.writer import records_as_rows
from chaintag.formats.standoff.records import is_pair
from chaintag.formats.text import TEXT
from chaintag.formats.writing import texts_of


class Input(NamedTuple):
    path: FilePath
    format: str | None
    column: str | None
    text: str | None
    encoding: str | None
    labels: list[str] | None
    on_bad: OnBad


class Conversion:
    """Iterate once for the new file's contents. A warning then says what it drops."""

    def __init__(self, given: Input, path: FilePath, to: str | None, progress: Progress) -> None:
        self._given, self._path, self._progress = given, path, progress
        self.read, self.written = list[str](), _format_for(path, to)  # the formats
        self._losses = Losses(self.written, given.column)

    def __iter__(self) -> Iterator[str | bytes]:
        given, written = self._given, self.written
        found = format_of_path(given.path, given.format, may_be_prose=False)
        is_as_it_stands = (given.column, given.text, given.labels) == (None, None, None)
        is_as_it_stands &= not Path(given.path).is_dir() or is_parquet_folder(given.path)
        pair = (found and found.plain, written.plain)
        if is_as_it_stands and pair == (JSONL, JSONL) and PARQUET in (found, written):
            yield from self._copied()
        else:
            reading = given.format, given.column, given.encoding, given.labels, given.on_bad
            items = read_items(
                given.path, *reading, on_format=self.read.append, as_texts=True, text=given.text
            )
            yield from written.packed(self._of_items(items))
            if given.format is None:  # as a file in no known format is read
                self.read = [TEXT.name if x == TOKENS.name else x for x in self.read]
            if PARQUET.name in self.read and written.write_text:
                self._losses.add("column types")
        for name in self.read:
            if registry.named(name).is_standoff:
                self._losses.add(f"anything in {name} but texts and spans")
        if lost := str(self._losses):
            warnings.warn(f"writing {written.name} drops {lost}", stacklevel=2)

    def _copied(self) -> Iterator[str | bytes]:
        """Between JSON Lines and Parquet a record stays as it is, whatever it holds."""
        given = self._given
        with open_file(given.path, given.format, given.encoding, (), True) as (found, lines):
            self.read.append(found.name)
            lines.on_bad = given.on_bad
            if found.plain is CSV:  # it has a word on each row
                yield from self.written.packed(self._of_items(found.items(lines, ReadOptions())))
                return
            if found.table and not self.written.pack:
                self._losses.add("column types", found.table.without_json_type())
            assert found.open_records is not None
            texts = lines.parsed(_as_line, found.open_records(lines, None).records)
            yield from self.written.packed(counted(texts, self._progress, "Converting"), found)

    def _of_items(self, items: Iterable[Item]) -> Iterator[str]:
        items = counted(items, self._progress, "Converting")
        written, path = self.written, self._path
        if written is CSV:
            with closing(Spool()) as spool:
                names = dict[str, None]()
                for item in items:
                    if not _is_raw_record(item):
                        yield from self._as_corpus(chain(spool, [item], items))
                        return
                    assert isinstance(item, Document)
                    spool.add(item, len(item.text))
                    names.update(dict.fromkeys(fields := item.origin.fields or {}))
                    typed = (x for x, y in fields.items() if not isinstance(y, str | None))
                    self._losses.add("column types", typed)
                records = (x.origin.fields for x in spool)
                yield from records_as_rows(records, list(names), "\t" if is_tsv(path) else ",")
        else:
            yield from self._as_corpus(items)

    def _as_corpus(self, items: Iterable[Item]) -> Iterator[str]:
        corpus: Iterable[Any] = map(self._noted, items)
        if self.written.write_text is None:
            corpus = self._losses.of_sentences(_marking_documents(sentences_of(corpus)))
        else:
            runs: Any = groupby(corpus, lambda x: isinstance(x, Sentence))
            corpus = chain.from_iterable(self._losses.of_sentences(y) if x else y for x, y in runs)
        return texts_of(corpus, self.written.name, self._path)

    def _noted(self, item: Item) -> Item:
        if isinstance(item, Document):
            self._losses.of_text(item)
        return item


def _format_for(path: FilePath, to: str | None) -> Format:
    """A .tsv file is a sheet with a header, as that holds more than bare columns do."""
    names = ", ".join(registry.writable())
    if to not in (None, *registry.writable()):
        raise ValueError(f"`to=` must be one of {names}, not {to!r}")
    if to is not None:
        return registry.named(to)
    if found := CSV if is_tsv(path) else registry.to_write(path, likely=True):
        return found
    place = "standard output" if path == "-" else f"the name {path}"
    raise ValueError(f"{place} does not show which format to write; use `to=` with one of {names}")


def _as_line(_: int, record: Any) -> str:
    if not (isinstance(record, dict) or is_pair(record)):
        raise ValueError("expected an object")
    return line_of(record if isinstance(record, dict) else {"text": record[0], **record[1]})


def _is_raw_record(item: Item) -> bool:
    """If all are, a sheet keeps each on one row, as there are no tags to give its words."""
    if not isinstance(item, Document):
        return False
    return item.origin.fields is not None and not (item.origin.is_labelled or item.origin.left_out)


def _marking_documents(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Each text starts one, which CoNLL-U can say."""
    document = None
    for sentence in sentences:
        if isinstance(source := sentence.source, Excerpt) and sentence.document != document:
            source.as_written = source.as_written._replace(starts_document=True)
        document = sentence.document
        yield sentence
