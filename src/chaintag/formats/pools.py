"""A file of items to choose from, and some of them written again in its own format."""

import csv
import io
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from chaintag._support.files import FilePath
from chaintag.data import Document, Sentence
from chaintag.data.source import find_name
from chaintag.formats import csv_records, json_array, jsonl, raw
from chaintag.formats.columns import ColumnRows
from chaintag.formats.common.formulas import is_tsv, kept_harmless
from chaintag.formats.common.json_values import line_of
from chaintag.formats.corpus import READERS, check_arguments
from chaintag.formats.csv_layout import holds_texts
from chaintag.formats.detect import detect_format, format_of_name
from chaintag.formats.lines import BLANK, Lines, open_lines
from chaintag.formats.marked import keeps_texts_whole
from chaintag.formats.standoff.records import text_of
from chaintag.formats.writing import texts_of
from chaintag.tokenizer import PARAGRAPH_BREAK, Split


class Pool(NamedTuple):
    items: list[Any]  # Sentences, or texts
    pieces: Sequence[Any]  # for each, what writing takes
    format: str
    write: Callable[[list[Any], FilePath], Iterator[str]]

    def written(self, chosen: list[int], path: FilePath) -> Iterator[str]:
        """In the pool's own format, unless the name asks for another."""
        pieces = [self.pieces[n] for n in chosen]
        is_table = self.format in ("csv", "columns", "conllu")
        named = "csv" if is_tsv(path) and not is_table else format_of_name(path)
        if named in (None, self.format):
            return self.write(pieces, path)
        items = [self.items[n] for n in chosen]
        if named == "conllu" or not all(isinstance(x, str) for x in items):
            return texts_of([Document(x) if isinstance(x, str) else x for x in items], named, path)
        records = [
            x if isinstance(x, dict) else {"text": text}
            for x, text in zip(pieces, items, strict=True)
        ]
        return map(line_of, records) if named == "jsonl" else _as_csv(",", records, path)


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
            return Pool(texts, [row for _, row in rows], found, partial(_as_csv, heading.delimiter))
        if found not in READERS or found == "webanno":
            raise lines.error(None, f"{found} holds one text, and so nothing to choose from")
        twin = lines.twin()
        sentences: list[Any] = list(READERS[found](lines, None))
        if found in ("conllu", "columns", "csv"):
            return Pool(sentences, sentences, found, partial(_as_table, found))
        every = list(twin)
        return Pool(
            sentences, [every[x.line - 1] for x in sentences], found, partial(_as_lines, "\n")
        )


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
        return Pool(texts, texts, "text", partial(_as_lines, "\n"))
    if keeps_texts_whole(split):
        texts = list(filter(None, map(str.strip, PARAGRAPH_BREAK.split("\n".join(lines)))))
        return Pool(texts, texts, "text", partial(_as_lines, "\n\n"))
    sentences = list(raw.read(lines, None, split))
    texts = [x.written.text for x in sentences if x.written]
    return Pool(sentences, texts, "text", partial(_as_lines, "\n\n"))


def _of_records(lines: Lines, format: str, column: str | None) -> Pool:
    if format == "json":
        records = list(enumerate(json_array.items_in(lines), 1))
    else:
        records = [(n, jsonl.parsed_line(lines, n, x)) for n, x in filter(None, lines.filled())]

    items = [_at(lines, number, partial(item_of, record, column)) for number, record in records]
    return Pool(items, [record for _, record in records], format, partial(_as_json, format))


def item_of(record: Any, column: str | None = None) -> Sentence | str:
    key = jsonl.word_key(record, wants_spans=False) if column is None else None
    return text_of(record, column) if key is None else Sentence(record[key])


def _as_json(format: str, records: list[Any], _: FilePath) -> Iterator[str]:
    return map(line_of, records if format == "jsonl" else [records])


def _as_lines(ending: str, texts: list[str], _: FilePath) -> Iterator[str]:
    return (text + ending for text in texts)


def _as_csv(delimiter: str, rows: list[dict[str, Any]], path: FilePath) -> Iterator[str]:
    def cell(value: Any) -> str:
        return kept_harmless(value if isinstance(value, str) else line_of(value).rstrip())

    names = list(dict.fromkeys(name for row in rows for name in row))
    table = [names, *([row.get(name, "") for name in names] for row in rows)] if rows else []
    text, delimiter = io.StringIO(), "\t" if is_tsv(path) else delimiter
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n", quoting=csv.QUOTE_ALL)
    writer.writerows(map(cell, row) for row in table)
    yield text.getvalue()


def _as_table(format: str, sentences: list[Sentence], path: FilePath) -> Iterator[str]:
    source = sentences[0].source if sentences else None
    if isinstance(source, ColumnRows) and source.layout.header not in (None, *source.preamble()):
        yield f"{source.layout.header}\n"
    yield from texts_of(sentences, format, path)
