"""The shape of a file in `csv`: whether lines have it, its header, and what a row holds."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from chaintag._support.patterns import pattern
from chaintag.data.source import find_name
from chaintag.formats.common import fields
from chaintag.formats.common.head import MOST, NEARLY_ALL, Head, in_capitals, mark_spans, usual_rows
from chaintag.formats.lines import BLANK, Lines
from chaintag.formats.spreadsheet import parser
from chaintag.formats.spreadsheet.parser import split_line

_DELIMITERS = ",;\t"
_MOST_TITLE_LINES = 20
_TEXT_ID = pattern(r"(tweet|text|post|review|example|sample|utterance|sequence|message)?[ _]?id")
_SEVERAL_WORDS = pattern(r"\S[ \t\n]+\S|\w[，。！？]")


@dataclass(frozen=True)
class SheetLayout:
    """Which columns a sheet has, and how it is written."""

    names: tuple[str, ...] = ("sentence", "word")
    word: int = 1
    tag: int | None = None
    sentence: tuple[int, ...] = (0,)  # a change in any of these columns starts a sentence
    delimiter: str = field(default=",", compare=False)
    title: tuple[tuple[str, ...], ...] = field(default=(), compare=False)
    has_byte_order_mark: bool = field(default=False, compare=False)
    was_text: bool = field(default=False, compare=False)  # whose spacing is gone


class Heading(NamedTuple):
    line: int  # from 0
    delimiter: str
    header: fields.Header

    def rows(self, head: list[str]) -> list[list[str]]:
        """The filled rows that follow, as far as they can be read."""
        quoted = self._rows(head, csv.QUOTE_MINIMAL)
        if self.delimiter != "\t":
            return quoted
        # Most programs write tabs without quoting, but some quote a text with a line break.
        plain, width = self._rows(head, csv.QUOTE_NONE), len(self.header.names)
        is_whole = [all(len(row) == width for row in x) for x in (plain, quoted)]
        return (
            quoted if is_whole == [False, True] and find_name("text", self.header.names) else plain
        )

    def _rows(self, head: list[str], quoting: Any) -> list[list[str]]:
        rows: list[list[str]] = []
        with suppress(parser.Error):  # the reader says what is wrong
            lines = (line + "\n" for line in head[self.line + 1 :])
            rows += parser.reader(lines, delimiter=self.delimiter, quoting=quoting)
        return [row for row in rows if "".join(row).strip(BLANK)]

    def correct_roles(self, head: list[str]) -> None:
        """Where the rows show more than the names do."""
        header, rows = self.header, self.rows(head)
        names = [name.lower() for name in header.names]
        columns = [["".join(row[n : n + 1]).strip() for row in rows] for n in range(len(names))]
        if rows and "text" in names and all(map(str.isdecimal, columns[header.word or 0])):
            header.word = names.index("text")  # the other one counts its words
        below = "\n".join(x.strip(BLANK + _DELIMITERS) for x in head[self.line + 1 :]).strip()
        if not header.sentence and "\n\n" not in below:
            ids = (n for n, name in enumerate(names) if _TEXT_ID.fullmatch(name))
            header.sentence = [n for n in ids if _comes_in_runs(columns[n])][:1]

    def holds_text(self, head: list[str], may_be_prose: bool) -> bool:
        """Whether the words' column is `text`, and has running text in it."""
        place = self.header.word
        if place is None or self.header.names[place].lower() != "text":
            return False
        rows = self.rows(head)
        cells = [row[place] for row in rows if row[place:] and row[place]]
        keys = {tuple("".join(row[n : n + 1]) for n in self.header.sentence) for row in rows}
        columns = zip(*usual_rows(rows), strict=True)
        may_be_prose = may_be_prose and not any(mark_spans(x) and "O" in x for x in columns)
        if rows and not self.header.sentence and 2 * len(cells) <= len(rows):  # no word is empty
            return True
        n_long = sum(bool(_SEVERAL_WORDS.search(cell)) for cell in cells)
        if may_be_prose and (not self.header.sentence or len(keys) == len(rows)):
            return n_long > (0.1 * len(cells) if self.header.convincing else 0)
        return 2 * n_long > len(cells)

    def columns_of_sentences(
        self, head: list[str], named: int | None, may_be_prose: bool
    ) -> list[int]:
        """Those with a tag for each word of a row's sentence. `named` is thought to hold tags."""
        word, found, needed = self.header.word or 0, [], 0.5
        if may_be_prose and self.header.names[word].lower() == "text":
            named, needed = None, NEARLY_ALL  # a label of two words may meet a text of two
        rows = [row for row in self.rows(head) if row[word:]]
        long = [(len(fields.split_words(row[word])), row) for row in rows]
        long = [(size, row) for size, row in long if size > 1 or fields.is_printed_list(row[word])]
        if not long or 2 * len(long) < len(rows):
            return []
        for place in range(len(self.header.names)):
            cells = (
                (size, fields.split_tags("".join(row[place : place + 1]))) for size, row in long
            )
            agreeing = [tags for size, tags in cells if len(tags) == size]
            tags = [tag for cell in agreeing for tag in cell]
            are_tags = place == named or in_capitals(tags) or mark_spans(tags)
            if place != word and len(agreeing) >= needed * len(long) and are_tags:
                found.append(place)
        return found


