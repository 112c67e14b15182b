"""`parallel`: a sentence a line, with all its tags after a tab or in a second file."""

import os
from collections.abc import Iterator
from functools import partial
from itertools import zip_longest
from pathlib import Path

from chaintag._support.files import FilePath
from chaintag.data import Sentence
from chaintag.data.source import Schema
from chaintag.formats import inline
from chaintag.formats.common import fields
from chaintag.formats.common.head import MOST, Head
from chaintag.formats.lines import BLANK, Lines, open_lines


def tags_beside(path: FilePath) -> Path | None:
    """The seq.out that goes with a seq.in."""
    if not os.fspath(path).endswith("seq.in"):
        return None
    tags = Path(path).with_suffix(".out")
    return tags if tags.is_file() else None


def fits(sample: Head) -> bool:
    rows = [
        (fields.split_spaced(x[0]), fields.split_tags(x[1])) for x in sample.tabbed if len(x) == 2
    ]
    if len(rows) < MOST * len(sample.lines) or 2 * sum(len(x) > 1 for _, x in rows) <= len(rows):
        return False
    return sample.are_tags([x for row in rows for x in row[0]], [x for r in rows for x in r[1]])


def read(lines: Lines, column: fields.Column) -> Iterator[Sentence]:
    inline.refuse_column(lines, column)
    schema = inline.tagged_schema(lines)
    if (beside := tags_beside(lines.name)) is None:
        yield from lines.parsed(partial(_at_tab, lines, schema), lines.filled())
        return
    with open_lines(beside, lines.encoding) as tag_lines:
        pairs = enumerate(zip_longest(lines, tag_lines, fillvalue=""), 1)
        filled = ((number, *pair) for number, pair in pairs if "".join(pair).strip(BLANK))
        yield from lines.parsed(partial(_paired, lines, schema, f"in {beside}"), filled)


def _at_tab(lines: Lines, schema: Schema, number: int, line: str) -> Sentence:
    words, _, tags = line.strip(BLANK).partition("\t")
    return _paired(lines, schema, "after the tab", number, words, tags)


def _paired(
    lines: Lines, schema: Schema, place: str, number: int, word_text: str, tag_text: str
) -> Sentence:
    if fields.is_printed_list(word_text):
        raise lines.error(number, fields.WORDS_IN_A_LIST)
    words = fields.split_spaced(word_text)
    tags = fields.split_tags(tag_text, len(words))
    if len(words) != len(tags):
        raise lines.error(number, f"{len(words)} words, but {len(tags)} tags {place}")
    return inline.sentence_of(lines, schema, number, words, tags)
