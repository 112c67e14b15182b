"""A text with its character references and percent escapes read, and the way back."""

import re
from bisect import bisect_right
from urllib.parse import unquote

from chaintag._support.patterns import pattern
from chaintag.data.stand_ins import REFERENCE, characters_for

_TAIL = "%[89AB][0-9A-F]"  # of a character in UTF-8
_ESCAPE = pattern(rf"(?i)%[0-7][0-9A-F]|%[C-F][0-9A-F](?:{_TAIL}){{1,3}}|{REFERENCE}")


class Unescaped:
    def __init__(self, original: str) -> None:
        self._ends, self._shifts = list[int](), [0]
        has_any = "%" in original or "&" in original
        self.text = _ESCAPE.sub(self._read, original) if has_any else original

    def _read(self, match: re.Match[str]) -> str:
        meant = unquote(match[0]) if match[0][0] == "%" else characters_for(match)
        self._shifts.append(self._shifts[-1] + len(match[0]) - len(meant))
        self._ends.append(match.end() - self._shifts[-1])
        return meant

    def in_original(self, offset: int) -> int:
        return offset + self._shifts[bisect_right(self._ends, offset)]
