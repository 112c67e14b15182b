"""`jsonl` and `json`: records with tokens and tags, or with raw text; one a line, or an array."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from math import isnan
from typing import Any

from chaintag._support.files import FilePath
from chaintag._support.limits import MAX_SENTENCE_WORDS, check_sentence_size
from chaintag._support.patterns import pattern
from chaintag.data import Document, Sentence
from chaintag.data.document import Origin
from chaintag.data.matching import unused_name
from chaintag.data.passage import Excerpt
from chaintag.data.source import Schema, Source, Values, find_name
from chaintag.formats._json import tagged_lines
from chaintag.formats.common import class_numbers, fields
from chaintag.formats.common.head import Head, mark_spans
from chaintag.formats.common.json_values import cause_of, line_of, value_of, values_of
from chaintag.formats.common.output import new_name, outputs
from chaintag.formats.common.raw import TaggedTexts
from chaintag.formats.format import Format, ReadOptions, RecordFile
from chaintag.formats.lines import BLANK, Lines, Piece
from chaintag.formats.standoff.offsets import TOKENS, Draft, utf16_offsets
from chaintag.formats.standoff.records import (
    TEXT_FIELD,
    UNLABELLED,
    WORD_KEYS,
    Records,
    has_spans_of_words,
    names_spans,
    names_text,
    text_of,
    with_text_named,
)
from chaintag.formats.standoff.sentences import sentences_in
from chaintag.formats.standoff.span_shapes import as_list, holds_spans
from chaintag.formats.standoff.validator import validated
from chaintag.formats.standoff.wrappers import records_within

_ARRAY_START = pattern(r'\[\s*(?:\{\s*"|\[\s*")|\{\s*"')
_SURE_START = pattern(r'(?:\[\s*)?\{\s*"[^"]*"\s*:')
_REMARK = pattern(r"[ \t]*(?:```|~~~|//|#|/\*.*\*/[ \t]*$)")  # no line of JSON starts so
_MOST_TITLE_LINES = 5
_OF_TEXT = ("tokens", "tokenized_text", "sents", UNLABELLED)
_INTEGER = pattern(r"0|-?[1-9][0-9]{0,17}")


@dataclass(slots=True, eq=False, repr=False)
class Item(Source):
    """A record with a list of words."""

    schema: Schema
    fields: dict[str, Any]
    word_key: str

    def column(self, name: str) -> Values:
        return _as_tags(self.fields[name])

    def none_is_unlabelled(self) -> bool:
        return True


def _as_tags(values: list[Any]) -> list[Any]:
    return [x if type(x) is str else _as_tag(x) for x in values]


def _as_tag(value: Any) -> Any:
    if type(value) is float and (isnan(value) or value.is_integer()):
        return None if isnan(value) else _as_tag(int(value))
    return (
        (None if value in class_numbers.UNLABELLED else str(value)) if type(value) is int else value
    )


def _fits_lines(head: Head) -> bool:
    first = "".join(_without_remarks(head)[:1])
    starts = re.match(r'\{\s*"[^"]*"\s*:|\[\s*".*",\s*\{', first)
    return bool(starts) or _has_records_below(head)


def _fits_array(head: Head) -> bool:
    """Unless its first line is a whole record."""
    lines = _without_remarks(head)
    first = "".join(lines[:1])
    if first[:1] == "{" and (first.endswith("}") or len(lines) == 1):
        return len(lines) == 1 and _is_wrapper(first, head.may_be_prose)
    starts = _ARRAY_START.match(_start_of(lines, 0))
    below = range(0 if head.may_be_prose else _MOST_TITLE_LINES)  # which the reader then names
    has_title = any(_SURE_START.match(_start_of(lines, n + 1)) for n in below)
    return bool(starts or has_title) and not _has_records_below(head)


def _start_of(lines: list[str], n: int) -> str:
    return "".join(x[:200] for x in lines[n : n + 4])


def _without_remarks(head: Head) -> list[str]:
    """Prose may quote JSON, but a corpus is the JSON within its comments or Markdown fences."""
    return head.lines if head.may_be_prose else [x for x in head.lines if not _REMARK.match(x)]


def _is_wrapper(line: str, may_be_prose: bool) -> bool:
    """Where a text is wanted, a pipe's first record may have one under any name."""
    try:
        whole = value_of(line)
    except (ValueError, RecursionError):
        return False
    if may_be_prose and any(isinstance(x, str | dict) for x in whole.values()):
        return False
    try:
        return records_within(whole) is not None
    except ValueError:  # it has several lists of them, as its reader will say
        return True


