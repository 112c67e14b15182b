"""Tells a corpus's format from its name or, failing that, its first lines."""

import os
import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import PurePath

from chaintag._support.files import FilePath
from chaintag.data.source import NO_VALUE
from chaintag.formats import columns, fields, spreadsheet
from chaintag.formats.lines import BLANK, Lines

_EXTENSIONS = {".conllu": "conllu", ".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv"}
_LIKELY_EXTENSIONS = {".conll": "columns", ".iob": "columns", ".iob2": "columns"}
_LIKELY_EXTENSIONS |= {".bio": "columns", ".tsv": "columns", ".pairs": "pairs", ".slash": "slash"}
_CONLLU_ROW = re.compile(r"[0-9]+(?:[-.][0-9]+)?\t(?:[^\t]*\t){8}")
_CAPITALS = re.compile(
    r"[BIESLUM]-\S+|[A-Z][A-Z0-9$+*|:=_.-]*|[A-Z][a-z]*[:=|]\S+|[!-/:-@\[-`{-~]+"
)
_FORMAT_HINT = "name it with `format=`"
_MOST = 0.9
_MOST_FIELDS = 200  # of a line are enough to judge it


def format_of_name(path: FilePath, *, likely: bool = False) -> str | None:
    """With `likely`, also the extensions that other formats sometimes use."""
    suffix = PurePath(os.fspath(path).lower().removesuffix(".gz")).suffix
    return _EXTENSIONS.get(suffix) or (_LIKELY_EXTENSIONS.get(suffix) if likely else None)


def detect_format(path: FilePath, lines: Lines, tagset: Collection[str] | None = None) -> str:
    """Lines of plain words are `tokens`. With the `tagset` of a model to apply, they are `text`."""
    untagged = "tokens" if tagset is None else "text"
    if certain := format_of_name(path):
        return certain
    filled = [line.strip(BLANK) for line in lines.head if line.strip(BLANK)]
    sample = [line for line in filled if not columns.is_markup(line)] or filled
    if not sample:
        return untagged
    if re.match(r'\{\s*"[^"]*"\s*:', sample[0]) or re.match(r'\[\s*\{\s*"', "".join(sample[:2])):
        return "jsonl"
    if 2 * sum(bool(_CONLLU_ROW.match(line)) for line in sample) > len(sample):
        return "conllu"
    if _has_header(lines.head, sample):
        return "csv"
    if (likely := format_of_name(path, likely=True)) in ("pairs", "slash"):
        return likely
    return _of_plain_fields(lines, sample, likely, tagset) or untagged


def _has_header(head: list[str], sample: list[str]) -> bool:
    found = spreadsheet.find_header(head)
    if found is None or not found[2].convincing:
        return False
    index, delimiter, header = found
    if delimiter == "\t":  # "word<tab>POS" is also what a row of columns looks like
        last = head[index].strip(BLANK).rpartition("\t")[2]
        rivals = (line for line in sample if line != head[index].strip(BLANK))
        after_rows = any("\t" in x.strip(BLANK) for x in head[:index]) and not header.sentence
        return not after_rows and not any(line.endswith(f"\t{last}") for line in rivals)
    return 2 * sum(delimiter in line for line in sample) > len(sample)


def _of_plain_fields(
    lines: Lines, sample: list[str], likely: str | None, tagset: Collection[str] | None
) -> str | None:
    are_tags = partial(_are_tags, tagset=tagset)
    table = [fields.split_spaced(line[: 100 * _MOST_FIELDS])[:_MOST_FIELDS] for line in sample]
    items = [item for row in table for item in row]
    slashed = _split_at("/", items)
    if len(slashed) >= 0.75 * len(items) and are_tags(*zip(*slashed, strict=True)):
        return "slash"
    for delimiter in ",;" if len(items) < 2 * len(table) else "":
        cells = _split_at(delimiter, sample)
        if len(cells) >= _MOST * len(sample) and are_tags(*zip(*cells, strict=True)):
            raise lines.error(
                1, f"this looks like csv without a header, such as word{delimiter}tag"
            )

    even = [row for row in table if len(row) % 2 == 0]
    in_pairs = len(even) >= 0.6 * len(table) and are_tags(
        [word for row in even for word in row[::2]], [tag for row in even for tag in row[1::2]]
    )
    tabbed = [line.split("\t") for line in sample if "\t" in line]
    if 2 * len(tabbed) >= len(sample):
        regular = Counter(map(len, tabbed)).most_common(1)[0][1] >= 0.6 * len(tabbed)
        return "pairs" if in_pairs and not regular else "columns"

    width, n_rows = Counter(map(len, table)).most_common(1)[0]
    rows, all_alike = [row for row in table if len(row) == width], n_rows == len(table)
    blocks = "".join("x" if line.strip(BLANK) else " " for line in lines.head).split()
    in_blocks = len(blocks) > 1 and len(sample) >= 1.5 * len(blocks)
    if width == 1:
        return "columns" if likely or (in_blocks and n_rows >= _MOST * len(table)) else None
    has_header = len(table) > 1 and all_alike and fields.Header(table[0]).convincing
    if likely or (has_header and not (in_pairs and width > 2)):
        return "columns"
    if n_rows >= 0.6 * len(table) and are_tags([x[0] for x in rows], [x[-1] for x in rows]):
        more_words = width > 3 and not _in_capitals([row[2] for row in rows])
        if not (in_pairs and (more_words or _some_longer(table, width))):
            return "columns"
        if in_blocks and all_alike:
            raise lines.error(None, f"the format could be columns or pairs; {_FORMAT_HINT}")
    too_regular_for_prose = len(set(sample)) >= 20
    if in_blocks and all_alike and too_regular_for_prose:
        return "columns"
    all_even = len(even) == len(table) and not all_alike and too_regular_for_prose
    return "pairs" if in_pairs or all_even else None


def _split_at(mark: str, items: list[str]) -> list[tuple[str, str]]:
    parts = (item.rpartition(mark) for item in items)
    return [(word, tag) for word, _, tag in parts if word and tag]


def _some_longer(table: list[list[str]], width: int) -> bool:
    """Whether a line holds more word-tag pairs than most, which a row of columns would not."""
    return any(len(row) > width and len(row) % 2 == 0 and _in_capitals(row[1::2]) for row in table)


def _in_capitals(values: Sequence[str]) -> bool:
    return sum(map(bool, map(_CAPITALS.fullmatch, values))) >= _MOST * len(values)


def _are_tags(words: Sequence[str], tags: Sequence[str], tagset: Collection[str] | None) -> bool:
    """Tags are written in capitals where words are not, or are far less varied than words."""
    lettered = {tag for tag in tags if tag[0].isalnum() or tag == NO_VALUE}
    if not lettered:
        return False
    # To a model, prose is as likely, and a wrong guess would drop words: "So I said OK".
    foreign = tagset is not None and 2 * len(lettered & {*tagset}) < len(lettered)
    if foreign and (len(set(words)) < 5 or not _in_capitals(tags)):
        return False
    if fields.less_varied(tags, words):
        return True
    shouting = _in_capitals(words) and 2 * len(set(tags)) > len(tags)
    return _in_capitals(tags) and not shouting
