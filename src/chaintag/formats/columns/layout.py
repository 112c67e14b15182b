"""The shape of a file in `columns`: whether lines have it, and which columns hold what."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, groupby

from chaintag._support.patterns import pattern
from chaintag.formats import inline
from chaintag.formats.common import fields
from chaintag.formats.common.fields import DOCUMENT_START, Choice
from chaintag.formats.common.head import (
    MOST,
    NEARLY_ALL,
    Head,
    in_capitals,
    mark_spans,
    span_tags,
    usual_rows,
)
from chaintag.formats.lines import BLANK

METADATA = pattern(r"# ?(?:[\w.:-]+ = |[\w.:-]+ =$|new(?:doc|par)\b)")
NAMES = pattern(r"# ?global\.columns ?= ?(.+)")

_CONFIDENCE = pattern(r"[01]\.[0-9]+")
_NUMBER = pattern(r"(\d{1,18})")
_QUOTED = pattern(r'"(?:[^"]|"")+"')
_FEWEST_REPEATS = 20  # of a first cell, that words would not have by chance
_MOST_VALUES = 100  # that a feature of numbers would have
_LONG_WORD = 12  # lines that are usually longer are text in a script without spaces

Table = list[list[str]]


@dataclass(frozen=True)
class ColumnLayout:
    """Which columns a file has, and how they are parted."""

    separator: str = "\t"
    names: tuple[str, ...] = ("1",)
    word: int = 0
    tag: int | None = None
    header: str | None = field(default=None, compare=False)
    tags_in_capitals: bool = field(default=False, compare=False)
    numbered: bool = field(default=False, compare=False)  # by the first column
    quoted: bool = False  # as spreadsheets quote
    fewest_cells: int | None = field(default=None, compare=False)  # if a row may stop early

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
        if self.fewest_cells and len(cells) >= self.fewest_cells:
            cells += [""] * (self.width - len(cells))
        if self.quoted:
            return [x[1:-1].replace('""', '"') if _QUOTED.fullmatch(x) else x for x in cells]
        return cells

    def join(self, cells: Sequence[str]) -> str:
        if self.quoted:
            cells = ['"' + x.replace('"', '""') + '"' if {*x} & {*'",'} else x for x in cells]
        return self.separator.join(cells)

    def is_comment(self, line: str) -> bool:
        """For a line that starts with #, ahead of a sentence's words. It may well be a word."""
        cells = self.split(line)
        if self.numbered or len(cells) != self.width or METADATA.match(line):
            return True
        if self.separator == "\t":
            return line.startswith("# ") and self.width == 1
        return self.tags_in_capitals and cells[0] == "#" and cells[-1][0].islower()


def fits(head: Head) -> bool:
    """Whether the lines are a table of words with their tags or other values."""
    if any(NAMES.match(line) or DOCUMENT_START.match(line) for line in head.raw):
        return True
    table = head.tabbed if head.has_tabs else head.spaced
    rows = usual_rows(table)
    if not rows or len(rows[0]) == 1 or (len(rows) < MOST * len(table) and not head.has_tabs):
        return False
    if inline.PAIRS.fits(head) and not (head.in_blocks or head.is_named):
        return False
    columns = list(zip(*rows, strict=True)) if head.has_tabs else [()]
    if _is_running_text(columns[-1]):
        return len(columns) > 2 and _has_tags(head, rows)
    if head.may_be_prose and any(map(_is_running_text, columns)):
        return _has_tags(head, rows)
    if head.has_tabs and (head.in_blocks or head.is_named or not head.may_be_prose):
        return True
    if len(rows) == len(table) > 1 and fields.Header(rows[0]).convincing:
        return True
    is_regular = head.in_blocks and len(rows) == len(table) and not head.may_be_prose
    if is_regular and (head.shape_is_telling or all(row[-1].isdecimal() for row in rows)):
        return True
    return _has_tags(head, rows)


def _is_running_text(cells: Sequence[str]) -> bool:
    return 2 * sum(" " in x.strip() or fields.is_printed_list(x) for x in cells) > len(cells)


def _holds_sentences(columns: list[tuple[str, ...]]) -> bool:
    """Whether the last column has a tag for each of several words in another."""
    if len(columns) < 2 or not _is_running_text(columns[-1]):
        return False
    tags = list(map(fields.split_tags, columns[-1]))
    sizes = (zip(map(str.split, cells), tags, strict=True) for cells in columns[:-1])
    agree = any(sum(len(x) == len(y) > 1 for x, y in own) > MOST * len(tags) for own in sizes)
    return agree and mark_spans(list(chain(*tags)))


def _has_tags(head: Head, rows: Table) -> bool:
    first, *others = zip(*rows, strict=True)
    if any(mark_spans(x) and "O" in x for x in (first, *others)):
        return True
    if head.may_be_prose and not head.in_blocks:  # a list, such as of towns and their states
        return head.are_surely_tags(others[-1])
    return head.are_tags(first, others[-1])


