"""`Format`: all that the rest of the package knows of one format."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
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

    sources: tuple[type[Source], ...] = ()  # of the sentences that `write` gives back as they came
    # In a table, what a column's cells can hold: by its name, and the first sentence's source.
    cell: Callable[[str, Source | None], Field] | None = None
    has_fixed_columns: bool = False  # whether the first sentence settles them
    names_columns: bool = False
    write_text: Callable[[Document], str] | None = None  # in a format that can hold anything
    # What `write` would give, in UTF-8, from the columns of raw texts that `raw_from` has read.
    write_raw: Callable[[Iterable[TaggedTexts], FilePath], Iterator[bytes]] | None = None
    raw_from: str | None = None

    def items(self, lines: Lines, options: ReadOptions) -> Iterator[Any]:
        if options.column is not None and not self.takes_column:
            cause = f"{self.name} has no columns to choose (`column=`)"
            raise lines.error(
                None, f"{cause}; if the file has a word a line, use `format=` columns"
            )
        return self.read(lines, options)
