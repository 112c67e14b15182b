"""Tells a corpus's format from its name or, failing that, its first lines."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from chaintag.corpus import columns, fields, spreadsheet
from chaintag.corpus.lines import BLANK, Lines
from chaintag.files import FilePath

_EXTENSIONS = {".conllu": "conllu", ".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv"}
_LIKELY_EXTENSIONS = {".conll": "columns", ".iob": "columns", ".iob2": "columns"}
_LIKELY_EXTENSIONS |= {".bio": "columns", ".tsv": "columns", ".pairs": "pairs", ".slash": "slash"}
_CONLLU_ROW = re.compile(r"[0-9]+(?:[-.][0-9]+)?\t(?:[^\t]*\t){8}")
_CAPITALS = re.compile(
    r"[BIESLUM]-\S+|[A-Z][A-Z0-9$+*|:=_.-]*|[A-Z][a-z]*[:=|]\S+|[!-/:-@\[-`{-~]+"
)
_FORMAT_HINT = "name it with --format (format= in Python)"
_MOST = 0.9
_MOST_FIELDS = 200  # of a line are enough to judge it


def format_of_name(path: FilePath, *, likely: bool = False) -> str | None:
    """With `likely`, also the extensions that other formats sometimes use."""
    suffix = PurePath(os.fspath(path).lower().removesuffix(".gz")).suffix
    return _EXTENSIONS.get(suffix) or (_LIKELY_EXTENSIONS.get(suffix) if likely else None)


def detect_format(path: FilePath, lines: Lines, untagged: str) -> str:
    """`untagged` is the answer for lines of plain words."""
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
    return _of_plain_fields(lines, sample, likely) or untagged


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


def _of_plain_fields(lines: Lines, sample: list[str], likely: str | None) -> str | None:
    table = [fields.split_spaced(line[: 100 * _MOST_FIELDS])[:_MOST_FIELDS] for line in sample]
    items = [item for row in table for item in row]
    parts = [item.rpartition("/") for item in items]
    slashed = [(word, tag) for word, _, tag in parts if word and tag]
    if len(slashed) >= 0.75 * len(items) and _are_tags(*zip(*slashed, strict=True)):
        return "slash"

    width, n_rows = Counter(map(len, table)).most_common(1)[0]
    even = [row for row in table if len(row) % 2 == 0]
    in_pairs = len(even) >= 0.6 * len(table) and _are_tags(
        [word for row in even for word in row[::2]], [tag for row in even for tag in row[1::2]]
    )
    tabbed = [line.split("\t") for line in sample if "\t" in line]
    if 2 * len(tabbed) >= len(sample):
        regular = Counter(map(len, tabbed)).most_common(1)[0][1] >= 0.6 * len(tabbed)
        return "pairs" if in_pairs and not regular else "columns"

    filled = "".join("x" if line.strip(BLANK) else " " for line in lines.head).split()
    in_blocks = len(filled) > 1 and len(sample) >= 1.5 * len(filled)
    rows = [row for row in table if len(row) == width]
    if width == 1:
        return "columns" if likely or (in_blocks and n_rows >= _MOST * len(table)) else None
    if n_rows == len(table) > 1 and fields.Header(table[0]).convincing:
        likely = likely or (None if in_pairs and width > 2 else "columns")
    first, last = [row[0] for row in rows], [row[-1] for row in rows]
    if n_rows >= 0.6 * len(table) and (likely or _are_tags(first, last)):
        more_words = width > 3 and not _in_capitals([row[2] for row in rows])
        if likely or not (in_pairs and (more_words or _some_longer(table, width))):
            return "columns"
        if in_blocks and n_rows == len(table):
            raise lines.error(None, f"the format could be columns or pairs; {_FORMAT_HINT}")
    if in_blocks and n_rows == len(table) >= 20:
        return "columns"
    varied_but_even = len(even) == len(table) >= 20 and n_rows < len(table)
    return "pairs" if in_pairs or varied_but_even else likely


def _some_longer(table: list[list[str]], width: int) -> bool:
    """Whether a line holds more word-tag pairs than most, which a row of columns would not."""
    return any(len(row) > width and len(row) % 2 == 0 and _in_capitals(row[1::2]) for row in table)


def _in_capitals(values: Sequence[str]) -> bool:
    return sum(map(bool, map(_CAPITALS.fullmatch, values))) >= _MOST * len(values)


def _are_tags(words: Sequence[str], tags: Sequence[str]) -> bool:
    """Tags are written in capitals where words are not, or are far less varied than words."""
    if (
        len(tags) >= 30
        and 2 * len(set(tags)) <= len(set(words))
        and 3 * len(set(tags)) <= len(tags)
    ):
        return True
    lettered = any(tag[0].isalpha() or tag == fields.UNTAGGED for tag in tags)
    shouting = _in_capitals(words) and 2 * len(set(tags)) > len(tags)
    return lettered and _in_capitals(tags) and not shouting
