"""brat's standoff format: spans in NAME.ann, beside their text in NAME.txt."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from chaintag._support.patterns import pattern
from chaintag.data import CorpusError, Document
from chaintag.data.document import Origin
from chaintag.formats.common.head import Head
from chaintag.formats.common.listing import files_in
from chaintag.formats.format import Format, ReadOptions
from chaintag.formats.lines import BLANK, Lines, open_lines
from chaintag.formats.standoff.offsets import Draft, Given
from chaintag.formats.standoff.validator import validated

_SPAN = pattern(r"T\S*\s+(\S+) ((?:[0-9]{1,12} [0-9]{1,12}; ?)*[0-9]{1,12} [0-9]{1,12})(?:\s(.*))?")
_OTHER = pattern(r"[REAMN#*]\S*\s")  # relations, events, attributes and notes
# A span's text may hold the CR of a text with CRLF, so that alone ends a line only before another.
_LINE_END = pattern(r"\r?\n\ufeff?|\r(?=[TREAMN#*]\S*\t|\r|$)")


def _fits(head: Head) -> bool:
    lines = [line for line in head.lines if not _OTHER.match(line)]
    return bool(lines) and all(map(_SPAN.fullmatch, lines))


def _files(path: Path) -> list[Path]:
    """Those with spans, if it is either file of a pair or a folder of pairs; and their texts."""
    spans = [x for x in files_in(path) if x.suffix == ".ann"] if path.is_dir() else []
    if path.suffix == ".ann" or (path.suffix == ".txt" and path.with_suffix(".ann").is_file()):
        spans = spans or [path.with_suffix(".ann")]
    return [file for x in spans for file in (x, x.with_suffix(".txt"))]


def _read(lines: Lines, _: ReadOptions) -> Iterator[Document]:
    path = Path(lines.name)
    files = _files(path)[::2] or ([] if path.is_dir() else [path])
    return validated(_draft(file, lines.encoding) for file in files)


def _draft(spans_path: Path, encoding: str) -> Draft:
    if (text_path := spans_path.with_suffix(".txt")) == spans_path or not text_path.is_file():
        raise CorpusError(f"{spans_path}: brat's spans need their text beside them, in .txt")
    with open_lines(text_path, encoding) as lines:
        text = lines.text()
    given: list[Given] = []
    with open_lines(spans_path, encoding) as lines:
        for number, line in enumerate(_LINE_END.split(lines.text()), 1):
            if match := _SPAN.fullmatch(line.strip(BLANK)):
                given += _fragments(match, number)
            elif line.strip(BLANK) and not _OTHER.match(line):
                raise lines.error(number, f"expected a span such as T1 PER 0 3 Ada: {line!r:.60}")
    return Draft(text, given, Origin(os.fspath(spans_path)))


def _fragments(match: re.Match[str], line: int) -> list[Given]:
    """Their texts are given with a space between each two."""
    edges = [tuple(map(int, piece.split())) for piece in match[2].split(";")]
    fragments, rest = [], match[3] or ""
    for start, end in edges:
        own, rest = (rest[: end - start], rest[end - start + 1 :]) if edges[1:] else (rest, "")
        fragments.append(Given(start, end, match[1], own or None, line))
    return fragments


BRAT = Format(
    "brat",
    _read,
    _fits,
    suffixes=(".ann",),
    has_signature=True,
    companions=_files,
    takes_column=True,
    is_standoff=True,
    opens_itself=True,
)
