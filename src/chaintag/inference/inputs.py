"""Checks of the texts and sentences that Python callers pass."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from chaintag._support.tables import is_column, is_null, is_table, lists_in, values_in
from chaintag.data import Document, Sentence


def check_text(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"raw text must be a string, not {type(text).__name__}")
    return text


def checked_texts(texts: Iterable[str | Document], for_one: str) -> Iterator[str]:
    if isinstance(texts, str | bytes):
        raise TypeError(f"expected several texts, but got one string; `{for_one}` takes that")
    if isinstance(texts, Document):
        raise TypeError("expected several texts, but got one Document; put it in a list")
    if is_column(texts):
        return chain.from_iterable(text_lists(texts))
    items = enumerate(values_in(texts, "texts"))
    return (item if type(item) is str else _text_of(item, number) for number, item in items)


def text_lists(column: Any) -> Iterator[list[str]]:
    """A table's column, a part at a time. A null is an empty text."""
    n_rows = 0
    for texts in lists_in(column):
        if set(map(type, texts)) != {str}:
            texts = [
                x if type(x) is str else "" if is_null(x) else _text_of(x, number)
                for number, x in enumerate(texts, n_rows)
            ]
        yield texts
        n_rows += len(texts)


def _text_of(item: object, number: int) -> str:
    if isinstance(item, str):
        return item
    if isinstance(item, Document):
        return item.text
    kind = type(item).__name__
    raise TypeError(f"item {number} of the texts must be a string, not {kind}: {item!r:.40}")


def checked_sentences(sentences: Any) -> Any:
    if isinstance(sentences, str | bytes):  # which `Batch.of` refuses
        return sentences
    if isinstance(sentences, Document):
        raise TypeError("expected lists of words, but got a Document; pass its `sentences`")
    items = sentences if type(sentences) is list else list(values_in(sentences, "lists of words"))
    if not set(map(type, items)) <= {list, tuple, Sentence}:
        for number, item in enumerate(items):
            if is_table(item) or not (isinstance(item, Iterable) or hasattr(item, "words")):
                kind = type(item).__name__
                raise TypeError(f"sentence {number} must be a list of words, not {kind}")
            if isinstance(item, str | bytes):
                raise TypeError(
                    f"sentence {number} must be a list of words, not the string {item[:40]!r}; "
                    "Tagger.annotate takes raw text"
                )
    return items


def checked_pool(pool: Iterable[Any]) -> list[Any]:
    items = list(values_in(pool, "texts or lists of words"))
    for number, item in enumerate(items):
        if not isinstance(item, Iterable | Document | Sentence):
            kind = type(item).__name__
            raise TypeError(f"item {number} of the pool must be a text or words, not {kind}")
    return items
