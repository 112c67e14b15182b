"""How the words of tagged running text were written, as `Written` has it for one sentence."""

from itertools import repeat
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Booleans
from chaintag._support.patterns import pattern
from chaintag._support.unicode import INVISIBLE, PARAGRAPH_BREAK, SPACE, code_points, is_space
from chaintag.data.passage import has_space_at
from chaintag.data.segmentation import as_one_text
from chaintag.formats.common.raw import TaggedTexts

_GAP = pattern(f"[{SPACE}]*")
_MAY_MISLEAD = [*map(ord, f"&{INVISIBLE}")]


class Spacing(NamedTuple):
    is_spaced: Booleans  # for each word, whether it ends a token that a space follows
    is_in_multiword: Booleans
    multiwords: list[tuple[int, int, str]]  # each token's first word, its end, and its text
    starts_paragraph: list[bool]  # for each sentence


def spacing_of(batch: TaggedTexts) -> Spacing:
    """The batch has lines, or one block whose record is where the sentence before it ends."""
    found, words, last_end = (
        batch.annotations.segmentation,
        batch.annotations.words,
        batch.records[0],
    )
    text, _ = as_one_text([*batch.texts, ""])  # as they were tokenized
    (starts, ends), lasts = found.spans.T, found.offsets[1:] - 1
    after = code_points(text)[ends]
    is_spaced = is_space(after)
    for n in np.flatnonzero(np.isin(after, _MAY_MISLEAD)).tolist():
        is_spaced[n] = has_space_at(text, ends.item(n))
    for n in lasts[~is_spaced[lasts]].tolist():
        is_spaced[n] = last_end is None or _ends_paragraph(text, ends.item(n))

    starts_paragraph = [False] * len(lasts)
    if last_end is not None:
        gaps = [last_end, *ends[lasts[:-1]].tolist()], starts[found.offsets[:-1]].tolist()
        starts_paragraph = list(map(bool, map(PARAGRAPH_BREAK.search, repeat(text), *gaps)))

    is_later = np.zeros(len(starts) + 1, bool)
    if found.is_later is not None:
        is_later[:-1], is_later[found.offsets] = found.is_later, False
    multiwords = []
    for first, last in np.flatnonzero(np.diff(is_later)).reshape(-1, 2).tolist():
        token = "".join(words.tolist(first, last + 1))
        if starts.item(last) == starts.item(last - 1):  # its words are not spelt
            token = " ".join(text[starts[first] : ends[first]].split())
        multiwords.append((first, last + 1, token))
    goes_on = is_later[1:]
    return Spacing(is_spaced & ~goes_on, is_later[:-1] | goes_on, multiwords, starts_paragraph)


def _ends_paragraph(text: str, offset: int) -> bool:
    gap = _GAP.match(text, offset)
    return gap is not None and bool(PARAGRAPH_BREAK.search(gap[0]))
