"""Corpora as Python callers hold them: tables, datasets and their splits, and class numbers."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from chaintag._support.tables import as_rows, is_table, library_of
from chaintag.data import Document
from chaintag.formats.common.class_numbers import class_names, with_names, with_text_tags
from chaintag.formats.corpus import items_of
from chaintag.formats.in_memory.table import read_table

USUAL_TAGS = "ner_tags"  # where a dataset has several columns of tags
_DEV_NAMES = ("validation", "dev", "valid", "val")


def train_and_dev(corpus: Any, dev: Any) -> tuple[Any, Any]:
    """A DatasetDict has both, unless `dev` is given."""
    if not _has_splits(corpus) or len(corpus) == 1:
        return corpus, dev
    if "train" not in corpus:
        raise _one_split_wanted(corpus)
    own = next((corpus[name] for name in _DEV_NAMES if name in corpus), None)
    return corpus["train"], own if dev is None else dev


def as_corpus(corpus: Any, labels: Any = None, tags: Sequence[str] = (USUAL_TAGS,)) -> Any:
    """What `items_of` takes, with its tables read and its class numbers named.

    A table's tags are in the first column of `tags` that it has, or else where a file's would be.
    """
    names = class_names(labels)
    if _has_splits(corpus):
        if len(corpus) != 1:
            raise _one_split_wanted(corpus)
        (corpus,) = corpus.values()
    is_one = isinstance(corpus, str | os.PathLike | Document) or _has_rows(corpus)
    if names is None and is_one and not _has_rows(corpus):
        return corpus
    parts = _read([corpus] if is_one else as_rows(corpus), tags, names is not None)
    return parts if names is None else with_names(items_of(parts), names)


def _read(parts: Iterable[Any], tags: Sequence[str], has_numbers: bool) -> Iterator[Any]:
    for part in parts:
        if _has_rows(part):
            yield from read_table(part, tags, has_numbers)
        else:
            yield with_text_tags(part) if has_numbers else part


def _has_rows(value: object) -> bool:
    return type(value) is not list and is_table(value) and not isinstance(value, Mapping)


def _has_splits(value: object) -> bool:
    return isinstance(value, Mapping) and "datasets" in library_of(value)


def _one_split_wanted(splits: Mapping[Any, Any]) -> ValueError:
    names = ", ".join(map(str, splits))
    return ValueError(f"this {type(splits).__name__} has the splits {names}; pass one of them")
