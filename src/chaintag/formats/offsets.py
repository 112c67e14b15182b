"""Annotations at character offsets. They are recognised so that none is learnt as tags."""

import re
from typing import Any

from chaintag.formats.lines import BLANK, Lines

REFUSAL = (
    "marks spans by character offsets, which cannot be read as tags; "
    "convert it to words with a tag each, such as B-PER"
)
_BRAT_SPAN = re.compile(r"T[0-9]+\t\S+ [0-9]+ [0-9; ]+\t")
_BRAT_LINE = re.compile(r"[TREAMN#*][0-9]*\t")


def refuse_standoff(lines: Lines) -> None:
    filled = [line for line in lines.head if line.strip(BLANK)]
    if filled and filled[0].startswith("#FORMAT=WebAnno"):
        raise lines.error(None, f"WebAnno TSV {REFUSAL}")
    if all(map(_BRAT_LINE.match, filled)) and any(map(_BRAT_SPAN.match, filled)):
        raise lines.error(None, f"a brat file {REFUSAL}")


def holds_offsets(value: Any) -> bool:
    """Whether a JSON value is a list of spans, as [start, end, label] or as objects."""
    first = value[0] if isinstance(value, list) and value else None
    if isinstance(first, dict):
        return any(key.lower().startswith("start") for key in first)
    return isinstance(first, list) and [type(x) for x in first[:2]] == [int, int]
