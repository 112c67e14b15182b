"""CoNLL-U, the format of Universal Dependencies."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from chaintag.corpus import fields
from chaintag.corpus.lines import BLANK, Lines
from chaintag.corpus.raw import RawSource
from chaintag.corpus.rows import Rows, attach_wordless, rows_of
from chaintag.corpus.sentence import Sentence

COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_FORM, _UPOS, _MISC = 1, 3, 9
_NOT_A_WORD = re.compile(r"[0-9]+[-.][0-9]+")  # a multiword range or an empty node
_TEXT_COMMENT = re.compile(r"#\s*text\s*=\s*(.*)")
_BREAK_COMMENT = re.compile(r"#\s*new(par|doc)\b")


class Layout(NamedTuple):
    tag: int


class Surface(NamedTuple):
    """A sentence as it was written, for learning where words and sentences end."""

    text: str
    tokens: str  # a line each; they spell the text, white space aside
    starts_paragraph: bool
    space_after: bool


def read(lines: Lines, column: fields.Column) -> Iterator[Sentence]:
    try:
        layout = Layout(_UPOS if column is None else fields.find_column(column, COLUMNS, _FORM))
        if layout.tag == 0:
            raise ValueError("the first column numbers the words, and holds no tags (--column)")
    except ValueError as error:
        raise lines.error(None, error) from None
    return attach_wordless(_parse(lines, first, block, layout) for first, block in lines.blocks())


def _parse(lines: Lines, first: int, block: list[str], layout: Layout) -> Sentence:
    words: list[str] = []
    tags, word_lines, tag = [], [], layout.tag
    for index, line in enumerate(block):
        if line[0] == "#":
            continue
        cells = line.split("\t")
        if len(cells) != len(COLUMNS) or cells[0] != str(len(words) + 1) or line[-1] == " ":
            block[index] = line = line.strip(BLANK + "\ufeff")
            cells = line.split("\t")
            if line.startswith("#"):
                continue
            if len(cells) != len(COLUMNS):
                cause = f"CoNLL-U has 10 columns separated by tabs, but this line has {len(cells)}"
                raise lines.error(first + index, cause)
            if _NOT_A_WORD.fullmatch(cells[0]):
                continue
            if cells[0].strip() != str(len(words) + 1):
                cause = f"expected word number {len(words) + 1}, not {cells[0]!r:.20}"
                hint = "; is a blank line missing or misplaced?"
                raise lines.error(first + index, cause + hint)
        words.append(cells[_FORM].strip(" "))
        tags.append(cells[tag].strip(" "))
        word_lines.append(index)
    for values in (words, tags):
        if "" in values:
            raise lines.error(first + word_lines[values.index("")], "the word or its tag is empty")
    lines.check_length(first, len(words))
    line_number = first + word_lines[0] if words else first
    rows = Rows(layout, block, word_lines)
    return Sentence.parsed(words, fields.read_tags(tags), line_number, rows)


def column_name(sentence: Sentence) -> str | None:
    rows = rows_of(sentence, Layout)
    return None if rows is None else COLUMNS[rows.layout.tag]


def surface(sentence: Sentence) -> Surface | None:
    """None unless the sentence has a `# text` line that its tokens spell."""
    rows = rows_of(sentence, Layout)
    if rows is None:
        return None
    comments = rows.before + rows.lines[: rows.word_lines[0]]
    text = next((match[1] for match in map(_TEXT_COMMENT.match, comments) if match), None)
    if text is None:
        return None
    tokens, letters = sentence.words, "".join(text.split())
    if "".join("".join(tokens).split()) != letters:
        tokens = _with_contractions(rows, tokens)
        if "".join("".join(tokens).split()) != letters:
            return None
    starts_paragraph = any(map(_BREAK_COMMENT.match, comments))
    return Surface(text, "\n".join(tokens), starts_paragraph, "SpaceAfter=No" not in rows.lines[-1])


def _with_contractions(rows: Rows[Layout], words: list[str]) -> list[str]:
    """A token such as French "du" stays whole, since its words "de le" are not in the text."""
    tokens = words.copy()
    for line in rows.lines:
        if match := re.match(r"([0-9]{1,9})-([0-9]{1,9})\t([^\t]+)", line):
            parts = slice(int(match[1]) - 1, int(match[2]))
            if words[parts] and "".join(words[parts]) != match[3]:
                tokens[parts] = [match[3]] + [""] * (len(words[parts]) - 1)
    return list(filter(None, tokens))


def write(sentences: Iterable[Sentence]) -> Iterator[str]:
    for sentence in sentences:
        rows = rows_of(sentence, Layout) or _new_rows(sentence)
        fields.refuse_misfits("conllu", "word", sentence.words, fields.NOT_TABBED)
        tags = fields.written_tags("conllu", sentence, fields.NOT_TABBED)
        table = [rows.lines[index].split("\t") for index in rows.word_lines]
        for cells, word, tag in zip(table, sentence.words, tags, strict=True):
            cells[_FORM], cells[rows.layout.tag] = word, tag
        for cells, confidence in zip(table, sentence.confidences or (), strict=False):
            notes = [x for x in cells[_MISC].split("|") if x != "_" and x[:11] != "Confidence="]
            cells[_MISC] = "|".join([*notes, f"Confidence={fields.written_confidence(confidence)}"])
        yield rows.text(map("\t".join, table))


def _new_rows(sentence: Sentence) -> Rows[Layout]:
    comments, notes = [], ["_"] * len(sentence.words)
    if isinstance(raw := sentence.source, RawSource) and len(raw.spaces_after) == len(notes):
        comments = [f"# text = {' '.join(raw.text.split())}"]
        notes = ["_" if space else "SpaceAfter=No" for space in raw.spaces_after]
    empty = "\t_" * (len(COLUMNS) - 2)
    lines = comments + [f"{number}{empty}\t{note}" for number, note in enumerate(notes, 1)]
    return Rows(Layout(_UPOS), lines, range(len(comments), len(lines)))
