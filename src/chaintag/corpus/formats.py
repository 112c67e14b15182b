"""Reading and writing a corpus in any format."""

import gzip
import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from chaintag.corpus import columns, conllu, inline, jsonl, raw, spreadsheet
from chaintag.corpus.detect import detect_format, format_of_name
from chaintag.corpus.fields import Column
from chaintag.corpus.lines import CorpusError, Lines, check_encoding, is_gzip, open_lines
from chaintag.corpus.sentence import Sentence, as_sentence
from chaintag.files import FilePath, replacing

READERS: dict[str, Callable[[Lines, Column], Iterator[Sentence]]] = {
    "conllu": conllu.read,
    "columns": columns.read,
    "pairs": inline.read_pairs,
    "slash": inline.read_slash,
    "jsonl": jsonl.read,
    "csv": spreadsheet.read,
    "tokens": inline.read_tokens,
    "text": raw.read,
}
WRITERS: dict[str, Callable[[Iterable[Sentence]], Iterator[str]]] = {
    "conllu": conllu.write,
    "columns": columns.write,
    "pairs": inline.write_pairs,
    "slash": inline.write_slash,
    "jsonl": jsonl.write,
    "csv": spreadsheet.write,
}


def check_format(name: str | None, known: Iterable[str]) -> None:
    if name is not None and name not in known:
        raise ValueError(f"format must be one of {', '.join(known)}, not {name!r}")


def read_corpus(
    path: FilePath, *, format: str | None = None, column: Column = None, encoding: str | None = None
) -> Iterator[Sentence]:
    """The sentences of a file, read as they are asked for. The path "-" is standard input.

    `column` is a name or a position, counted from 1, or back from -1. `encoding` defaults to UTF-8.
    """
    os.fspath(path)
    check_format(format, READERS)
    check_encoding(encoding)
    return _read_file(path, format, column, encoding)


@contextmanager
def open_corpus(
    path: FilePath, format: str | None, encoding: str | None, tagset: Collection[str] | None = None
) -> Iterator[tuple[str, Lines]]:
    """A file's format and lines. `tagset` is that of a model that will tag it."""
    with open_lines(path, encoding) as lines:
        yield format or detect_format(path, lines, tagset), lines


def read_lines(
    lines: Lines, format: str, column: Column, conllu_column: str | None
) -> Iterator[Sentence]:
    return READERS[format](
        lines, conllu_column if column is None and format == "conllu" else column
    )


def _read_file(
    path: FilePath,
    format: str | None = None,
    column: Column = None,
    encoding: str | None = None,
    conllu_column: str | None = None,
) -> Iterator[Sentence]:
    with open_corpus(path, format, encoding) as (found, lines):
        yield from read_lines(lines, found, column, conllu_column)


def sentences_of(corpus: Any, conllu_column: str | None = None) -> Iterator[Sentence]:
    """From a path, from Sentences, or from lists of (word, tag) pairs."""
    if isinstance(corpus, str | os.PathLike):
        return _read_file(corpus, conllu_column=conllu_column)
    return map(as_sentence, corpus)


def write_corpus(sentences: Iterable[Any], path: FilePath, *, format: str | None = None) -> None:
    """Write UTF-8 in the format given, or else the extension's, or else `columns`.

    The file is replaced only once it is complete. The path "-" is standard output.
    """
    check_format(format, WRITERS)
    if isinstance(sentences, str | bytes | os.PathLike):
        raise TypeError("write_corpus takes the sentences first, then the path")
    format = format or format_of_name(path, likely=True) or "columns"
    checked = (x for x in map(as_sentence, sentences) if x.words or format == "jsonl")
    with ExitStack() as stack:
        file: Any = sys.stdout.buffer if path == "-" else stack.enter_context(replacing(path))
        if is_gzip(path):
            file = stack.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0))
        for text in WRITERS[format](checked):
            try:
                file.write(text.encode())
            except UnicodeEncodeError as error:
                character = text[error.start]
                raise CorpusError(f"{character!r} is not a character that UTF-8 can hold") from None
        file.flush()
