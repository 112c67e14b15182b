"""Names in place of class numbers: those of `labels=`, or of a dataset's ClassLabel."""

from collections.abc import Callable, Iterable, Iterator
from numbers import Integral
from typing import Any

from chaintag.data import CorpusError, Document, Sentence

UNLABELLED = (-100, -1)  # as datasets mark a word that has no class

Namer = Callable[[Any], Any]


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


def namer(feature: Any) -> Namer | None:
    """What names the classes in a value, if it has any. The feature is as datasets saves it."""
    if isinstance(feature, list):
        return namer(feature[0]) if feature else None
    if not isinstance(feature, dict):
        return None
    if feature.get("_type") == "ClassLabel":
        return _in_lists(_of_class(feature.get("names") or []))
    if isinstance(feature.get("_type"), str):
        return namer(feature.get("feature"))
    fields = {name: own for name, x in feature.items() if (own := namer(x))}
    if not fields:
        return None
    return _in_lists(
        lambda x: x | {name: own(x[name]) for name, own in fields.items() if name in x}
    )


def _of_class(names: list[str]) -> Namer:
    def name(number: Any) -> Any:
        if type(number) is not int:
            return number
        if number in UNLABELLED:
            return None
        if not 0 <= number < len(names):
            raise ValueError(f"its ClassLabel has {len(names)} names, but a class is {number}")
        return names[number]

    return name


def _in_lists(name: Namer) -> Namer:
    def at_any_depth(value: Any) -> Any:
        if type(value) is list:
            return list(map(at_any_depth, value))
        return None if value is None else name(value)

    return at_any_depth
