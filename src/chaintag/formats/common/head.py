"""A file's first lines, by which each format judges whether the file is in it."""

from collections import Counter
from collections.abc import Collection, Sequence

from chaintag._support.patterns import pattern
from chaintag.data.source import NO_VALUE
from chaintag.formats.common import fields
from chaintag.formats.lines import BLANK

MOST = 0.6  # leaves room for the bad lines of a short file, which its reader then names
NEARLY_ALL = 0.9

_TAG = pattern(r"[BIESLUM]-\S+|[A-Z][A-Z0-9$+*|:=_.-]*|[A-Z][a-z]*[:=]\S+|[!-/:-@\[-`{-~]+")
_SPAN_TAG = pattern(r"[BIMELSUbi][-_]\S+|\S+[-_][BIES]|B")
_ELEMENT = pattern(r"[^\s>]</[\w:.-]+>(?![/_|])|^</?[\w:.-]+>$")
_OUTSIDE = ("O", "o", "I", NO_VALUE, "")
_MOST_FIELDS = 200  # of a line are enough to judge it
_FEWEST_WORDS = 5  # that show a pattern
_FEWEST_LINES = 20  # of one shape, that prose would not have by chance


class Head:
    def __init__(
        self, head: list[str], is_named: bool, tagset: Collection[str], may_be_prose: bool
    ) -> None:
        """`is_named` is whether the suffix suggests a format; `tagset` is that of a model."""
        self.raw, self.is_named, self.may_be_prose = head, is_named, may_be_prose
        self._tagset = set(tagset)
        filled = [line.strip(BLANK) for line in head if line.strip(BLANK)]
        self.lines = [line for line in filled if not fields.is_markup(line)] or filled
        self.spaced = [
            fields.split_spaced(line[: 100 * _MOST_FIELDS])[:_MOST_FIELDS] for line in self.lines
        ]
        self.tabbed = [line.split("\t") for line in self.lines if "\t" in line]
        self.has_tabs = 2 * len(self.tabbed) >= max(len(self.lines), 1)
        blocks = "".join("x" if line.strip(BLANK) else " " for line in head).split()
        self.in_blocks = len(blocks) > 1 and len(self.lines) >= 1.5 * len(blocks)
        self.shape_is_telling = not may_be_prose and len(set(self.lines)) >= _FEWEST_LINES

    def is_markup(self) -> bool:
        """Whether most lines close an element right after its text, or are one XML tag."""
        return 2 * sum(bool(_ELEMENT.search(line[:1000])) for line in self.lines) > len(self.lines)

    def are_surely_tags(self, tags: Sequence[str]) -> bool:
        """Whether no prose would have these: spans, blanks, or several of the model's tags."""
        if (mark_spans(tags) and "O" in tags) or (len(tags) > 1 and {*tags} <= {"O", NO_VALUE}):
            return True
        own = [tag for tag in tags if tag in self._tagset or tag == NO_VALUE]
        is_varied = len({tag for tag in own if len(tag) > 1}) > 1 or len(own) >= _FEWEST_LINES
        return is_varied and len(own) >= NEARLY_ALL * len(tags)

    def are_tags(self, words: Sequence[str], tags: Sequence[str]) -> bool:
        """Tags are written in capitals where words are not, or are far less varied than words."""
        if self.are_surely_tags(tags):
            return True
        if not any(tag[:1].isalnum() or tag == NO_VALUE for tag in tags):
            return False
        if self.may_be_prose:
            repeat = 1 < len(set(tags)) < len(tags) and len(set(words)) >= _FEWEST_WORDS
            return repeat and in_capitals(tags) and not in_capitals(words)
        shouting = in_capitals(words) and 2 * len(set(tags)) > len(tags)
        return fields.less_varied(tags, words) or (in_capitals(tags) and not shouting)


def usual_rows(table: list[list[str]]) -> list[list[str]]:
    """Those of the commonest width."""
    widths = Counter(map(len, table)).most_common(1)
    return [row for row in table if len(row) == widths[0][0]]


def in_capitals(values: Sequence[str]) -> bool:
    return sum(map(bool, map(_TAG.fullmatch, values))) >= NEARLY_ALL * len(values)


def span_tags(values: Sequence[str]) -> list[str]:
    return list(filter(_SPAN_TAG.fullmatch, values))


def mark_spans(values: Sequence[str]) -> bool:
    """Whether some values open spans and most others lie outside, whatever strays there are."""
    n_inside = len(span_tags(values))
    return n_inside > 0 and n_inside + sum(x in _OUTSIDE for x in values) >= MOST * len(values)
