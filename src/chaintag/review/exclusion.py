"""Which items of a pool have been dealt with, however they were spaced, tokenized or cut."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from chaintag._support.patterns import pattern
from chaintag._support.unicode import SPACE, composed
from chaintag.data import Document, Sentence
from chaintag.data.adjustments import UNREVIEWED, SpanWarning
from chaintag.formats.corpus import Item, items_of, read_items
from chaintag.inference.pipeline import Pipeline

_SPACES = pattern(f"[{SPACE}]+")


class Done:
    """The texts of a corpus, and each of their sentences."""

    def __init__(self, corpus: Any, models: Pipeline) -> None:
        self._keys: set[str] = set()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", SpanWarning)  # no span is used
            items = [x for part in _parts(corpus) for x in _dealt_with(list(part))]
        for item in items:
            self._keys.update(_keys_of(item))
        texts = [x.text for x in items if isinstance(x, Document)]
        for sentences in models.sentences_in_each(texts):
            self._keys.update(_key(x.words) for x in sentences)
        self._keys.discard("")

    def has(self, item: Item, sentences: Sequence[Sentence]) -> bool:
        """Whether it is one of them, or is made of several."""
        if not self._keys:
            return False
        rest = ""
        for sentence in sentences:
            rest += _key(sentence.words)
            rest = "" if rest in self._keys else rest
        return not rest or not self._keys.isdisjoint(_keys_of(item))


def _parts(corpus: Any) -> Iterator[Iterable[Item]]:
    """Each file, and then all the rest."""
    rest = []
    for x in [corpus] if isinstance(corpus, str | os.PathLike | Document) else corpus:
        if isinstance(x, str | os.PathLike):
            yield read_items(x, as_texts=True)
        else:
            rest.append(x)
    yield items_of(rest)


def _dealt_with(items: list[Item]) -> list[Item]:
    """An export also has the texts that nobody has seen. A file with no others is meant whole."""
    return [x for x in items if _was_seen(x)] or [y for x in items for y in _with_lines(x)]


def _was_seen(item: Item) -> bool:
    if isinstance(item, Sentence):
        return any(item.tags)
    origin = item.origin
    return bool(origin.is_labelled or origin.left_out or origin.adjustments[UNREVIEWED])


def _with_lines(item: Item) -> list[Item]:
    """Plain text is read as one text, and may have an item on each line."""
    if isinstance(item, Document) and item.origin.fields is None:
        return [item, *map(Document, item.text.splitlines())]
    return [item]


def _keys_of(item: Item) -> list[str]:
    """The words of French "du" are "de le", so they need not spell the text."""
    if isinstance(item, Document):
        return [_key([item.text])]
    return [_key(item.words), *([_key([x.text])] if (x := item.written) else [])]


def _key(pieces: list[str]) -> str:
    return composed(_SPACES.sub("", "".join(pieces)))