def _has_records_below(head: Head) -> bool:
    """Whether most lines after the first, which may be cut, are whole objects."""
    rest = head.lines[1:]
    return 2 * sum(x.startswith('{"') and x.endswith("}") for x in rest) > len(rest)


def records_by_line(lines: Lines, skips_remarks: bool = False) -> Iterator[Piece]:
    """A file that may be written over must not lose its remarks unnoticed."""
    return chain.from_iterable(_runs_of_records(lines, skips_remarks))


def _runs_of_records(lines: Lines, skips_remarks: bool) -> Iterator[Iterable[Piece]]:
    def record(number: int, line: str) -> Piece:
        try:
            return number, value_of(line)
        except (ValueError, RecursionError) as error:
            hint = "; for one array, use `format=` json" * line.startswith("[")
            return lines.error(number, f"not one JSON object a line: {cause_of(error)}{hint}")

    first = 1
    for run in lines.runs():
        if run is None:
            yield [None]
            continue
        if (values := values_of(run)) is not None:
            yield enumerate(values, first)
        else:
            filled = ((n, x) for n, x in enumerate(run, first) if x.strip(BLANK))
            yield (record(n, x) for n, x in filled if not (skips_remarks and _REMARK.match(x)))
        first += len(run)


def records_in_array(lines: Lines, text: str | None = None) -> list[Any]:
    """The whole file may also be one record, as it is if it has the field named as the `text`."""
    try:
        whole = _value_among_remarks("\n".join(lines))
    except (ValueError, RecursionError) as error:
        raise lines.error(getattr(error, "lineno", None), f"not JSON: {cause_of(error)}") from None
    lines.unit = "item"
    with lines.at(None):
        name, dot, _ = (text or "").partition(".")
        is_one = isinstance(whole, dict) and isinstance(whole.get(name), dict if dot else str)
        records = None if is_one else records_within(whole)
    return [whole] if records is None else records


def _value_among_remarks(text: str) -> Any:
    try:
        return value_of(text)
    except ValueError:
        return value_of("\n".join("" if _REMARK.match(x) else x for x in text.split("\n")))


def _read(lines: Lines, options: ReadOptions, records: Iterable[Piece]) -> Iterator[Any]:
    """A model that is to tag the file has no use for its spans."""
    found = lines.parsed(_Reader(lines, options).parse, records)
    return found if options.split else validated(found, lines.on_bad)


def _read_lines(lines: Lines, options: ReadOptions) -> Iterator[Any]:
    records = records_by_line(lines, skips_remarks=options.split is None)
    if options.raw_layers and options.text is None:
        return _raw_texts(lines, options, records)
    return _read(lines, options, records)


def _raw_texts(lines: Lines, options: ReadOptions, records: Iterator[Piece]) -> Iterator[Any]:
    """Sentences follow from the first record that is anything else, or may be past a limit."""
    for piece in records:
        record: Any = piece[1] if type(piece) is tuple else None
        text = record.get("text") if type(record) is dict else None
        if piece is None:
            yield None
        elif (
            type(text) is str
            and len(text) <= MAX_SENTENCE_WORDS
            and (record.keys().isdisjoint(WORD_KEYS) or word_key(record, False) is None)
        ):
            yield text, record
        else:
            yield from _read(lines, options, chain([piece], records))


