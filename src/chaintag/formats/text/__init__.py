"""`text`: running text, split into sentences as it streams by."""

from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from chaintag._support.limits import MAX_SENTENCE_WORDS
from chaintag._support.patterns import pattern
from chaintag._support.unicode import PARAGRAPH_BREAK
from chaintag.data import Document, Sentence
from chaintag.data.batch import PAUSE
from chaintag.data.document import Origin
from chaintag.data.passage import Passage, written_at
from chaintag.data.segmentation import Segmentation, TokenSpans, as_one_text, words_at
from chaintag.data.source import Schema
from chaintag.formats.common.raw import RawText
from chaintag.formats.format import Format, ReadOptions
from chaintag.formats.lines import Lines
from chaintag.tokenizer import Split, split_by_rule
from chaintag.tokenizer.characters import CLOSERS, STOPS

_BLOCK_CHARACTERS = 2**16
_CONTEXT_CHARACTERS = 2000
_MAY_BE_SHORT = pattern(r"\b[A-Z][a-z]{0,4}\.\Z")
_END = "the end of the input"  # told from any text by its identity


class _Block(NamedTuple):
    text: str
    sentences: Segmentation
    line: int  # the number of the text's first
    last_end: int  # of the sentence before these


def _read(lines: Lines, options: ReadOptions) -> Iterator[Any]:
    split, schema = options.split or split_by_rule, Schema(lines.name)
    if options.as_texts:
        document = Document(lines.text())
        document.origin = Origin(lines.name, is_labelled=False)
        yield document
    elif options.by_line:
        yield from (
            _raw_lines(lines, split) if options.raw_layers else _by_line(lines, split, schema)
        )
    elif options.raw_layers:
        yield from (block and (block[:2], block.last_end) for block in _blocks(lines, split))
    else:
        for block in _blocks(lines, split):
            yield from [PAUSE] if block is None else _sentences(block, schema)


def _blocks(lines: Lines, split: Split) -> Iterator[_Block | None]:
    """None stands where input pauses."""
    pending: list[str] = []  # its first `n_done` characters are there only as context
    size, enough, line, n_done = 0, _BLOCK_CHARACTERS, 1, 0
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
        yield _Block(text, sentences, line, n_done)
        n_done = sentences[-1][-1][1] if sentences else n_done
        # Two line breaks are enough of a blank text to show that a paragraph starts.
        kept = _context_before(text, n_done) if text.strip() else max(len(text) - 2, 0)
        line += text.count("\n", 0, kept)
        pending, size, n_done = [text[kept:]], len(text) - kept, max(n_done - kept, 0)
        enough = 2 * size + _BLOCK_CHARACTERS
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
    mark = next(filter(None, tokens), None)
    return bool((mark and not mark.strip(STOPS)) or PARAGRAPH_BREAK.search(text, last[-1][1]))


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


def _raw_lines(lines: Lines, split: Split) -> Iterator[RawText]:
    number = 0
    for line in lines.with_pauses():
        if line is None:
            yield None
            continue
        number += 1
        if len(line) > MAX_SENTENCE_WORDS:
            lines.check_length(number, len(split(line).spans))
        yield line, None


def _by_line(lines: Lines, split: Split, schema: Schema) -> Iterator[Sentence]:
    """Each line is one sentence, and a blank line is an empty one."""
    pending: list[str] = []
    size, first = 0, 1
    for line in lines.with_pauses():
        if line is not None:
            pending.append(line)
            size += len(line) + 1
        if line is None or size >= _BLOCK_CHARACTERS:
            yield from _one_each(lines, pending, split, schema, first)
            pending, size, first = [], 0, first + len(pending)
        if line is None:
            yield PAUSE
    yield from _one_each(lines, pending, split, schema, first)


def _one_each(
    lines: Lines, texts: list[str], split: Split, schema: Schema, first: int
) -> Iterator[Sentence]:
    text, starts = as_one_text(texts)
    for number, spans in enumerate(split(text).grouped(starts), first):
        lines.check_length(number, len(spans))
        written = written_at(text, spans, len(text))._replace(space_after=True, is_guess=False)
        yield Sentence.parsed(words_at(text, spans), None, number, Passage(schema, written))


def _pieces(lines: Lines) -> Iterator[str | None]:
    for line in lines.with_pauses():
        if line is None:
            yield None
            continue
        for start in range(0, len(line), _BLOCK_CHARACTERS):
            yield line[start : start + _BLOCK_CHARACTERS]
        yield "\n"


def _sentences(block: _Block, schema: Schema) -> Iterator[Sentence]:
    """All in one document."""
    (text, sentences, line, last_end), counted = block, 0
    for spans in sentences:
        first, end = spans[0][0], spans[-1][1]
        line += text.count("\n", counted, first)
        written = written_at(text, spans, last_end)
        sentence = Sentence.parsed(words_at(text, spans), None, line, Passage(schema, written))
        sentence.document, counted, last_end = schema.file, first, end
        yield sentence


TEXT = Format("text", _read, fewest_lines=0)
