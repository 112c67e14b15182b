"""The formats with a sentence a line: `pairs`, `slash` and its kin, `parallel`, and `tokens`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import zip_longest
from pathlib import Path

from chaintag._support.files import FilePath
from chaintag.data import Sentence
from chaintag.data.source import Schema
from chaintag.formats.common import fields
from chaintag.formats.common.head import MOST, Head, mark_spans, usual_rows
from chaintag.formats.common.output import SPACED, only_tags
from chaintag.formats.common.plain import plain_sentences
from chaintag.formats.format import Format, ReadOptions
from chaintag.formats.lines import BLANK, Lines, open_lines


def _read_tokens(lines: Lines, _: ReadOptions) -> Iterator[Sentence]:
    schema = Schema(lines.name)
    return plain_sentences(lines, lines.filled(), lambda x: [fields.split_spaced(x)], schema)


def _fits_pairs(head: Head) -> bool:
    table = head.spaced
    even = [row for row in table if len(row) % 2 == 0]
    long = [row for row in even if len(row) > 2]
    in_tabs = head.has_tabs and len(usual_rows(head.tabbed)) >= MOST * len(head.tabbed)
    if in_tabs or not long or len(even) < MOST * len(table):
        return False
    words, tags = ([x for row in long for x in row[start::2]] for start in (0, 1))
    is_table = len(usual_rows(table)) >= MOST * len(table)
    if is_table and head.are_tags([row[0] for row in long], [row[2] for row in long]):
        return False
    second, last = ([row[n] for row in long] for n in (1, -1))
    differ = {*second}.isdisjoint(last) and (head.shape_is_telling or mark_spans(last))
    if is_table and head.in_blocks and differ:
        return False  # two columns of tags, as CoNLL-2003 has
    always_even = head.shape_is_telling and len(even) == len(table) and not is_table
    return always_even or head.are_tags(words, tags)


def _read_pairs(lines: Lines, _: ReadOptions) -> Iterator[Sentence]:
    def parse(line: str) -> Sequence[list[str]]:
        items = fields.split_spaced(line)
        if len(items) % 2:
            cause = f"an odd number of fields ({len(items)}), so some word or tag is missing"
            raise ValueError(f"{cause}; if the file is not in pairs, use `format=`")
        return items[::2], items[1::2]

    lines.most_bad = 1 / 3  # half of any lines are even
    return plain_sentences(lines, lines.filled(), parse)


def _fits_joined(joint: str, head: Head) -> bool:
    items = [item for row in head.spaced for item in row]
    if "".join(items).count(joint) < 0.75 * len(items):  # which spares splitting prose
        return False
    words, tags = fields.split_at_last(joint, items)
    return len(words) >= 0.75 * len(items) and head.are_tags(words, tags)


def _read_joined(joint: str, lines: Lines, options: ReadOptions) -> Iterator[Sentence]:
    """Only pipes may join several tags to a word: the other joints are common within words."""
    schema = _piped_schema(lines, options.column) if joint == "|" else None
    n_tags = len(schema.names) if schema else 1

    def parse(line: str) -> Sequence[list[str]]:
        rows = [item.rsplit(joint, n_tags) for item in fields.split_spaced(line)]
        for row in rows:
            if len(row) <= n_tags or "" in row:
                form = "word" + f"{joint}TAG" * n_tags
                raise ValueError(f"expected {form}, not {joint.join(row)!r:.60}")
            if row[0][-1] == "<" and joint == "/" and ">" in row[1]:
                raise ValueError(f"{joint.join(row)!r:.60} is markup, not word/TAG")
        return list(map(list, zip(*rows, strict=True)))

    return plain_sentences(lines, lines.filled(), parse, schema)


def _piped_schema(lines: Lines, column: fields.Column) -> Schema:
    counts = Counter(x.count("|") for line in lines.head for x in fields.split_spaced(line))
    width = 1 + max(counts.most_common(1)[0][0] if counts else 1, 1)
    names = fields.column_names([""] * width)
    with lines.at(None):
        place = -1 if column is None else fields.find_column(column, [""] * width, 0)
    return Schema(lines.name, tuple(names[1:]), names[place], column is not None)


def _write(name: str, joint: str, sentences: Iterable[Sentence], _: FilePath) -> Iterator[str]:
    tag_field = SPACED.without(joint)
    for sentence in sentences:
        tags = only_tags(name, sentence, SPACED, tag_field)
        yield " ".join(map(joint.join, zip(sentence.words, tags, strict=True))) + "\n"


def _tags_beside(path: Path) -> list[Path]:
    """The seq.out that goes with a seq.in."""
    tags = [path.with_suffix(".out")] if path.name.endswith("seq.in") else []
    return list(filter(Path.is_file, tags))


def _fits_parallel(head: Head) -> bool:
    rows = [
        (fields.split_spaced(x[0]), fields.split_tags(x[1])) for x in head.tabbed if len(x) == 2
    ]
    if len(rows) < MOST * len(head.lines) or 2 * sum(len(x) > 1 for _, x in rows) <= len(rows):
        return False
    return head.are_tags([x for row in rows for x in row[0]], [x for r in rows for x in r[1]])


def _read_parallel(lines: Lines, _: ReadOptions) -> Iterator[Sentence]:
    """All of a sentence's tags are after a tab, or in a second file."""

    def at_tab(line: str) -> Sequence[list[str]]:
        return fields.paired(*line.strip(BLANK).partition("\t")[::2], " after the tab")

    if not (beside := _tags_beside(Path(lines.name))):
        yield from plain_sentences(lines, lines.filled(), at_tab)
        return
    with open_lines(beside[0], lines.encoding) as tag_lines:
        pairs = enumerate(zip_longest(lines, tag_lines, fillvalue=""), 1)
        filled = ((number, pair) for number, pair in pairs if "".join(pair).strip(BLANK))
        place = f" in {beside[0]}"
        yield from plain_sentences(lines, filled, lambda x: fields.paired(x[0], x[1], place))


_by_line = partial(Format, has_sentence_a_line=True)
PAIRS = _by_line(
    "pairs", _read_pairs, _fits_pairs, partial(_write, "pairs", " "), likely_suffixes=(".pairs",)
)
TOKENS = _by_line("tokens", _read_tokens, suffixes=(".tokens",), fewest_lines=0)
FORMATS = (
    PAIRS,
    _by_line("parallel", _read_parallel, _fits_parallel, companions=_tags_beside),
    _by_line(
        "slash",
        partial(_read_joined, "/"),
        partial(_fits_joined, "/"),
        partial(_write, "slash", "/"),
        likely_suffixes=(".slash",),
    ),
    _by_line("underscore", partial(_read_joined, "_"), partial(_fits_joined, "_")),
    _by_line("pipes", partial(_read_joined, "|"), partial(_fits_joined, "|"), takes_column=True),
    TOKENS,
)
