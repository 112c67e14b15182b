"""`text`: running text, split into sentences as it streams by."""

from collections.abc import Iterator
from typing import NamedTuple

from chaintag.corpus import fields
from chaintag.corpus.lines import Lines
from chaintag.corpus.sentence import Sentence
from chaintag.text import Splitter, TokenSpans, split_by_rule

_CHUNK_CHARACTERS = 2**16


class RawSource(NamedTuple):
    text: str
    spaces_after: list[bool]


def read(
    lines: Lines, column: fields.Column, split: Splitter = split_by_rule
) -> Iterator[Sentence]:
    if column is not None:
        raise lines.error(None, "raw text has no columns to choose (--column)")
    pending: list[str] = []
    size, enough, line = 0, _CHUNK_CHARACTERS, 1
    for piece in _pieces(lines):
        pending.append(piece)
        size += len(piece)
        if size < enough:
            continue
        # The last sentences may go on in the next chunk, or depend on it, so they wait.
        text = "".join(pending)
        sentences = split(text)
        lines.check_length(line, max(map(len, sentences), default=0))
        yield from _sentences(text, sentences[:-2], line)
        kept = sentences[-2:][0][0][0] if sentences else len(text)
        line += text.count("\n", 0, kept)
        pending, size = [text[kept:]], len(text) - kept
        enough = 2 * size + _CHUNK_CHARACTERS
    text = "".join(pending)
    sentences = split(text)
    lines.check_length(line, max(map(len, sentences), default=0))
    yield from _sentences(text, sentences, line)


def _pieces(lines: Lines) -> Iterator[str]:
    for line in lines:
        for start in range(0, len(line), _CHUNK_CHARACTERS):
            yield line[start : start + _CHUNK_CHARACTERS]
        yield "\n"


def _sentences(text: str, sentences: list[TokenSpans], line: int) -> Iterator[Sentence]:
    position = 0
    for spans in sentences:
        line += text.count("\n", position, spans[0][0])
        position = spans[0][0]
        words = [" ".join(text[start:end].split()) for start, end in spans]
        spaces_after = [text[end : end + 1].isspace() for _, end in spans]
        source = RawSource(text[position : spans[-1][1]], spaces_after)
        yield Sentence.parsed(words, [None] * len(words), line, source)