class _Reader:
    def __init__(self, lines: Lines, options: ReadOptions) -> None:
        self._lines, self._split, self._text = lines, options.split, options.text
        self._column = column = options.column
        self._choice, self._records = fields.Choice(None), Records(lines.name, column, lines.unit)
        self._has_chosen_spans = self._has_words_with_spans = self._may_warn = False

    def parse(self, number: int, item: Any) -> Sentence | list[Sentence] | list[Draft]:
        key = word_key(item, self._split is None)
        if self._text is not None and isinstance(item, dict):
            key, item = None, with_text_named(item, self._text)
        if key is not None and (self._column is None or not self._are_spans_chosen(item, key)):
            if self._has_words_with_spans and item[key] and _has_tags(item, key):
                raise ValueError("this has a tag for each word, but an earlier record has not")
            return self._of_words(number, item, key)
        has_tags = self._choice.name is not None and not self._has_chosen_spans
        if has_tags or (self._split and self._column is not None):
            raise ValueError('no list named "tokens", and raw text has no column of tags')
        if self._split is None:
            drafts = list(self._records.drafts(item, number))
            self._has_words_with_spans |= any(x.unit == TOKENS for x in drafts)
            return drafts
        if not (isinstance(item, dict) and ("text" in item or TEXT_FIELD in item)):
            cause = 'expected an object with a list "tokens" or a string "text"'
            raise ValueError(f"{cause}; name another field with `text=`")
        document = Document(text_of(item))
        document.origin = Origin(self._lines.name, number, fields=item, is_labelled=False)
        return sentences_in(document, self._split, Counter())

    def _are_spans_chosen(self, item: dict[str, Any], word_key: str) -> bool:
        """Once the chosen column has shown that it lists spans, texts are read and not words."""
        if self._split is None:
            chosen = item.get(find_name(str(self._column), item) or "")
            is_empty = chosen == [] != item[word_key] and self._choice.name is None
            self._has_chosen_spans |= holds_spans(chosen) or is_empty
        return self._has_chosen_spans

    def _of_words(self, number: int, item: dict[str, Any], word_key: str) -> Sentence:
        lists = [key for key in item if key != word_key and _could_be_tags(item[key], key)]
        if self._choice.name is None and self._choice.doubt is None:
            self._choice = _choose(item, word_key, lists, self._column).at(self._lines, number)
            self._may_warn = self._column is None and "pos" in (self._choice.name or "").lower()
        name = self._choice.name
        if self._may_warn and self._split is None:
            self._warn_of_spans(item)
        if name is not None and not isinstance(item.get(name), list):
            raise ValueError(f"no list of tags named {name!r}")
        checked = Sentence(item[word_key], None if name is None else _as_tags(item[name]))
        check_sentence_size(len(checked))
        names = tuple(key for key in lists if len(item[key]) == len(checked))
        source = Item(
            _schema(self._choice, self._lines.name, names, self._lines.unit), item, word_key
        )
        return Sentence.parsed(checked.words, checked.tags, number, source)

    def _warn_of_spans(self, item: dict[str, Any]) -> None:
        """Nested corpora often keep parts of speech beside their spans."""
        if key := next((x for x in item if names_spans(x) and holds_spans(item[x])), None):
            self._may_warn = False
            message = f"{self._lines.name}: the tags are read from {self._choice.name!r}"
            warnings.warn(f"{message}; for the spans, pass `column=` {key}", stacklevel=2)


_schema = lru_cache(fields.Choice.schema)


def word_key(item: Any, wants_spans: bool) -> str | None:
    """A text is read instead if the tokens are objects, or if it has spans and they no tags."""
    if not isinstance(item, dict):
        return None
    for key in WORD_KEYS if "text" in item else _word_keys(*item):
        words = item.get(key)
        if isinstance(words, list) and not (words and isinstance(words[0], dict)):
            if wants_spans and not _has_tags(item, key) and _has_spans(item, key):
                return None
            return key
    return None


