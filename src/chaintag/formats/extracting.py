"""Texts whose entities are to be found, each with its record, and that record with them."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NamedTuple

from chaintag._support.files import FilePath
from chaintag._support.patterns import pattern
from chaintag.data import CorpusError
from chaintag.data.matching import unused_name
from chaintag.data.source import find_name
from chaintag.formats import csv_records, json_array, jsonl, long_text
from chaintag.formats.common import fields
from chaintag.formats.common.formulas import is_tsv
from chaintag.formats.common.json_values import line_of
from chaintag.formats.corpus import check_arguments, check_format
from chaintag.formats.detect import detect_format, format_of_name
from chaintag.formats.lines import Lines, Live, OnBad, open_lines
from chaintag.formats.standoff.records import TEXT_FIELD, is_pair, text_of
from chaintag.formats.tagging import then_closed
from chaintag.tokenizer import Split

FORMATS = ("text", "jsonl", "json", "csv")

_ENTITIES = "entities"
_ENTITIES_KEY = pattern(r"entities(?:_[0-9]+)?")


class Text(NamedTuple):
    text: str
    record: dict[str, Any]
    row: int  # the record's number, from 0
    key: str = _ENTITIES  # where its entities go
    offset: int = 0  # of a piece of plain text in the whole
    text_names: tuple[str, ...] = ("text",)  # the fields that hold the text, or name it

    def objects(self, entities: Iterable[Any]) -> list[dict[str, Any]]:
        return jsonl.entity_objects(self.text, entities)

    def line_with(self, entities: Iterable[Any]) -> str:
        place = {"offset": self.offset} if self.offset else {}
        return line_of(self.record | place | {self.key: self.objects(entities)})

    def kept_fields(self) -> dict[str, Any]:
        """All but the entities that new ones replace."""
        return {name: value for name, value in self.record.items() if name != self.key}

    def plain_fields(self) -> dict[str, Any]:
        """Those that fit a cell, besides the text."""
        return {
            name: value
            for name, value in self.record.items()
            if name not in self.text_names and not isinstance(value, list | dict)
        }


def table_delimiter(path: FilePath) -> str | None:
    """That of the table which the name asks for, or None for JSON Lines."""
    if is_tsv(path):
        return "\t"
    named = format_of_name(path, likely=True)
    if named not in (None, "jsonl", "csv"):
        raise ValueError(
            f"{path} names another format, but `extract` writes .jsonl, .csv or .tsv; `tag` writes "
            "words with their tags"
        )
    return "," if named == "csv" else None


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
) -> Iterator[tuple[str, Iterator[Text | None]]]:
    """The format, and the texts with None where input pauses. `column` names the text."""
    check_format(format, FORMATS)
    check_arguments(path, format, encoding)
    live = live and live._replace(
        fewest_lines={"text": 0, "tokens": 0, "csv": 2}.get(format or "", 1)
    )
    with ExitStack() as stack:
        lines = stack.enter_context(open_lines(path, encoding, live))
        found = format or detect_format(path, lines, may_be_prose=True)
        if format == "text" and column is not None:
            raise lines.error(None, "raw text has no columns to choose (`column=`)")
        found = "csv" if column is not None and found not in ("jsonl", "json") else found
        if found not in FORMATS:
            hint = "`tag` reads those, and `format=` text takes any file as it stands"
            raise lines.error(None, f"this looks like {found}, which has no raw texts; {hint}")
        if found == "text":
            texts = _of_lines(lines) if by_line else _of_plain_text(lines, split)
        else:
            texts = _of_records(lines, found, column, on_bad)
        yield found, then_closed(texts, stack)


def _of_lines(lines: Lines) -> Iterator[Text | None]:
    row = 0
    for line in lines.with_pauses():
        yield None if line is None else Text(line, {"text": line}, row)
        row += line is not None


def _of_plain_text(lines: Lines, split: Split) -> Iterator[Text | None]:
    """One text, unless it is long or pauses. Each later piece says where it starts."""
    offset = 0
    for piece in long_text.pieces(lines, split):
        if piece is not None:
            yield Text(piece, {"text": piece}, 0, offset=offset)
            offset += len(piece)
        if piece is None or piece.isspace():  # which fills no batch, so nothing else would end one
            yield None


def _of_records(
    lines: Lines, format: str, column: str | None, on_bad: OnBad
) -> Iterator[Text | None]:
    row = 0

    def skip(error: CorpusError) -> None:
        nonlocal row
        on_bad(error)
        row += 1

    lines.on_bad, has_gold = skip, format == "jsonl" and _has_gold_entities(lines)
    for item in _numbered_records(lines, format, column):
        if item is None:
            yield None
            continue
        number, record = item
        try:
            text = text_of(record, column)
        except ValueError as error:
            place = f"{lines.name}, {'item' if format == 'json' else 'line'} {number}"
            skip(CorpusError(f"{place}: {error}; name the text with `column=`"))
            continue
        record = dict(record[-1]) if is_pair(record) else record
        if "text" not in record:
            record = record | {"text": text}
        elif column is not None and record["text"] != text and column != "text":
            record = record | {TEXT_FIELD: column}
        yield Text(
            text, record, row, _key_for(record, has_gold), 0, _text_names(record, text, column)
        )
        row += 1


def _text_names(record: dict[str, Any], text: str, column: str | None) -> tuple[str, ...]:
    named = column or record.get(TEXT_FIELD)
    own = find_name(str(named or "text"), record)
    copies = (x for x in record if x.lower() in ("text", "data", "content") and record[x] == text)
    return TEXT_FIELD, own or "text", *copies


def _are_predicted(entities: Any) -> bool:
    return isinstance(entities, list) and all(
        isinstance(x, dict) and "probability" in x for x in entities
    )


def _has_gold_entities(lines: Lines) -> bool:
    """Whether the first records have `entities`, and none that an earlier run found."""
    kinds = set()
    for line in (x for x in lines.head if f'"{_ENTITIES}"' in x):
        with suppress(CorpusError):
            record = jsonl.parsed_line(lines, 0, line)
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


def _numbered_records(
    lines: Lines, format: str, column: str | None
) -> Iterator[tuple[int, Any] | None]:
    if format == "csv":
        heading = csv_records.heading_of(lines, column or "text")
        if column is not None and (names := heading.header.names):
            try:  # or a file of one line would pass for a header, and give nothing
                text_of(dict.fromkeys(fields.column_names(names), ""), column)
            except ValueError as error:
                cause = f"{error}; name the text with `column=`"
                raise lines.error(heading.line + 1, cause) from None
        return csv_records.rows(lines, heading)
    if format == "json":
        return enumerate(json_array.items_in(lines), 1)
    parsed = lines.parsed(lambda n, line: (n, jsonl.parsed_line(lines, n, line)), lines.filled())
    return (item if isinstance(item, tuple) else None for item in parsed)


def entity_table(found: Iterable[tuple[Text, Any]], delimiter: str) -> Iterator[str]:
    from chaintag.formats.entity_table import write

    return write(found, delimiter)
