"""How one tag spells its part in a span: B-PER, b-per, PER-B, or a bare B."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from chaintag._support.patterns import pattern
from chaintag._support.unicode import normalized

OUTSIDE, BEGIN, INSIDE, END, SINGLE, UNKNOWN = range(6)
OUTSIDE_TAGS = ("O", "o")

_ROLES = {"B": BEGIN, "I": INSIDE, "M": INSIDE, "E": END, "L": END, "S": SINGLE, "U": SINGLE}
_PREFIXED = pattern(r"([BIMELSUbimelsu])(?:[-_](.+))?", re.DOTALL)
_SUFFIXED = pattern(r"(.+)[-_]([BIMELSUbimelsu])", re.DOTALL)


class Mark(NamedTuple):
    tag: str
    letter: str  # in capitals; empty for a bare type
    label: str
    place: int = 0  # of the letter in the tag: 0 or -1

    @property
    def role(self) -> int:
        return _ROLES.get(self.letter, INSIDE)

    @property
    def style(self) -> tuple[int, bool, str]:
        """The letter's place, whether it is small, and what joins it to the type."""
        joint = self.tag[-2] if self.place else self.tag[1:2]
        return self.place, self.tag[self.place].islower(), joint

    def with_letter(self, letter: str) -> str:
        """The tag that has another letter, and is otherwise spelt alike."""
        letter = letter.lower() if self.style[1] else letter
        return self.tag[:-1] + letter if self.place else letter + self.tag[1:]


def mark_of(tag: str, bare_types: bool = False) -> Mark | None:
    """With `bare_types`, as in the IO scheme, a tag such as PER is inside a span of that type."""
    if (match := _PREFIXED.fullmatch(tag)) and (match[2] or not bare_types):
        return Mark(tag, match[1].upper(), match[2] or "")
    if match := _SUFFIXED.fullmatch(tag):
        return Mark(tag, match[2].upper(), match[1], -1)
    return Mark(tag, "", tag) if bare_types and tag not in OUTSIDE_TAGS else None


def usual_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """For each label, the commonest of those that differ from it only in case or outer spaces."""
    stripped = Counter[str]()
    for label, n in counts.items():
        stripped[label.strip()] += n
    usual = {_folded(label): label for label, _ in reversed(stripped.most_common())}
    return {label: usual[_folded(label)] for label in counts}


def _folded(label: str) -> str:
    return normalized("NFC", label.strip().lower())


def are_span_tags(tags: Iterable[str]) -> bool:
    """Whether every tag is O or marks a span, by their spelling alone."""
    counts = dict.fromkeys(tags, 1)
    return not strays_among(counts) and are_mostly_span_tags(counts)


def strays_among(tags: Iterable[str]) -> list[str]:
    return [tag for tag in tags if tag not in OUTSIDE_TAGS and mark_of(tag) is None]


def are_mostly_span_tags(counts: Mapping[str, int]) -> bool:
    """Whether tags with these counts are meant as spans, even if some are strays.

    Parts of speech can look like marks too, such as N-S or a bare S. So unless all are spelt as
    B-PER is, some must begin a span, or be inside one while others are outside.
    """
    marks = [mark for mark in map(mark_of, counts) if mark]
    n_strays = sum(counts[tag] for tag in strays_among(counts))
    if n_strays:
        marks = [mark for mark in marks if mark.label]
    if not marks or 2 * n_strays >= sum(counts.values()):
        return False
    if not n_strays and any(mark.label and mark.style[:2] == (0, False) for mark in marks):
        return True
    roles, has_outside = {mark.role for mark in marks}, any(x in counts for x in OUTSIDE_TAGS)
    return BEGIN in roles or (INSIDE in roles and (has_outside or len(counts) == 1))
