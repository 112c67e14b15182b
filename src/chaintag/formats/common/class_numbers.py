"""The names of `labels=` in place of class numbers."""

from collections.abc import Iterable, Iterator, Mapping
from numbers import Integral
from typing import Any

from chaintag._support.arguments import names_in
from chaintag.data import CorpusError, Document, Sentence

UNLABELLED = (-100, -1)  # as datasets mark a word that has no class


def class_names(labels: Any) -> list[str] | None:
    """From a list, a ClassLabel, or a mapping either way, such as label2id or id2label."""
    if isinstance(labels, set | frozenset):
        raise TypeError("labels must be in the order of their numbers, but a set has no order")
    if isinstance(labels, Mapping):
        are_keys = all(isinstance(x, str) for x in labels.values())
        names = {str(x if are_keys else y): y if are_keys else x for x, y in labels.items()}
        if names.keys() != set(map(str, range(len(labels)))):
            raise ValueError(f"labels must number the names from 0, each once: {labels!r:.60}")
        labels = [names[str(n)] for n in range(len(names))]
    if not isinstance(labels, Iterable):
        labels = getattr(labels, "names", labels)
    return None if labels is None else names_in("labels", labels)


def with_names(items: Iterator[Any], labels: list[str] | None) -> Iterator[Any]:
    """Copies of the sentences. A tag that is already one of the labels stays."""
    return items if labels is None else _named(items, labels)


def _named(items: Iterable[Any], labels: list[str]) -> Iterator[Any]:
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
            cause = "`labels=` names the tags of words, not the labels of spans"
            raise CorpusError(": ".join(filter(None, [item.origin.place, cause])))
        yield item


def with_text_tags(item: Any) -> Any:
    """A list of (word, number) pairs has its numbers as text. Anything else stays as it is."""
    if not (isinstance(item, list | tuple) and any(map(_has_number, item))):
        return item
    return [(x[0], str(x[1])) if _has_number(x) else x for x in item]


def _has_number(pair: Any) -> bool:
    return isinstance(pair, list | tuple) and len(pair) == 2 and isinstance(pair[1], Integral)
