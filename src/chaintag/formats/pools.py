"""A file of items to choose from, and some of them written again in its own format."""

import csv
import io
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from chaintag._support.files import FilePath
from chaintag.data import Sentence
from chaintag.data.source import find_name
from chaintag.formats import csv_records, json_array, jsonl, raw
from chaintag.formats.columns import ColumnRows
from chaintag.formats.corpus import READERS, check_arguments
from chaintag.formats.csv_layout import holds_texts
from chaintag.formats.detect import detect_format
from chaintag.formats.formulas import kept_harmless
from chaintag.formats.json_lines import line_of
from chaintag.formats.lines import BLANK, Lines, open_lines
from chaintag.formats.records import text_of
from chaintag.formats.writing import WRITERS
from chaintag.text import Split


class Pool(NamedTuple):
    items: list[Any]  # Sentences, or texts
    pieces: Sequence[Any]  # for each, what writing takes
    write: Callable[[list[Any]], Iterator[str]]


def read_pool(
    path: FilePath,
    split: Split,
    tagset: Collection[str],
    format: str | None = None,
    column: str | None = None,
    encoding: str | None = None,
) -> Pool:
    """`column` names the text, where records have one."""
    check_arguments(path, format, encoding)
    with open_lines(path, encoding) as lines:
        found = format or detect_format(path, lines, tagset, may_be_prose=True)
        if found == "text":
            return _of_text(lines, split)
        if found in ("json", "jsonl"):
            return _of_records(lines, found, column)
        if found == "csv" and (column or _has_texts(lines) or csv_records.has_spans(lines)):
            heading = csv_records.heading_of(lines, column or "text")
            rows = list(filter(None, csv_records.rows(lines, heading)))
            texts = [_at(lines, number, partial(text_of, row, column)) for number, row in rows]
            return Pool(texts, [row for _, row in rows], partial(_as_csv, heading.delimiter))
        if found not in READERS or found == "webanno":
            raise lines.error(None, f"{found} holds one text, and so nothing to choose from")
        twin = lines.twin()
        sentences: list[Any] = list(READERS[found](lines, None))
        if found in ("conllu", "columns", "csv"):
            return Pool(sentences, sentences, partial(_as_table, found))
        every = list(twin)
        return Pool(sentences, [every[x.line - 1] for x in sentences], partial(_as_lines, "\n"))


def _has_texts(lines: Lines) -> bool:
    header = csv_records.heading_of(lines).header
    return holds_texts(lines) or (not header.convincing and bool(find_name("text", header.names)))


def _at(lines: Lines, number: int, read: Callable[[], Any]) -> Any:
    try:
        return read()
    except (TypeError, ValueError) as error:
        raise lines.error(number, error) from None


def _of_text(lines: Lines, split: Split) -> Pool:
    """An item is a line or, if blank lines mark paragraphs, a sentence."""
    if "\n\n" not in "\n".join(line.strip(BLANK) for line in lines.head).strip():
        texts = [line for _, line in filter(None, lines.filled())]
        return Pool(texts, texts, partial(_as_lines, "\n"))
    sentences = list(raw.read(lines, None, split))
    texts = [x.written.text for x in sentences if x.written]
    return Pool(sentences, texts, partial(_as_lines, "\n\n"))


def _of_records(lines: Lines, format: str, column: str | None) -> Pool:
    if format == "json":
        records = list(enumerate(json_array.items_in(lines), 1))
    else:
        records = [(n, jsonl.parsed_line(lines, n, x)) for n, x in filter(None, lines.filled())]

    items = [_at(lines, number, partial(item_of, record, column)) for number, record in records]
    write = partial(map, line_of) if format == "jsonl" else lambda chosen: iter([line_of(chosen)])
    return Pool(items, [record for _, record in records], write)


def item_of(record: Any, column: str | None = None) -> Sentence | str:
    key = jsonl.word_key(record, wants_spans=False) if column is None else None
    return text_of(record, column) if key is None else Sentence(record[key])


def _as_lines(ending: str, texts: list[str]) -> Iterator[str]:
    return (text + ending for text in texts)


def _as_csv(delimiter: str, rows: list[dict[str, str]]) -> Iterator[str]:
    text = io.StringIO()
    table = [*map(list, rows[:1]), *(row.values() for row in rows)]
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n", quoting=csv.QUOTE_ALL)
    writer.writerows(map(kept_harmless, row) for row in table)
    yield text.getvalue()


def _as_table(format: str, sentences: list[Sentence]) -> Iterator[str]:
    source = sentences[0].source if sentences else None
    if isinstance(source, ColumnRows) and source.layout.header not in (None, *source.preamble()):
        yield f"{source.layout.header}\n"
    yield from WRITERS[format](sentences)
