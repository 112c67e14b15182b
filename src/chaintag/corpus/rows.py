"""The source rows of formats with a word a line, and the lines between sentences."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from chaintag.corpus.sentence import Sentence

Layout = TypeVar("Layout")


@dataclass(slots=True)
class Rows(Generic[Layout]):
    layout: Layout
    lines: list[str]
    word_lines: Sequence[int]  # which of the lines hold words
    before: list[str] = field(default_factory=list)  # whole blocks without words, such as comments
    after: list[str] = field(default_factory=list)

    def text(self, new_word_lines: Iterable[str]) -> str:
        lines = self.lines.copy()
        for index, line in zip(self.word_lines, new_word_lines, strict=True):
            lines[index] = line
        return "\n".join([*self.before, *lines, "", *self.after, ""])


def rows_of(sentence: Sentence, layout_type: type[Layout]) -> Rows[Layout] | None:
    """The sentence's source rows, if they are of this format and still fit its words."""
    rows = sentence.source
    fits = isinstance(rows, Rows) and len(rows.word_lines) == len(sentence.words)
    return rows if fits and isinstance(rows.layout, layout_type) else None


def attach_wordless(blocks: Iterable[Sentence]) -> Iterator[Sentence]:
    """Hand each block without words to a neighbouring sentence, so that writing keeps it."""
    held: Sentence | None = None
    loose: list[str] = []
    for block in blocks:
        if not block.words:
            loose += [*block.source.lines, ""]
            continue
        if held is not None:
            yield held
        held = block
        if loose:
            held.source.before, loose = loose, []
    if held is not None:
        held.source.after = loose
        yield held
