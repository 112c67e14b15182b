"""Untagged text as lists of words, from files in any format or from Python."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from chaintag._support.patterns import pattern
from chaintag._support.tables import as_rows, has_rows, is_column, without_nulls
from chaintag.data import Document, Sentence
from chaintag.formats.format import ReadOptions
from chaintag.formats.in_memory.rows import records_of
from chaintag.formats.jsonl import JSON, records_in_array
from chaintag.formats.opening import open_file
from chaintag.formats.pools import item_of
from chaintag.formats.registry import FORMATS
from chaintag.formats.text import TEXT
from chaintag.tokenizer import Split

_LONGEST_PATH = 1024
_LIKE_A_PATH = pattern(r"-|(?!.*://)\S*(?:\.\w+|\w[/\\]\S*)")
_NOT_TEXT = (".ann", ".conf", ".chaintag")  # in a folder
_TEXTS_AT_A_TIME = 2**16  # characters; many short texts split faster as one


class TextFile(NamedTuple):
    path: Path
    encoding: str | None
    text: str | None = None  # the field that holds it, in a file of records


def untagged_sentences(
    source: Any, split: Split, encoding: str | None = None
) -> Iterator[list[str]]:
    """From any mix of paths, tables, raw texts, records, Documents, Sentences and word lists."""
    if isinstance(source, str | os.PathLike | Mapping | Document | Sentence):
        source = [source]
    if is_column(source):  # which holds no paths
        return _of_items(without_nulls(source), split, encoding)
    return _of_items(_with_paths(as_rows(source)), split, encoding)


def _with_paths(items: Iterable[Any]) -> Iterator[Any]:
    """The one place where a string may be either a text or a path."""
    is_expected = True
    for item in items:
        item = Path(item) if isinstance(item, str) and _is_path(item, is_expected) else item
        is_expected = is_expected and isinstance(item, os.PathLike | TextFile)
        yield item


def _of_items(
    items: Iterable[Any], split: Split, encoding: str | None = None
) -> Iterator[list[str]]:
    """A string is a text."""
    texts, size = list[str](), 0
    for number, given in enumerate(items):
        item: Any = item_of(dict(given)) if isinstance(given, Mapping) else given
        item = TextFile(Path(item), encoding) if isinstance(item, os.PathLike) else item
        if isinstance(item, TextFile):
            yield from _of_path(item.path, split, *item[1:])
        elif isinstance(item, str | Document):
            texts.append(item if isinstance(item, str) else item.text)
            if (size := size + len(texts[-1])) >= _TEXTS_AT_A_TIME:
                yield from _of_texts(texts, split)
                texts, size = [], 0
        elif has_rows(item):
            yield from _of_items(records_of(item, lambda _: None), split)
        elif isinstance(item, Iterable):
            yield (item if isinstance(item, Sentence) else Sentence(item)).words
        else:
            raise TypeError(f"item {number} of the untagged text is {item!r:.40}, which is no text")
    yield from _of_texts(texts, split)


def _is_path(text: str, is_expected: bool) -> bool:
    """First or after paths alone, whatever looks like a path is one, so that a slip shows."""
    if len(text) > _LONGEST_PATH or "\n" in text or not text.strip():
        return False
    with suppress(OSError, ValueError):
        return Path(text).is_file() or (
            is_expected and bool(_LIKE_A_PATH.fullmatch(text) or Path(text).is_dir())
        )
    return False


def _of_texts(texts: Iterable[str], split: Split) -> Iterator[list[str]]:
    text = "\n\n".join(texts)
    return iter(split(text).words(text))


def _of_path(
    path: Path, split: Split, encoding: str | None, text: str | None
) -> Iterator[list[str]]:
    if path.is_dir():
        for inner in sorted(path.glob("[!.]*")):
            if inner.suffix not in _NOT_TEXT and not (inner.is_symlink() and inner.is_dir()):
                yield from _of_path(inner, split, encoding, text)
        return
    name = "-" if str(path) == "-" else path
    has_spans = any(x.is_standoff and path.suffix in x.suffixes for x in FORMATS)
    with open_file(name, None, encoding, may_be_prose=not has_spans, text=text) as (found, lines):
        if found is JSON or (path.suffix == ".json" and found is TEXT):
            records = records_in_array(lines, text)
            yield from _of_items((item_of(x, text) for x in records) if text else records, split)
        elif found.is_standoff:
            yield from _of_items(found.items(lines, ReadOptions()), split)
        else:
            options = ReadOptions(split=split, text=text if found.open_records else None)
            yield from (x.words for x in found.items(lines, options))
