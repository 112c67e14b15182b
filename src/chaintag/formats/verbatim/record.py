"""One record as it is written, with the places of its texts."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from chaintag.data.replacements import Replacement, replaced


class Field(NamedTuple):
    start: int  # in the record
    end: int
    text: str
    rewritten: Callable[[Sequence[Replacement]], str]  # as the file would have it after those


class Record(NamedTuple):
    written: str
    fields: Sequence[Field] = ()
    others: Sequence[tuple[str, str]] = ()  # its other strings, each after its field's name

    @classmethod
    def plain(cls, text: str) -> "Record":
        return cls(text, [Field(0, len(text), text, partial(replaced, text))])

    def rewritten(self, replacements: Iterable[Sequence[Replacement]]) -> str:
        """With those of each field."""
        pairs = zip(self.fields, replacements, strict=True)
        changes = (Replacement(x.start, x.end, x.rewritten(own)) for x, own in pairs if own)
        return replaced(self.written, changes)
