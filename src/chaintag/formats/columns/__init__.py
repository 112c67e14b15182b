"""`columns`: a word a line, tabs or spaces between fields, and a blank line after each sentence."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, pairwise, repeat
from typing import Any

from chaintag._support.files import FilePath
from chaintag.data import Sentence
from chaintag.data.source import NO_VALUE, Schema, Source, Values, Written
from chaintag.formats._rows import Table
from chaintag.formats.columns.layout import METADATA, NAMES, ColumnLayout, find_layout, fits
from chaintag.formats.common import fields
from chaintag.formats.common.fields import DOCUMENT_START
from chaintag.formats.common.formulas import as_read, as_text, is_tsv, kept_harmless
from chaintag.formats.common.output import (
    SPACED,
    TABBED,
    Field,
    Grid,
    Output,
    as_fields,
    cannot_hold,
    outputs,
    own_columns,
)
from chaintag.formats.common.raw import TaggedTexts
from chaintag.formats.common.rows import Rows, sentences_in
from chaintag.formats.format import Format, ReadOptions
from chaintag.formats.lines import BLANK, Lines, Piece, changed


@dataclass(slots=True, eq=False, repr=False)
class ColumnRows(Rows):
    """Lines that all have one layout."""

    layout: ColumnLayout

    def cells(self) -> list[list[str]]:
        return [self.layout.split(self.lines[index]) for index in self.word_lines]

    def table(self) -> list[list[str]]:
        cells = self.cells()
        return (
            [list(map(as_read, x)) for x in cells] if _is_sheet(self.layout, self.schema) else cells
        )

    def written(self) -> Written | None:
        if not (self.before or self.word_lines[0]):
            return None
        return self.as_written([[cells[self.layout.word] for cells in self.table()]])

    def numbering(self) -> Sequence[str]:
        return self.layout.names[:1] if self.layout.numbered else ()

    def column(self, name: str) -> Values:
        place = self.layout.names.index(name)
        return fields.read_tags([cells[place] for cells in self.table()])


def _has_header(layout: ColumnLayout) -> bool:
    return layout.header is not None and layout.separator == "\t"


def _is_sheet(layout: ColumnLayout, schema: Schema) -> bool:
    """Whether it is a table for spreadsheets, whose formulas are guarded as those of `csv` are."""
    return _has_header(layout) and is_tsv(schema.file)


def _read(lines: Lines, options: ReadOptions) -> Iterator[Sentence]:
    with lines.at(None):
        layout, choice = find_layout(lines.head, options.column)
    if choice.name is not None:
        layout = replace(layout, tag=layout.names.index(choice.name))
    names = tuple(name for n, name in enumerate(layout.names) if n != layout.word)
    schema = choice.at(lines, None).schema(lines.name, names)
    pieces = changed(_split_at_documents, lines.blocks())
    return sentences_in(lines.parsed(partial(_parse, lines, layout, schema), pieces))


def _split_at_documents(first: int, block: list[str]) -> list[Piece]:
    if "-DOCSTART-" not in "".join(block):
        return [(first, block)]
    starts = [n for n, line in enumerate(block) if not n or DOCUMENT_START.match(line)]
    return [(first + start, block[start:end]) for start, end in pairwise([*starts, len(block)])]


def _parse(
    lines: Lines, layout: ColumnLayout, schema: Schema, first: int, block: list[str]
) -> Sentence:
    start = 0
    for line in block:
        is_comment = line.startswith("#") and layout.is_comment(line)
        if not (is_comment or line == layout.header or DOCUMENT_START.match(line)):
            break
        start += 1
    word_lines, words, tags, width = [], [], [], layout.width
    word_place, tag_place = layout.word, layout.tag
    split = fields.split_spaced if layout.separator == " " else layout.split
    for index in range(start, len(block)):
        cells = split(block[index])
        if layout.numbered and not cells[0].isdecimal() and _is_between_words(cells[0]):
            continue
        if len(cells) != width:
            if METADATA.match(block[index]):
                continue
            raise lines.error(first + index, _wrong_width(layout, cells, block[index]))
        if not (word := cells[word_place]):
            raise lines.error(first + index, "the word is empty")
        word_lines.append(index)
        words.append(word)
        tags.append(NO_VALUE if tag_place is None else cells[tag_place])
    lines.check_length(first, len(words))
    if _is_sheet(layout, schema):
        words, tags = list(map(as_read, words)), list(map(as_read, tags))
    rows = ColumnRows(schema, block, word_lines, layout)
    return Sentence.parsed(words, fields.read_tags(tags), first + start, rows)


def _is_between_words(number: str) -> bool:
    return number.startswith("#") or bool(fields.NOT_A_WORD.fullmatch(number))


def _wrong_width(layout: ColumnLayout, cells: list[str], line: str) -> str:
    cause = f"{len(cells)} columns, where the file has {layout.width}: {line!r:.60}"
    if layout.separator == "\t" and len(cells) > 1 and not layout.fewest_cells:
        return f"{cause}; if rows may differ, give the tags' position with `column=`"
    return cause


def _write(sentences: Iterable[Sentence], path: FilePath) -> Iterator[str]:
    """Every sentence takes the layout of the first, so that the result is one table."""
    table: _Table | None = None
    for sentence in sentences:
        table = table or _Table(sentence, path)
        yield table.text_of(sentence)


def _write_raw(batches: Iterable[TaggedTexts], _: FilePath) -> Iterator[bytes]:
    for batch in batches:
        (words, *layers), offsets = batch.columns(), batch.annotations.segmentation.offsets
        TABBED.check_column("columns", "word", words)
        for tags in layers:
            TABBED.check_column("columns", "tag", tags)
        cells: list[Any] = [words, *chain.from_iterable(zip(repeat("\t"), layers)), "\n"]
        sentences, types = Table(cells, offsets).groups(), "".join(words.values)
        has_marks = "-DOCSTART-" in types or "\ufeff" in types
        for n, rows in enumerate(sentences if has_marks or "#" in types else ()):
            if has_marks or rows.startswith(b"#"):
                _refuse_markup(words.tolist(*offsets[n : n + 2]), rows.decode().split("\n")[:-1])
        yield b"\n".join([*sentences, b""])


class _Table:
    def __init__(self, first: Sentence, path: FilePath) -> None:
        own = first.source if isinstance(first.source, ColumnRows) else None
        layout = self._layout = own.layout if own else ColumnLayout()
        columns = outputs(first, bool(own), own_columns(first))
        if not (own or first.predictions):  # without a header, the last column is read as the tags
            columns.sort(key=lambda output: output.is_tags)
        elif not own:
            columns.sort(key=lambda output: output.name not in first.carried)
        # Standard output may well be named as the input is.
        self._is_sheet = _has_header(layout) and is_tsv(
            own.schema.file if own and path == "-" else path
        )
        self._grid = Grid(layout.names, layout.tag, first, columns, bool(own))
        self._separator = layout.separator if layout.width > 1 else "\t"
        self._join = layout.join if layout.quoted else self._separator.join
        self._field = TABBED if self._separator == "\t" else SPACED

    def text_of(self, sentence: Sentence) -> str:
        layout, words, source = self._layout, sentence.words, sentence.source
        own = source if type(source) is ColumnRows and source.layout == layout else None
        self._field.check("columns", "word", words)
        cells: list[Sequence[str]] = [words]
        if own is not None:
            table = own.table()
            if self._is_sheet:
                table = [list(map(kept_harmless, row)) for row in own.cells()]
            cells = list(zip(*table, strict=True))
        elif layout.width > 1:
            numbers = [str(n + 1) for n in range(len(words))]
            cells = [numbers, *[[NO_VALUE] * len(words)] * (layout.width - 1)]
        cells[layout.word] = list(map(as_text, words)) if self._is_sheet else words
        columns = outputs(sentence, own is not None, own_columns(sentence))
        rows = self._grid.filled(cells, columns, own is not None, self._as_cells, NO_VALUE)
        lines = list(map(self._join, rows))
        _refuse_markup(words, lines)
        if own is None:
            return "\n".join(lines) + "\n\n"
        named = _naming(own, self._grid.added)
        return (_with_harmless_notes(named) if self._is_sheet else named).text(lines)

    def _as_cells(self, output: Output) -> list[str]:
        cells = as_fields("columns", output, self._field)
        return list(map(as_text, cells)) if self._is_sheet else cells


def _with_harmless_notes(rows: Rows) -> Rows:
    """The header and the comments are cells to a spreadsheet too."""

    def guarded(lines: list[str]) -> list[str]:
        return [
            x if DOCUMENT_START.match(x) else "\t".join(map(kept_harmless, x.split("\t")))
            for x in lines
        ]

    lines, before, after = map(guarded, (rows.lines, rows.before, rows.after))
    return replace(rows, lines=lines, before=before, after=after)


def _naming(rows: ColumnRows, added: list[str]) -> Rows:
    """With the names of the columns that writing adds, if the others have names."""

    def longer(line: str) -> str:
        separator = " " if NAMES.match(line) else rows.layout.separator
        if line != rows.layout.header and not NAMES.match(line):
            return line
        return separator.join([line.rstrip(BLANK), *("_".join(name.split()) for name in added)])

    if not added:
        return rows
    start = rows.word_lines[0]
    lines = [*map(longer, rows.lines[:start]), *rows.lines[start:]]
    return replace(rows, lines=lines, before=list(map(longer, rows.before)))


def _refuse_markup(words: list[str], lines: list[str]) -> None:
    """Refuse a word that would be read back as something else."""
    joined = "".join(words)
    if "-DOCSTART-" in joined or "\ufeff" in joined:
        for word, line in zip(words, lines, strict=True):
            if DOCUMENT_START.match(line) or line.startswith("\ufeff"):
                raise cannot_hold("columns", "word", word)
    if METADATA.match(lines[0]):
        raise cannot_hold("columns", "first word", words[0])


def _cell(_: str, first: Source | None) -> Field:
    return SPACED if isinstance(first, ColumnRows) and first.layout.separator == " " else TABBED


COLUMNS = Format(
    "columns",
    _read,
    fits,
    _write,
    likely_suffixes=(".conll", ".conllup", ".iob", ".iob2", ".bio", ".tsv"),
    takes_column=True,
    sources=(ColumnRows,),
    cell=_cell,
    has_fixed_columns=True,
    write_raw=_write_raw,
    raw_from="text",
)
