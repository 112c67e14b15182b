"""A file of items to choose from, and some of them written again in its own format."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from chaintag._support.files import FilePath
from chaintag._support.unicode import PARAGRAPH_BREAK
from chaintag.data import Document, Sentence
from chaintag.formats import jsonl, registry
from chaintag.formats.columns import COLUMNS, ColumnRows
from chaintag.formats.common.formulas import is_tsv
from chaintag.formats.common.json_values import line_of
from chaintag.formats.format import Format, ReadOptions
from chaintag.formats.lines import BLANK, Lines, suffix_of
from chaintag.formats.opening import open_file
from chaintag.formats.preannotation import Found, as_record, as_task
from chaintag.formats.spreadsheet import CSV
from chaintag.formats.spreadsheet.records import has_records, write_records
from chaintag.formats.standoff.label_studio import is_task
from chaintag.formats.standoff.records import text_of
from chaintag.formats.standoff.sentences import keeps_texts_whole
from chaintag.formats.text import TEXT
from chaintag.formats.writing import texts_of
from chaintag.tokenizer import Split


class Pool(NamedTuple):
    items: list[Any]  # Sentences, or texts
    pieces: Sequence[Any]  # for each, what writing takes
    format: Format
    write: Callable[[list[Any], FilePath], Iterable[str]]

    def written(self, chosen: list[int], path: FilePath) -> Iterable[Any]:
        """In the pool's own format, unless the name asks for another."""
        return self._named(path).packed(self._lines(chosen, path), self.format)

    def _lines(self, chosen: list[int], path: FilePath) -> Iterable[str]:
        pieces, items = [self.pieces[n] for n in chosen], [self.items[n] for n in chosen]
        if (named := self._named(path).plain) is self.format.plain:
            return self.write(pieces, path)
        if named not in (jsonl.JSONL, CSV) or not all(isinstance(x, str) for x in items):
            return texts_of(
                [Document(x) if isinstance(x, str) else x for x in items], named.name, path
            )
        records = [
            x if isinstance(x, dict) else {"text": y} for x, y in zip(pieces, items, strict=True)
        ]
        return write_records(records, path) if named is CSV else map(line_of, records)

    def texts(self, chosen: list[int]) -> list[str] | None:
        """None if any is only words, which have no offsets for spans."""
        texts = [(self.pieces if self.format is TEXT else self.items)[n] for n in chosen]
        return texts if all(isinstance(x, str) for x in texts) else None

    def has_room_for_spans(self, path: FilePath) -> bool:
        return _is_json(path) or self._named(path).plain in (jsonl.JSONL, jsonl.JSON)

    def with_spans(
        self, chosen: list[int], found: Iterable[Found], path: FilePath
    ) -> Iterable[Any]:
        """A name in .json asks for Label Studio's tasks, and an array of those stays one."""
        pieces = [self.pieces[n] for n in chosen]
        is_array = _is_json(path) or self._named(path) is jsonl.JSON
        has_tasks = any(isinstance(x, dict) and is_task(x) for x in pieces)
        shape = as_task if _is_json(path) or (is_array and has_tasks) else as_record
        records = list(map(shape, pieces, found))
        lines = map(line_of, [records] if is_array else records)
        return self._named(path).packed(lines, self.format)

    def _named(self, path: FilePath) -> Format:
        named = CSV if is_tsv(path) and not self.format.cell else registry.to_write(path)
        return named or self.format.plain


def _is_json(path: FilePath) -> bool:
    return suffix_of(path) == ".json"


def read_pool(
    path: FilePath,
    split: Split,
    tagset: Collection[str],
    format: str | None = None,
    column: str | None = None,
    encoding: str | None = None,
) -> Pool:
    """`column` names the text, where records have one."""
    with open_file(path, format, encoding, tagset, may_be_prose=True) as (found, lines):
        if found is TEXT:
            return _of_text(lines, split)
        if found.is_standoff:
            raise lines.error(None, f"{found.name} holds one text, and so nothing to choose from")
        if found.open_records and (found.plain is not CSV or column or has_records(lines.head)):
            records, write = found.open_records(lines, column)
            pairs = list(lines.parsed(lambda _, x: (item_of(x, column), x), records))
            return Pool([x for x, _ in pairs], [x for _, x in pairs], found, write)
        every = list(lines.twin()) if found.has_sentence_a_line else []
        sentences = list(found.items(lines, ReadOptions()))
        if found.has_sentence_a_line:
            pieces = [every[x.line - 1] for x in sentences]
            return Pool(sentences, pieces, found, partial(_as_lines, "\n"))
        written = found.plain if found.plain.write else COLUMNS
        return Pool(sentences, sentences, found, partial(_as_corpus, written))


def _of_text(lines: Lines, split: Split) -> Pool:
    """An item is a line or, if blank lines mark paragraphs, a sentence."""
    if "\n\n" not in "\n".join(line.strip(BLANK) for line in lines.head).strip():
        texts = [line for _, line in filter(None, lines.filled())]
        return Pool(texts, texts, TEXT, partial(_as_lines, "\n"))
    if keeps_texts_whole(split):
        texts = list(filter(None, map(str.strip, PARAGRAPH_BREAK.split("\n".join(lines)))))
        return Pool(texts, texts, TEXT, partial(_as_lines, "\n\n"))
    sentences = list(TEXT.read(lines, ReadOptions(split=split)))
    texts = [x.written.text for x in sentences if x.written]
    return Pool(sentences, texts, TEXT, partial(_as_lines, "\n\n"))


def item_of(record: Any, column: str | None = None) -> Sentence | str:
    key = jsonl.word_key(record, wants_spans=False) if column is None else None
    return text_of(record, column) if key is None else Sentence(record[key])


def _as_lines(ending: str, texts: list[str], _: FilePath) -> Iterator[str]:
    return (text + ending for text in texts)


def _as_corpus(format: Format, sentences: list[Sentence], path: FilePath) -> Iterator[str]:
    source = sentences[0].source if sentences else None
    if isinstance(source, ColumnRows) and source.layout.header not in (None, *source.preamble()):
        yield f"{source.layout.header}\n"
    yield from texts_of(sentences, format.name, path)
