"""What `extract` writes as a table: a row for each entity."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, compress
from typing import Any

import numpy as np

from chaintag._support.arrays import offsets_from
from chaintag._support.files import FilePath
from chaintag.data.column import Column
from chaintag.data.matching import unused_name
from chaintag.formats import registry
from chaintag.formats._rows import Table
from chaintag.formats.common.formulas import all_guarded, as_text, is_tsv, kept_harmless
from chaintag.formats.common.json_values import line_of
from chaintag.formats.common.output import written_confidence
from chaintag.formats.extracting import Found, Text
from chaintag.formats.format import Format
from chaintag.formats.jsonl import JSONL
from chaintag.formats.spreadsheet import CSV
from chaintag.formats.spreadsheet.writer import rows_as_text

_ENTITY_COLUMNS = ("start", "end", "label", "text", "probability")
_ESCAPING = "backslashreplace"  # a lone surrogate has no UTF-8, so it is escaped as in JSON Lines


def format_for_entities(path: FilePath) -> Format:
    named = CSV if is_tsv(path) else registry.to_write(path, likely=True) or JSONL
    if named.plain not in (JSONL, CSV):
        raise ValueError(
            f"{path} names another format, but `extract` writes .jsonl, .csv, .tsv or .parquet; "
            "`tag` writes words with their tags"
        )
    return named


@lru_cache(256)
def kept_names(*names: str) -> list[str]:
    """What a record's fields are called beside the columns of its entities."""
    taken = ["row", *_ENTITY_COLUMNS]
    for name in names:
        taken.append(unused_name(name, taken))
    return taken[len(_ENTITY_COLUMNS) + 1 :]


def entity_rows(found: Iterable[Found]) -> Iterator[str]:
    """As JSON Lines, for a format whose columns have types."""
    names: dict[str, str] = {}
    for texts, entities in found:
        for text, own in compress(zip(texts, entities, strict=True), entities):
            if not names.keys() >= (plain := text.plain_fields()).keys():
                names = dict(zip(every := [*names | plain], kept_names(*every), strict=True))
            row = {"row": text.row} | {names[name]: value for name, value in plain.items()}
            for x in own:
                cells = text.offset + x.start, text.offset + x.end, x.label, x.text, x.probability
                yield line_of(row | dict(zip(_ENTITY_COLUMNS, cells, strict=True)))


def entity_table(found: Iterable[Found], delimiter: str) -> Iterator[bytes]:
    """A row for each entity, after its record's number and the first record's plain fields."""
    kept: list[str] | None = None
    left_out: dict[str, None] = {}
    for texts, entities in found:
        if kept is None:
            kept = list(texts[0].plain_fields())
            yield _header(kept, delimiter)
        texts, entities = list(compress(texts, entities)), list(filter(None, entities))
        plain, sizes = list(map(Text.plain_fields, texts)), list(map(len, entities))
        left_out.update((x, None) for x in dict.fromkeys(chain(*plain)) if x not in kept)
        of_texts = [[str(x.row) for x in texts], *([_cell(x.get(y)) for x in plain] for y in kept)]
        owners, rows = np.arange(len(texts)).repeat(sizes), np.arange(sum(sizes))
        columns = [Column(x, owners) for x in of_texts]
        columns += (Column(x, rows) for x in _entity_cells(texts, entities))
        yield from Table(columns, offsets_from(sizes), delimiter, _ESCAPING).parts()
    if kept is None:
        yield _header([], delimiter)
    if left_out:
        cause = f"the first record lacks these fields, and so the table does: {', '.join(left_out)}"
        warnings.warn(cause, stacklevel=2)


def _header(kept: list[str], delimiter: str) -> bytes:
    names = ["row", *kept_names(*map(as_text, kept)), *_ENTITY_COLUMNS]
    return rows_as_text([names], delimiter).encode(errors=_ESCAPING)


def _cell(value: object) -> str:
    return "" if value is None else kept_harmless(value) if isinstance(value, str) else str(value)


def _entity_cells(texts: list[Text], entities: Sequence[Sequence[Any]]) -> list[Sequence[str]]:
    """For each of `_ENTITY_COLUMNS`."""
    placed = [(x.offset, y) for x, own in zip(texts, entities, strict=True) for y in own]
    return [
        [str(offset + x.start) for offset, x in placed],
        [str(offset + x.end) for offset, x in placed],
        all_guarded(as_text, [x.label for _, x in placed]),
        all_guarded(as_text, [x.text for _, x in placed]),
        [written_confidence(x.probability) for _, x in placed],
    ]
