"""`Format`: all that the rest of the package knows of one format."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from chaintag._support.files import FilePath
from chaintag.data import Document, Sentence
from chaintag.data.source import Source
from chaintag.formats.common.fields import Column
from chaintag.formats.common.head import Head
from chaintag.formats.common.output import Field
from chaintag.formats.common.raw import TaggedTexts
from chaintag.formats.lines import Lines, Piece
from chaintag.tokenizer import Split


class ReadOptions(NamedTuple):
    column: Column = None
    split: Split | None = None  # the tokenizer of a model that is to tag the file
    by_line: bool = False  # whether each line of raw text is one sentence
    # If given, `RawText`s may come before any Sentences, to be tagged with layers of these names.
    raw_layers: tuple[str, ...] = ()
    as_texts: bool = False  # whether raw text is wanted as it stands, in Documents
    text: str | None = None  # the field that holds it; a dot reaches inside a record


class RecordFile(NamedTuple):
    records: Iterable[Piece]  # each as JSON would give it, after its number
    write: Callable[[list[Any], FilePath], Iterable[str]]  # some of them, as this file has them


@dataclass(frozen=True, eq=False, repr=False)
class Format:
    """The defaults suit a format of words with one tag each."""

    name: str
    read: Callable[[Lines, ReadOptions], Iterator[Any]]  # Sentences or Documents
    fits: Callable[[Head], bool] = lambda _: False
    write: Callable[[Iterable[Sentence], FilePath], Iterator[str]] | None = None

    suffixes: tuple[str, ...] = ()  # that leave no doubt
    likely_suffixes: tuple[str, ...] = ()  # that other formats use too
    has_signature: bool = False  # whether it `fits` by marks of its own, and so is asked first
    companions: Callable[[Path], list[Path]] = lambda _: []  # files read along with the one named

    takes_column: bool = False
    fewest_lines: int = 1  # that a pipe must have given before reading can start
    has_sentence_a_line: bool = False
    is_standoff: bool = False  # whether it holds nothing but texts with spans
    opens_itself: bool = False  # if so, its `Lines` are empty, and named as the path is
    streams: bool = True
    open_records: Callable[[Lines, str | None], RecordFile] | None = None  # by their text's name
    name_text: Callable[[Lines, str], None] = lambda *_: None  # so that `read` finds it

    sources: tuple[type[Source], ...] = ()  # of the sentences that `write` gives back as they came
    # In a table, what a column's cells can hold: by its name, and the first sentence's source.
    cell: Callable[[str, Source | None], Field] | None = None
    has_fixed_columns: bool = False  # whether the first sentence settles them
    names_columns: bool = False
    write_text: Callable[[Document], str] | None = None  # in a format that can hold anything
    # What `write` would give, in UTF-8, from the columns of raw texts that `raw_from` has read.
    write_raw: Callable[[Iterable[TaggedTexts], FilePath], Iterator[bytes]] | None = None
    raw_from: str | None = None

    # A binary format is read and written as the lines of its `base`, a text format.
    base: "Format | None" = None
    magic: bytes | None = None  # that its files start with
    # From a path, and whether tags are wanted rather than texts.
    unpack: Callable[[FilePath, bool], AbstractContextManager[tuple["Format", Lines]]] | None = None
    pack: Callable[[Iterable[str | bytes], Any], Iterator[bytes]] | None = None  # takes a `table`
    table: Any = None  # of the open file, if its columns have types

    @property
    def plain(self) -> "Format":
        """The text format that its lines are in."""
        return self.base or self

    def packed(self, texts: Iterable[str | bytes], read: "Format | None" = None) -> Iterable[Any]:
        """The file's contents, from its lines. Columns keep their types in what was `read`."""
        return texts if self.pack is None else self.pack(texts, read and read.table)

    def items(self, lines: Lines, options: ReadOptions) -> Iterator[Any]:
        if options.column is not None and not self.takes_column:
            cause = f"{self.name} has no columns to choose (`column=`)"
            raise lines.error(
                None, f"{cause}; if the file has a word a line, use `format=` columns"
            )
        if options.text is not None:
            if not self.open_records:
                raise lines.error(None, f"{self.name} has no fields to choose from (`text=`)")
            self.name_text(lines, options.text)
        return self.read(lines, options)


def packed_format(name: str, base: Format, **traits: Any) -> Format:
    """It is known by its name or its `magic`, and written only if it can `pack`."""
    unknown: dict[str, Any] = {"fits": lambda _: False, "suffixes": (), "likely_suffixes": ()}
    write = base.write if "pack" in traits else None
    return replace(base, name=name, base=base, write=write, **unknown | traits)
