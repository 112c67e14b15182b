"""Reads the user's rules, in any of the forms that `Tagger.with_rules` takes."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chaintag._support.patterns import pattern
from chaintag._support.tables import is_table, values_in
from chaintag.features.gazetteer import Gazetteer
from chaintag.formats.resources.gazetteers import BETWEEN_SLASHES, read_names
from chaintag.rules import Rules, built_in
from chaintag.training.gazetteers import keys_by_label, listed

if TYPE_CHECKING:
    from chaintag.rules.patterns import Pattern

_LIKE_A_PATTERN = pattern(r"[\\^$*+?\[\](){}|]")
_FORMS = "rules must be names of built-in rules, or map labels to patterns, terms or their files"


def read_rules(given: Any) -> Rules:
    """From a built-in's name, a mapping from labels, a file with labels, or a list of those."""
    rules = Rules()
    is_one = isinstance(given, Mapping | str | os.PathLike) or not isinstance(given, Iterable)
    spacys = []
    for item in [given] if is_one or is_table(given) else given:
        if isinstance(item, dict) and item.keys() >= {"label", "pattern"}:
            spacys.append(item)
        elif isinstance(item, Mapping) and all(isinstance(x, str) for x in item):
            for label, source in item.items():
                rules = rules.plus(_of_source(label, source))
        elif isinstance(item, str) and (item in built_in.NAMES or not Path(item).suffix):
            rules = rules.plus(Rules(built_ins=[item]))
        elif isinstance(item, str | os.PathLike):
            rules = rules.plus(_of_source(None, item))
        else:
            raise TypeError(f"{_FORMS}, not {item!r:.60}")
    rules = rules.plus(_of_source(None, spacys)) if spacys else rules
    if not rules.labels:
        raise ValueError("`rules=` is empty")
    return rules


def _of_source(label: str | None, source: Any) -> Rules:
    """A string is a path, or a pattern between slashes. In a list it is a term."""
    if isinstance(source, str) and not os.path.exists(source):  # noqa: PTH110
        if BETWEEN_SLASHES.fullmatch(source):
            return Rules(patterns=[_between_slashes(label, source)])
        if _LIKE_A_PATTERN.search(source) and not source.startswith(("\\\\", ".\\")):
            raise ValueError(f"no file is named {source!r:.60}; write a pattern as /{source:.20}/")
    is_file, patterns = isinstance(source, str | os.PathLike), list["Pattern"]()
    label_of_file = Path(source).stem if is_file else None
    if not (is_file or isinstance(source, Iterable | re.Pattern)):
        raise TypeError(f"{_FORMS}, not {source!r:.60}")

    def terms(items: Iterable[Any]) -> Iterator[tuple[str | None, str]]:
        """Patterns are set aside."""
        for item in items:
            if isinstance(item, re.Pattern):
                patterns.append(_compiled(label, item))
            elif not isinstance(item, os.PathLike):
                yield from listed([item])
            else:
                for own, name in read_names(item):
                    if BETWEEN_SLASHES.fullmatch(name.strip()):
                        patterns.append(_between_slashes(label or own or label_of_file, name))
                    else:
                        yield own, name

    items = [Path(source)] if is_file else [source] if isinstance(source, re.Pattern) else source
    found = keys_by_label(terms(items if isinstance(items, Mapping) else values_in(items, "terms")))
    if label in found:
        found = {label: found[label] + found.get(None, [])}
    elif label is not None and len(found) > 1:
        raise ValueError(f"the patterns for {label!r} have other labels: {list(found)!s:.200}")
    lists = {label or own or label_of_file or "": Gazetteer(*keys) for own, keys in found.items()}
    if not (patterns or any(map(len, lists.values()))):
        raise ValueError(f"the rule {label or source!r:.60} is empty")
    return Rules(lists, patterns)


def _compiled(label: str | None, compiled: re.Pattern[Any]) -> "Pattern":
    from chaintag.rules.patterns import Pattern  # which is slow to import

    return Pattern.of(label or "", compiled)


def _between_slashes(label: str | None, written: str) -> "Pattern":
    from chaintag.rules.patterns import Pattern

    source, _, flags = written.strip()[1:].rpartition("/")
    return Pattern(label or "", source, flags)
