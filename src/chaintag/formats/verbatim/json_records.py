"""The objects of JSON Lines or of a JSON array. `json` tells no places, so this finds them."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial

from chaintag._support.patterns import pattern
from chaintag.data.replacements import Replacement, replaced
from chaintag.formats.lines import Lines
from chaintag.formats.standoff.records import TEXT_FIELD
from chaintag.formats.verbatim.record import Field, Record

_TOKEN = pattern(
    r"""[\s\ufeff:]*(?:
        (?P<string>"[^"\\\x00-\x1f]*(?:\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})[^"\\\x00-\x1f]*)*")
      | (?P<mark>[\[\]{},]) | (?P<null>null)
      | (?P<other>-?(?:[0-9][0-9.eE+-]*|Infinity)|true|false|NaN) | (?P<bad>.) | $
    )""",
    re.VERBOSE,
)
_CHARACTER = pattern(r"(?i)\\ud[89ab]..\\ud[c-f]..|\\(?-i:u)....|\\.|[^\\]")
_USUAL = "text", "data.text"  # the second is Label Studio's


def records(lines: Lines, columns: Sequence[str]) -> Iterator[Record | None]:
    """A dot in a column's name reaches inside. Every string within a named field is a text."""
    reader, number = _Reader(columns), 0
    for line in lines.verbatim():
        if line is None:
            yield None
            continue
        number += 1
        with lines.at(number):
            yield from reader.read(line)
    if reader.path:
        raise lines.error(number, "the JSON is cut short")


class _Reader:
    def __init__(self, columns: Sequence[str]) -> None:
        self._columns = columns or _USUAL
        self._wanted = {name.lower() for name in self._columns}
        self._is_named = bool(columns)
        self.path: list[str | None] = []  # the key in each open object, and None for each array
        self._expects_key = False
        self._parts, self._size = list[str](), 0  # of the record, before this line
        self._fields, self._others = list[Field](), list[tuple[str, str]]()
        self._seen, self._name = set[str](), ""  # the keys so far with their paths, and the last
        self._places: list[tuple[str, int, str]] = []  # each other string's key, start and literal
        self._in_text = 0  # the depth of the named field that is being read, if any

    def read(self, line: str) -> Iterator[Record]:
        done = 0
        for token in _TOKEN.finditer(line):
            if (kind := token.lastgroup) == "string":
                self._string(token[kind], self._size + token.start(kind) - done)
            elif kind == "mark" and self._ends_record(token[kind]):
                end = len(line) if line[token.end() : token.end() + 3] in "\r\n" else token.end()
                yield self._record(line[done:end])
                done = end
            elif kind == "bad" or (kind in ("other", "null") and not self._is_in_record):
                raise ValueError("this is not valid JSON, with an object for each text")
            elif kind == "other" and self._in_text:
                raise ValueError("the field that is to be redacted holds no string")
        self._parts.append(line[done:])
        self._size += len(line) - done
        if not self._is_in_record and self._size:
            yield Record("".join(self._parts))
            self._parts, self._size = [], 0

    @property
    def _is_in_record(self) -> bool:
        return self.path not in ([], [None])

    def _string(self, literal: str, start: int) -> None:
        value = json.loads(literal) if "\\" in literal else literal[1:-1]
        if not self._is_in_record:
            raise ValueError("expected an object for each text, but this is a string")
        if self._expects_key:
            self.path[-1], self._expects_key = value, False
            self._name = ".".join(x for x in self.path if x is not None).lower()
            self._seen.add(self._name)
            if self._name in self._wanted and not self._in_text:
                self._in_text = len(self.path)
        elif self._in_text:
            self._fields.append(_field(start, literal, value))
        else:
            self._places.append(("" if self.path[-1] is None else self._name, start, literal))
            self._others.append((next((x for x in self.path if x is not None), ""), value))

    def _ends_record(self, mark: str) -> bool:
        if mark in "{[":
            self.path.append("" if mark == "{" else None)
        elif not self.path or (mark != "," and (mark == "]") != (self.path[-1] is None)):
            raise ValueError("this is not valid JSON, with an object for each text")
        elif len(self.path) == self._in_text:
            self._in_text = 0
        was_in_record = self._is_in_record
        if mark in "}]":
            self.path.pop()
        self._expects_key = mark in "{," and self.path[-1] is not None
        return was_in_record and not self._is_in_record

    def _record(self, rest: str) -> Record:
        named = (
            None if self._is_named or TEXT_FIELD not in self._seen else self._follow_text_field()
        )
        columns = [named, f"data.{named}"] if named else self._columns
        if not (all if self._is_named else any)(x.lower() in self._seen for x in columns):
            missing = next(x for x in columns if x.lower() not in self._seen)
            name = f"as {TEXT_FIELD} says" if named else repr(missing)  # which quotes no data
            raise ValueError(f"no field is named {name}; name the text with `text=`")
        record = Record("".join([*self._parts, rest]), self._fields, self._others)
        self._parts, self._size, self._fields, self._others, self._seen = [], 0, [], [], set()
        self._places = []
        return record

    def _follow_text_field(self) -> str | None:
        """The string that it names is a text too, though it may have come earlier."""
        strings, self._others = list(zip(self._places, self._others, strict=True)), []
        named = next((value for (key, *_), (_, value) in strings if key == TEXT_FIELD), "")
        for (key, start, literal), other in strings:
            if named and key in (named.lower(), f"data.{named.lower()}"):
                self._fields.append(_field(start, literal, other[1]))
            else:
                self._others.append(other)
        self._fields.sort(key=lambda x: x.start)
        return named or None


def _field(start: int, literal: str, value: str) -> Field:
    return Field(start, start + len(literal), value, partial(_with, literal))


def _with(literal: str, replacements: Sequence[Replacement]) -> str:
    """The other characters stay escaped as they were."""
    places: Sequence[int] = range(1, len(literal))
    if "\\" in literal:
        places = [x.start() for x in _CHARACTER.finditer(literal, 1)]
    changes = (Replacement(places[a], places[b], json.dumps(x)[1:-1]) for a, b, x in replacements)
    return replaced(literal, changes)
