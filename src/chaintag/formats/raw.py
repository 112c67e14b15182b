"""`text`: running text, split into sentences as it streams by."""

from collections.abc import Iterator
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from chaintag._support.patterns import pattern
from chaintag.data import Sentence
from chaintag.data.batch import PAUSE
from chaintag.data.passage import Passage as Passage
from chaintag.data.passage import written_at
from chaintag.data.segmentation import Segmentation, TokenSpans, words_at
from chaintag.data.source import Schema, Written
from chaintag.formats import fields
from chaintag.formats.lines import Lines
from chaintag.tokenizer import PARAGRAPH_BREAK, Split, split_by_rule
from chaintag.tokenizer.characters import CLOSERS, STOPS

_CHUNK_CHARACTERS = 2**16
_CONTEXT_CHARACTERS = 2000
_MAY_BE_SHORT = pattern(r"\b[A-Z][a-z]{0,4}\.\Z")
_END = "the end of the input"  # told from any text by its identity


class Block(NamedTuple):
    text: str
    sentences: Segmentation
    line: int  # the number of the text's first
    last_end: int  # of the sentence before these


def read(lines: Lines, column: fields.Column, split: Split | None = None) -> Iterator[Sentence]:
    if column is not None:
        raise lines.error(None, "raw text has no columns to choose (`column=`)")
    schema = Schema(lines.name)
    for block in blocks(lines, split or split_by_rule):
        yield from [PAUSE] if block is None else _sentences(block, schema)


def blocks(lines: Lines, split: Split) -> Iterator[Block | None]:
    """None stands where input pauses."""
    pending: list[str] = []  # its first `n_done` characters are there only as context
    size, enough, line, n_done = 0, _CHUNK_CHARACTERS, 1, 0
    for piece in chain(_pieces(lines), [_END]):
        if piece is not None and piece is not _END:
            pending.append(piece)
            size += len(piece)
            if size < enough:
                continue
        text = "".join(pending)
        sentences = _after(n_done, split(text))
        lines.check_length(line, sentences.longest())
        if piece is None and sentences and not _is_over(text, sentences[-1], split):
            sentences = sentences[:-1]
        elif piece is not None and piece is not _END:  # the last ones depend on what is to come
            settled = _context_before(text, len(text))
            sentences = sentences[:-1][: _n_ended(settled, sentences)]
        yield Block(text, sentences, line, n_done)
        n_done = sentences[-1][-1][1] if sentences else n_done
        # Two line breaks are enough of a blank text to show that a paragraph starts.
        kept = _context_before(text, n_done) if text.strip() else max(len(text) - 2, 0)
        line += text.count("\n", 0, kept)
        pending, size, n_done = [text[kept:]], len(text) - kept, max(n_done - kept, 0)
        enough = 2 * size + _CHUNK_CHARACTERS
        if piece is None:
            yield None


def _is_over(text: str, last: TokenSpans, split: Split) -> bool:
    """A title or an initial at the end of what has come shows when a name is put after it."""
    sentence = text[last[0][0] : last[-1][1]]
    if _MAY_BE_SHORT.search(sentence[-8:]) and not PARAGRAPH_BREAK.search(text, last[-1][1]):
        return bool(split(f"{sentence} Name")[-1][0][0] > len(sentence))
    return _is_closed(text, last)


def _is_closed(text: str, last: TokenSpans) -> bool:
    """Whether a text's last sentence is over: its paragraph is, or it has its full stop."""
    tokens = (text[start:end].strip(CLOSERS) for start, end in reversed(last))
    stop = next(filter(None, tokens), None)
    has_stop = stop is not None and not stop.strip(STOPS)
    return has_stop or bool(PARAGRAPH_BREAK.search(text, last[-1][1]))


def _n_ended(offset: int, sentences: Segmentation) -> int:
    return int(np.searchsorted(sentences.spans[sentences.offsets[1:] - 1, 1], offset, side="right"))


def _after(offset: int, sentences: Segmentation) -> Segmentation:
    rest = sentences.taken(np.flatnonzero(sentences.spans[:, 1] > offset))
    rest.spans.clip(offset, out=rest.spans)
    return rest


def _context_before(text: str, offset: int) -> int:
    """From where on the text has a say in how it is split at that offset."""
    start = max(offset - _CONTEXT_CHARACTERS, 0)
    return max([start, *(x.start() for x in PARAGRAPH_BREAK.finditer(text, start, offset))])


def read_by_line(lines: Lines, split: Split) -> Iterator[Sentence]:
    """Each line is one sentence, and a blank line is an empty one."""
    pending: list[str] = []
    schema, size, first = Schema(lines.name), 0, 1
    for line in lines.with_pauses():
        if line is not None:
            pending.append(line)
            size += len(line) + 1
        if line is None or size >= _CHUNK_CHARACTERS:
            yield from _one_each(lines, pending, split, schema, first)
            pending, size, first = [], 0, first + len(pending)
        if line is None:
            yield PAUSE
    yield from _one_each(lines, pending, split, schema, first)


def _one_each(
    lines: Lines, texts: list[str], split: Split, schema: Schema, first: int
) -> Iterator[Sentence]:
    """As paragraphs of one text, which is quicker to split than many."""
    text, starts = "\n\n".join(texts), [0, *accumulate(len(x) + 2 for x in texts)][:-1]
    for number, spans in enumerate(split(text).grouped(starts), first):
        lines.check_length(number, len(spans))
        written = written_at(text, spans, len(text))._replace(space_after=True, is_guess=False)
        yield Sentence.parsed(words_at(text, spans), None, number, Passage(schema, written))


def _pieces(lines: Lines) -> Iterator[str | None]:
    for line in lines.with_pauses():
        if line is None:
            yield None
            continue
        for start in range(0, len(line), _CHUNK_CHARACTERS):
            yield line[start : start + _CHUNK_CHARACTERS]
        yield "\n"


def written_sentences(
    lines: Lines, number: int, text: str, split: Split
) -> list[tuple[list[str], Written]]:
    """Those in the text of one row or object, after their words. There is always one."""
    found, last_end = [], 0
    for spans in split(text):
        lines.check_length(number, len(spans))
        found.append((words_at(text, spans), written_at(text, spans, last_end)))
        last_end = spans[-1][1]
    words, written = found.pop() if found else ([], written_at(text, [], 0))
    return [*found, (words, written._replace(space_after=True))]  # nothing is joined to it


def _sentences(block: Block, schema: Schema) -> Iterator[Sentence]:
    """All in one document."""
    (text, sentences, line, last_end), counted = block, 0
    for spans in sentences:
        first, end = spans[0][0], spans[-1][1]
        line += text.count("\n", counted, first)
        written = written_at(text, spans, last_end)
        sentence = Sentence.parsed(words_at(text, spans), None, line, Passage(schema, written))
        sentence.document, counted, last_end = schema.file, first, end
        yield sentence