def fits_untagged(head: Head) -> bool:
    """Whether there is a word a line."""
    words = [row[0] for row in head.spaced if len(row) == 1]
    enough = len(head.lines) * (1 if head.may_be_prose else NEARLY_ALL)
    if not words or len(words) < enough or not (head.in_blocks or head.is_named):
        return False
    remarks = (x for x in head.raw if x.startswith("#") and not METADATA.match(x))
    is_prose = sorted(map(len, words))[len(words) // 2] > _LONG_WORD or any(
        " " in x.strip() for x in remarks
    )
    return not (head.may_be_prose and is_prose)


def find_layout(head: list[str], column: fields.Column) -> tuple[ColumnLayout, Choice]:
    filled = [line for line in head if line.strip(BLANK)]
    lines = [line for line in filled if not fields.is_markup(line)]
    lines = lines or [x for x in filled if not (METADATA.match(x) or DOCUMENT_START.match(x))]
    if not lines:
        return ColumnLayout(), Choice(None)
    layout = _shape(lines, column)
    table = [row for row in map(layout.split, lines) if len(row) == layout.width]
    declared = next((match[1].split() for match in map(NAMES.match, head) if match), None)
    header = fields.Header(declared or layout.split(lines[0]))
    is_named = len(header.names) == layout.width and (declared or _heads(header, table))
    if is_named and header.word is not None:
        names, line = tuple(fields.column_names(header.names)), None if declared else lines[0]
        numbered = header.word > 0 and _count_to([x for x in head if x != line], layout) > 0
        layout = replace(layout, names=names, word=header.word, header=line, numbered=numbered)
        return layout, header.choose(column, names)

    columns = list(zip(*table, strict=True))
    if _holds_sentences(columns):
        raise ValueError(
            "each row holds a whole sentence and its tags; add a header that names the columns, "
            "such as id, text, tags"
        )
    numbered = layout.width > 1 and _count_to(head, layout) > (1 if layout.width > 2 else 3)
    word = _first_of_words(_sentences(head, layout), int(numbered), layout.width)
    tags_first = layout.width == 2 and not numbered and _tags_come_first(columns, column)
    word += tags_first
    if column is not None:
        choice = Choice(layout.names[fields.find_column(column, [""] * layout.width, word)], True)
    else:
        choice = Choice("1") if tags_first else _default_tags(columns, word)
    others = (x for x, name in zip(columns, layout.names, strict=False) if name != choice.name)
    if columns and _are_numbers(columns[word]) and any(map(_are_words, others)):
        raise ValueError(
            f"the words would be column {word + 1}, which holds numbers or ids; add a header that "
            "names the columns, such as id, tag, word"
        )
    capitals = not any(row[-1][:1].islower() for row in table)
    return replace(layout, word=word, numbered=numbered, tags_in_capitals=capitals), choice


def _shape(lines: list[str], column: fields.Column) -> ColumnLayout:
    """The separator, the width and the quoting."""
    tabbed = 2 * sum("\t" in line for line in lines) >= len(lines)
    tabbed = tabbed and any("\t" in line.strip(BLANK) for line in lines)
    layout = ColumnLayout("\t" if tabbed else " ")
    table = [layout.split(line) for line in lines]
    # An empty last cell is a cell if other rows fill it.
    lengths = sorted({len(row) for row in table})
    votes = Counter(
        width
        for line, row in zip(lines, table, strict=True)
        for width in lengths
        if len(row) <= width <= (line.count("\t") + 1 if tabbed else len(row))
    )
    width, fewest = votes.most_common(1)[0][0], None
    if tabbed and len(lengths) > 1 and str(column).isdecimal():
        width, fewest = lengths[-1], max(int(str(column)), 2)
    if width > 1 and all(len(x) > 1 and x[0] == x[-1] == '"' for row in table for x in row):
        raise ValueError(
            "every field is in quotes; add a header such as word, tag to read it as csv"
        )
    quotes = {cell for row in table for cell in row if '"' in cell}
    quoted = tabbed and bool(quotes & {'""""', '","'}) and all(map(_QUOTED.fullmatch, quotes))
    names = tuple(fields.column_names([""] * width))
    return replace(layout, names=names, quoted=quoted, fewest_cells=fewest)


def _heads(header: fields.Header, table: Table) -> bool:
    """Whether the first row is one of names."""
    first, *rows = table
    # "word POS" could also be a first word and its tag, if that tag comes up again.
    if any(row[-1] == first[-1] and row != first for row in rows):
        return False
    return header.convincing or any(
        mark_spans(values) and len(name) > 1 and not span_tags([name])
        for name, *values in zip(*table, strict=True)
    )


def _sentences(head: list[str], layout: ColumnLayout) -> list[Table]:
    runs = (list(run) for filled, run in groupby(head, lambda x: bool(x.strip(BLANK))) if filled)
    return [[layout.split(x) for x in run if not fields.is_markup(x)] for run in runs]


