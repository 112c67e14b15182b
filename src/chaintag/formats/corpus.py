"""Reading a corpus in any format."""

import os
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias

from chaintag._support.files import FilePath
from chaintag._support.tables import as_rows
from chaintag.data import CorpusError, Document, Sentence
from chaintag.data.adjustments import warn_of
from chaintag.data.document import documents_in
from chaintag.data.sentence import as_sentence
from chaintag.formats import inline
from chaintag.formats.columns import COLUMNS
from chaintag.formats.common.class_numbers import class_names, with_names
from chaintag.formats.common.fields import Column
from chaintag.formats.conllu import CONLLU
from chaintag.formats.format import ReadOptions
from chaintag.formats.lines import OnBad, check_encoding
from chaintag.formats.opening import open_file
from chaintag.formats.parquet import PARQUET
from chaintag.formats.registry import by_suffix, named, unknown
from chaintag.formats.standoff.offsets import Draft
from chaintag.formats.standoff.prodigy import reopened
from chaintag.formats.standoff.records import Records, is_pair
from chaintag.formats.standoff.sentences import sentences_in
from chaintag.formats.standoff.validator import validated, with_documents_checked
from chaintag.formats.text import TEXT
from chaintag.tokenizer import Split

Item: TypeAlias = Sentence | Document


def read_corpus(
    path: FilePath,
    *,
    format: str | None = None,
    column: Column = None,
    encoding: str | None = None,
    labels: Iterable[str] | None = None,
    skip_bad: bool | OnBad = False,
    text: str | None = None,
) -> Iterator[Sentence]:
    """The sentences of a file or a folder, read as they are asked for. "-" is standard input.

    `column` is a name or a position, counted from 1, or back from -1. `encoding` defaults to UTF-8.
    `labels` names class numbers, from 0. `skip_bad` leaves out sentences that cannot be read, with
    a warning or, if it is a function, a call with each one's error. `text` names the text's field.
    """
    on_bad = _warn if skip_bad is True else skip_bad or None
    return sentences_of(read_items(path, format, column, encoding, labels, on_bad, text=text))


def _warn(error: CorpusError) -> None:
    warnings.warn(f"left out a sentence: {error}", stacklevel=2)


def read_documents(
    path: FilePath,
    *,
    format: str | None = None,
    column: Column = None,
    encoding: str | None = None,
    text: str | None = None,
) -> Iterator[Document]:
    """The documents of a file, read as they are asked for. The options are as in `read_corpus`."""
    items = read_items(path, format, column, encoding, as_texts=True, text=text)
    return not_left_out(documents_in(items))


def not_left_out(documents: Iterable[Document]) -> Iterator[Document]:
    adjustments = Counter[str]()
    for document in documents:
        if document.origin.left_out:
            adjustments[document.origin.left_out] += 1
            continue
        if document.origin.adjustments:
            adjustments.update(document.origin.adjustments)
        yield document
    warn_of(adjustments)


def read_items(
    path: FilePath,
    format: str | None = None,
    column: Column = None,
    encoding: str | None = None,
    labels: Iterable[str] | None = None,
    on_bad: OnBad | None = None,
    tagset: Collection[str] = (),
    on_format: Callable[[str], object] = str,
    as_texts: bool = False,
    text: str | None = None,
) -> Iterator[Item]:
    """Sentences, or Documents where a file has texts with offsets or else `as_texts` suits it.

    The arguments are checked at once, and the file is opened when the first item is asked for.
    """
    os.fspath(path)
    check_encoding(encoding)
    if format is not None:
        named(format)
    names = class_names(labels)

    def items(path: FilePath, format: str | None, is_trial: bool = False) -> Iterator[Item]:
        with open_file(path, format, encoding, tagset, text=text) as (found, lines):
            if not is_trial:
                on_format(found.name)
            if as_texts and found is inline.TOKENS and format is None:
                found = TEXT
            lines.on_bad = on_bad and (str if is_trial else on_bad)
            read = found.items(lines, ReadOptions(column, as_texts=as_texts, text=text))
            yield from with_names(read, names)

    def of_folder() -> Iterator[Item]:
        from chaintag.formats.folders import is_partitioned, members

        if format in (None, PARQUET.name) and is_partitioned(Path(path)):
            yield from items(path, PARQUET.name)
            return
        detect = partial(_format_shown, encoding=encoding, tagset=tagset)
        for member in members(Path(path), format, detect, partial(items, is_trial=True)):
            yield from items(*member)

    return of_folder() if path != "-" and Path(path).is_dir() else items(path, format)