def _comes_in_runs(values: list[str]) -> bool:
    runs = [value for value, _ in groupby(values)]
    return 1 < len(runs) == len(set(runs)) and len(values) >= 1.5 * len(runs)


def _candidates(head: list[str]) -> Iterator[Heading]:
    for index, line in enumerate(head[:_MOST_TITLE_LINES]):
        for delimiter in _DELIMITERS:
            yield Heading(index, delimiter, fields.Header(split_line(line[:4096], delimiter) or []))


def find_heading(head: list[str]) -> Heading | None:
    """One with a column of words, and a convincing one if there is any."""
    found = (x for x in _candidates(head) if x.header.word is not None)
    heading = min(found, key=lambda x: (not x.header.convincing, x.line), default=None)
    if heading is not None:
        heading.correct_roles(head)
    return heading


def heading_with(head: list[str], name: str) -> Heading:
    """One with a column of that name, or else the first line."""
    for heading in _candidates(head):
        if len(heading.header.names) > 1 and find_name(name, heading.header.names) is not None:
            return heading
    index, line = next(((n, x) for n, x in enumerate(head) if x.strip(BLANK)), (0, ""))
    delimiter = max(_DELIMITERS, key=line.count)
    return Heading(index, delimiter, fields.Header(split_line(line, delimiter) or []))


def holds_texts(head: list[str]) -> bool:
    """Whether each row has a raw text, and no tag for each of its words."""
    if (heading := find_heading(head)) is None or not heading.holds_text(head, True):
        return False
    return not heading.columns_of_sentences(head, None, True)


def fits(head: Head) -> bool:
    if (heading := find_heading(head.raw)) is None:
        return False
    (index, delimiter, header), rows = heading, heading.rows(head.raw)
    names = head.raw[index].strip(BLANK)
    n_full = sum(len(row) == len(header.names) for row in rows)
    if not header.convincing:
        is_table = index == 0 and delimiter in names and " " not in names and n_full == len(rows)
        return is_table and heading.holds_text(head.raw, head.may_be_prose)
    if delimiter == "\t":  # "word<tab>POS" is also what a row of columns looks like
        last = "\t" + names.rpartition("\t")[2]
        after_rows = any("\t" in x.strip(BLANK) for x in head.raw[:index])
        recurs = any(line.endswith(last) for line in head.lines if line != names)
        return not recurs and not (after_rows and not header.sentence)
    if head.may_be_prose and index > 0 and n_full < MOST * max(len(rows), 1):
        return False
    return 2 * sum(delimiter in line for line in head.lines) > len(head.lines)


def refuse_headless(head: Head, lines: Lines) -> None:
    if sum(map(len, head.spaced)) >= 2 * len(head.lines):
        return
    for delimiter in ",;":
        words, tags = fields.split_at_last(delimiter, head.lines)
        if len(words) >= NEARLY_ALL * len(head.lines) and head.are_tags(words, tags):
            cause = f"this looks like csv without a header, such as word{delimiter}tag"
            raise lines.error(1, cause)
