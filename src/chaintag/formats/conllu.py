"""CoNLL-U, the format of Universal Dependencies. Each key of MISC is a column too."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, pairwise

import numpy as np

from chaintag._support.arrays import Integers
from chaintag._support.files import FilePath
from chaintag._support.patterns import pattern
from chaintag.data import Sentence
from chaintag.data.column import Column, combinations
from chaintag.data.layer import UNNAMED
from chaintag.data.matching import unused_name
from chaintag.data.passage import Excerpt
from chaintag.data.source import NO_VALUE, Schema, Source, Values, Written, find_name, says_nothing
from chaintag.formats import _rows
from chaintag.formats.common import fields
from chaintag.formats.common.head import Head
from chaintag.formats.common.output import (
    TABBED,
    Field,
    Output,
    as_fields,
    outputs,
    written_confidence,
)
from chaintag.formats.common.raw import TaggedTexts
from chaintag.formats.common.rows import Rows, sentences_in
from chaintag.formats.common.spacing import Spacing, spacing_of
from chaintag.formats.format import Format, ReadOptions
from chaintag.formats.lines import BLANK, Lines

COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_FORM, _UPOS, _XPOS, _FEATS, _MISC = 1, 3, 4, 5, 9
_PLACES = {name: place for place, name in enumerate(COLUMNS) if place > _FORM}
_NUMBERS = {str(number): number for number in range(1, 256)}  # quicker than making a string
_ROW = pattern(r"[0-9]+(?:[-.][0-9]+)?\t(?:[^\t]*\t){8}")
_RANGE = pattern(r"([0-9]{1,9})-([0-9]{1,9})\t([^\t]+)")
_NO_SPACE = "SpaceAfter=No"
_NOTE = TABBED.without("|")
_PARTS_OF_SPEECH = pattern(r"u?pos[\W_]?(tags?)?", re.IGNORECASE)
_WRITTEN_CONFIDENCE = pattern(r"[01]\.[0-9]{4}")

Table = list[list[str]]


@dataclass(frozen=True)
class Treebank(Schema):
    """Its `names` have the keys of MISC that come up in the first lines."""

    has_parts_of_speech: bool = False
    has_spacing: bool = False  # in SpaceAfter

    def find(self, name: str) -> str | None:
        """Any other name is a key of MISC, unless it may well stand for UPOS."""
        if found := find_name(name, self.names):
            return found
        return None if says_nothing(name) or _PARTS_OF_SPEECH.fullmatch(name) else _as_key(name)


class ConlluRows(Rows):
    __slots__ = ()

    schema: Treebank

    def table(self) -> Table:
        return [self.lines[index].split("\t") for index in self.word_lines]

    def names(self) -> Sequence[str]:
        return list(dict.fromkeys([*self.schema.names, *_keys(self.table())]))

    def portable(self, is_named: bool) -> Sequence[str]:
        """MISC has its keys, even those that come up late."""
        return [x for x in self.schema.names if is_named or x in COLUMNS]

    def column(self, name: str) -> Values:
        return _values(self.table(), name, self.schema)

    def none_is_unlabelled(self) -> bool:
        return _is_untagged(self.table(), self.schema)

    def written(self) -> Written | None:
        """From `# text` if the tokens spell that, and else from SpaceAfter."""
        lines = [self.lines[index] for index in self.word_lines]
        words = [line.split("\t", 2)[_FORM] for line in lines]
        tokens, later, joined = words.copy(), list[int](), dict[int, bool]()
        for line in {*self.lines} - {*lines}:
            if (match := _RANGE.match(line)) and 0 < int(match[1]) < int(match[2]) <= len(words):
                first, end = int(match[1]) - 1, int(match[2])
                if "".join(words[first:end]) != match[3]:
                    tokens[first:end] = [match[3]] + [""] * (end - first - 1)
                later += range(first + 1, end)
                joined |= dict.fromkeys(range(first, end), True) | {end - 1: _NO_SPACE in line}
        written = self.as_written([tokens, words] if later else [words])
        if written is None and self.schema.has_spacing:
            gaps = [" " * (not joined.get(n, _NO_SPACE in line)) for n, line in enumerate(lines)]
            text = "".join(map(str.__add__, tokens, gaps)).rstrip()
            written = Written(text, tokens, self.starts_paragraph(), bool(gaps[-1]))
        return written._replace(later=tuple(sorted(later))) if written and later else written


def _as_key(name: str) -> str:
    return re.sub(r"[\s=|\0]", "_", name) or UNNAMED


def _notes(cell: str) -> Iterator[tuple[str, str]]:
    for note in cell.split("|"):
        key, equals, value = note.strip(" ").partition("=")
        if key and equals:
            yield key, value


def _keys(table: Table) -> list[str]:
    return [key for cells in table if "=" in cells[_MISC] for key, _ in _notes(cells[_MISC])]


def _values(table: Table, name: str, schema: Treebank) -> Values:
    """In FEATS and under a key of MISC, having no value is itself a tag."""
    if (place := _PLACES.get(name)) is None:
        values = [dict(_notes(cells[_MISC])).get(name) or NO_VALUE for cells in table]
    else:
        values = [cells[place].strip(" ") for cells in table]
    if place in (None, _FEATS) and (set(values) != {NO_VALUE} or not _is_untagged(table, schema)):
        return [value or NO_VALUE for value in values]
    return fields.read_tags(values)


def _has_parts_of_speech(table: Table) -> bool:
    return any(cells[_UPOS] != NO_VALUE or cells[_XPOS] != NO_VALUE for cells in table)


def _is_untagged(table: Table, schema: Treebank) -> bool:
    return schema.has_parts_of_speech and not _has_parts_of_speech(table)


def _fits(head: Head) -> bool:
    return 2 * sum(bool(_ROW.match(line)) for line in head.lines) > len(head.lines)


def _read(lines: Lines, options: ReadOptions) -> Iterator[Sentence]:
    head = [x.split("\t") for x in lines.head if x[:1] != "#" and x.count("\t") == _MISC]
    names = tuple(dict.fromkeys([*_PLACES, *_keys(head)]))
    with lines.at(None):
        tags = "upos" if (column := options.column) is None else _chosen(column, names)
    flags = _has_parts_of_speech(head), any(_NO_SPACE in cells[_MISC] for cells in head)
    schema = Treebank(lines.name, names, tags, column is not None, False, None, *flags)
    is_missing = tags not in names and options.split is None  # a model may add it
    sentence = None
    for sentence in sentences_in(lines.parsed(partial(_parse, lines, schema), lines.blocks())):
        is_missing = is_missing and not (sentence.source and tags in sentence.source.names())
        yield sentence
    if is_missing and sentence is not None:  # a key of MISC may first come up late
        cause = f"no column is named {tags!r} (`column=`), only {', '.join(names)}"
        raise lines.error(None, cause)


def _chosen(column: str | int, names: Sequence[str]) -> str:
    name = str(column).strip()
    if not fields.is_position(name) and name.lower() not in COLUMNS:
        return find_name(name, names) or _as_key(name)
    place = fields.find_column(column, COLUMNS, _FORM)
    if place == 0:
        raise ValueError("the first column numbers the words, and holds no tags (`column=`)")
    return COLUMNS[place]


def _parse(lines: Lines, schema: Treebank, first: int, block: list[str]) -> Sentence:
    words: list[str] = []
    tags, word_lines, width, place = [], [], len(COLUMNS), _PLACES.get(schema.tags or "", _MISC)
    for index, line in enumerate(block):
        if line[0] == "#":
            continue
        cells = line.split("\t")
        if len(cells) != width or _NUMBERS.get(cells[0]) != len(words) + 1 or line[-1] == " ":
            block[index] = line = line.strip(BLANK + "\ufeff")
            cells = line.split("\t")
            if line.startswith("#"):
                continue
            if len(cells) != width:
                cause = f"CoNLL-U has 10 columns separated by tabs, but this line has {len(cells)}"
                hint = "" if words else "; for other tables, use `format=` columns"
                raise lines.error(first + index, cause + hint)
            if fields.NOT_A_WORD.fullmatch(cells[0]):
                continue
            if cells[0].strip() != str(len(words) + 1):
                cause = f"expected word number {len(words) + 1}, not {cells[0]!r:.20}"
                hint = "; is a blank line missing or misplaced?"
                raise lines.error(first + index, cause + hint)
        words.append(cells[_FORM].strip(" "))
        tags.append(cells[place].strip(" "))
        word_lines.append(index)
    if not (all(words) and all(tags)):
        empty = (words if "" in words else tags).index("")
        raise lines.error(first + word_lines[empty], "the word or its tag is empty")
    lines.check_length(first, len(words))
    rows = ConlluRows(schema, block, word_lines)
    read = rows.column(schema.tags or "") if place in (_FEATS, _MISC) else fields.read_tags(tags)
    return Sentence.parsed(words, read, first + word_lines[0] if words else first, rows)


def _write(sentences: Iterable[Sentence], _: FilePath) -> Iterator[str]:
    for number, (sentence, written) in enumerate(_with_spacing(sentences), 1):
        source = sentence.source
        rows = source if isinstance(source, ConlluRows) else _new_rows(sentence, written, number)
        TABBED.check("conllu", "word", sentence.words)
        table, columns = rows.table(), outputs(sentence, rows is source)
        for cells, word in zip(table, sentence.words, strict=True):
            cells[_FORM] = word
        if rows is not source:
            columns = _named_for_new_rows(columns)
        _fill_all(table, columns)
        yield rows.text(map("\t".join, table))


def _fill_all(table: Table, columns: list[Output]) -> None:
    # The whole of MISC goes first, so that its keys can change it.
    for output in sorted(columns, key=lambda x: x.name != "misc") if columns[1:] else columns:
        _fill(table, output)
    for output in columns:
        if output.confidences:
            key = _as_key(output.confidence_name.title().replace("_", ""))
            key = unused_name(key, _others_keys(table))
            _set_notes(table, key, map(written_confidence, output.confidences))


def _with_spacing(sentences: Iterable[Sentence]) -> Iterator[tuple[Sentence, Written | None]]:
    """A sentence lacks a space after it only if the next one goes on in its paragraph."""
    held: tuple[Sentence, Written] | None = None
    for sentence in sentences:
        source = sentence.source
        written = None if isinstance(source, ConlluRows) else sentence.written
        if held is not None:
            goes_on = written is not None and not written.starts_paragraph
            is_joined = goes_on and sentence.document == held[0].document
            yield held[0], held[1]._replace(space_after=not is_joined)
            held = None
        if written is None or written.space_after:
            yield sentence, written
        elif isinstance(source, Excerpt) and source.is_last:  # so that a stream need not wait
            yield sentence, written._replace(space_after=True)
        else:
            held = sentence, written
    if held is not None:
        yield held[0], held[1]._replace(space_after=True)


def _cell(name: str, _: Source | None) -> Field:
    """Where a column from another format goes."""
    return TABBED if _NEW.find(name) in _PLACES else _NOTE


def _others_keys(table: Table) -> list[str]:
    """All but those that hold confidences from an earlier run."""
    notes = (note for cells in table if "=" in cells[_MISC] for note in _notes(cells[_MISC]))
    return [key for key, value in notes if not _WRITTEN_CONFIDENCE.fullmatch(value)]


def _named_for_new_rows(columns: list[Output]) -> list[Output]:
    """Tags that may well be parts of speech go under UPOS, unless other tags are named for it."""
    found = [_NEW.find(output.name or UNNAMED) for output in columns]
    return [
        replace(x, name=name or ("upos" if x.is_tags and "upos" not in found else x.name))
        for name, x in zip(found, columns, strict=True)
    ]


def _fill(table: Table, output: Output) -> None:
    name = output.name or UNNAMED
    if (place := _PLACES.get(name)) is None:
        values = as_fields("conllu", output, _NOTE)
        absent = (NO_VALUE, output.blank)
        _set_notes(table, _as_key(name), (None if x in absent else x for x in values))
    else:
        for cells, value in zip(table, as_fields("conllu", output, TABBED), strict=True):
            cells[place] = value


def _set_notes(table: Table, key: str, values: Iterable[str | None]) -> None:
    """A key that is there already keeps its place. None takes it away."""
    for cells, value in zip(table, values, strict=True):
        notes = [] if cells[_MISC] == NO_VALUE else cells[_MISC].split("|")
        place = next((n for n, x in enumerate(notes) if x.startswith(f"{key}=")), len(notes))
        notes[place : place + 1] = [] if value is None else [f"{key}={value}"]
        cells[_MISC] = "|".join(notes) or NO_VALUE


_NEW = Treebank("", tuple(_PLACES))


def _new_rows(sentence: Sentence, written: Written | None, number: int) -> ConlluRows:
    words = sentence.words
    if written is None:
        lines = [f"{n}" + "\t_" * (len(COLUMNS) - 1) for n in range(1, len(words) + 1)]
        return ConlluRows(_NEW, lines, range(len(lines)))
    spans, text, pieces = written.spans(), written.text + " " * written.space_after, []
    lines, word_lines = [f"# sent_id = {number}", ""], []
    firsts = sorted({*range(len(words))} - {*written.later})
    for first, end in pairwise([*firsts, len(words)]):
        is_spelt = all(written.tokens[first:end])
        token = "".join(words[first:end]) if is_spelt else " ".join(written.tokens[first].split())
        is_spaced = text[spans[end - 1][1] : spans[end - 1][1] + 1].isspace()
        note = NO_VALUE if is_spaced else _NO_SPACE
        pieces.append(token + " " * is_spaced)
        if end - first > 1:
            lines.append(_range_line(first, end, token, is_spaced))
            note = NO_VALUE
        for n in range(first, end):
            word_lines.append(len(lines))
            lines.append(f"{n + 1}" + "\t_" * 8 + f"\t{note}")
    lines[1] = f"# text = {''.join(pieces).rstrip()}"
    before = ["# newdoc"] * written.starts_document + ["# newpar"] * written.starts_paragraph
    return ConlluRows(_NEW, lines, word_lines, before=before)


def _range_line(first: int, end: int, token: str, is_spaced: bool) -> str:
    return f"{first + 1}-{end}\t{token}" + "\t_" * 7 + f"\t{NO_VALUE if is_spaced else _NO_SPACE}"


def _write_raw(batches: Iterable[TaggedTexts], _: FilePath) -> Iterator[bytes]:
    numbers = count(1)
    for batch in batches:
        words, offsets = batch.annotations.words, batch.annotations.segmentation.offsets
        if not len(words):
            continue
        TABBED.check_column("conllu", "word", words)
        spacing = spacing_of(batch)
        ids, tokens = _ids_and_tokens(words, offsets, spacing)
        cells = [ids, words, _cells_after_words(batch, spacing)]
        texts = _rows.Table(
            [tokens, Column(("", " "), spacing.is_spaced.view(np.uint8))], offsets
        ).groups()
        rows, pieces = _rows.Table(cells, offsets).groups(), list[bytes]()
        for starts, text, lines in zip(spacing.starts_paragraph, texts, rows, strict=True):
            start = b"# newpar\n# sent_id = " if starts else b"# sent_id = "
            pieces += start, b"%d\n# text = " % next(numbers), text.rstrip(), b"\n", lines, b"\n"
        yield b"".join(pieces)


def _ids_and_tokens(words: Column, offsets: Integers, spacing: Spacing) -> tuple[Column, Column]:
    """The first word of a multiword token brings its line, and spells all of it."""
    places = np.arange(len(words)) - offsets[:-1].repeat(np.diff(offsets))
    ids, tokens = [f"{n + 1}\t" for n in range(places.max() + 1)], [*words.values, ""]
    numbers = np.where(spacing.is_in_multiword, len(words.values), words.numbers)
    for first, end, token in spacing.multiwords:
        place, is_spaced = places.item(first), spacing.is_spaced.item(end - 1)
        places[first], numbers[first] = len(ids), len(tokens)
        ids.append(f"{_range_line(place, place + end - first, token, is_spaced)}\n{ids[place]}")
        tokens.append(token)
    return Column(ids, places), Column(tokens, numbers)


def _cells_after_words(batch: TaggedTexts, spacing: Spacing) -> Column:
    """Few words differ in those, and only they are filled in."""
    has_no_note = spacing.is_spaced | spacing.is_in_multiword
    notes = Column((_NO_SPACE, NO_VALUE), has_no_note.view(np.uint8))
    numbers, firsts = combinations([notes, *batch.columns()[1:]])
    table = [[*[NO_VALUE] * _MISC, notes.values[n]] for n in notes.numbers[firsts].tolist()]
    _fill_all(table, _named_for_new_rows(outputs(batch.sample(firsts), False)))
    return Column(["\t" + "\t".join(cells[_FORM + 1 :]) + "\n" for cells in table], numbers)


CONLLU = Format(
    "conllu",
    _read,
    _fits,
    _write,
    suffixes=(".conllu",),
    has_signature=True,
    takes_column=True,
    sources=(ConlluRows,),
    cell=_cell,
    names_columns=True,
    write_raw=_write_raw,
    raw_from="text",
)
