"""Reading a corpus in any format."""

import os
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, TypeAlias

from chaintag._support.files import FilePath
from chaintag.data import CorpusError, Document, Sentence
from chaintag.data.adjustments import warn_of
from chaintag.data.document import Origin, documents_in
from chaintag.data.sentence import as_sentence
from chaintag.formats import (
    columns,
    conllu,
    csv_records,
    inline,
    json_array,
    jsonl,
    marked,
    parallel,
    raw,
    spreadsheet,
)
from chaintag.formats.class_numbers import checked_labels, with_labels
from chaintag.formats.common.fields import Column
from chaintag.formats.csv_layout import holds_texts
from chaintag.formats.detect import detect_format, format_without_lines
from chaintag.formats.lines import Lines, OnBad, check_encoding, open_lines
from chaintag.formats.standoff import brat, docbin, webanno
from chaintag.formats.standoff.offsets import Draft
from chaintag.formats.standoff.prodigy import reopened
from chaintag.formats.standoff.records import Records, is_pair
from chaintag.formats.standoff.validator import validated, with_documents_checked
from chaintag.tokenizer import Split

Item: TypeAlias = Sentence | Document

READERS: dict[str, Callable[[Lines, Column], Iterator[Item]]] = {
    "conllu": conllu.read,
    "columns": columns.read,
    "pairs": inline.read_pairs,
    **{name: partial(inline.read_joined, joint) for name, joint in inline.JOINTS.items()},
    "parallel": parallel.read,
    "jsonl": jsonl.read,
    "json": json_array.read,
    "csv": spreadsheet.read,
    "webanno": webanno.read,
    "tokens": inline.read_tokens,
    "text": raw.read,
}
FORMATS = (*READERS, "brat", "docbin")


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
    return sentences_of(read_items(path, format, column, encoding, checked_labels(labels), on_bad))


def _warn(error: CorpusError) -> None:
    warnings.warn(f"left out a sentence: {error}", stacklevel=2)


def read_documents(
    path: FilePath, *, format: str | None = None, column: Column = None, encoding: str | None = None
) -> Iterator[Document]:
    """The documents of a file, read as they are asked for. The options are as in `read_corpus`."""
    check_arguments(path, format, encoding)
    items = read_items(path, format, column, encoding, as_texts=True)
    return _kept(documents_in(items))


def _kept(documents: Iterable[Document]) -> Iterator[Document]:
    adjustments = Counter[str]()
    for document in documents:
        if document.origin.left_out:
            adjustments[document.origin.left_out] += 1
            continue
        if document.origin.adjustments:
            adjustments.update(document.origin.adjustments)
        yield document
    warn_of(adjustments)


def check_arguments(path: FilePath, format: str | None, encoding: str | None) -> None:
    os.fspath(path)
    check_format(format, FORMATS)
    check_encoding(encoding)


def read_items(
    path: FilePath,
    format: str | None = None,
    column: Column = None,
    encoding: str | None = None,
    labels: Iterable[str] | None = None,
    *more: Any,
    **options: Any,
) -> Iterator[Item]:
    check_arguments(path, format, encoding)
    return _read_items(path, format, column, encoding, checked_labels(labels), *more, **options)


def _read_items(
    path: FilePath,
    format: str | None = None,
    column: Column = None,
    encoding: str | None = None,
    labels: Sequence[str] | None = None,
    on_bad: OnBad | None = None,
    tagset: Collection[str] = (),
    on_format: Callable[[str], object] = str,
    as_texts: bool = False,
) -> Iterator[Item]:
    """Sentences, or Documents where a file has texts with offsets or else `as_texts` suits it.

    The `tagset` of a model to be scored helps to tell the format.
    """
    with ExitStack() as stack:
        found = format or format_without_lines(path)
        if found not in ("brat", "docbin"):
            lines = stack.enter_context(open_lines(path, encoding))
            lines.on_bad, found = on_bad, found or detect_format(path, lines, tagset)
        on_format(found)
        if found == "docbin":
            yield from docbin.read(path, column)
        elif found == "brat":
            yield from brat.read(path, encoding)
        elif (
            as_texts and column is None and (found == "text" or (found == "tokens" and not format))
        ):
            document = Document("".join(filter(None, lines.verbatim())))
            document.origin = Origin(lines.name, is_labelled=False)
            yield document
        elif found == "csv" and (csv_records.has_spans(lines) or (as_texts and holds_texts(lines))):
            yield from csv_records.read(lines, column)
        else:
            yield from read_lines(lines, found, column, labels)


def read_lines(
    lines: Lines, format: str, column: Column, labels: Sequence[str] | None = None
) -> Iterator[Any]:
    items = READERS[format](lines, column)
    if format == "conllu":
        items = _with_column(sentences_of(items), lines)
    return items if labels is None else with_labels(sentences_of(items), labels, lines)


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


def items_of(corpus: Any) -> Iterator[Item]:
    """From a path, or from any mix of paths, Documents, Sentences and pairs of either kind."""
    items = (reopened(x) if isinstance(x, Document) else x for x in _given_items(corpus))
    return with_documents_checked(validated(items))


def _given_items(corpus: Any) -> Iterator[Item | Draft]:
    records = Records(None)
    for item in [corpus] if isinstance(corpus, str | os.PathLike | Document) else corpus:
        if isinstance(item, Sentence | Document):
            yield item
        elif isinstance(item, str | os.PathLike):
            yield from read_items(item)
        elif isinstance(item, dict) or is_pair(item):
            yield from records.drafts(item, None)
        else:
            yield as_sentence(item)


def sentences_of(corpus: Any, split: Split | None = None) -> Iterator[Sentence]:
    """From what `items_of` takes. `split` is for texts that have no words of their own."""
    adjustments = Counter[str]()
    for item in items_of(corpus):
        if isinstance(item, Sentence):
            yield item
        else:
            yield from item.sentences or marked.sentences_in(item, split, adjustments)
    if adjustments["texts"]:  # otherwise they are raw texts, which had nothing to lose
        warn_of(adjustments)


def open_two_columns(*arguments: Any) -> Any:
    from chaintag.formats import scoring

    return scoring.open_two_columns(*arguments)
