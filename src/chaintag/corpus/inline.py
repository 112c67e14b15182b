"""The formats with a sentence a line: `pairs`, `slash` and untagged `tokens`."""

import re
from collections.abc import Iterable, Iterator

from chaintag.corpus import fields
from chaintag.corpus.lines import CorpusError, Lines
from chaintag.corpus.sentence import Sentence

_NOT_A_SLASH_TAG = re.compile(f"{fields.NOT_SPACED.pattern}|/")


def _split_lines(
    lines: Lines, column: fields.Column, fields_per_word: int = 1
) -> Iterator[tuple[int, list[str]]]:
    if column is not None:
        raise lines.error(None, "a file with a sentence a line has no columns to choose (--column)")
    for number, line in enumerate(lines, 1):
        if items := fields.split_spaced(line):
            lines.check_length(number, len(items) // fields_per_word)
            yield number, items


def read_tokens(lines: Lines, column: fields.Column) -> Iterator[Sentence]:
    for number, words in _split_lines(lines, column):
        yield Sentence.parsed(words, [None] * len(words), number)


def read_pairs(lines: Lines, column: fields.Column) -> Iterator[Sentence]:
    for number, items in _split_lines(lines, column, 2):
        if len(items) % 2:
            cause = f"an odd number of fields ({len(items)}), so some word or tag is missing"
            raise lines.error(number, f"{cause}; if the file is not in pairs, use --format")
        yield Sentence.parsed(items[::2], fields.read_tags(items[1::2]), number)


def read_slash(lines: Lines, column: fields.Column) -> Iterator[Sentence]:
    for number, items in _split_lines(lines, column):
        words, _, tags = map(list, zip(*(item.rpartition("/") for item in items), strict=True))
        if "" in words or "" in tags:
            item = next(x for x, *pair in zip(items, words, tags, strict=True) if "" in pair)
            raise lines.error(number, f"expected word/TAG, not {item!r:.60}")
        yield Sentence.parsed(words, fields.read_tags(tags), number)


def _write(
    sentences: Iterable[Sentence], name: str, joint: str, tag_misfit: re.Pattern[str]
) -> Iterator[str]:
    for sentence in sentences:
        if sentence.confidences is not None:
            raise CorpusError(f"{name} has no place for confidence; choose another format (--to)")
        fields.refuse_misfits(name, "word", sentence.words, fields.NOT_SPACED)
        tags = fields.written_tags(name, sentence, tag_misfit)
        yield " ".join(map(joint.join, zip(sentence.words, tags, strict=True))) + "\n"


def write_pairs(sentences: Iterable[Sentence]) -> Iterator[str]:
    return _write(sentences, "pairs", " ", fields.NOT_SPACED)


def write_slash(sentences: Iterable[Sentence]) -> Iterator[str]:
    return _write(sentences, "slash", "/", _NOT_A_SLASH_TAG)
