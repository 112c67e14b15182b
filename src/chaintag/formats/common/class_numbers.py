"""The names of `labels=` in place of class numbers."""

from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import Any

from chaintag.data import CorpusError, Document, Sentence

UNLABELLED = (-100, -1)  # as datasets mark a word that has no class


def with_names(items: Iterable[Any], labels: list[str]) -> Iterator[Any]:
    """Copies of the sentences. A tag that is already one of the labels stays."""
    names: dict[str | None, str | None] = {label: label for label in labels}
    names |= dict.fromkeys([None, *map(str, UNLABELLED)])
    names |= {str(number): label for number, label in enumerate(labels)}
    for item in items:
        if isinstance(item, Sentence):
            try:
                item = item.with_tags([names[tag] for tag in item.tags])
            except KeyError as error:
                cause = f"`labels=` names the classes 0 to {len(labels) - 1}, but a tag is {error}"
                raise CorpusError(": ".join(filter(None, [item.place(), cause]))) from None
        elif isinstance(item, Document) and any(x.label.isdecimal() for x in item.entities):
            raise CorpusError("`labels=` names the tags of words, not the labels of spans")
        yield item


def with_text_tags(item: Any) -> Any:
    """A list of (word, number) pairs has its numbers as text. Anything else stays as it is."""
    if not (isinstance(item, list | tuple) and any(map(_has_number, item))):
        return item
    return [(x[0], str(x[1])) if _has_number(x) else x for x in item]


def _has_number(pair: Any) -> bool:
    return isinstance(pair, list | tuple) and len(pair) == 2 and isinstance(pair[1], Integral)