@lru_cache(256)
def _word_keys(*names: Any) -> list[str]:
    """Also by any name that a sheet's words may have, as after a `groupby` of its rows."""
    place = fields.Header(list(map(str, names))).word
    return [*WORD_KEYS, *([] if place is None else [names[place]])]


def _has_tags(item: dict[str, Any], key: str) -> bool:
    """Beside spans, one of several lists is no list of tags just by having their length."""
    lists = [
        name
        for name, x in item.items()
        if name != key and _could_be_tags(x, name)
        if not (name == "ner_labels" and key == "tokenized_text")  # GLiNER's list of types
    ]
    fitting = [name for name in lists if len(item[name]) == len(item[key])]
    if not fitting or "text" in item or any(map(fields.names_tags, fitting)):
        return bool(fitting)
    is_alone = all(name in fitting[:1] or names_spans(name) for name in lists)
    are_marks = any(mark_spans([*map(str, item[name])]) for name in fitting)
    return is_alone or are_marks or not has_spans_of_words(item)


def _has_spans(item: dict[str, Any], key: str) -> bool:
    if not isinstance(item.get("text"), str):
        return bool(item[key]) and has_spans_of_words(item)
    return has_spans_of_words(item) or any(
        holds_spans(x) or not x for name, x in item.items() if name != key and type(x) is list
    )


def _choose(
    item: dict[str, Any], word_key: str, lists: list[str], column: fields.Column
) -> fields.Choice:
    if column is not None:
        keys = list(item)
        return fields.Choice(keys[fields.find_column(column, keys, keys.index(word_key))], True)
    keys = [word_key, *lists]
    return fields.Header(keys).choose(None, keys)


def _could_be_tags(value: Any, name: str) -> bool:
    """Beside a missing one, pandas and NumPy make a float of every class number."""
    if not isinstance(value, list):
        return False
    if not (others := set(map(type, value)) - {str, int, type(None)}):
        return True
    floats = (x for x in value if type(x) is float and not isnan(x))
    return others == {float} and fields.names_tags(name) and all(x.is_integer() for x in floats)


def _write(sentences: Iterable[Sentence], _: FilePath) -> Iterator[str]:
    """The sentences of one `text` go back into its object."""
    text: dict[str, Any] = {}
    parts: list[dict[str, Any]] = []
    for sentence in sentences:
        source = sentence.source
        excerpt = source if isinstance(source, Excerpt) and source.fields is not None else None
        if parts and (excerpt is None or excerpt.fields is not text):
            yield line_of(_joined(text, parts))
            parts = []
        if excerpt is None:
            yield line_of(_as_object(sentence))
            continue
        text = excerpt.fields or {}
        parts.append(_as_object(sentence))
        if excerpt.is_last:
            yield line_of(_joined(text, parts))
            parts = []
    if parts:
        yield line_of(_joined(text, parts))


def _write_raw(batches: Iterable[TaggedTexts], _: FilePath) -> Iterator[bytes]:
    @lru_cache(256)
    def names_after(*names: str) -> list[str]:
        return list(_joined(dict.fromkeys(names), [_as_object(batch.sample())]))[len(names) :]

    for batch in batches:
        own = batch.columns(), batch.annotations.segmentation.offsets, batch.bounds()
        yield tagged_lines(batch.records, lambda names: names_after(*names), *own)


def _joined(text: dict[str, Any], parts: list[dict[str, Any]]) -> dict[str, Any]:
    item = text.copy()
    for key in dict.fromkeys(key for part in parts for key in part):
        lists = (part.get(key) or [None] * len(part["tokens"]) for part in parts)
        name = "words" if key == "tokens" and key in item else key
        item[unused_name(name, list(item))] = [value for values in lists for value in values]
    ends = accumulate(len(part["tokens"]) for part in parts if part["tokens"])
    item[unused_name("sentences", list(item))] = list(pairwise([0, *ends]))
    return item


