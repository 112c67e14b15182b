"""brat's standoff format: spans in NAME.ann, beside their text in NAME.txt."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from chaintag._support.files import FilePath
from chaintag._support.patterns import pattern
from chaintag.data import CorpusError, Document
from chaintag.data.document import Origin, TextSpan
from chaintag.formats.lines import BLANK, open_lines
from chaintag.formats.offsets import Given, best_reading, settled
from chaintag.formats.sample import Sample

_SPAN = pattern(r"T\S*\s+(\S+) ((?:[0-9]{1,12} [0-9]{1,12}; ?)*[0-9]{1,12} [0-9]{1,12})(?:\s(.*))?")
_OTHER = pattern(r"[REAMN#*]\S*\s")  # relations, events, attributes and notes


def fits(sample: Sample) -> bool:
    lines = [line for line in sample.lines if not _OTHER.match(line)]
    return bool(lines) and all(map(_SPAN.fullmatch, lines))


def is_named(path: FilePath) -> bool:
    """Whether it is either file of a pair, or a folder of pairs."""
    file = Path(path)
    if file.is_dir():
        return any(file.rglob("*.ann"))
    return file.suffix == ".ann" or (file.suffix == ".txt" and file.with_suffix(".ann").is_file())


def read(path: FilePath, encoding: str | None) -> Iterator[Document]:
    for file in sorted(Path(path).rglob("*.ann")) if Path(path).is_dir() else [Path(path)]:
        spans = file.with_suffix(".ann") if file.suffix == ".txt" else file
        if path == "-" or not file.with_suffix(".txt").is_file():
            raise CorpusError(
                f"{os.fspath(file)}: brat's spans need their text beside them, in .txt"
            )
        yield _document(spans, file.with_suffix(".txt"), encoding)


def _document(spans_path: Path, text_path: Path, encoding: str | None) -> Document:
    with open_lines(text_path, encoding) as lines:
        text = "".join(filter(None, lines.verbatim()))
    origin, given = Origin(os.fspath(spans_path)), dict[int, list[Given]]()
    with open_lines(spans_path, encoding) as lines:
        for number, line in enumerate(lines, 1):
            if match := _SPAN.fullmatch(line.strip(BLANK)):
                given[number] = _fragments(match)
            elif line.strip(BLANK) and not _OTHER.match(line):
                raise lines.error(number, f"expected a span such as T1 PER 0 3 Ada: {line!r:.60}")
        reading = best_reading(text, [x for spans in given.values() for x in spans], False)
        entities = []
        for number, spans in given.items():
            try:
                parts = _joined(text, settled(text, spans, reading, origin.adjustments))
            except ValueError as error:
                raise lines.error(number, error) from None
            entities += parts
            origin.adjustments["discontinuous"] += len(parts) > 1
    document = Document(text, sorted(entities))
    document.origin = origin
    return document


def _fragments(match: re.Match[str]) -> list[Given]:
    """Their texts are given with a space between each two."""
    edges = [tuple(map(int, piece.split())) for piece in match[2].split(";")]
    fragments, rest = [], match[3] or ""
    for start, end in edges:
        own, rest = (rest[: end - start], rest[end - start + 1 :]) if edges[1:] else (rest, "")
        fragments.append(Given(start, end, match[1], own or None))
    return fragments


def _joined(text: str, fragments: list[TextSpan]) -> list[TextSpan]:
    """brat cuts a span at each line break, and those pieces are one span again."""
    parts: list[TextSpan] = []
    for span in sorted(fragments):
        if parts and not text[parts[-1].end : span.start].strip():
            span = parts.pop()._replace(end=span.end)
        parts.append(span)
    return parts
