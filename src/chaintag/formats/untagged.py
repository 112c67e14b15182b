"""Untagged text as lists of words, from files in any format or from Python."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from chaintag._support.patterns import pattern
from chaintag._support.tables import as_rows, is_table, values_in
from chaintag.data import Document, Sentence
from chaintag.formats import json_array
from chaintag.formats.corpus import READERS, read_items
from chaintag.formats.detect import detect_format
from chaintag.formats.lines import open_lines
from chaintag.formats.pools import item_of
from chaintag.formats.tagging import read_for_model
from chaintag.tokenizer import Split

_LONGEST_PATH = 1024
_LIKE_A_PATH = pattern(r"-|(?!.*://)\S*(?:\.\w+|\w[/\\]\S*)")
_NOT_TEXT = (".ann", ".conf", ".chaintag")  # in a folder
_TEXTS_AT_A_TIME = 2**16  # characters; many short texts split faster as one


class TextFile(NamedTuple):
    path: Path
    encoding: str | None


def untagged_sentences(
    source: Any, split: Split, encoding: str | None = None
) -> Iterator[list[str]]:
    """From any mix of paths, folders, raw texts, records, Documents, Sentences and word lists."""
    is_one = isinstance(source, str | os.PathLike | Mapping | Document | Sentence)
    texts: list[str] = []
    size, expects_path = 0, True
    for number, given in enumerate([source] if is_one else _items_in(source)):
        item: Any = item_of(dict(given)) if isinstance(given, Mapping) else given
        if isinstance(given, os.PathLike) or (
            isinstance(given, str) and _is_path(given, expects_path)
        ):
            item = TextFile(Path(given), encoding)
        expects_path = expects_path and isinstance(item, TextFile)
        if isinstance(item, TextFile):
            yield from _of_path(item.path, split, item.encoding)
        elif isinstance(item, str | Document):
            texts.append(item if isinstance(item, str) else item.text)
            if (size := size + len(texts[-1])) >= _TEXTS_AT_A_TIME:
                yield from _of_texts(texts, split)
                texts, size = [], 0
        elif isinstance(item, Iterable):
            yield (item if isinstance(item, Sentence) else Sentence(item)).words
        else:
            raise TypeError(f"item {number} of the untagged text is {item!r:.40}, which is no text")
    yield from _of_texts(texts, split)


def _items_in(source: Any) -> Iterable[Any]:
    return as_rows(source) if is_table(source) else values_in(source, "texts")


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


def _of_path(path: Path, split: Split, encoding: str | None) -> Iterator[list[str]]:
    if path.is_dir():
        for inner in sorted(path.glob("[!.]*")):
            if inner.suffix not in _NOT_TEXT and not (inner.is_symlink() and inner.is_dir()):
                yield from _of_path(inner, split, encoding)
    elif path.suffix in (".spacy", ".ann"):
        yield from untagged_sentences(read_items(path, encoding=encoding), split)
    else:
        name = "-" if str(path) == "-" else path
        with open_lines(name, encoding) as lines:
            found = detect_format(name, lines, may_be_prose=True)
            if found == "json" or (path.suffix == ".json" and found == "text"):
                items = (
                    Document(x) if isinstance(x, str) else x for x in json_array.items_in(lines)
                )
                yield from untagged_sentences(items, split)
            elif found == "webanno":
                yield from untagged_sentences(READERS[found](lines, None), split)
            else:
                yield from (
                    sentence.words for sentence in read_for_model(lines, found, None, split)
                )
