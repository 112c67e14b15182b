"""Texts whose entities are to be found, each with its record, and that record with them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from chaintag._support.files import FilePath
from chaintag.data import CorpusError
from chaintag.data.matching import unused_name
from chaintag.formats import csv_records, fields, json_array, jsonl
from chaintag.formats.corpus import check_arguments, check_format
from chaintag.formats.detect import detect_format
from chaintag.formats.json_lines import line_of
from chaintag.formats.lines import Lines, open_lines
from chaintag.formats.live import Live
from chaintag.formats.records import TEXT_FIELD, is_pair, text_of

FORMATS = ("text", "jsonl", "json", "csv")

_LONG_TEXT = 200_000  # characters; a longer one is cut at its next blank line
_LONGEST_TEXT = 2_000_000  # and this one at its next line


class Text(NamedTuple):
    text: str
    record: dict[str, Any]

    def line_with(self, entities: Iterable[Any]) -> str:
        """Entities from an earlier run give way, and any others stay."""
        old, name = self.record.get("entities", []), "entities"
        if not (
            isinstance(old, list) and all(isinstance(x, dict) and "probability" in x for x in old)
        ):
            name = unused_name(name, list(self.record))
        return line_of(self.record | {name: jsonl.entity_objects(self.text, entities)})


@contextmanager
def open_texts(
    path: FilePath,
    format: str | None,
    column: str | None,
    encoding: str | None,
    live: Live | None,
    by_line: bool,
) -> Iterator[tuple[str, Iterator[Text | None]]]:
    """The format, and the texts with None where input pauses. `column` names the text."""
    check_format(format, FORMATS)
    check_arguments(path, format, encoding)
    with open_lines(path, encoding, live) as lines:
        found = format or detect_format(path, lines, may_be_prose=True)
        if format == "text" and column is not None:
            raise lines.error(None, "raw text has no columns to choose (`column=`)")
        found = "csv" if column is not None and found not in ("jsonl", "json") else found
        if found not in FORMATS:
            hint = "`tag` reads those, and `format=` text takes any file as it stands"
            raise lines.error(None, f"this looks like {found}, which has no raw texts; {hint}")
        if found == "text":
            yield found, _of_lines(lines) if by_line else _of_plain_text(lines)
        else:
            yield found, _of_records(lines, found, column)


def _of_lines(lines: Lines) -> Iterator[Text | None]:
    return (None if line is None else Text(line, {"text": line}) for line in lines.with_pauses())


def _of_plain_text(lines: Lines) -> Iterator[Text | None]:
    """One text, unless it is long or pauses. Each later piece says where it starts."""
    pending: list[str] = []
    offset = size = 0

    def piece() -> Text:
        text = "".join(pending)
        return Text(text, {"text": text} | ({"offset": offset} if offset else {}))

    for line in lines.verbatim():
        if line is not None:
            pending.append(line)
            size += len(line)
        is_between = bool(pending) and not pending[-1].strip()
        if size >= _LONGEST_TEXT or (is_between and (line is None or size >= _LONG_TEXT)):
            yield piece()
            pending, offset, size = [], offset + size, 0
        if line is None:
            yield None
    if pending:
        yield piece()


def _of_records(lines: Lines, format: str, column: str | None) -> Iterator[Text | None]:
    record: Any
    numbered: Iterable[tuple[int, Any] | None]
    if format == "csv":
        heading = csv_records.heading_of(lines, column or "text")
        if column is not None and (names := heading.header.names):
            try:  # or a file of one line would pass for a header, and give nothing
                text_of(dict.fromkeys(fields.column_names(names), ""), column)
            except ValueError as error:
                cause = f"{error}; name the text with `column=`"
                raise lines.error(heading.line + 1, cause) from None
        numbered = csv_records.rows(lines, heading)
    elif format == "json":
        numbered = enumerate(json_array.items_in(lines), 1)
    else:
        numbered = (x and (x[0], jsonl.parsed_line(lines, *x)) for x in lines.filled())
    for item in numbered:
        if item is None:
            yield None
            continue
        number, record = item
        try:
            text = text_of(record, column)
        except ValueError as error:
            place = f"{lines.name}, {'item' if format == 'json' else 'line'} {number}"
            raise CorpusError(f"{place}: {error}; name the text with `column=`") from None
        record = dict(record[-1]) if is_pair(record) else record
        if "text" not in record:
            record = record | {"text": text}
        elif column is not None and record["text"] != text and column != "text":
            record = record | {TEXT_FIELD: column}
        yield Text(text, record)