def _first_of_words(sentences: list[Table], word: int, width: int) -> int:
    """The first column from `word` on that holds no offsets, and no names of sentences or words."""
    tables = [[row for row in rows if len(row) == width] for rows in sentences]
    columns = list(zip(*chain(*tables), strict=True))
    while columns and word < width - 2:
        runs, cells = [[x[word] for x in rows] for rows in tables], columns[word]
        precedes_words = _are_numbers(cells) and any(map(_are_words, columns[word + 1 : -1]))
        if mark_spans(columns[word + 1]) or not (precedes_words or _are_places(runs)):
            break
        has_sentences = sum(map(bool, runs)) > 1
        if not has_sentences and 1 < len({*cells}) <= len(cells) / 1.5:
            raise ValueError(
                f"column {word + 1} seems to count sentences or places in them, with no blank "
                "lines between; add a header that names the columns, such as sentence, word, tag"
            )
        word += 1
    return word


def _are_numbers(cells: Sequence[str]) -> bool:
    """Or ids or times, in any order."""
    n_coded = sum(not x or bool(_NUMBER.search(x)) for x in cells)
    return n_coded >= NEARLY_ALL * len(cells) or sum(map(str.isdecimal, cells)) >= MOST * len(cells)


def _are_words(cells: Sequence[str]) -> bool:
    """Whether they are too varied to describe those of another column."""
    words = [x for x in cells if x[:1].isalpha() and not _NUMBER.search(x)]
    enough = _MOST_VALUES if in_capitals(words) else min(len(words) / 2, _MOST_VALUES)
    return 2 * len(words) >= len(cells) and len(set(words)) > enough


def _are_places(runs: Table) -> bool:
    """Whether in each sentence the cells are all the same, or are numbers that never fall."""
    long = [run for run in runs if len(run) > 1] or [list(chain(*runs))]
    if sum(map(len, long)) >= _FEWEST_REPEATS and all(len(set(run)) == 1 for run in long):
        return True
    for run in long:
        parts = [_NUMBER.split(cell) for cell in run]
        if len(run) < 2 or len(parts[0]) == 1 or any(x[::2] != parts[0][::2] for x in parts):
            return False
        numbers = [list(map(int, x[1::2])) for x in parts]
        if numbers != sorted(numbers):
            return False
    return True


def _count_to(head: list[str], layout: ColumnLayout) -> int:
    """How far the first column counts up by one through every sentence, or 0 if it does not."""
    firsts = [
        [row[0] for row in rows if not fields.NOT_A_WORD.fullmatch(row[0])]
        for rows in _sentences(head, layout)
    ]
    last, n_anew = 0, 0
    for run in filter(None, firsts):
        start = int(run[0]) if run[0] in ("0", "1") else last + 1  # as after a stray blank line
        if run != [str(n) for n in range(start, start + len(run))]:
            return 0
        last, n_anew = start + len(run) - 1, n_anew + (start < 2)
    counts = 2 * n_anew > sum(map(bool, firsts))
    return max(map(len, firsts), default=0) if counts else 0


def _tags_come_first(columns: list[tuple[str, ...]], column: fields.Column) -> bool:
    first, last = columns
    if mark_spans(last):
        return False
    if str(column) == "1":
        return mark_spans(first) or fields.less_varied(first, last) or not in_capitals(last)
    return mark_spans(first) and not in_capitals(last)


def _default_tags(columns: list[tuple[str, ...]], word: int) -> Choice:
    candidates = list(range(word + 1, len(columns)))
    if len(candidates) > 1 and all(map(_CONFIDENCE.fullmatch, columns[-1])):
        candidates.pop()
    if not candidates:
        return Choice(None)
    last, spans = candidates[-1], [n for n in candidates if mark_spans(columns[n])]
    if word and len(candidates) > 1:  # such files follow no convention about the last column
        outside = [n for n in candidates if {*columns[n]} == {"O"}]
        found = spans or outside or candidates
    elif last in spans:
        found = [n for n in spans if n == last or _is_rival(columns[n], columns[last])]
    else:
        is_varied = len({tag for tag in columns[last] if tag[:1].isalpha()}) > 1
        found = spans if spans and not (is_varied and in_capitals(columns[last])) else [last]
    if len(found) > 1:
        listed = ", ".join(str(n + 1) for n in found)
        doubt = f"several columns could hold the tags ({listed}); {fields.COLUMN_HINT}"
        return Choice(None, doubt=doubt)
    if fields.less_varied(columns[word], columns[found[0]]):
        raise ValueError(
            "the words usually come before the tags, but here the last column is the more varied; "
            f"add a header that names the columns, or {fields.COLUMN_HINT}"
        )
    return Choice(str(found[0] + 1))


def _is_rival(tags: Sequence[str], last: Sequence[str]) -> bool:
    """By convention chunks come before entities, and gold tags before their predictions."""
    marked = [(tag, other) for tag, other in zip(tags, last, strict=True) if tag != "O"]
    is_predicted = sum(tag == other for tag, other in marked) >= MOST * len(marked)
    return not is_predicted and not {"B-NP", "I-NP"} & {*tags}
