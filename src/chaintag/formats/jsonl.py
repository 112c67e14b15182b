"""One JSON object a line, with a list of tokens and lists of tags."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from chaintag.data import Sentence
from chaintag.data.matching import unused_name
from chaintag.data.source import Schema, Source, Values
from chaintag.formats import fields
from chaintag.formats.lines import BLANK, Lines
from chaintag.formats.output import new_name, outputs

_WORD_KEYS = ("tokens", "words")
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_UNLABELLED = -100  # among class numbers, as dataset libraries export them


@dataclass(slots=True)
class Item(Source):
    schema: Schema
    fields: dict[str, Any]
    word_key: str

    def column(self, name: str) -> Values:
        return _as_tags(self.fields[name])

    def none_is_unlabelled(self) -> bool:
        return True


def _as_tags(values: list[Any]) -> list[Any]:
    return [(None if x == _UNLABELLED else str(x)) if type(x) is int else x for x in values]


def read(lines: Lines, column: fields.Column) -> Iterator[Sentence]:
    choice = fields.Choice(None)
    for number, line in enumerate(lines, 1):
        if not line.strip(BLANK):
            continue
        try:
            item, word_key = _parse(line)
            lists = [key for key in item if key != word_key and _could_be_tags(item[key])]
            if choice.name is None and choice.doubt is None:
                choice = _choose(lines, number, item, word_key, lists, column)
            if choice.name is not None and not isinstance(item.get(choice.name), list):
                raise ValueError(f"no list of tags named {choice.name!r}")
            tags = None if choice.name is None else _as_tags(item[choice.name])
            checked = Sentence(item[word_key], tags)
        except json.JSONDecodeError as error:
            cause = f"not one JSON object a line: {error.msg} at character {error.colno}"
            raise lines.error(number, cause) from None
        except (TypeError, ValueError, RecursionError) as error:
            raise lines.error(number, error) from None
        lines.check_length(number, len(checked))
        names = tuple(key for key in lists if len(item[key]) == len(checked))
        source = Item(_schema(choice, lines.name, names), item, word_key)
        yield Sentence.parsed(checked.words, checked.tags, number, source)


_schema = lru_cache(fields.Choice.schema)


def _parse(line: str) -> tuple[dict[str, Any], str]:
    item = json.loads(line.lstrip("\ufeff"))
    for key in _WORD_KEYS:
        if isinstance(item, dict) and isinstance(item.get(key), list):
            return item, key
    raise ValueError('expected one object a line, with a list named "tokens"')


def _choose(
    lines: Lines,
    number: int,
    item: dict[str, Any],
    word_key: str,
    lists: list[str],
    column: fields.Column,
) -> fields.Choice:
    if column is not None:
        keys = list(item)
        return fields.Choice(keys[fields.find_column(column, keys, keys.index(word_key))], True)
    keys = [word_key, *lists]
    return fields.Header(keys).choose(None, keys).at(lines, number)


def _could_be_tags(value: Any) -> bool:
    return isinstance(value, list) and set(map(type, value)) <= {str, int, type(None)}


def write(sentences: Iterable[Sentence]) -> Iterator[str]:
    for sentence in sentences:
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
                if not _holds_confidences(item.get(name), len(sentence)):
                    name = unused_name(name, list(item))
                item[name] = [round(value, 4) for value in output.confidences]
        # A lone surrogate has no UTF-8, but its backslash escape is valid JSON.
        yield json.dumps(item, ensure_ascii=False).encode(errors="backslashreplace").decode() + "\n"


def _like(old: list[Any], tags: list[Any]) -> list[Any]:
    """Class numbers stay numbers."""
    if int in set(map(type, old)) and all(tag is None or _INTEGER.fullmatch(tag) for tag in tags):
        return [_UNLABELLED if tag is None else int(tag) for tag in tags]
    return tags


def _holds_confidences(value: Any, n_words: int) -> bool:
    """From an earlier run, which these replace."""
    return isinstance(value, list) and [type(x) for x in value] == [float] * n_words
