"""One scheme for corpora with many guidelines: each word gets the set of tags that it may have."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from .figures import Figures
from .guidelines import NAMES, TYPES, Guidelines

TAGS = ("O", *(f"{letter}-{name}" for name in TYPES for letter in "BI"))
OUTSIDE = 1  # a set of tags has a bit for each

Span = tuple[int, int, str]

_GROUPS = {
    word
    for line in Path(__file__).with_name("groups.txt").read_text("utf-8").splitlines()[1:]
    for word in line.split()
}
_IN_GROUPS = re.compile(
    r"(north|south|east|west)(ern)?|central|middle|latin|native|new|sri|costa|puerto|sierra|cape"
    r"|anglo|afro|franco|indo|sino|austro|ancient|-|–|born"
)
_LIKE_A_GROUP = re.compile(r"\w{3,}(ian|ese|ish|ic|ite|ist|ean)s?")
_TITLE = re.compile(r"(mr|mrs|ms|miss|dr|prof|professor|sir|president|senator|rev|capt)\.?")
_IN_NAMES = re.compile(
    r"of|the|and|an?|for|in|on|to|at|with|de|del|der|da|du|di|la|le|van|von|al|el|bin|y|'s|\W+|.*\d.*"
)
_IN_ADDRESSES = re.compile(
    r"(street|st|avenue|ave|road|rd|drive|boulevard|blvd|lane|suite|box|floor|way)\.?|\d{5}(-\d{4})?"
)
_REACH_OF_NAMES, _REACH_OF_ADDRESSES = 3, 6  # words


@cache
def _bits(letters: str, *types: str) -> int:
    tags = (name if name == "O" else f"{letter}-{name}" for name in types for letter in letters)
    return sum({1 << TAGS.index(tag) for tag in tags})


def spans_of(tags: Sequence[str | None]) -> list[Span]:
    """From IOB1 or IOB2."""
    spans = list[Span]()
    for n, tag in enumerate(tags):
        if tag and tag != "O":
            goes_on = tag[0] == "I" and spans and spans[-1][1:] == (n, tag[2:])
            spans.append((spans.pop()[0] if goes_on else n, n + 1, tag[2:]))
    return spans


def allowed_tags(words: list[str], spans: Iterable[Span], guidelines: Guidelines) -> list[int]:
    """The `spans` have the corpus's own labels."""
    sets, is_marked = _where_unmarked(words, guidelines), [False] * len(words)
    for first, end, label in (x for x in spans if guidelines.types_for(x[2])):
        types = _types_of(words[first:end], guidelines.types_for(label), guidelines)
        start = first + _left_out(words[first:end], types)
        sets[first:end] = [OUTSIDE] * (start - first) + _of_span(end - start, types)
        is_marked[first:end] = [types <= {*NAMES} or "O" not in types] * (end - first)
    if not guidelines.is_exact:
        for first, end, name in Figures(words).sure():
            if not any(is_marked[first:end]):
                sets[first:end] = _of_span(end - first, {name})
        for n in _near_addresses(words):
            sets[n] |= _bits("BI", "ADDRESS")
        for n, word in enumerate(words):
            if word[0] == "@" or "://" in word or words[n - 1 : n] == ["@"]:
                sets[n] = OUTSIDE
    return sets


def _of_span(length: int, types: set[str]) -> list[int]:
    """One that need not be an entity may also hold shorter ones."""
    later = "BI" if "O" in types else "I"
    return [_bits("B" if later == "I" else "BI", *types), *[_bits(later, *types)] * (length - 1)]


def _types_of(words: list[str], types: set[str], guidelines: Guidelines) -> set[str]:
    """Most corpora count nationalities among the places, or with other names."""
    if guidelines.is_exact:
        return types
    if "LOC" in types and "," in words:  # a town and its state are two places
        return types | {"O"}
    if "NORP" not in types:
        return types
    parts = re.findall(r"\w+|\S", " ".join(words).lower().removeprefix("the "))
    known = [x in _GROUPS or x.removesuffix("s") in _GROUPS for x in parts]
    if any(known) and all(x or _IN_GROUPS.fullmatch(y) for x, y in zip(known, parts, strict=True)):
        return {"NORP"} | types & {"O"}
    return types if _LIKE_A_GROUP.fullmatch(parts[-1]) else types - {"NORP"} or types


def _left_out(words: list[str], types: set[str]) -> int:
    """How many words at a span's start are no part of it."""
    is_title = types == {"PER"} and _TITLE.fullmatch(words[0].lower())
    n_words = bool(is_title or (words[0] == "the" and "WORK_OF_ART" not in types))
    n_words += bool(is_title and words[1:2] == ["."])
    return n_words if n_words < len(words) else 0


def _where_unmarked(words: list[str], guidelines: Guidelines) -> list[int]:
    """A corpus's O may hide the types that it does not mark, but only where they could stand."""
    sets = [OUTSIDE] * len(words)
    if guidelines.is_exact:
        return sets
    for n in _in_names(words):
        sets[n] |= _bits("BI", *guidelines.unmarked)
    if "NORP" in guidelines.unmarked:
        for n in (n for n, x in enumerate(words) if x.lower().removesuffix("s") in _GROUPS):
            sets[n] |= _bits("BI", "NORP")
    for first, end, types in Figures(words).possible():
        for n in range(first, end):
            sets[n] |= _bits("BI", *types) if words[n] != "the" else _bits("I", *types)
    return sets


def _in_names(words: list[str]) -> Iterator[int]:
    """The words with a capital, and the small words and figures beside them."""
    capitals = [n for n, x in enumerate(words) if x != x.lower()]
    yield from capitals
    for n, word in enumerate(words):
        if _IN_NAMES.fullmatch(word):
            near = {x < n for x in capitals if abs(x - n) <= _REACH_OF_NAMES}
            if len(near) >= (1 if word[0].isdigit() or word == "'s" else 2):
                yield n


def _near_addresses(words: list[str]) -> Iterator[int]:
    for n in (n for n, x in enumerate(words) if _IN_ADDRESSES.fullmatch(x.lower())):
        near = range(max(n - _REACH_OF_ADDRESSES, 0), min(n + _REACH_OF_ADDRESSES + 1, len(words)))
        numbers = [x for x in near if words[x].isdecimal()]
        if (numbers and words[n] != words[n].lower()) or len(numbers) > 1 or words[n].isdecimal():
            yield from (x for x in near if not words[x].islower() and any(numbers))
