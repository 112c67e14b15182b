"""Writing a corpus in any format."""

import gzip
import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, groupby, islice
from typing import Any

from chaintag._support.files import FilePath, replacing
from chaintag._support.patterns import pattern
from chaintag._support.tables import as_rows
from chaintag.data import CorpusError, Document, Sentence
from chaintag.data.matching import is_empty, unused_name
from chaintag.data.source import Source, Values
from chaintag.formats import registry
from chaintag.formats.columns import COLUMNS
from chaintag.formats.common.formulas import is_tsv
from chaintag.formats.common.output import own_columns
from chaintag.formats.corpus import items_of, not_left_out, sentences_of
from chaintag.formats.format import Format
from chaintag.formats.lines import is_gzip
from chaintag.formats.spreadsheet import CSV

_OTHER_FORMAT = pattern(r"(?i)\.(ann|spacy|xlsx?|ods|xlsm|docx|arrow)(\.gz)?$")
_CONTROL = pattern(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def check_name(path: FilePath) -> None:
    if match := _OTHER_FORMAT.search(os.fspath(path)):
        raise ValueError(
            f"{path} names another format, and .{match[1]} cannot be written; choose a name such "
            "as .jsonl or .csv"
        )


def write_corpus(sentences: Iterable[Any], path: FilePath, *, format: str | None = None) -> None:
    """Write UTF-8 in the format given, or else the extension's, or else `columns`.

    Every column that the format can hold is kept, and a warning names the others.
    The file is replaced only once it is complete. The path "-" is standard output.
    """
    found = None if format is None else registry.named(format, registry.writable())
    if isinstance(sentences, str | bytes | os.PathLike):
        raise TypeError("write_corpus takes the sentences first, then the path")
    sentences = as_rows(sentences)
    if format is None:
        check_name(path)
    if format is None and is_tsv(path):  # a spreadsheet stays one, with its header
        items = items_of(sentences)
        first = list(islice(items, 1))
        is_sheet = any(isinstance(getattr(x, "source", None), CSV.sources) for x in first)
        sentences, found = chain(first, items), CSV if is_sheet else None
    found = found or registry.to_write(path, likely=True) or COLUMNS
    write_texts(found.packed(texts_of(sentences, found.name, path)), path)


def texts_of(corpus: Any, format: str, path: FilePath, keep_unnamed: bool = True) -> Iterator[str]:
    """The lines to be written. Without `keep_unnamed`, a column goes along only under its name."""
    found = registry.named(format).plain
    assert found.write is not None
    if found.write_text is None:
        sentences: Iterable[Sentence] = (x for x in sentences_of(corpus) if x.words or found is CSV)
        if keep_unnamed or found.names_columns:
            sentences = _with_columns(sentences, found)
        yield from found.write(map(_in_utf8, sentences), path)
        return
    run: Any
    for are_texts, run in groupby(
        items_of(corpus), lambda x: isinstance(x, Document) and x.is_text_with_spans
    ):
        if are_texts:  # a rejected one would be written as one without entities
            yield from map(found.write_text, not_left_out(run))
        else:
            yield from found.write(_with_columns(sentences_of(run), found), path)


def _with_columns(sentences: Iterable[Sentence], format: Format) -> Iterator[Sentence]:
    """Each one marked with the columns that the format can hold. A warning names the others."""
    left_out: dict[str, None] = {}
    first: Sentence | None = None
    places: list[str] = []  # where the first sentence settles them
    for sentence in sentences:
        is_first, first = first is None, sentence if first is None else first
        source = sentence.source
        if is_first and source is not None and _is_at_home(source, source, format):
            names = source.portable(
                format.names_columns
            )  # a position in one file is none in another
            places = [x for x in names if x != sentence.tag_column and not x.isdecimal()]
        if source is None or _is_at_home(source, first.source, format):
            yield sentence
            continue
        written = {sentence.tag_column, *(x.column for x in sentence.predictions)}
        if format.has_fixed_columns:
            written.update(own_columns(sentence))
        carried, names = {}, source.portable(format.names_columns)
        columns = {x: sentence.checked_column(x) for x in names if x not in written}
        if sentence.predictions and format.names_columns and not format.write_text:
            for name, value in source.of_text().items():  # so that tags can be joined to texts
                columns[unused_name(name, [*columns, *filter(None, written)])] = [value] * len(
                    sentence
                )
        for name, values in columns.items():
            kept: Values = [None] * len(values)
            if format.write_text:
                kept = carried[name] = values
            elif format.cell and (is_first or name in places or not format.has_fixed_columns):
                kept = carried[name] = format.cell(name, first.source).blanking(values)
            if kept != values and not is_empty(values):
                left_out[name] = None
        places = list(carried) if is_first else places
        yield sentence.carrying(carried) if carried else sentence
    if left_out:
        cause = f"{format.name} cannot hold some or all of these columns: {', '.join(left_out)}"
        warnings.warn(f"{cause}; jsonl can hold any", stacklevel=2)


def _is_at_home(source: Source, first: Source | None, format: Format) -> bool:
    """Whether the writer starts from its own rows or record."""
    return isinstance(source, format.sources) and (
        not format.has_fixed_columns
        or getattr(first, "layout", None) == getattr(source, "layout", None)
    )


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


def write_texts(texts: Iterable[str | bytes], path: FilePath) -> None:
    """A terminal would obey control characters, so it gets them escaped as JSON has them."""
    with ExitStack() as stack:
        file: Any = sys.stdout.buffer if path == "-" else stack.enter_context(replacing(path))
        if file.isatty():
            decoded = (x if isinstance(x, str) else x.decode(errors="replace") for x in texts)
            texts = (_CONTROL.sub(lambda x: f"\\u{ord(x[0]):04x}", text) for text in decoded)
        if is_gzip(path):
            file = stack.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0))
        try:
            for text in texts:
                file.write(text.encode() if isinstance(text, str) else text)
        except UnicodeEncodeError as error:
            near = error.object[max(error.start - 20, 0) : error.end + 20]
            raise _not_utf8(error, f"in {near!r:.80}") from None
        file.flush()
