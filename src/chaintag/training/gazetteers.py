"""Reads the user's gazetteers, in any of the forms that `Tagger.train` takes."""

import os
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from chaintag._support.arrays import Array
from chaintag._support.patterns import pattern
from chaintag._support.tables import is_table, values_in
from chaintag.data.stand_ins import FIRST_CHARACTERS, STAND_IN, characters_for
from chaintag.features.attributes import gazetteer_attribute
from chaintag.features.gazetteer import Gazetteer, keys_of
from chaintag.formats.resources.gazetteers import names_of_pattern, read_names
from chaintag.models.base import Run
from chaintag.models.resources import OUTSIDE
from chaintag.models.training_set import TrainingSet

Gazetteers: TypeAlias = Mapping[str, Gazetteer]

_MAY_STAND_IN = pattern(f"[{FIRST_CHARACTERS}]")
_NAMES_AT_A_TIME = 2**16


def read_gazetteers(given: Any) -> Gazetteers:
    """From labels with paths or names, from files that have labels, or from a list of both."""
    keys: dict[str, list[Array]] = defaultdict(list)
    for label, source in _sources(given):
        is_file = isinstance(source, str | os.PathLike)
        found = keys_by_label(read_names(source) if is_file else listed(source))
        if label is not None and label not in found and len(found) > 1:
            others = ", ".join(map(str, found))
            raise ValueError(f"the patterns for {label!r} have other labels: {others:.200}")
        if not any(len(x) for lists in found.values() for x in lists):
            raise ValueError(f"the gazetteer {label or source!r:.60} is empty")
        for own in [label] if label in found else found:
            keys[label or own or Path(source).stem] += found[own]
    return _checked(keys)


def merged(earlier: Gazetteers, later: Gazetteers) -> Gazetteers:
    if not earlier:
        return later
    labels = dict.fromkeys([*earlier, *later])
    return _checked({x: [y[x].keys for y in (earlier, later) if x in y] for x in labels})


def words_in_names(corpus: TrainingSet, run: Run) -> dict[str, int]:
    """For each gazetteer. One whose names never come up is of no use, and that should show."""
    gazetteers = run.resources.gazetteers.items()
    found = {label: int((x.places(corpus.batch) > OUTSIDE).sum()) for label, x in gazetteers}
    for label in (label for label, n in found.items() if not n and not any(run.bases)):
        message = f"no name of the gazetteer {label} is in the corpus, so it has no effect"
        warnings.warn(message, stacklevel=5)
    return found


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


def keys_by_label(names: Iterator[tuple[str | None, str]]) -> dict[str | None, list[Array]]:
    keys: dict[str | None, list[Array]] = defaultdict(list)
    while batch := list(islice(names, _NAMES_AT_A_TIME)):
        by_label = defaultdict(list)
        for label, name in batch:
            if isinstance(name, str) and _MAY_STAND_IN.search(name):  # read as texts are
                name = STAND_IN.sub(characters_for, name)
            by_label[label].append(name)
        for label, own in by_label.items():
            keys[label].append(keys_of(own))
    return dict(keys)


def listed(names: Iterable[Any]) -> Iterator[tuple[str | None, str]]:
    for name in names if isinstance(names, Mapping) else values_in(names, "names"):
        if isinstance(name, dict):
            yield from names_of_pattern(name)
        elif isinstance(name, os.PathLike):
            yield from read_names(name)
        else:
            yield None, " ".join(name) if isinstance(name, list | tuple) else name
