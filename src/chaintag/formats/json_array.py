"""`json`: a whole file as one array of records, or as one record."""

import json
from collections.abc import Iterator
from typing import Any

from chaintag._support.patterns import pattern
from chaintag.data import Document, Sentence
from chaintag.formats import jsonl
from chaintag.formats.common import fields
from chaintag.formats.common.head import Head
from chaintag.formats.common.json_values import cause_of, value_of
from chaintag.formats.lines import Lines
from chaintag.formats.standoff.records import flattened
from chaintag.formats.standoff.validator import validated

_START = pattern(r'\[\s*(?:\{\s*"|\[\s*")|\{\s*"')


def fits(sample: Head) -> bool:
    """Unless its first line is a whole record, as in JSON Lines."""
    first = sample.lines[0] if sample.lines else ""
    is_record = first[:1] == "{" and (first.endswith("}") or len(sample.lines) == 1)
    is_record = is_record or jsonl.has_records_below(sample)
    return bool(_START.match("".join(x[:200] for x in sample.lines[:4]))) and not is_record


def items_in(lines: Lines) -> list[Any]:
    try:
        whole = value_of("\n".join(lines))
    except json.JSONDecodeError as error:
        raise lines.error(error.lineno, f"not JSON: {cause_of(error)}") from None
    except (RecursionError, ValueError) as error:
        raise lines.error(None, error) from None
    if (
        isinstance(whole, dict)
        and "classes" in whole
        and isinstance(whole.get("annotations"), list)
    ):
        whole = list(filter(None, whole["annotations"]))  # spaCy's pairs, under a list of labels
    return whole if isinstance(whole, list) else [whole]


def read(lines: Lines, column: fields.Column) -> Iterator[Sentence | Document]:
    reader = jsonl.Reader(lines, column, None, "item")
    found = lines.parsed(reader.of_value, enumerate(items_in(lines), 1))
    yield from validated(flattened(found), lines.on_bad)
