"""Writing a corpus in any format."""

import gzip
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, groupby, islice
from typing import Any

from chaintag._support.files import FilePath, replacing
from chaintag._support.patterns import pattern
from chaintag._support.tables import as_rows
from chaintag.data import CorpusError, Document, Sentence
from chaintag.data.adjustments import warn_of
from chaintag.formats import columns, conllu, csv_writer, inline, jsonl
from chaintag.formats.common.formulas import is_tsv
from chaintag.formats.common.json_values import line_of
from chaintag.formats.conversion import with_columns
from chaintag.formats.corpus import check_format, items_of, sentences_of
from chaintag.formats.detect import format_of_name
from chaintag.formats.lines import is_gzip
from chaintag.formats.spreadsheet import Cells

WRITERS: dict[str, Callable[[Iterable[Sentence]], Iterator[str]]] = {
    "conllu": conllu.write,
    "columns": columns.write,
    "pairs": inline.write_pairs,
    "slash": inline.write_slash,
    "jsonl": jsonl.write,
    "csv": csv_writer.write,
}
_OTHER_FORMAT = pattern(r"(?i)\.(ann|spacy|xlsx?|ods|docx|parquet|arrow)(\.gz)?$")
_CONTROL = pattern(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def check_name(path: FilePath) -> None:
    if match := _OTHER_FORMAT.search(os.fspath(path)):
        raise ValueError(
            f"{path} names another format, and .{match[1]} cannot be written; choose a name such "
            "as .jsonl or .csv"
        )


def _as_jsonl(corpus: Any) -> Iterator[str]:
    """A text that is not split stays a text."""
    runs = groupby(items_of(corpus), lambda x: isinstance(x, Document) and not x.sentences)
    run: Any
    for are_texts, run in runs:
        if are_texts:
            yield from map(line_of, map(jsonl.as_record, _kept(run)))
        else:
            yield from jsonl.write(with_columns(sentences_of(run), "jsonl"))


def _kept(documents: Iterable[Document]) -> Iterator[Document]:
    """A rejected text would be written as one without entities."""
    adjustments = Counter[str]()
    for document in documents:
        if document.origin.left_out:
            adjustments[document.origin.left_out] += 1
        else:
            adjustments.update(document.origin.adjustments)
            yield document
    warn_of(adjustments)


def write_corpus(sentences: Iterable[Any], path: FilePath, *, format: str | None = None) -> None:
    """Write UTF-8 in the format given, or else the extension's, or else `columns`.

    Every column that the format can hold is kept, and a warning names the others.
    The file is replaced only once it is complete. The path "-" is standard output.
    """
    check_format(format, WRITERS)
    if isinstance(sentences, str | bytes | os.PathLike):
        raise TypeError("write_corpus takes the sentences first, then the path")
    sentences = as_rows(sentences)
    if format is None:
        check_name(path)
    if format is None and is_tsv(path):  # a spreadsheet stays one, with its header
        items = items_of(sentences)
        first = list(islice(items, 1))
        is_sheet = any(isinstance(getattr(x, "source", None), Cells) for x in first)
        sentences, format = chain(first, items), "csv" if is_sheet else None
    format = format or format_of_name(path, likely=True) or "columns"
    write_texts(texts_of(sentences, format, path), path)


def texts_of(corpus: Any, format: str, path: FilePath, keep_unnamed: bool = True) -> Iterator[str]:
    """What is to be written to `path`. Without `keep_columns`, a new format gets only the tags."""
    if format == "jsonl":
        return _as_jsonl(corpus)
    sentences: Iterable[Sentence] = (x for x in sentences_of(corpus) if x.words or format == "csv")
    sentences = (
        with_columns(sentences, format)
        if keep_unnamed or format in ("conllu", "csv")
        else sentences
    )
    sentences = map(_in_utf8, sentences)
    if format == "columns":
        return columns.write(sentences, None if path == "-" else is_tsv(path))
    if format == "csv" and is_tsv(path):
        return csv_writer.write(sentences, "\t")
    return WRITERS[format](sentences)


def _in_utf8(sentence: Sentence) -> Sentence:
    """JSON can escape a lone surrogate, and no other format can."""
    try:
        "".join(sentence.words).encode()
    except UnicodeEncodeError as error:
        raise _not_utf8(error, sentence.place()) from None
    return sentence


def _not_utf8(error: UnicodeEncodeError, place: str | None) -> CorpusError:
    cause = f"{error.object[error.start]!r} is not a character that UTF-8 can hold"
    return CorpusError(f"{place}: {cause}" if place else cause)


def write_texts(texts: Iterable[str], path: FilePath) -> None:
    """A terminal would obey control characters, so it gets them escaped as JSON has them."""
    with ExitStack() as stack:
        file: Any = sys.stdout.buffer if path == "-" else stack.enter_context(replacing(path))
        if file.isatty():
            texts = (_CONTROL.sub(lambda x: f"\\u{ord(x[0]):04x}", text) for text in texts)
        if is_gzip(path):
            file = stack.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0))
        for text in texts:
            try:
                file.write(text.encode())
            except UnicodeEncodeError as error:
                near = text[max(error.start - 20, 0) : error.end + 20]
                raise _not_utf8(error, f"in {near!r:.80}") from None
        file.flush()
