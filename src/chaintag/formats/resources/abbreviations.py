"""The user's own abbreviations: a list, or a file with one a line."""

import os
from collections.abc import Iterable

from chaintag._support.files import FilePath
from chaintag.formats.lines import open_lines
from chaintag.tokenizer.sentence_settings import abbreviation, entry_of


def read_abbreviations(source: FilePath | Iterable[str]) -> tuple[str, ...]:
    if not isinstance(source, str | os.PathLike):
        return tuple(entry_of(*abbreviation(entry)) for entry in source)
    with open_lines(source, None) as lines:
        return tuple(lines.parsed(lambda _, line: entry_of(*abbreviation(line)), lines.filled()))
