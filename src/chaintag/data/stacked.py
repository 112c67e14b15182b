"""Nested spans in one column, where a word has a tag for each span that it is in: I-ORG|B-LOC."""

from collections.abc import Iterable, Iterator

from chaintag.data.marks import BEGIN, END, INSIDE, SINGLE, Mark, mark_of
from chaintag.data.nesting import WordSpan, outermost
from chaintag.data.sentence import Sentence
from chaintag.data.source import Values

JOINT = "|"


def unstacked(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """With the outermost spans as their tags, and the rest as `inner`. Others stay as they are."""
    for sentence in sentences:
        tags = [] if sentence.in_doubt else sentence.tags
        spans = _spans(tags) if JOINT in "".join(filter(None, tags)) else None
        yield sentence if spans is None else _with_spans(sentence, spans)


def _marks(tag: str | None) -> list[Mark] | None:
    """None unless each part is spelt as B-PER is."""
    marks = [mark_of(x) for x in (tag or "O").split(JOINT) if x != "O"]
    own = [x for x in marks if x and x.label and x.style == (0, False, "-")]
    return own if len(own) == len(marks) else None


def _spans(tags: Values) -> dict[WordSpan, list[str]] | None:
    """Each with its own tags. Of the open spans of one type, the earliest goes on longest."""
    spans: list[tuple[int, str, list[str]]] = []
    going_on: list[int] = []
    for word, marks in enumerate(map(_marks, tags)):
        if marks is None:
            return None
        before, going_on = going_on, []
        for mark in sorted(marks, key=lambda x: x.role != INSIDE):
            same = (n for n in before if spans[n][1] == mark.label)
            n = None if mark.role in (BEGIN, SINGLE) else min(same, default=None)
            if n is None:
                n = len(spans)
                spans.append((word, mark.label, []))
            else:
                before.remove(n)
            spans[n][2].append(mark.tag)
            if mark.role not in (END, SINGLE):
                going_on.append(n)
    return {(start, start + len(own), label): own for start, label, own in spans}


def _with_spans(sentence: Sentence, spans: dict[WordSpan, list[str]]) -> Sentence:
    """The tags stay in the file's scheme, which its other sentences have too."""
    tags, inner = [tag and "O" for tag in sentence.tags], spans.copy()
    for span in outermost(spans):
        tags[span[0] : span[1]] = inner.pop(span)
    return sentence.with_inner(tags, list(inner))
