"""A word a line, its fields separated by tabs or spaces, and a blank line after each sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from chaintag.corpus import fields
from chaintag.corpus.lines import BLANK, Lines
from chaintag.corpus.rows import Rows, attach_wordless, rows_of
from chaintag.corpus.sentence import Sentence
from chaintag.spans import are_span_tags

_DOCUMENT_START = re.compile(r"[ \t]*-DOCSTART-(?:[ \t]|$)")
_METADATA = re.compile(r"# ?(?:[\w.:-]+ = |[\w.:-]+ =$|new(?:doc|par)\b)")
_NAMES = re.compile(r"# ?global\.columns ?= ?(.+)")
_CONFIDENCE = re.compile(r"[01]\.[0-9]+")


@dataclass(frozen=True)
class Layout:
    separator: str = "\t"
    width: int = 2
    word: int = 0
    tag: int | None = 1
    header: str | None = field(default=None, compare=False)
    tags_in_capitals: bool = field(default=False, compare=False)

    def split(self, line: str) -> list[str]:
        if self.separator == " ":
            return fields.split_spaced(line)
        cells = line.split("\t")
        if " " in line:
            cells = [cell.strip(" ") for cell in cells]
        while len(cells) > self.width and not cells[-1]:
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


def is_markup(line: str) -> bool:
    """Whether a line may be something other than a word, so that it says little about a file."""
    return line.startswith("#") or bool(_DOCUMENT_START.match(line))


def find_layout(head: list[str], column: fields.Column) -> Layout:
    filled = [line for line in head if line.strip(BLANK)]
    sample = [line for line in filled if not is_markup(line)]
    sample = sample or [x for x in filled if not (_METADATA.match(x) or _DOCUMENT_START.match(x))]
    if not sample:
        return Layout()
    tabbed = 2 * sum("\t" in line.strip(BLANK) for line in sample) >= len(sample)
    probe = Layout("\t" if tabbed else " ", width=1)
    table = [probe.split(line) for line in sample]
    width = Counter(map(len, table)).most_common(1)[0][0]
    layout = replace(probe, width=width)

    declared = next((match[1].split() for match in map(_NAMES.match, head) if match), None)
    header = fields.Header(declared or table[0])
    # "word POS" could also be a first word and its tag, if that tag comes up again.
    recurs = any(row[-1] == table[0][-1] and row != table[0] for row in table)
    is_named = declared or (header.convincing and not recurs)
    if is_named and header.word is not None and len(header.names) == width:
        line = None if declared else sample[0]
        return replace(layout, word=header.word, tag=header.tag_column(column), header=line)

    table = [row for row in table if len(row) == width]
    if width > 1 and all(len(x) > 2 and x[0] == x[-1] == '"' for row in table for x in row):
        raise ValueError(
            "every field is in quotes; add a header such as word, tag to read it as csv"
        )
    word = 1 if width > 1 and _numbers_its_words(head, layout) else 0
    if column is not None:
        tag: int | None = fields.find_column(column, [""] * width, word)
    else:
        tag = _default_tag_column(table, word)
        if tag is not None and fields.less_varied(
            [x[word] for x in table], [x[tag] for x in table]
        ):
            raise ValueError(
                "the words must come before the tags, but the last column is the more varied; "
                f"add a header that names the columns, or {fields.COLUMN_HINT}"
            )
    in_capitals = not any(row[-1][:1].islower() for row in table)
    return replace(layout, word=word, tag=tag, tags_in_capitals=in_capitals)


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


def _default_tag_column(table: list[list[str]], word: int) -> int | None:
    candidates = list(range(word + 1, len(table[0])))
    if len(candidates) > 1 and all(_CONFIDENCE.fullmatch(row[-1]) for row in table):
        candidates.pop()
    if word == 0 or len(candidates) <= 1:
        return candidates[-1] if candidates else None
    # Files that number their words follow no convention about the last column.
    values = {n: {row[n] for row in table} for n in candidates}
    spans = [n for n in candidates if are_span_tags(values[n]) or values[n] == {"O"}]
    if len(spans) != 1:
        raise ValueError(
            f"the words are numbered, and several columns follow; {fields.COLUMN_HINT}"
        )
    return spans[0]


def read(lines: Lines, column: fields.Column) -> Iterator[Sentence]:
    try:
        layout = find_layout(lines.head, column)
    except ValueError as error:
        raise lines.error(None, error) from None
    pieces = (piece for block in lines.blocks() for piece in _split_at_documents(*block))
    return attach_wordless(_parse(lines, first, block, layout) for first, block in pieces)


def _split_at_documents(first: int, block: list[str]) -> Iterator[tuple[int, list[str]]]:
    start = 0
    if "-DOCSTART-" in "".join(block):
        for index, line in enumerate(block):
            if index and _DOCUMENT_START.match(line):
                yield first + start, block[start:index]
                start = index
    yield first + start, block[start:]


def _parse(lines: Lines, first: int, block: list[str], layout: Layout) -> Sentence:
    start = 0
    for line in block:
        is_comment = line.startswith("#") and layout.is_comment(line)
        if not (is_comment or line == layout.header or _DOCUMENT_START.match(line)):
            break
        start += 1
    word_lines, words, tags = [], [], []
    for index in range(start, len(block)):
        cells = layout.split(block[index])
        if len(cells) != layout.width:
            if _METADATA.match(block[index]):
                continue
            cause = f"{len(cells)} columns, where the file has {layout.width}: {block[index]!r:.60}"
            raise lines.error(first + index, cause)
        word = cells[layout.word]
        tag = fields.UNTAGGED if layout.tag is None else cells[layout.tag]
        if not word or not tag:
            raise lines.error(first + index, f"the {'tag' if word else 'word'} is empty")
        word_lines.append(index)
        words.append(word)
        tags.append(tag)
    lines.check_length(first, len(words))
    rows = Rows(layout, block, word_lines)
    return Sentence.parsed(words, fields.read_tags(tags), first + start, rows)


def write(sentences: Iterable[Sentence]) -> Iterator[str]:
    """Every sentence takes the layout of the first, so that the result is one table."""
    layout: Layout | None = None
    for sentence in sentences:
        rows = rows_of(sentence, Layout)
        is_first = layout is None
        layout = layout or (rows.layout if rows and rows.layout.width > 1 else Layout())
        misfit = fields.NOT_TABBED if layout.separator == "\t" else fields.NOT_SPACED
        fields.refuse_misfits("columns", "word", sentence.words, misfit)
        tags = fields.written_tags("columns", sentence, misfit)
        if rows is None or (rows.layout != layout and rows.layout.width > 1):
            rows = Rows(layout, [""] * len(tags), range(len(tags)))
        table = [_cells(rows, layout, n) for n in range(len(tags))]
        for cells, word, tag in zip(table, sentence.words, tags, strict=True):
            cells[layout.word] = word
            if layout.tag is None:
                cells.append(tag)
            else:
                cells[layout.tag] = tag
        for cells, confidence in zip(table, sentence.confidences or (), strict=False):
            cells.append(fields.written_confidence(confidence))
        lines = [layout.separator.join(cells) for cells in table]
        _refuse_markup(sentence, lines, is_first and layout.header is None)
        yield _with_header(rows, sentence).text(lines)


def _cells(rows: Rows[Layout], layout: Layout, n: int) -> list[str]:
    line = rows.lines[rows.word_lines[n]]
    if line and rows.layout == layout:
        return layout.split(line)
    return [str(n + 1), *[fields.UNTAGGED] * (layout.width - 1)]


def _with_header(rows: Rows[Layout], sentence: Sentence) -> Rows[Layout]:
    """Names the columns that writing adds."""
    header = rows.layout.header
    added = ["tag"] * (rows.layout.tag is None) + ["confidence"] * bool(sentence.confidences)
    if header is None or not added:
        return rows
    longer = rows.layout.separator.join([header.rstrip(BLANK), *added])
    lines, before = (
        [longer if x == header else x for x in part] for part in (rows.lines, rows.before)
    )
    return replace(rows, lines=lines, before=before)


def _refuse_markup(sentence: Sentence, lines: list[str], opens_file: bool) -> None:
    """Refuse a word that would be read back as something else."""
    for word, line in zip(sentence.words, lines, strict=True):
        if _DOCUMENT_START.match(line):
            raise fields.cannot_hold("columns", "word", word)
    if _METADATA.match(lines[0]) or (opens_file and lines[0].startswith("\ufeff")):
        raise fields.cannot_hold("columns", "first word", sentence.words[0])
