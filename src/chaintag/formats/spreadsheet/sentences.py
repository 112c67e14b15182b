"""The sentences of a `csv` file, which has a word, a sentence or a raw text in each row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from chaintag._support.limits import MAX_SENTENCE_WORDS
from chaintag.data import CorpusError, Sentence
from chaintag.data.passage import written_at
from chaintag.data.segmentation import words_at
from chaintag.data.source import Schema, Source, Values, Written, find_name
from chaintag.formats.common import fields
from chaintag.formats.common.formulas import as_read, as_text
from chaintag.formats.common.raw import RawText
from chaintag.formats.format import ReadOptions
from chaintag.formats.lines import BLANK, Lines
from chaintag.formats.spreadsheet.header import Heading, SheetLayout, find_heading
from chaintag.formats.spreadsheet.parser import split_line
from chaintag.formats.spreadsheet.rows import SentenceNames, grouped, read_rows
from chaintag.tokenizer import Split, split_by_rule

_SENTENCE_NAMES = ("sentence", "sentence_number", "sentence_index")


@dataclass(slots=True, eq=False, repr=False)
class Cells(Source):
    """A sentence's rows of a sheet."""

    schema: Schema
    layout: SheetLayout
    rows: list[list[str]]  # one for each word, or the one row of an empty text
    as_written: Written | None = None
    is_one_row: bool = False  # in the file

    def column(self, name: str) -> Values:
        return self.at(fields.column_names(self.layout.names).index(name))

    def at(self, place: int) -> Values:
        return [as_read(row[place]) or None for row in self.rows if row[self.layout.word]]

    def numbering(self) -> Sequence[str]:
        return [fields.column_names(self.layout.names)[n] for n in self.layout.sentence]

    def portable(self, is_named: bool) -> Sequence[str]:
        """An id such as a post's is data."""
        numbering = [x for x in self.numbering() if fields.Header([x]).sentence]
        return [name for name in self.names() if name not in numbering]

    def lines_before(self, word: int) -> int:
        return 0 if self.is_one_row else word

    def written(self) -> Written | None:
        return self.as_written

    def is_raw(self) -> bool:
        return self.as_written is not None and self.as_written.is_guess

    def sentence(self, line: int) -> Sentence:
        tags = None if self.layout.tag is None else self.at(self.layout.tag)
        words = [word for word in self.at(self.layout.word) if word]
        return Sentence.parsed(words, tags, line, self)


def read(lines: Lines, options: ReadOptions) -> Iterator[Sentence | RawText]:
    column, split = options.column, options.split
    if not any(line.strip(BLANK) for line in lines.head):
        return
    if (heading := find_heading(lines.head)) is None:
        cause = "csv needs a header with a column named word, token, form or text"
        raise lines.error(
            1, f"{cause}; rename one, or for a file with no header try `format=` columns"
        )
    start = heading.line + 1
    with lines.at(start):
        choice = heading.header.choose(column, fields.column_names(heading.header.names))
    layout, choice = _layout(lines, heading, choice), choice.at(lines, start)
    named, may_be_prose = None if choice.guessed else layout.tag, bool(split) and column is None
    places = heading.columns_of_sentences(lines.head, named, may_be_prose)
    if places and (layout.tag is None or layout.tag in places):
        yield from _by_row(lines, layout, choice, places, options)
    elif heading.holds_text(lines.head, split is not None):
        if column is not None:
            raise lines.error(start, f"the text is raw, and {column!r} has no tag for each word")
        layout = replace(layout, tag=None, was_text=True)
        cause = "the text is raw, and no column has a tag for each word"
        choice = fields.Choice(None, doubt=None if split else cause).at(lines, start)
        yield from _by_row(lines, layout, choice, [], options)
    else:
        yield from _by_word(lines, layout, choice, heading)


def _layout(lines: Lines, heading: Heading, choice: fields.Choice) -> SheetLayout:
    index, delimiter, header = heading
    tag = None if choice.name is None else fields.column_names(header.names).index(choice.name)
    names = header.names.copy()
    while not names[-1] and len(names) - 1 != tag:
        names.pop()
    keys = (*header.sentence, *header.document) if header.sentence else ()
    title = tuple(tuple(split_line(line, delimiter) or [line]) for line in lines.head[:index])
    word = header.word or 0
    return SheetLayout(tuple(names), word, tag, keys, delimiter, title, lines.has_byte_order_mark)


def _schema(lines: Lines, layout: SheetLayout, choice: fields.Choice) -> Schema:
    names = fields.column_names(layout.names)
    others = tuple(name for n, name in enumerate(names) if n != layout.word)
    return choice.schema(lines.name, others)


