"""Spans inside spans, as a corpus has them. Each is (start, end, label), with an exclusive end."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import TypeAlias, TypeVar

from chaintag.data.spans import named_spans

MOST_DEPTH = 8  # of inner spans; deeper ones are not learnt

WordSpan: TypeAlias = tuple[int, int, str]
Span = TypeVar("Span", bound=tuple[int, int, str])

_START, _END = itemgetter(0), itemgetter(1)


def word_spans(tags: Sequence[str | None], scheme: str | None = None) -> list[WordSpan]:
    """Of one sentence. An unlabelled word is outside."""
    if {*tags} <= {"O", None}:
        return []
    return [(a, b + 1, label) for a, b, label in named_spans([x or "O" for x in tags], scheme)]


def iob2_tags(spans: Iterable[WordSpan], start: int, end: int) -> list[str]:
    """For the words from `start` to `end`, among which these lie side by side."""
    tags = ["O"] * (end - start)
    for a, b, label in spans:
        dash = f"-{label}" * bool(label)
        tags[a - start : b - start] = [f"B{dash}", *[f"I{dash}"] * (b - a - 1)]
    return tags


def holds(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def outermost(spans: Iterable[Span]) -> list[Span]:
    """In order. Of those that overlap the longest wins, then the leftmost, then the first given."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda x: (x[0] - x[1], x[0])):
        n = bisect_right(kept, span[0], key=_END)
        if n == len(kept) or span[1] <= kept[n][0]:
            kept.insert(n, span)
    return kept


def within(outer: Sequence[Span], spans: Iterable[Span]) -> list[list[Span]]:
    """For each of the `outer` ones, which are flat and in order, the other spans that it holds."""
    held: list[list[Span]] = [[] for _ in outer]
    for span in dict.fromkeys(spans):
        n = bisect_right(outer, span[0], key=_START) - 1
        if n >= 0 and span[1] <= outer[n][1] and span != outer[n]:
            held[n].append(span)
    return held


def inner_among(spans: Sequence[Span]) -> list[Span]:
    """Those that lie in one of the outermost."""
    return [span for own in within(outermost(spans), spans) for span in own]


def on_tokens(tokens: Sequence[tuple[int, int]], spans: Sequence[Span]) -> list[WordSpan]:
    """From characters to words, for those that start and end with one of these tokens.

    The spans are in the order of their starts.
    """
    if not (tokens and spans):
        return []
    low, high = (bisect_left(spans, x, key=_START) for x in (tokens[0][0], tokens[-1][1]))
    found = []
    for start, end, label in spans[low:high]:
        first, after = bisect_left(tokens, start, key=_START), bisect_right(tokens, end, key=_END)
        if first < after and (tokens[first][0], tokens[after - 1][1]) == (start, end):
            found.append((first, after, label))
    return found
