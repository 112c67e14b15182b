"""Which scheme some tags follow, and the same spans written legally in a scheme."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from chaintag._support.arrays import Integers
from chaintag.data.marks import (
    BEGIN,
    END,
    INSIDE,
    OUTSIDE_TAGS,
    SINGLE,
    Mark,
    are_mostly_span_tags,
    are_span_tags,
    mark_of,
    strays_among,
)
from chaintag.data.spans import SCHEMES, SpanTags

AUTO, NONE = "auto", "none"
# The ways that spans can be marked, likeliest first. BILOU is IOBES in other letters.
READINGS = ("IOB2", "IOB1", "IOBES", "IOE2", "IOE1")

# So many spans that start with B are a part in IOB2, whose tags IOB1 would take away.
_FEWEST_OF_IOB2, _SHARE_OF_IOB2 = 10, 0.05

_ALIASES = {"BIO": "IOB2", "BIOES": "IOBES", "BILUO": "BILOU", "AUTO": AUTO, "NONE": NONE}
_ALIASES |= {"IOE1": "IOE", "IOE2": "IOE"}
_LETTERS = {"IOB1": "BIM", "IOB2": "BIM", "IOBES": "BIMES", "BILOU": "BIMLU", "IOE": "IMEL"}


class StrayTagError(ValueError):
    def __init__(self, tag: str, cause: str) -> None:
        super().__init__(cause)
        self.tag = tag


def outside_named(scheme: str) -> str | None:
    """The tag in IO:TAG, which lies outside the spans."""
    return scheme[3:] or None if scheme[:3].upper() == "IO:" else None


def scheme_named(name: str) -> str:
    if isinstance(name, str) and (outside := outside_named(name)):
        return f"IO:{outside}"
    known = _ALIASES.get(str(name).upper(), str(name).upper())
    if not isinstance(name, str) or known not in (AUTO, NONE, *SCHEMES):
        raise ValueError(f"scheme must be one of {', '.join((AUTO, *SCHEMES, NONE))}, not {name!r}")
    return known


def find_scheme(names: Sequence[str], tags: Integers, offsets: Integers, asked: str) -> str | None:
    """The scheme of tags that are numbers among `names`, or None if they are plain.

    A few tags never decide: one that does not belong with the others is a StrayTagError.
    """
    if asked in (NONE, "IO"):
        return None if asked == NONE else asked
    counts = Counter(
        dict(zip(names, np.bincount(tags + 1, minlength=1)[1:].tolist(), strict=False))
    )
    strays = strays_among(names)
    letters = {mark.letter for mark in map(mark_of, names) if mark and mark.label}
    stands_for_outside = len(strays) == 1 and {"B", "I"} <= letters  # such as 0 or OTHER
    if asked == AUTO and not (stands_for_outside or are_mostly_span_tags(counts)):
        return None
    for tag in strays:
        raise StrayTagError(tag, "is neither O nor a span tag such as B-PER")
    if asked != AUTO:
        return asked
    spans = SpanTags(names)
    n_misfits = {x: int(spans.misfits(tags, offsets, x).sum()) for x in READINGS}
    reading = min(READINGS, key=n_misfits.__getitem__)
    if spans.labels == [""] and n_misfits[reading]:  # letters that only happen to be B or E
        return None
    if reading == "IOB1" and n_misfits[reading] >= _FEWEST_OF_IOB2:
        is_mixed = n_misfits[reading] > _SHARE_OF_IOB2 * len(spans.find(tags, offsets).first)
        reading = "IOB2" if is_mixed else reading
    marks = [mark for mark in spans.marks if mark]
    scheme = "IOE" if reading.startswith("IOE") else reading
    if scheme == "IOBES" and _total(marks, counts, "LU") > _total(marks, counts, "ES"):
        scheme = "BILOU"
    _refuse_odd_ones(marks, counts, scheme)
    return scheme


def _total(marks: list[Mark], counts: Counter[str], letters: str) -> int:
    return sum(counts[mark.tag] for mark in marks if mark.letter in letters)


def _refuse_odd_ones(marks: list[Mark], counts: Counter[str], scheme: str) -> None:
    styles = Counter[object]()
    for mark in marks:
        styles[mark.style] += counts[mark.tag]
    for mark in marks:
        if mark.letter not in _LETTERS[scheme]:
            raise StrayTagError(mark.tag, f"is no part of {scheme}, which the others follow")
        if mark.style != styles.most_common(1)[0][0]:
            raise StrayTagError(mark.tag, "is not spelt as the other span tags are")
    if all(tag in counts for tag in OUTSIDE_TAGS):
        rare, usual = sorted(OUTSIDE_TAGS, key=counts.__getitem__)
        raise StrayTagError(rare, f"is written {usual!r} elsewhere")


def repaired(
    names: Sequence[str], tags: Integers, offsets: Integers, scheme: str
) -> tuple[list[str], Integers]:
    """A tag set, and tags in it, that mark the same spans legally, as conlleval reads them."""
    spans = SpanTags(names, scheme)
    marks = [mark for mark in spans.marks if mark]
    letters = {BEGIN: "B", INSIDE: "M" if any(mark.letter == "M" for mark in marks) else "I"}
    letters[END], letters[SINGLE] = "LU" if scheme == "BILOU" else "ES"
    role = spans.role[tags]
    if scheme == "IOE":  # it forbids no move, so only tags from another scheme change
        has_others = any(mark.role in (BEGIN, SINGLE) for mark in marks)
        right = spans.right_roles(tags, offsets, "IOE2") if has_others else role
    else:
        right = spans.right_roles(tags, offsets, scheme)
    allowed = _LETTERS.get(scheme, "IM")
    is_foreign = np.array([bool(x and x.letter not in allowed) for x in spans.marks] + [False])
    changed = np.flatnonzero((right != role) | is_foreign[tags])
    numbers, new = {tag: n for n, tag in enumerate(names)}, tags.copy()
    for word, old, own in zip(
        changed, tags[changed].tolist(), right[changed].tolist(), strict=True
    ):
        mark = spans.marks[old]
        assert mark is not None
        new[word] = numbers.setdefault(mark.with_letter(letters[own]), len(numbers))

    in_use = [tag for tag, n in zip(numbers, np.bincount(new + 1)[1:], strict=False) if n]
    needed = _tags_needed(in_use, scheme, letters, is_partial=bool((tags < 0).any()))
    tagset = {tag: n for n, tag in enumerate(dict.fromkeys([*in_use, *needed]))}
    return list(tagset), np.array([*(tagset.get(tag, -1) for tag in numbers), -1], np.int32)[new]


def _tags_needed(
    tagset: list[str], scheme: str, letters: dict[int, str], is_partial: bool
) -> list[str]:
    """Those without which a sentence, or a half-labelled span, has no legal tagging."""
    if scheme in ("IOE", "IO"):
        return []
    alone, around = {"IOB1": (INSIDE, [INSIDE]), "IOB2": (BEGIN, [BEGIN])}.get(
        scheme, (SINGLE, [BEGIN, INSIDE, END])
    )
    marks = [mark for mark in map(mark_of, tagset) if mark]
    needed = [marks[0].with_letter(letters[alone])] if len(marks) == len(tagset) else []
    for mark in marks:
        if is_partial and mark.role != SINGLE:
            needed += [mark.with_letter(letters[other]) for other in around]
    return needed


def scheme_of_tagset(tagset: Sequence[str], scheme: str | None) -> str:
    """Where there is no data: the scheme named, if these tags can follow it, or else their own."""
    named = AUTO if scheme is None else scheme_named(scheme)
    if not all(isinstance(tag, str) for tag in tagset) or not are_span_tags(tagset):
        raise ValueError("every tag must be O or have a span prefix, as B-PER and I-PER do")
    letters = {mark.letter for mark in map(mark_of, tagset) if mark}
    if not letters & set("BSU"):
        own = "IOE" if letters & set("EL") else "IOB1"
    else:
        own = "BILOU" if letters & set("LU") else "IOBES" if letters & set("ES") else "IOB2"
    if named not in (AUTO, own) and (named, own) != ("IOB1", "IOB2"):
        raise ValueError(f"these tags are {own}, not {scheme}")
    return own if named == AUTO else named
