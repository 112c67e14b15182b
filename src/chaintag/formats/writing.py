"""Writing a corpus in any format."""

import gzip
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import groupby
from typing import Any

from chaintag._support.files import FilePath, replacing
from chaintag.data import CorpusError, Document, Sentence
from chaintag.formats import columns, conllu, csv_writer, inline, jsonl
from chaintag.formats.corpus import check_format, items_of, sentences_of
from chaintag.formats.detect import format_of_name
from chaintag.formats.json_lines import line_of
from chaintag.formats.lines import is_gzip

WRITERS: dict[str, Callable[[Iterable[Sentence]], Iterator[str]]] = {
    "conllu": conllu.write,
    "columns": columns.write,
    "pairs": inline.write_pairs,
    "slash": inline.write_slash,
    "jsonl": jsonl.write,
    "csv": csv_writer.write,
}


def _as_jsonl(corpus: Any) -> Iterator[str]:
    """A text that is not split stays a text."""
    runs = groupby(items_of(corpus), lambda x: isinstance(x, Document) and not x.sentences)
    run: Any
    for are_texts, run in runs:
        yield from (
            map(line_of, map(jsonl.as_record, run)) if are_texts else jsonl.write(sentences_of(run))
        )


def write_corpus(sentences: Iterable[Any], path: FilePath, *, format: str | None = None) -> None:
    """Write UTF-8 in the format given, or else the extension's, or else `columns`.

    The file is replaced only once it is complete. The path "-" is standard output.
    """
    check_format(format, WRITERS)
    if isinstance(sentences, str | bytes | os.PathLike):
        raise TypeError("write_corpus takes the sentences first, then the path")
    format = format or format_of_name(path, likely=True) or "columns"
    checked = (x for x in sentences_of(sentences) if x.words or format == "csv")
    write_texts(_as_jsonl(sentences) if format == "jsonl" else WRITERS[format](checked), path)


def write_texts(texts: Iterable[str], path: FilePath) -> None:
    with ExitStack() as stack:
        file: Any = sys.stdout.buffer if path == "-" else stack.enter_context(replacing(path))
        if is_gzip(path):
            file = stack.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0))
        for text in texts:
            try:
                file.write(text.encode())
            except UnicodeEncodeError as error:
                character = text[error.start]
                raise CorpusError(f"{character!r} is not a character that UTF-8 can hold") from None
        file.flush()