def _as_object(sentence: Sentence) -> dict[str, Any]:
    source = sentence.source if isinstance(sentence.source, Item) else None
    item: dict[str, Any] = {"tokens": sentence.words}
    if source is not None:
        item = {**source.fields, source.word_key: sentence.words}
    columns = outputs(sentence, source is not None)
    has_tags = source is not None and bool(source.schema.tags or source.schema.doubt)
    for output in columns:
        if source is not None and output.name is not None and output.name in source.names():
            item[output.name] = _like(item[output.name], output.values)
        else:
            name = (output.name or "tags") if has_tags else new_name(output, sentence, "tags")
            item[unused_name(name, list(item))] = output.values
    for output in columns:
        if output.confidences:
            name = output.confidence_name
            is_retagged = source is not None and output.name in source.names()
            if not (is_retagged and _holds_confidences(item.get(name), len(sentence))):
                name = unused_name(name, list(item))
            item[name] = [round(value, 4) for value in output.confidences]
    return item


def _like(old: list[Any], tags: list[Any]) -> list[Any]:
    """Class numbers stay numbers."""
    if int in set(map(type, old)) and all(tag is None or _INTEGER.fullmatch(tag) for tag in tags):
        unlabelled = next(
            (x for x in old if x in class_numbers.UNLABELLED), class_numbers.UNLABELLED[0]
        )
        return [unlabelled if tag is None else int(tag) for tag in tags]
    return tags


def _holds_confidences(value: Any, n_words: int) -> bool:
    """From an earlier run, which these replace."""
    are_numbers = isinstance(value, list) and [type(x) for x in value] == [float] * n_words
    return are_numbers and all(0 <= x == round(x, 4) <= 1 for x in value)


def _write_text(document: Document) -> str:
    """With the fields of its own record that do not depend on its text."""
    record = {
        name: value
        for name, value in (document.origin.fields or {}).items()
        if name not in _OF_TEXT and not holds_spans(as_list(value)) and value != []
    }
    if not names_text(record, document.text):
        record.pop(TEXT_FIELD, None)
        record["text"] = document.text
    if document.origin.is_labelled or document.entities:
        spans = Document(document.text, document.entities).entities
        record["entities"] = entity_objects(document.text, spans)
    if document.origin.is_partial:
        record[UNLABELLED] = document.origin.unlabelled or [(0, len(document.text))]
    return line_of(record)


def entity_objects(text: str, entities: Iterable[Any]) -> list[dict[str, Any]]:
    """doccano reads the last two offsets, and counts them in UTF-16."""
    in_units, objects = int if text.isascii() else utf16_offsets(text), []
    for x in entities:
        start, end = x.start, x.end
        own = {"text": text[start:end], "label": x.label, "start": start, "end": end}
        if hasattr(x, "probability"):
            own["probability"] = round(x.probability, 4)
        own["start_offset"], own["end_offset"] = in_units(start), in_units(end)
        objects.append(own)
    return objects


JSONL = Format(
    "jsonl",
    _read_lines,
    _fits_lines,
    _write,
    suffixes=(".jsonl", ".ndjson"),
    has_signature=True,
    takes_column=True,
    open_records=lambda lines, _: RecordFile(records_by_line(lines), lambda x, _: map(line_of, x)),
    sources=(Item, Excerpt),
    names_columns=True,
    write_text=_write_text,
    write_raw=_write_raw,
    raw_from="jsonl",
)
JSON = Format(
    "json",
    lambda lines, options: _read(
        lines, options, enumerate(records_in_array(lines, options.text), 1)
    ),
    _fits_array,
    has_signature=True,
    takes_column=True,
    streams=False,
    open_records=lambda lines, text: RecordFile(
        enumerate(records_in_array(lines, text), 1), lambda x, _: [line_of(x)]
    ),
)
