"""The formats."""

from collections.abc import Iterator
from pathlib import Path

from chaintag._support.files import FilePath
from chaintag.formats.corpus import FORMATS
from chaintag.formats.parallel import tags_beside
from chaintag.formats.standoff import brat
from chaintag.formats.writing import WRITERS


def readable() -> list[str]:
    return list(FORMATS)


def writable() -> list[str]:
    return list(WRITERS)


def with_texts() -> list[str]:
    return ["text", "jsonl", "json", "csv"]


def companions(path: FilePath) -> Iterator[Path]:
    yield from filter(None, [tags_beside(path)])
    if Path(path).suffix in (".ann", ".txt") and brat.is_named(path):
        yield from map(Path(path).with_suffix, (".ann", ".txt"))
