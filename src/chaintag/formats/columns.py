"""A word a line, its fields separated by tabs or spaces, and a blank line after each sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from chaintag.data import Sentence
from chaintag.data.source import NO_VALUE, Schema, Values
from chaintag.data.spans import are_span_tags
from chaintag.formats import fields, inline
from chaintag.formats.lines import BLANK, Lines
from chaintag.formats.output import SPACED, TABBED, Grid, Output, as_fields, cannot_hold, outputs
from chaintag.formats.rows import Rows, sentences_in

_DOCUMENT_START = re.compile(r"[ \t]*-DOCSTART-(?:[ \t]|$)")
_METADATA = re.compile(r"# ?(?:[\w.:-]+ = |[\w.:-]+ =$|new(?:doc|par)\b)")
_NAMES = re.compile(r"# ?global\.columns ?= ?(.+)")
_CONFIDENCE = re.compile(r"[01]\.[0-9]+")


@dataclass(frozen=True)
class Layout:
    separator: str = "\t"
    names: tuple[str, ...] = ("1",)
    word: int = 0
    tag: int | None = None
    header: str | None = field(default=None, compare=False)
    tags_in_capitals: bool = field(default=False, compare=False)

    @property
    def width(self) -> int:
        return len(self.names)

    def split(self, line: str) -> list[str]:
        if self.separator == " ":
            return fields.split_spaced(line)
        cells = line.split("\t")
        if " " in line:
            cells = [cell.strip(" ") for cell in cells]
        while not cells[-1] and len(cells) > self.width:
            cells.pop()
        return cells

    def is_comment(self, line: str) -> bool:
        """For a line that starts with #, ahead of a sentence's words. It may well be a word."""
        cells = self.split(line)
        if len(cells) != self.width or _METADATA.match(line):
            return True
        if self.separator == "\t":
            return line.startswith("# ") and self.width == 1
        return self.tags_in_capitals and cells[0] == "#" and cells[-1][0].islower()


@dataclass(slots=True)
class ColumnRows(Rows):
    layout: Layout

    def table(self) -> list[list[str]]:
        return [self.layout.split(self.lines[index]) for index in self.word_lines]

    def column(self, name: str) -> Values:
        place = self.layout.names.index(name)
        return fields.read_tags([cells[place] for cells in self.table()])


def is_markup(line: str) -> bool:
    """Whether a line may be something other than a word, so that it says little about a file."""
    return line.startswith("#") or bool(_DOCUMENT_START.match(line))


def find_layout(head: list[str], column: fields.Column) -> tuple[Layout, fields.Choice]:
    filled = [line for line in head if line.strip(BLANK)]
    sample = [line for line in filled if not is_markup(line)]
    sample = sample or [x for x in filled if not (_METADATA.match(x) or _DOCUMENT_START.match(x))]
    if not sample:
        return Layout(), fields.Choice(None)
    tabbed = 2 * sum("\t" in line.strip(BLANK) for line in sample) >= len(sample)
    probe = Layout("\t" if tabbed else " ")
    table = [probe.split(line) for line in sample]
    width = Counter(map(len, table)).most_common(1)[0][0]
    layout = replace(probe, names=tuple(fields.column_names([""] * width)))

    declared = next((match[1].split() for match in map(_NAMES.match, head) if match), None)
    header = fields.Header(declared or table[0])
    # "word POS" could also be a first word and its tag, if that tag comes up again.
    recurs = any(row[-1] == table[0][-1] and row != table[0] for row in table)
    is_named = declared or (header.convincing and not recurs)
    if is_named and header.word is not None and len(header.names) == width:
        names, line = tuple(fields.column_names(header.names)), None if declared else sample[0]
        choice = header.choose(column, names)
        return replace(layout, names=names, word=header.word, header=line), choice

    table = [row for row in table if len(row) == width]
    if width > 1 and all(len(x) > 2 and x[0] == x[-1] == '"' for row in table for x in row):
        raise ValueError(
            "every field is in quotes; add a header such as word, tag to read it as csv"
        )
    word = 1 if width > 1 and _numbers_its_words(head, layout) else 0
    if column is not None:
        choice = fields.Choice(layout.names[fields.find_column(column, [""] * width, word)], True)
    else:
        choice = _default_tags(table, word)
    in_capitals = not any(row[-1][:1].islower() for row in table)
    return replace(layout, word=word, tags_in_capitals=in_capitals), choice


def _numbers_its_words(head: list[str], layout: Layout) -> bool:
    """Whether the first column counts up by one through every sentence."""
    runs = (list(run) for filled, run in groupby(head, lambda x: bool(x.strip(BLANK))) if filled)
    firsts = [[layout.split(x)[0] for x in run if not is_markup(x)] for run in runs]
    firsts = [[cell for cell in run if not re.fullmatch(r"\d+[-.]\d+", cell)] for run in firsts]
    counts = all(
        run in ([str(n) for n in range(start, start + len(run))] for start in (0, 1))
        for run in firsts
    )
    return counts and max(map(len, firsts)) > (1 if layout.width > 2 else 3)


def _default_tags(table: list[list[str]], word: int) -> fields.Choice:
    candidates = list(range(word + 1, len(table[0])))
    if len(candidates) > 1 and all(_CONFIDENCE.fullmatch(row[-1]) for row in table):
        candidates.pop()
    if word and len(candidates) > 1:
        # Files that number their words follow no convention about the last column.
        values = {n: {row[n] for row in table} for n in candidates}
        candidates = [n for n in candidates if are_span_tags(values[n]) or values[n] == {"O"}]
        if len(candidates) != 1:
            doubt = f"the words are numbered, and several columns follow; {fields.COLUMN_HINT}"
            return fields.Choice(None, doubt=doubt)
    if not candidates:
        return fields.Choice(None)
    if fields.less_varied([x[word] for x in table], [x[candidates[-1]] for x in table]):
        raise ValueError(
            "the words must come before the tags, but the last column is the more varied; "
            f"add a header that names the columns, or {fields.COLUMN_HINT}"
        )
    return fields.Choice(str(candidates[-1] + 1))


