"""Cuts a stream of plain text into pieces that are tokenized as the whole would be."""

from collections.abc import Iterable, Iterator
from itertools import islice

from chaintag._support.limits import MAX_LINE_CHARACTERS
from chaintag._support.unicode import PARAGRAPH_BREAK
from chaintag.formats.lines import Lines
from chaintag.tokenizer import Split

_LONG_TEXT = 200_000  # characters; a longer one is cut at a blank line
_LONGEST_TEXT = 2_000_000  # and this one at the start of any sentence
_CONTEXT = 2000  # the characters on either side that have a say in how a place is tokenized
_MOST_TRIES = 20


def pieces(lines: Lines, split: Split) -> Iterator[str | None]:
    """They join to the text as it is. None stands where input pauses."""
    pending: list[str] = []
    size, start = 0, _LONG_TEXT
    for line in lines.verbatim():
        if line is None:
            if pending and not pending[-1].strip():
                yield "".join(pending)
                pending, size, start = [], 0, _LONG_TEXT
            yield None
            continue
        pending.append(line)
        size += len(line)
        while size >= (end := start + start // 8) + _CONTEXT:
            text = "".join(pending)
            if (cut := _cut_between(text, start, end, split)) is not None:
                yield text[:cut]
                pending, size, start = [text[cut:]], size - cut, _LONG_TEXT
            elif (start := end) > MAX_LINE_CHARACTERS:
                raise lines.error(None, f"no sentence ends in {MAX_LINE_CHARACTERS:,} characters")
    if pending:
        yield "".join(pending)


def _cut_between(text: str, start: int, end: int, split: Split) -> int | None:
    blank_lines = (x.end() for x in PARAGRAPH_BREAK.finditer(text, start, end))
    cut = _first_clean(text, (x + (text[x - 1 : x + 1] == "\r\n") for x in blank_lines), split)
    if cut is not None or start < _LONGEST_TEXT:
        return cut
    starts = [start + spans[0][0] for spans in split(text[start:end])]
    return _first_clean(text, starts[1:] if starts else [end], split)


def _first_clean(text: str, cuts: Iterable[int], split: Split) -> int | None:
    """The first that changes no word and no sentence. Some models take a text as one sequence."""
    for cut in islice(cuts, _MOST_TRIES):
        before, after = text[max(cut - _CONTEXT, 0) : cut], text[cut : cut + _CONTEXT]
        first, second, whole = (split(x).words(x) for x in (before, after, before + after))
        if first + second == whole:
            return cut
    return None
