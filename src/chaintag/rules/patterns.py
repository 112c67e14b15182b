"""Users' regular expressions, which a model file may hold and so must not be able to hang tagging.

They have the syntax of `re`, and run on the `regex` package, which can be given a time limit.
"""

import re
import sys
import time
from collections.abc import Iterator, Sequence
from typing import Any

import regex

from chaintag._support.limits import MAX_PATTERN_SIZE

if sys.version_info >= (3, 11):
    from re import _parser as parser  # type: ignore[attr-defined]
else:
    import sre_parse as parser

_FLAGS = {"a": re.ASCII, "i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL, "x": re.VERBOSE}
_SECONDS, _SECONDS_A_CHARACTER = 1.0, 2e-5  # a sound pattern takes a thousandth of the second
_PATTERNS_A_BUDGET = 50
_ESCAPE_OR_BRACE = re.compile(r"(\\N\{|\\.)|\{(?!\d*,\d*\}|\d+\})", re.DOTALL)
_REPEATS = ("MAX_REPEAT", "MIN_REPEAT", "POSSESSIVE_REPEAT")


class Budget:
    """The processor time that all of a model's patterns share on one batch of text."""

    def __init__(self, n_characters: int, n_patterns: int) -> None:
        share = _SECONDS_A_CHARACTER * (1 + n_patterns // _PATTERNS_A_BUDGET)
        self._end = time.thread_time() + _SECONDS + share * n_characters

    def left(self) -> float:
        if (seconds := self._end - time.thread_time()) <= 0:
            raise TimeoutError
        return seconds


class Pattern:
    def __init__(self, label: str, source: str, flags: str = "") -> None:
        """`flags` has a letter for each, as in (?im)."""
        self.label, self.source, self.flags = label, source, flags
        try:
            if len(source) > MAX_PATTERN_SIZE or not {*flags} <= {*_FLAGS}:
                raise ValueError("it is too long, or has an unknown flag")
            tree = parser.parse(source, sum(_FLAGS[x] for x in {*flags}))
            if _size(tree) > MAX_PATTERN_SIZE:
                raise ValueError(f"with its repeats it has over {MAX_PATTERN_SIZE:,} parts")
            # A brace that `re` takes as it is could ask `regex` for fuzzy matching.
            source = _ESCAPE_OR_BRACE.sub(lambda x: x[1] or r"\{", source)
            self._compiled = regex.compile(f"(?{flags}V0){source}", cache_pattern=False)
        except (re.error, regex.error, ValueError, OverflowError, RecursionError) as error:
            raise ValueError(f"the pattern for {label:.40} cannot be used: {error}") from None
        self._sign = _sign_of(tree)

    @classmethod
    def of(cls, label: str, compiled: re.Pattern[Any]) -> "Pattern":
        if not isinstance(compiled.pattern, str):
            raise TypeError(f"the pattern for {label:.40} is of bytes, not of text")
        flags = "".join(letter for letter, flag in _FLAGS.items() if compiled.flags & flag)
        return cls(label, compiled.pattern, flags)

    def spans(
        self, text: str, bounds: Sequence[tuple[int, int]], budget: Budget
    ) -> Iterator[tuple[int, int]]:
        """In each of the texts that lie within those `bounds` of one."""
        next_sign, waits = -1, self._sign is not None
        for start, end in bounds:
            if waits and next_sign < start:
                assert self._sign is not None
                if (sign := self._sign.search(text, start)) is None:
                    return
                next_sign = sign.start()
            if next_sign < end:
                found = self._in_one(text[start:end], budget)
                yield from ((start + a, start + b) for a, b in found)

    def _in_one(self, text: str, budget: Budget) -> list[tuple[int, int]]:
        try:
            return [x.span() for x in self._compiled.finditer(text, timeout=budget.left())]
        except (TimeoutError, MemoryError):
            raise ValueError(
                f"the pattern for {self.label:.40} ran out of time on a text of "
                f"{len(text):,} characters; rewrite it so that it backtracks less"
            ) from None


def _size(tree: Any) -> int:
    """Of a parsed pattern, or of any part of one. Compiling writes out each needed repeat."""
    if isinstance(tree, tuple) and len(tree) == 2 and str(tree[0]) in _REPEATS:
        least, _, body = tree[1]
        return int((least + 1) * _size(body))
    if isinstance(tree, tuple | list | parser.SubPattern):
        return 1 + sum(_size(x) for x in tree if not isinstance(x, int | None))
    return 1


def _sign_of(tree: Any) -> re.Pattern[str] | None:
    """Something quick to find that every match holds: a run of literals, or a digit."""
    runs, has_digit = [""], False
    ignores_case = bool(tree.state.flags & re.IGNORECASE)
    for kind, value in _needed(tree):
        letter = chr(value) if kind == "LITERAL" else None
        if letter and not (ignores_case and letter.isalpha()):
            runs[-1] += letter
        else:
            runs.append("")
            has_digit |= kind == "IN" and all(map(_is_digits, value))
    # One letter is in nearly any text.
    best = max((x for x in runs if len(x) > 2 or not x.isalpha()), key=len, default="")
    if has_digit and len(best) < 3 and not best.strip(" .,-"):
        return re.compile(r"\d")
    return re.compile(re.escape(best)) if best else None


def _needed(tree: Any) -> Iterator[tuple[str, Any]]:
    """The parts that every match has, in order, with a blank wherever others may come between."""
    for kind, value in tree:
        if str(kind) == "SUBPATTERN" and not (value[1] or value[2]):  # with no flags of its own
            yield from _needed(value[3])
        elif str(kind) in _REPEATS and value[0] > 0:
            yield from (("", None), *_needed(value[2]), ("", None))
        else:
            yield str(kind), value


def _is_digits(item: tuple[Any, Any]) -> bool:
    kind, value = item
    is_range = str(kind) == "RANGE" and ord("0") <= value[0] <= value[1] <= ord("9")
    return is_range or str(value) == "CATEGORY_DIGIT"
