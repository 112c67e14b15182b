"""One JSON object a line, with a list of tokens and a list of tags."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from chaintag.corpus import fields
from chaintag.corpus.lines import BLANK, Lines
from chaintag.corpus.sentence import Sentence

_WORD_KEYS = ("tokens", "words")
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


class Source(NamedTuple):
    item: dict[str, Any]
    word_key: str
    tag_key: str | None


def read(lines: Lines, column: fields.Column) -> Iterator[Sentence]:
    tag_key = None
    for number, line in enumerate(lines, 1):
        if not line.strip(BLANK):
            continue
        try:
            item, word_key = _parse(line)
            tag_key = tag_key or _find_tag_key(item, word_key, column)
            sentence = Sentence(item[word_key], _tags(item, tag_key))
        except json.JSONDecodeError as error:
            cause = f"not one JSON object a line: {error.msg} at character {error.colno}"
            raise lines.error(number, cause) from None
        except (TypeError, ValueError, RecursionError) as error:
            raise lines.error(number, error) from None
        lines.check_length(number, len(sentence))
        sentence.line, sentence.source = number, Source(item, word_key, tag_key)
        yield sentence


def _parse(line: str) -> tuple[dict[str, Any], str]:
    item = json.loads(line.lstrip("\ufeff"))
    for key in _WORD_KEYS:
        if isinstance(item, dict) and isinstance(item.get(key), list):
            return item, key
    raise ValueError('expected one object a line, with a list named "tokens"')


def _find_tag_key(item: dict[str, Any], word_key: str, column: fields.Column) -> str | None:
    if column is not None:
        keys = list(item)
        return keys[fields.find_column(column, keys, keys.index(word_key))]
    keys = [word_key, *(k for k in item if k != word_key and _could_be_tags(item[k]))]
    index = fields.Header(keys).tag_column(None)
    return None if index is None else keys[index]


def _could_be_tags(value: Any) -> bool:
    return isinstance(value, list) and set(map(type, value)) <= {str, int, type(None)}


def _tags(item: dict[str, Any], key: str | None) -> list[Any] | None:
    if key is None:
        return None
    if not isinstance(item.get(key), list):
        raise ValueError(f"no list of tags named {key!r}")
    # Dataset libraries export class numbers, with -100 for a word that is not labelled.
    return [(None if tag == -100 else str(tag)) if type(tag) is int else tag for tag in item[key]]


def write(sentences: Iterable[Sentence]) -> Iterator[str]:
    for sentence in sentences:
        source = sentence.source
        item, word_key, tag_key = source if isinstance(source, Source) else ({}, "tokens", None)
        tags: list[Any] = sentence.tags
        were_numbers = tag_key is not None and int in set(map(type, item[tag_key]))
        if were_numbers and all(tag is None or _INTEGER.fullmatch(tag) for tag in tags):
            tags = [-100 if tag is None else int(tag) for tag in tags]
        item = {**item, word_key: sentence.words, tag_key or "tags": tags}
        if sentence.confidences is not None:
            item["confidence"] = [round(value, 4) for value in sentence.confidences]
        # A lone surrogate has no UTF-8, but its backslash escape is valid JSON.
        yield json.dumps(item, ensure_ascii=False).encode(errors="backslashreplace").decode() + "\n"
