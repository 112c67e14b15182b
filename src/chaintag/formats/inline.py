"""The formats with a sentence a line: `pairs`, `slash` and untagged `tokens`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from chaintag.data import CorpusError, Sentence
from chaintag.data.source import Schema, Source, Values
from chaintag.formats import fields
from chaintag.formats.lines import Lines
from chaintag.formats.output import SPACED, Field, as_fields, outputs

_SLASH_TAG = SPACED.without("/")
_TAGS = "2"  # as if they stood in columns


@dataclass(slots=True)
class Line(Source):
    schema: Schema
    tags: list[str]

    def column(self, name: str) -> Values:
        return fields.read_tags(self.tags)


def _split_lines(
    lines: Lines, column: fields.Column, fields_per_word: int = 1
) -> Iterator[tuple[int, list[str]]]:
    if column is not None:
        raise lines.error(
            None, "a file with a sentence a line has no columns to choose (`column=`)"
        )
    for number, line in enumerate(lines, 1):
        if items := fields.split_spaced(line):
            lines.check_length(number, len(items) // fields_per_word)
            yield number, items


def read_tokens(lines: Lines, column: fields.Column) -> Iterator[Sentence]:
    schema = Schema(lines.name)
    for number, words in _split_lines(lines, column):
        yield Sentence.parsed(words, None, number, Line(schema, []))


def read_pairs(lines: Lines, column: fields.Column) -> Iterator[Sentence]:
    schema = Schema(lines.name, (_TAGS,), _TAGS)
    for number, items in _split_lines(lines, column, 2):
        if len(items) % 2:
            cause = f"an odd number of fields ({len(items)}), so some word or tag is missing"
            raise lines.error(number, f"{cause}; if the file is not in pairs, use `format=`")
        line = Line(schema, items[1::2])
        yield Sentence.parsed(items[::2], line.column(_TAGS), number, line)


def read_slash(lines: Lines, column: fields.Column) -> Iterator[Sentence]:
    schema = Schema(lines.name, (_TAGS,), _TAGS)
    for number, items in _split_lines(lines, column):
        words, _, tags = map(list, zip(*(item.rpartition("/") for item in items), strict=True))
        if "" in words or "" in tags:
            item = next(x for x, *pair in zip(items, words, tags, strict=True) if "" in pair)
            raise lines.error(number, f"expected word/TAG, not {item!r:.60}")
        line = Line(schema, tags)
        yield Sentence.parsed(words, line.column(_TAGS), number, line)


def own_columns(sentence: Sentence) -> tuple[str, ...]:
    """Those of a sentence from such a line. They must move to a table to stand beside others."""
    source = sentence.source
    return source.schema.names if type(source) is Line else ()


def holds(sentence: Sentence) -> bool:
    """Whether a line has a place for all that the sentence has."""
    first, *more = outputs(sentence, False, own_columns(sentence))
    return not more and not first.confidences


def _write(sentences: Iterable[Sentence], name: str, joint: str, tag_field: Field) -> Iterator[str]:
    for sentence in sentences:
        tags, *more = outputs(sentence, False)
        if more or tags.confidences:
            extra = "more than one column of tags" if more else "confidence"
            raise CorpusError(f"{name} has no place for {extra}; write another format")
        SPACED.check(name, "word", sentence.words)
        pairs = zip(sentence.words, as_fields(name, tags, tag_field), strict=True)
        yield " ".join(map(joint.join, pairs)) + "\n"


def write_pairs(sentences: Iterable[Sentence]) -> Iterator[str]:
    return _write(sentences, "pairs", " ", SPACED)


def write_slash(sentences: Iterable[Sentence]) -> Iterator[str]:
    return _write(sentences, "slash", "/", _SLASH_TAG)