def _by_word(
    lines: Lines, layout: SheetLayout, choice: fields.Choice, heading: Heading
) -> Iterator[Sentence]:
    schema, names, header = _schema(lines, layout, choice), SentenceNames(), heading.header
    document, word = None, layout.word
    may_be_text = layout.names[word].lower() == "text" and not layout.sentence
    may_be_text &= not any(
        " " in "".join(x[word : word + 1]).strip() for x in heading.rows(lines.head)
    )

    def parse(first: int, group: tuple[list[list[str]], CorpusError | None]) -> Sentence:
        nonlocal document
        rows, fault = group
        if any(name := [rows[0][n] for n in header.document]):  # it may be given only once
            document = lines.name, *name
        is_empty_text = len(rows) == 1 and bool(layout.sentence) and not rows[0][word]
        if fault is not None and not (is_empty_text and layout.tag and not rows[0][layout.tag]):
            raise fault
        for n, row in enumerate(rows if may_be_text else ()):
            if " " in row[word]:
                cause = "the first rows of `text` hold a word each, but this one holds a text"
                hint = "name the column word if they are words, or else put a long text first"
                raise lines.error(first + n, f"{cause}; {hint}")
        if not names.add(document, name := [rows[0][n] for n in layout.sentence]):
            cause = f"sentence {name[0]!r:.40} has earlier rows, with others in between"
            hint = "sort the rows, or add a column named document if the numbers start anew"
            raise lines.error(first, f"{cause}; {hint}")
        sentence = Cells(schema, layout, rows).sentence(first)
        sentence.document = document
        return sentence

    return lines.parsed(parse, grouped(lines, layout, header.document))


def _by_row(
    lines: Lines,
    layout: SheetLayout,
    choice: fields.Choice,
    places: list[int],
    options: ReadOptions,
) -> Iterator[Sentence | RawText]:
    """Each row becomes a row for each word, with a last column that numbers the sentences.

    Its words are raw text, unless the columns at `places` have a tag for each.
    """
    rows = read_rows(lines, layout, keeps_empty=False)
    word, names, split = layout.word, list(layout.names), options.split or split_by_rule
    if layout.was_text:
        names[word] = "word"
    names.append(next((x for x in _SENTENCE_NAMES if not find_name(x, names)), "sid"))
    layout = replace(layout, names=tuple(names), sentence=(len(names) - 1,))
    schema, numbers = _schema(lines, layout, choice), map(str, count(1))

    def spread(row: list[str], words: list[str], written: Written | None = None) -> Cells:
        rest = [*row[word + 1 :], next(numbers)]
        table = [[*row[:word], as_text(x), *rest] for x in words or [""]]
        return Cells(schema, layout, table, written, is_one_row=True)

    def of_text(number: int, row: list[str], text: str) -> list[Sentence]:
        found, sentences, last_end = list(split(text)) or [[]], [], 0
        for spans in found:
            lines.check_length(number, len(spans))
            written = written_at(text, spans, last_end)
            if spans is found[-1]:  # nothing is joined to it
                written = written._replace(space_after=True)
            sentences.append(spread(row, words_at(text, spans), written).sentence(number))
            sentences[-1].document, last_end = (lines.name, number), spans[-1][1] if spans else 0
        return sentences

    def parse(number: int, checked: tuple[list[str], str | None]) -> list[Sentence]:
        row, fault = checked
        if fault is not None:
            raise ValueError(fault)
        text = as_read(row[word])
        if not places:
            return of_text(number, row, text)
        pairs = [fields.paired(text, as_read(row[place])) for place in places]
        cells = spread(row, pairs[0][0])
        for place, (_, tags) in zip(places, pairs, strict=True):
            for own, value in zip(cells.rows, tags or [""], strict=True):
                own[place] = as_text(value)
        return [cells.sentence(number)]

    # A column of a layer's name has to be judged by what it holds.
    if options.raw_layers and not places and not any(map(schema.find, options.raw_layers)):
        return _raw_texts(lines, rows, Cells(schema, layout, []), split)
    return lines.parsed(parse, rows)


def _raw_texts(lines: Lines, rows: Iterator[Any], sheet: Cells, split: Split) -> Iterator[RawText]:
    """Each one's record is the `sheet`, which has no rows, and its own row."""
    word = sheet.layout.word
    for piece in rows:
        if piece is None:
            yield None
            continue
        number, (row, fault) = piece
        if fault is not None:
            raise lines.error(number, fault)
        if len(text := as_read(row[word])) > MAX_SENTENCE_WORDS:
            lines.check_length(number, split(text).longest())
        yield text, (sheet, row)
