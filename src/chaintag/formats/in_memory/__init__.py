"""Corpora as Python callers hold them: tables, datasets and their splits, and class numbers."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from chaintag._support.tables import as_rows, library_of
from chaintag.data import Document
from chaintag.formats.common.class_numbers import class_names, with_names, with_text_tags
from chaintag.formats.corpus import items_of, read_items, read_tagged
from chaintag.formats.in_memory.table import USUAL_TAGS, RowReader

__all__ = ["USUAL_TAGS", "as_corpus", "train_and_dev"]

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
    parts = [corpus] if isinstance(corpus, str | os.PathLike | Document) else as_rows(corpus)
    if (
        isinstance(parts, list | tuple)
        and parts
        and all(isinstance(x, str | os.PathLike) for x in parts)
    ):
        return read_tagged(parts, partial(read_items, labels=names))
    items = RowReader(tags, names is not None, needs_tags=True).among(parts)
    return items if names is None else with_names(items_of(map(with_text_tags, items)), names)


def _has_splits(value: object) -> bool:
    return isinstance(value, Mapping) and "datasets" in library_of(value)


def _one_split_wanted(splits: Mapping[Any, Any]) -> ValueError:
    names = ", ".join(map(str, splits))
    return ValueError(f"this {type(splits).__name__} has the splits {names}; pass one of them")
