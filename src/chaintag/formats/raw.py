"""`text`: running text, split into sentences as it streams by."""

from collections.abc import Iterator
from dataclasses import dataclass

from chaintag.data import Sentence
from chaintag.data.source import Schema, Source, Values, Written
from chaintag.formats import fields
from chaintag.formats.lines import Lines
from chaintag.text import PARAGRAPH_BREAK, Split, TokenSpans, split_by_rule, words_at

_CHUNK_CHARACTERS = 2**16


@dataclass(slots=True)
class Passage(Source):
    schema: Schema
    as_written: Written

    def column(self, name: str) -> Values:
        raise KeyError(name)

    def written(self) -> Written:
        return self.as_written


def read(lines: Lines, column: fields.Column, split: Split = split_by_rule) -> Iterator[Sentence]:
    if column is not None:
        raise lines.error(None, "raw text has no columns to choose (`column=`)")
    pending: list[str] = []
    schema, size, enough, line = Schema(lines.name), 0, _CHUNK_CHARACTERS, 1
    for piece in _pieces(lines):
        pending.append(piece)
        size += len(piece)
        if size < enough:
            continue
        # The last sentences may go on in the next chunk, or depend on it, so they wait.
        text = "".join(pending)
        sentences = split(text)
        lines.check_length(line, max(map(len, sentences), default=0))
        yield from _sentences(text, sentences[:-2], schema, line)
        kept = sentences[-3][-1][1] if len(sentences) > 2 else 0 if sentences else len(text)
        line += text.count("\n", 0, kept)
        pending, size = [text[kept:]], len(text) - kept
        enough = 2 * size + _CHUNK_CHARACTERS
    text = "".join(pending)
    sentences = split(text)
    lines.check_length(line, max(map(len, sentences), default=0))
    yield from _sentences(text, sentences, schema, line)


def _pieces(lines: Lines) -> Iterator[str]:
    for line in lines:
        for start in range(0, len(line), _CHUNK_CHARACTERS):
            yield line[start : start + _CHUNK_CHARACTERS]
        yield "\n"


def _sentences(
    text: str, sentences: list[TokenSpans], schema: Schema, line: int
) -> Iterator[Sentence]:
    """All in one document. `line` is the number of the text's first line."""
    counted = last_end = 0
    for spans in sentences:
        first, end = spans[0][0], spans[-1][1]
        line += text.count("\n", counted, first)
        words = words_at(text, spans)
        starts_paragraph = bool(PARAGRAPH_BREAK.search(text, last_end, first))
        written = Written(text[first:end], words, starts_paragraph, text[end : end + 1].isspace())
        sentence = Sentence.parsed(words.copy(), None, line, Passage(schema, written))
        sentence.document, counted, last_end = schema.file, first, end
        yield sentence
