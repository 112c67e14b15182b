"""The source rows of formats with a word a line, and the lines between sentences."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from chaintag._support.patterns import pattern
from chaintag.data import Sentence
from chaintag.data.batch import PAUSE
from chaintag.data.source import Schema, Source, Written

_TEXT_COMMENT = pattern(r"#\s*text\s*=\s*(.*)")
_BREAK_COMMENT = pattern(r"#\s*new(par|doc)\b")
_STARTS_DOCUMENT = pattern(r"^(?:#\s*newdoc\b|[ \t]*-DOCSTART-)", re.MULTILINE)


@dataclass(slots=True, eq=False, repr=False)
class Rows(Source):
    """A sentence's lines as they were read."""

    schema: Schema
    lines: list[str]
    word_lines: Sequence[int]  # which of the lines hold words
    # Whole blocks without words, such as comments.
    before: list[str] = field(default_factory=list, kw_only=True)
    after: list[str] = field(default_factory=list, kw_only=True)

    def lines_before(self, word: int) -> int:
        return self.word_lines[word] - self.word_lines[0]

    def preamble(self) -> list[str]:
        return self.before + self.lines[: self.word_lines[0]]

    def starts_paragraph(self) -> bool:
        return any(map(_BREAK_COMMENT.match, self.preamble()))

    def as_written(self, spellings: Iterable[list[str]]) -> Written | None:
        """None unless the sentence has a `# text` line that one of these lists of tokens spells."""
        comments = self.preamble()
        text = next((match[1] for match in map(_TEXT_COMMENT.match, comments) if match), None)
        for tokens in () if text is None else spellings:
            if text is not None and "".join("".join(tokens).split()) == "".join(text.split()):
                return Written(
                    text, tokens, self.starts_paragraph(), "SpaceAfter=No" not in self.lines[-1]
                )
        return None

    def text(self, new_word_lines: Iterable[str]) -> str:
        lines = self.lines.copy()
        for index, line in zip(self.word_lines, new_word_lines, strict=True):
            lines[index] = line
        return "\n".join([*self.before, *lines, "", *self.after, ""])


def sentences_in(blocks: Iterable[Sentence]) -> Iterator[Sentence]:
    """Marks the documents. A block without words joins a neighbour, so that writing keeps it."""
    held: list[Sentence] = []
    loose: list[str] = []
    document = None
    for sentence in blocks:
        rows: Any = sentence.source
        if sentence is PAUSE:
            yield from (*held, sentence)
            held = []
        elif not sentence.words:
            loose += [*rows.lines, ""]
        else:
            yield from held
            held, last = [sentence], rows
            if loose:
                rows.before, loose = loose, []
            marks = "\n".join(rows.preamble()) if rows.before or rows.word_lines[0] else ""
            if ("newdoc" in marks or "DOCSTART" in marks) and _STARTS_DOCUMENT.search(marks):
                document = rows.schema.file, sentence.line
            sentence.document = document
    if held:
        last.after = loose
        yield from held
