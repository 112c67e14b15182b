"""Reading and writing a corpus in any format."""

import gzip
import os
import sys
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

from chaintag._support.files import FilePath, replacing
from chaintag.data import CorpusError, Document, Sentence
from chaintag.data.document import documents_in
from chaintag.data.sentence import as_sentence
from chaintag.formats import columns, conllu, inline, jsonl, parallel, raw, spreadsheet
from chaintag.formats.class_numbers import checked_labels, with_labels
from chaintag.formats.detect import detect_format, format_of_name
from chaintag.formats.fields import Column
from chaintag.formats.lines import Lines, OnBad, check_encoding, is_gzip, open_lines

READERS: dict[str, Callable[[Lines, Column], Iterator[Sentence]]] = {
    "conllu": conllu.read,
    "columns": columns.read,
    "pairs": inline.read_pairs,
    **{name: partial(inline.read_joined, joint) for name, joint in inline.JOINTS.items()},
    "parallel": parallel.read,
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
    path: FilePath,
    *,
    format: str | None = None,
    column: Column = None,
    encoding: str | None = None,
    labels: Iterable[str] | None = None,
    skip_bad: bool | OnBad = False,
) -> Iterator[Sentence]:
    """The sentences of a file, read as they are asked for. The path "-" is standard input.

    `column` is a name or a position, counted from 1, or back from -1. `encoding` defaults to UTF-8.
    `labels` names class numbers, from 0. `skip_bad` leaves out sentences that cannot be read, with
    a warning or, if it is a function, a call with each one's error.
    """
    check_arguments(path, format, encoding)
    on_bad = _warn if skip_bad is True else skip_bad or None
    return read_sentences(path, format, column, encoding, checked_labels(labels), on_bad)


def _warn(error: CorpusError) -> None:
    warnings.warn(f"left out a sentence: {error}", stacklevel=2)


def read_documents(
    path: FilePath, *, format: str | None = None, column: Column = None, encoding: str | None = None
) -> Iterator[Document]:
    """The documents of a file, read as they are asked for. The options are as in `read_corpus`."""
    check_arguments(path, format, encoding)
    return _read_documents(path, format, column, encoding)


def check_arguments(path: FilePath, format: str | None, encoding: str | None) -> None:
    os.fspath(path)
    check_format(format, READERS)
    check_encoding(encoding)


def read_sentences(
    path: FilePath,
    format: str | None = None,
    column: Column = None,
    encoding: str | None = None,
    labels: Sequence[str] | None = None,
    on_bad: OnBad | None = None,
    tagset: Collection[str] = (),
    on_format: Callable[[str], None] | None = None,
) -> Iterator[Sentence]:
    """The `tagset` of a model to be scored helps to tell the format."""
    with open_lines(path, encoding) as lines:
        lines.on_bad = on_bad
        found = format or detect_format(path, lines, tagset)
        if on_format is not None:
            on_format(found)
        yield from read_lines(lines, found, column, labels)


def read_lines(
    lines: Lines, format: str, column: Column, labels: Sequence[str] | None = None
) -> Iterator[Sentence]:
    sentences = _with_column(READERS[format](lines, column), lines)
    return sentences if labels is None else with_labels(sentences, labels, lines)


def _read_documents(
    path: FilePath, format: str | None, column: Column, encoding: str | None
) -> Iterator[Document]:
    with open_lines(path, encoding) as lines:
        found = format or detect_format(path, lines)
        fits_nothing_else = format is None and found == "tokens"
        if (found == "text" or fits_nothing_else) and column is None:
            yield Document("\n".join(lines))
        else:
            yield from documents_in(read_lines(lines, found, column))


def _with_column(sentences: Iterator[Sentence], lines: Lines) -> Iterator[Sentence]:
    """A key of CoNLL-U's MISC may first come up late, so a wrong name shows only at the end."""
    schema = None
    for sentence in sentences:
        yield sentence
        schema = sentence.schema
        if not (schema and schema.chosen) or (
            sentence.source and schema.tags in sentence.source.names()
        ):
            yield from sentences
            return
    if schema is not None:
        names = ", ".join(schema.names)
        raise lines.error(None, f"no column is named {schema.tags!r} (`column=`), only {names}")


def sentences_of(corpus: Any) -> Iterator[Sentence]:
    """From a path, or from any mix of paths, Documents, Sentences and lists of (word, tag)."""
    for item in [corpus] if isinstance(corpus, str | os.PathLike | Document) else corpus:
        if isinstance(item, Sentence):
            yield item
        elif isinstance(item, str | os.PathLike):
            yield from read_sentences(item)
        elif not isinstance(item, Document):
            yield as_sentence(item)
        elif item.sentences or not item.text.strip():
            yield from item.sentences
        else:
            raise ValueError(
                "a corpus needs words, but this Document is not split into sentences: "
                f"{item.text!r:.60}"
            )


def write_corpus(sentences: Iterable[Any], path: FilePath, *, format: str | None = None) -> None:
    """Write UTF-8 in the format given, or else the extension's, or else `columns`.

    The file is replaced only once it is complete. The path "-" is standard output.
    """
    check_format(format, WRITERS)
    if isinstance(sentences, str | bytes | os.PathLike):
        raise TypeError("write_corpus takes the sentences first, then the path")
    format = format or format_of_name(path, likely=True) or "columns"
    checked = (x for x in sentences_of(sentences) if x.words or format in ("jsonl", "csv"))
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