def read(lines: Lines, column: fields.Column) -> Iterator[Sentence]:
    try:
        layout, choice = find_layout(lines.head, column)
    except ValueError as error:
        raise lines.error(None, error) from None
    if choice.name is not None:
        layout = replace(layout, tag=layout.names.index(choice.name))
    names = tuple(name for n, name in enumerate(layout.names) if n != layout.word)
    schema = choice.at(lines, None).schema(lines.name, names)
    pieces = (piece for block in lines.blocks() for piece in _split_at_documents(*block))
    return sentences_in(_parse(lines, first, block, layout, schema) for first, block in pieces)


def _split_at_documents(first: int, block: list[str]) -> Iterator[tuple[int, list[str]]]:
    start = 0
    if "-DOCSTART-" in "".join(block):
        for index, line in enumerate(block):
            if index and _DOCUMENT_START.match(line):
                yield first + start, block[start:index]
                start = index
    yield first + start, block[start:]


def _parse(
    lines: Lines, first: int, block: list[str], layout: Layout, schema: Schema
) -> tuple[Sentence, Rows]:
    start = 0
    for line in block:
        is_comment = line.startswith("#") and layout.is_comment(line)
        if not (is_comment or line == layout.header or _DOCUMENT_START.match(line)):
            break
        start += 1
    word_lines, words, tags, width = [], [], [], layout.width
    split = fields.split_spaced if layout.separator == " " else layout.split
    for index in range(start, len(block)):
        cells = split(block[index])
        if len(cells) != width:
            if _METADATA.match(block[index]):
                continue
            cause = f"{len(cells)} columns, where the file has {layout.width}: {block[index]!r:.60}"
            raise lines.error(first + index, cause)
        word = cells[layout.word]
        tag = NO_VALUE if layout.tag is None else cells[layout.tag]
        if not word or not tag:
            raise lines.error(first + index, f"the {'tag' if word else 'word'} is empty")
        word_lines.append(index)
        words.append(word)
        tags.append(tag)
    lines.check_length(first, len(words))
    rows = ColumnRows(schema, block, word_lines, layout)
    return Sentence.parsed(words, fields.read_tags(tags), first + start, rows), rows


def write(sentences: Iterable[Sentence]) -> Iterator[str]:
    """Every sentence takes the layout of the first, so that the result is one table."""
    table: _Table | None = None
    for sentence in sentences:
        is_first, table = table is None, table or _Table(sentence)
        yield table.text_of(sentence, is_first)


class _Table:
    def __init__(self, first: Sentence) -> None:
        own = first.source if isinstance(first.source, ColumnRows) else None
        layout = self._layout = own.layout if own else Layout()
        columns = outputs(first, bool(own), inline.own_columns(first))
        self._grid = Grid(layout.names, layout.tag, first, columns, bool(own))
        self._separator = layout.separator if layout.width > 1 else "\t"
        self._field = TABBED if self._separator == "\t" else SPACED

    def text_of(self, sentence: Sentence, is_first: bool) -> str:
        layout, words, source = self._layout, sentence.words, sentence.source
        own = source if type(source) is ColumnRows and source.layout == layout else None
        self._field.check("columns", "word", words)
        cells: list[Sequence[str]] = [words]
        if own is not None:
            cells = list(zip(*own.table(), strict=True))
        elif layout.width > 1:
            numbers = [str(n + 1) for n in range(len(words))]
            cells = [numbers, *[[NO_VALUE] * len(words)] * (layout.width - 1)]
        cells[layout.word] = words
        columns = outputs(sentence, own is not None, inline.own_columns(sentence))
        rows = self._grid.filled(cells, columns, own is not None, self._as_cells, NO_VALUE)
        lines = list(map(self._separator.join, rows))
        _refuse_markup(sentence, lines, is_first and layout.header is None)
        return _naming(own, self._grid.added).text(lines) if own else "\n".join(lines) + "\n\n"

    def _as_cells(self, output: Output) -> list[str]:
        return as_fields("columns", output, self._field)


def _naming(rows: ColumnRows, added: list[str]) -> Rows:
    """With the names of the columns that writing adds, if the others have names."""

    def longer(line: str) -> str:
        separator = " " if _NAMES.match(line) else rows.layout.separator
        if line != rows.layout.header and not _NAMES.match(line):
            return line
        return separator.join([line.rstrip(BLANK), *("_".join(name.split()) for name in added)])

    if not added:
        return rows
    start = rows.word_lines[0]
    lines = [*map(longer, rows.lines[:start]), *rows.lines[start:]]
    return replace(rows, lines=lines, before=list(map(longer, rows.before)))


def _refuse_markup(sentence: Sentence, lines: list[str], opens_file: bool) -> None:
    """Refuse a word that would be read back as something else."""
    if "-DOCSTART-" in "".join(sentence.words):
        for word, line in zip(sentence.words, lines, strict=True):
            if _DOCUMENT_START.match(line):
                raise cannot_hold("columns", "word", word)
    if _METADATA.match(lines[0]) or (opens_file and lines[0].startswith("\ufeff")):
        raise cannot_hold("columns", "first word", sentence.words[0])
