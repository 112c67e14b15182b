"""Entities as a table with a row for each."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from chaintag.data.matching import unused_name
from chaintag.formats.common.formulas import as_text, kept_harmless
from chaintag.formats.common.output import written_confidence
from chaintag.formats.csv_writer import rows_as_text
from chaintag.formats.extracting import Text

_ENTITY_COLUMNS = ("start", "end", "label", "text", "probability")


def write(found: Iterable[tuple[Text, Sequence[Any]]], delimiter: str) -> Iterator[str]:
    """The first record's plain fields stand between the record's number and the entity."""
    kept: list[str] | None = None
    left_out: dict[str, None] = {}
    for text, entities in found:
        plain = text.plain_fields()
        if kept is None:
            kept = list(plain)
            yield _header(kept, delimiter)
        if entities:
            left_out.update((name, None) for name in plain if name not in kept)
            cells = [str(text.row), *(_cell(plain.get(name)) for name in kept)]
            yield _rows([cells + _cells_of(x, text.offset) for x in entities], delimiter)
    if kept is None:
        yield _header([], delimiter)
    if left_out:
        cause = f"the first record lacks these fields, and so the table does: {', '.join(left_out)}"
        warnings.warn(cause, stacklevel=2)


def _header(kept: list[str], delimiter: str) -> str:
    names = ["row"]
    for name in kept:
        names.append(unused_name(as_text(name), [*names, *_ENTITY_COLUMNS]))
    return _rows([[*names, *_ENTITY_COLUMNS]], delimiter)


def _rows(rows: list[list[str]], delimiter: str) -> str:
    """A lone surrogate has no UTF-8, so it is escaped as in JSON Lines."""
    return rows_as_text(rows, delimiter).encode(errors="backslashreplace").decode()


def _cell(value: object) -> str:
    return "" if value is None else kept_harmless(value) if isinstance(value, str) else str(value)


def _cells_of(entity: Any, offset: int) -> list[str]:
    edges = str(offset + entity.start), str(offset + entity.end)
    probability = written_confidence(entity.probability)
    return [*edges, as_text(entity.label), as_text(entity.text), probability]
