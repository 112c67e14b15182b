"""Sentences from a file that holds nothing but words and their tags."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from chaintag.data import Sentence
from chaintag.data.source import Schema, Source, Values
from chaintag.formats.common.fields import read_tags
from chaintag.formats.lines import Lines, Piece


@dataclass(slots=True, eq=False, repr=False)
class Plain(Source):
    """Nothing but columns of tags."""

    schema: Schema  # names the columns as if they stood in a table
    columns: Sequence[list[str]]

    def column(self, name: str) -> Values:
        return read_tags(self.columns[self.schema.names.index(name)])


def plain_sentences(
    lines: Lines,
    pieces: Iterable[Piece],
    parse: Callable[[Any], Sequence[list[str]]],
    schema: Schema | None = None,
) -> Iterator[Sentence]:
    """`parse` gives a piece's words and then its tags, or each column of the `schema`."""
    own = schema or Schema(lines.name, ("2",), "2")

    def sentence(number: int, piece: Any) -> Sentence:
        found = parse(piece)
        lines.check_length(number, len(found[0]))
        source = Plain(own, found[1:])
        return Sentence.parsed(found[0], own.tags and source.column(own.tags), number, source)

    return lines.parsed(sentence, pieces)