def read_tagged(
    paths: Sequence[FilePath],
    read: Callable[..., Iterator[Item]],
    format: str | None = None,
    formats: list[str] | None = None,
) -> Iterator[Item]:
    """The items of files that should have tags. The `formats` that they are in get listed.

    `read` is `read_items`, with any other options.
    """
    found = [] if formats is None else formats
    files = [read(x, format, on_format=found.append) for x in paths]

    def items() -> Iterator[Item]:
        yield from chain(*files[:-1])
        first, path = list(islice(files[-1], 1)), paths[-1]
        is_named = format or by_suffix(path)  # any other file that fits no format is `tokens`
        if first and not is_named and set(found) == {inline.TOKENS.name}:
            raise unknown(path)
        yield from chain(first, files[-1])

    return items()


def _format_shown(path: Path, encoding: str | None, tagset: Collection[str]) -> str | None:
    with suppress(CorpusError), open_file(path, None, encoding, tagset) as (found, _):
        return None if found is inline.TOKENS else found.name
    return None


@contextmanager
def open_two_columns(
    path: FilePath,
    format: str | None,
    gold: str | None,
    predicted: str | None,
    encoding: str | None,
    labels: Iterable[str] | None,
) -> Iterator[tuple[Iterator[Sentence], Iterator[Sentence]]]:
    """Gold and predicted tags, read at once so that the file may be a pipe.

    By default they are the last two columns, as conlleval takes them.
    """
    names = class_names(labels)
    with open_file(path, format, encoding) as (found, lines):
        if found.is_standoff or (found is CONLLU and predicted is None):
            hint = "give a second file" + ", or name one with `predicted_column=`" * (
                found is CONLLU
            )
            raise lines.error(None, f"{found.name} has no column for predictions; {hint}")
        if format is None and found in (inline.TOKENS, inline.PAIRS):  # tags of any look
            found = COLUMNS
        widths = {len(x.split()) for x in lines.head if x.strip() and not x.startswith("#")}
        if found is COLUMNS and gold is None and widths and max(widths) < 3:
            cause = "one file needs three columns: the words, the gold tags and the predicted ones"
            raise lines.error(None, f"{cause}; or give a second file")
        gold, twin = gold or ("upos" if found is CONLLU else "-2"), lines.twin()
        yield (
            sentences_of(with_names(found.items(lines, ReadOptions(gold)), names)),
            sentences_of(with_names(found.items(twin, ReadOptions(predicted or "-1")), names)),
        )


def items_of(corpus: Any) -> Iterator[Item]:
    """From a path, or any mix of paths, tables, records, Documents, Sentences and pairs."""
    if isinstance(corpus, str | os.PathLike):  # its reader has validated it as a whole
        return read_items(corpus)
    items = (reopened(x) if isinstance(x, Document) else x for x in _given_items(corpus))
    return with_documents_checked(validated(items))


def _given_items(corpus: Any) -> Iterator[Item | Draft]:
    from chaintag.formats.in_memory.table import RowReader  # which builds on this module

    records = Records(None)
    for item in RowReader().among([corpus] if isinstance(corpus, Document) else as_rows(corpus)):
        if isinstance(item, Sentence | Document):
            yield item
        elif isinstance(item, str | os.PathLike):
            yield from read_items(item)
        elif isinstance(item, dict) or is_pair(item):
            yield from records.drafts(item, None)
        else:
            yield as_sentence(item)


def sentences_of(
    corpus: Any, split: Split | None = None, counts: Counter[str] | None = None
) -> Iterator[Sentence]:
    """From what `items_of` takes. `split` is for texts that have no words of their own.

    What becomes of their spans is added to `counts`, or else is told in a warning.
    """
    adjustments = Counter[str]() if counts is None else counts
    for item in items_of(corpus):
        if isinstance(item, Sentence):
            yield item
        else:
            yield from item.sentences or sentences_in(item, split, adjustments)
    if counts is None and adjustments["texts"]:  # raw texts had nothing to lose
        warn_of(adjustments)
