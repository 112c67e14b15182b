"""Texts whose entities are to be found, each with its record, and that record with them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any, TypeAlias

from chaintag._support.files import FilePath
from chaintag._support.patterns import pattern
from chaintag.data import CorpusError
from chaintag.data.batch import PAUSE
from chaintag.data.matching import unused_name
from chaintag.data.source import find_name
from chaintag.formats import jsonl, registry
from chaintag.formats._json import lines_with
from chaintag.formats.common.json_values import value_of
from chaintag.formats.format import Format
from chaintag.formats.lines import Lines, Live, OnBad, Piece
from chaintag.formats.opening import open_file
from chaintag.formats.spreadsheet import CSV
from chaintag.formats.standoff.records import TEXT_FIELD, is_pair, text_of
from chaintag.formats.text import TEXT
from chaintag.formats.text.pieces import pieces
from chaintag.tokenizer import Split

_ENTITIES = "entities"
_NESTED = (list, dict)
_ENTITIES_KEY = pattern(r"entities(?:_[0-9]+)?")


@dataclass(slots=True, eq=False, repr=False)
class Text:
    """A raw text, with its record."""

    text: str
    record: dict[str, Any]
    row: int  # the record's number, from 0
    key: str = _ENTITIES  # where its entities go
    offset: int = 0  # of a piece of plain text in the whole

    def objects(self, entities: Iterable[Any]) -> list[dict[str, Any]]:
        return jsonl.entity_objects(self.text, entities)

    def kept_fields(self) -> dict[str, Any]:
        """All but the entities that new ones replace."""
        if self.key not in self.record:
            return self.record
        return {name: value for name, value in self.record.items() if name != self.key}

    def plain_fields(self) -> dict[str, Any]:
        """Those that fit a cell, besides the text."""
        text, record = self.text, self.record
        own, copies = _text_names(tuple(record), str(record.get(TEXT_FIELD) or "text"))
        return {
            name: value
            for name, value in record.items()
            if not (name in own or isinstance(value, _NESTED) or (name in copies and value == text))
        }


# Some texts, and the entities of each.
Found: TypeAlias = tuple[list[Text], Sequence[Sequence[Any]]]


def entity_lines(found: Iterable[Found], copies_text: bool = False) -> Iterator[bytes]:
    for texts, entities in found:
        records = [x.record | {"offset": x.offset} if x.offset else x.record for x in texts]
        records = list(map(_with_copy, records, texts)) if copies_text else records
        pairs = zip(texts, entities, strict=True)
        objects = [jsonl.entity_objects(x.text, own) if own else own for x, own in pairs]
        yield lines_with(records, [x.key for x in texts], objects)


def _with_copy(record: dict[str, Any], text: Text) -> dict[str, Any]:
    """Under `text`, unless another has that name. Then nothing needs to name its place."""
    if record.get("text", text.text) != text.text:
        return record
    return {x: y for x, y in record.items() if x != TEXT_FIELD} | {"text": text.text}


@contextmanager
def open_texts(
    path: FilePath,
    format: str | None,
    column: str | None,
    encoding: str | None,
    live: Live | None,
    by_line: bool,
    split: Split,
    on_bad: OnBad,
) -> Iterator[tuple[Format, Iterator[Text | None]]]:
    """The format, and the texts with None where input pauses. `column` names the text."""
    if format is not None:
        registry.named(format, registry.with_texts())
    with open_file(path, format, encoding, (), True, live) as (found, lines):
        if format and found is TEXT and column is not None:
            raise lines.error(None, "raw text has no fields to choose (`text=`)")
        found = CSV if column is not None and not found.open_records else found
        if found.open_records:
            has_gold = found.plain is jsonl.JSONL and _has_gold_entities(lines)
            records = found.open_records(lines, column).records
            yield found, _of_records(lines, records, column, has_gold, on_bad)
        elif found is TEXT:
            yield found, _of_lines(lines) if by_line else _of_plain_text(lines, split)
        else:
            hint = "`tag` reads those, and `format=` text takes any file as it stands"
            raise lines.error(None, f"this looks like {found.name}, which has no raw texts; {hint}")


def _of_lines(lines: Lines) -> Iterator[Text | None]:
    row = 0
    for line in lines.with_pauses():
        yield None if line is None else Text(line, {"text": line}, row)
        row += line is not None


def _of_plain_text(lines: Lines, split: Split) -> Iterator[Text | None]:
    """One text, unless it is long or pauses. Each later piece says where it starts."""
    offset = 0
    for piece in pieces(lines, split):
        if piece is not None:
            yield Text(piece, {"text": piece}, 0, offset=offset)
            offset += len(piece)
        if piece is None or piece.isspace():  # which fills no batch, so nothing else would end one
            yield None


def _of_records(
    lines: Lines, records: Iterable[Piece], column: str | None, has_gold: bool, on_bad: OnBad
) -> Iterator[Text | None]:
    row = 0

    def skip(error: CorpusError) -> None:
        nonlocal row
        on_bad(error)
        row += 1

    lines.on_bad = skip
    for item in lines.parsed(lambda *piece: piece, records):
        if item is PAUSE:
            yield None
            continue
        number, record = item
        try:
            text = text_of(record, column)
        except ValueError as error:
            skip(lines.error(number, f"{error}; name the text with `text=`"))
            continue
        if type(record) is not dict:  # spaCy's pair
            record = record[-1] | {"text": text}
        elif column or record.get("text") is not text:
            record = _naming_its_text(record, text, column)
        key = _ENTITIES if _is_usual(tuple(record)) else _key_for(record, has_gold)
        yield Text(text, record, row, key)
        row += 1


def _naming_its_text(record: dict[str, Any], text: str, asked: str | None) -> dict[str, Any]:
    """So that any command finds it, without a second copy under `text`."""
    name = (find_name(asked, record) or asked) if asked else record.get(TEXT_FIELD)
    name = name or _place_of(text, record) or "text"
    return record if name == record.get(TEXT_FIELD, "text") else record | {TEXT_FIELD: name}


def _place_of(text: str, record: dict[str, Any]) -> str | None:
    """The name that the reader knew it by. A null has none."""
    objects = ((name, x) for name, x in record.items() if type(x) is dict)
    inner = ((f"{outer}.{name}", x) for outer, own in objects for name, x in own.items())
    return next((x for x, value in chain(record.items(), inner) if text and value is text), None)


@lru_cache(256)
def _text_names(names: tuple[str, ...], named: str) -> tuple[list[str], list[str]]:
    """The fields that hold the text or name it, and those that may be copies of it."""
    copies = [x for x in names if x.lower() in ("text", "data", "content")]
    return [TEXT_FIELD, find_name(named, names) or named], copies


@lru_cache(256)
def _is_usual(names: tuple[str, ...]) -> bool:
    """Whether no field could be in the way of the entities."""
    return not any(x.lower().startswith(_ENTITIES) for x in names)


def _are_predicted(entities: Any) -> bool:
    return isinstance(entities, list) and all(
        isinstance(x, dict) and "probability" in x for x in entities
    )


def _has_gold_entities(lines: Lines) -> bool:
    """Whether the first records have `entities`, and none that an earlier run found."""
    kinds = set()
    for line in (x for x in lines.head if f'"{_ENTITIES}"' in x):
        with suppress(ValueError, RecursionError):
            record = value_of(line)
            record = record[-1] if is_pair(record) else record
            if isinstance(record, dict) and record.get(_ENTITIES):
                kinds.add(_are_predicted(record[_ENTITIES]))
    return kinds == {False}


def _key_for(record: dict[str, Any], has_gold: bool) -> str:
    """Entities from an earlier run give way, and any others stay. So does gold that is empty."""
    for key in reversed(record):
        is_gold = has_gold and key == _ENTITIES and not record[key]
        if _ENTITIES_KEY.fullmatch(key) and _are_predicted(record[key]) and not is_gold:
            return key
    return unused_name(_ENTITIES, list(record))
