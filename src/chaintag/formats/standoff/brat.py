"""brat's standoff format: spans in NAME.ann, beside their text in NAME.txt."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from chaintag._support.files import FilePath
from chaintag._support.patterns import pattern
from chaintag.data import CorpusError, Document
from chaintag.data.document import Origin
from chaintag.formats.common.head import Head
from chaintag.formats.lines import BLANK, open_lines
from chaintag.formats.standoff.offsets import Draft, Given
from chaintag.formats.standoff.validator import validated

_SPAN = pattern(r"T\S*\s+(\S+) ((?:[0-9]{1,12} [0-9]{1,12}; ?)*[0-9]{1,12} [0-9]{1,12})(?:\s(.*))?")
_OTHER = pattern(r"[REAMN#*]\S*\s")  # relations, events, attributes and notes


def fits(sample: Head) -> bool:
    lines = [line for line in sample.lines if not _OTHER.match(line)]
    return bool(lines) and all(map(_SPAN.fullmatch, lines))


def is_named(path: FilePath) -> bool:
    """Whether it is either file of a pair, or a folder of pairs."""
    file = Path(path)
    if file.is_dir():
        return any(file.rglob("*.ann"))
    return file.suffix == ".ann" or (file.suffix == ".txt" and file.with_suffix(".ann").is_file())


def read(path: FilePath, encoding: str | None) -> Iterator[Document]:
    return validated(_drafts(path, encoding))


def _drafts(path: FilePath, encoding: str | None) -> Iterator[Draft]:
    for file in sorted(Path(path).rglob("*.ann")) if Path(path).is_dir() else [Path(path)]:
        spans = file.with_suffix(".ann") if file.suffix == ".txt" else file
        if path == "-" or not file.with_suffix(".txt").is_file():
            raise CorpusError(
                f"{os.fspath(file)}: brat's spans need their text beside them, in .txt"
            )
        yield _draft(spans, file.with_suffix(".txt"), encoding)


def _draft(spans_path: Path, text_path: Path, encoding: str | None) -> Draft:
    with open_lines(text_path, encoding) as lines:
        text = "".join(filter(None, lines.verbatim()))
    given: list[Given] = []
    with open_lines(spans_path, encoding) as lines:
        for number, line in enumerate(lines, 1):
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
