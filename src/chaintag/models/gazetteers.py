"""The user's lists of names, as a model keeps them."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeAlias

import numpy as np

from chaintag._support.arrays import Array
from chaintag._support.tables import is_table, values_in
from chaintag.features.context import gazetteer_attribute
from chaintag.features.gazetteer import Gazetteer, keys_of
from chaintag.formats.name_lists import names_of_pattern, read_names
from chaintag.models.training_set import TrainingSet
from chaintag.storage import Record
from chaintag.storage.record import Fields

Gazetteers: TypeAlias = Mapping[str, Gazetteer]

NO_GAZETTEERS: Gazetteers = MappingProxyType({})

_NAMES_AT_A_TIME = 2**16
_HIDDEN = (0.2, 0.6)
_COVERS, _ADDS_NOTHING = 0.85, 0.98
OUTSIDE, ALONE, FIRST, MIDDLE, LAST = range(1, 6)  # as `Gazetteer.places` has them


def read_gazetteers(given: Any) -> Gazetteers:
    """From labels with paths or names, from files that have labels, or from a list of both."""
    keys: dict[str, list[Array]] = defaultdict(list)
    for label, source in _sources(given):
        found = _keys_by_label(source)
        if label is not None and label not in found and len(found) > 1:
            listed = ", ".join(map(str, found))
            raise ValueError(f"the patterns for {label!r} have other labels: {listed:.200}")
        if not any(len(x) for lists in found.values() for x in lists):
            raise ValueError(f"the list of names {label or source!r:.60} is empty")
        for own in [label] if label in found else found:
            keys[label or own or Path(source).stem] += found[own]
    return _checked(keys)


def merged(earlier: Gazetteers, later: Gazetteers) -> Gazetteers:
    if not earlier:
        return later
    labels = dict.fromkeys([*earlier, *later])
    return _checked({x: [y[x].keys for y in (earlier, later) if x in y] for x in labels})


def _checked(keys: Mapping[str, list[Array]]) -> Gazetteers:
    if len(set(map(gazetteer_attribute, keys))) < len(keys):
        raise ValueError("the labels of `gazetteers=` must differ in their letters or digits")
    return {label: Gazetteer(*lists) for label, lists in keys.items()}


def _sources(given: Any) -> Iterator[tuple[str | None, Any]]:
    patterns = []
    is_one = isinstance(given, Mapping | str | os.PathLike) or not isinstance(given, Iterable)
    is_one = is_one or is_table(given)
    for item in () if given is None else [given] if is_one else given:
        if isinstance(item, str | os.PathLike):
            yield None, item
        elif isinstance(item, dict) and item.keys() >= {"label", "pattern"}:
            patterns.append(item)
        elif isinstance(item, Mapping) and all(isinstance(x, str) and x for x in item):
            yield from item.items()
        else:
            raise TypeError(f"gazetteers must map labels to paths or to names, not {item!r:.60}")
    if patterns:
        yield None, patterns


def _keys_by_label(source: Any) -> dict[str | None, list[Array]]:
    names = read_names(source) if isinstance(source, str | os.PathLike) else _listed(source)
    keys: dict[str | None, list[Array]] = defaultdict(list)
    while batch := list(islice(names, _NAMES_AT_A_TIME)):
        by_label = defaultdict(list)
        for label, name in batch:
            by_label[label].append(name)
        for label, own in by_label.items():
            keys[label].append(keys_of(own))
    return dict(keys)


def _listed(names: Iterable[Any]) -> Iterator[tuple[str | None, str]]:
    for name in names if isinstance(names, Mapping) else values_in(names, "names"):
        if isinstance(name, dict):
            yield from names_of_pattern(name)
        elif isinstance(name, os.PathLike):
            yield from read_names(name)
        else:
            yield None, " ".join(name) if isinstance(name, list | tuple) else name


def share_to_hide(names: Gazetteer, corpus: TrainingSet) -> float:
    """In training, so that a model learns to find names that the list lacks.

    A list that covers the corpus's spans was made from them, and new text will have others. Then
    the more of the list the corpus has, the more is hidden.
    """
    places, spanned = names.places(corpus.batch), (x for x in corpus.labels if x.layer.scheme)
    types = [x.layer.spans.label[x.tags] + 1 for x in spanned]
    covered = ((np.bincount(x, places > OUTSIDE) / np.bincount(x).clip(1))[1:] for x in types)
    if max((x.max(initial=0) for x in covered), default=0) < _COVERS:
        return _HIDDEN[0]
    firsts, lasts = (np.flatnonzero(np.isin(places, (ALONE, x))).tolist() for x in (FIRST, LAST))
    words = [word.lower() for words in corpus.batch.words for word in words]
    seen = len({tuple(words[a : b + 1]) for a, b in zip(firsts, lasts, strict=True)}) / len(names)
    return 1.0 if seen > _ADDS_NOTHING else float(np.clip(seen**2, *_HIDDEN))


def gazetteer_fields(gazetteers: Gazetteers) -> list[Fields]:
    return [{"label": label, "keys": names.keys} for label, names in gazetteers.items()]


def saved_gazetteers(shared: Record) -> Gazetteers:
    records = shared.parts("gazetteers")
    return {x.value("label", str): Gazetteer(x.array("keys", np.uint64, None)) for x in records}
