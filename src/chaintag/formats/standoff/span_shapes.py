"""The shapes in which records list their spans, and the keys that tools use for their parts."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from chaintag.formats.common.json_values import objects_in
from chaintag.formats.standoff import label_studio
from chaintag.formats.standoff.offsets import Given

# Keys are compared in lower case and without underscores. The first that a span has is taken.
_USUAL_EDGES = [("start", "end"), ("startoffset", "endoffset"), ("startchar", "endchar")]
_USUAL_EDGES += [("begin", "end")]
_EDGES = _USUAL_EDGES + [
    (form.format(start), form.format("end"))
    for form in ("{}offset", "{}position", "{}pos", "{}index", "{}idx", "char{}")
    for start in ("start", "begin")
]
_LENGTHS = [("offset", "length"), ("start", "length")]
_LABELS = ["label", "labels", "type", "entitytype", "tagname", "labelname", "category", "class"]
_LABELS += ["entity", "entitygroup", "tag"]  # beside one of those, "entity" is the span's text
_TEXTS = ("text", "entityvalue")  # not "value", which may be a normal form
_POINTS = "points"  # where Dataturks keeps the offsets


class _Keys(NamedTuple):
    start: str | None
    end: str | None
    is_length: bool  # whether that is what `end` holds
    label: str | None
    text: str | None
    show_a_span: bool


@lru_cache(256)
def _keys(names: tuple[Any, ...]) -> _Keys:
    own = {re.sub("[_ -]", "", str(name).lower()): name for name in reversed(names)}
    pair = next((x for x in _EDGES + _LENGTHS if x[0] in own and x[1] in own), ("", ""))
    label, text = (next((own[x] for x in keys if x in own), None) for keys in (_LABELS, _TEXTS))
    usual = next((own[start] for start, _ in _USUAL_EDGES if start in own), None)
    start = own.get(pair[0], usual)
    # Much else has a position, so the rarer keys count only beside a label.
    show_a_span = start is not None and (usual is not None or label is not None)
    return _Keys(start, own.get(pair[1]), pair in _LENGTHS, label, text, show_a_span)


def as_list(value: Any) -> Any:
    """`datasets` keeps a list of objects as one object of lists."""
    if not (isinstance(value, dict) and _keys(tuple(value)).show_a_span):
        return value
    if not all(isinstance(x, list) for x in value.values()):
        return value
    if len(set(map(len, value.values()))) > 1:
        raise ValueError(f"the lists of the spans differ in length: {value!r:.80}")
    return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]


def holds_spans(value: Any) -> bool:
    """Whether a JSON value is a list of [start, end, label], or of objects with offsets."""
    first: Any = value[0] if isinstance(value, list | tuple) and value else None
    if isinstance(first, dict):
        first = _parts(first)[0]
        keys = _keys(tuple(first))
        return keys.show_a_span and _is_offset(first[keys.start])
    is_list = isinstance(first, list | tuple) and len(first) > 2
    return is_list and _is_offset(first[0]) and _is_offset(first[1]) and type(first[2]) is str


def has_inclusive_end(span: Any) -> bool:
    return isinstance(span, dict) and _POINTS in span


def _parts(span: dict[str, Any]) -> list[dict[str, Any]]:
    return [span | x for x in objects_in(span[_POINTS])] or [span] if _POINTS in span else [span]


def given(span: Any) -> list[Given]:
    """One for each of its labels. A region with an empty list of labels has the label ""."""
    if isinstance(span, dict):
        return [x for part in _parts(span) for x in _of_object(part)]
    start, end, label = span[:3] if isinstance(span, list | tuple) and len(span) > 2 else [None] * 3
    return _labelled(span, start, end, label, None)


def _of_object(span: dict[Any, Any]) -> list[Given]:
    label_studio.refuse_markup(span)
    keys = _keys(tuple(span))
    start, end = span.get(keys.start), span.get(keys.end)
    found = _labelled(span, start, end, span.get(keys.label), span.get(keys.text))
    return [x._replace(end=x.start + x.end) for x in found] if keys.is_length else found


def _labelled(span: Any, start: Any, end: Any, label: Any, own: Any) -> list[Given]:
    labels = label if isinstance(label, list) else [label]
    are_labels = all(type(x) in (str, int) and str(x).strip() for x in labels)
    if not (_is_offset(start) and _is_offset(end) and are_labels):
        raise ValueError(f"a span needs a start, an end and a label: {span!r:.80}")
    own = own if isinstance(own, str) and own else None
    return [Given(int(start), int(end), str(x), own) for x in labels or [""]]


def _is_offset(value: Any) -> bool:
    if type(value) is int:
        return True
    if isinstance(value, str):
        return value.isdecimal() and len(value) < 18
    is_whole = value.is_integer() if isinstance(value, float) else hasattr(value, "__index__")
    return is_whole and not isinstance(value, bool)
