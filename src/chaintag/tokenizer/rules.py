"""General knowledge of writing, less whatever a corpus does otherwise."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat

import numpy as np

from chaintag._support.arrays import Array
from chaintag._support.patterns import pattern
from chaintag.data.segmentation import LINE_HYPHEN
from chaintag.tokenizer._pretokens import pretokens_in
from chaintag.tokenizer.characters import UNSPACED, look_back
from chaintag.tokenizer.constraints import ANY, MORE_WORD, Constraints, Effect, broken, narrow
from chaintag.tokenizer.full_stops import AFTER_GIVEN, GIVEN, FullStops
from chaintag.tokenizer.letters import without_accents
from chaintag.tokenizer.line_breaks import LineWords, line_breaks_in
from chaintag.tokenizer.sentence_settings import SentenceSettings
from chaintag.tokenizer.shapes import is_plain, shapes_in

_STARTS_OF_LINE_HYPHEN = ("-\n", "-\r", "-\t", "- \n", "- \r", "- \t", "-  ", "\u00ad", "\u2010")
_LETTERS = rf"[^\W\d_{UNSPACED}]"
_FIRST_HALF, _SECOND_HALF = (
    pattern(rf"(?<![\w-]){_LETTERS}{{2,}}\Z"),
    pattern(rf"{_LETTERS}{{2,}}"),
)
_ELIDED = pattern(r"['’](?:(?<=[a-z]in['’])|(?<![^\s\"“]['’])(?:em|til|bout))(?![\w'’])")
_OPEN_QUOTE = pattern(r"(?<!\w)['‘](?!em\b|til\b|bout\b)[^\W\d]")
_RUN, _RUN_BEFORE = pattern(r"[A-Za-z]{1,80}(?:['’]\w)?"), pattern(r"[A-Za-z]+\Z")
_LONGEST_HALF, _LONGEST_QUOTE = 40, 200
_FEWEST_BREACHES, _MOST_BREACHES = 3, 0.34  # of a kind of constraint: as a count, and as a share


@dataclass(frozen=True)
class Rules:
    settings: SentenceSettings = SentenceSettings()  # noqa: RUF009
    overruled: frozenset[str] = frozenset()  # kinds of constraint
    fused: frozenset[str] = frozenset()  # if any, no other run of letters is several words
    vocabulary: Callable[[], Sequence[str]] = field(default=list, compare=False)  # the model's

    @cached_property
    def _stops(self) -> FullStops:
        return FullStops(self.settings, lambda word: word in self._as_written)

    @cached_property
    def _as_written(self) -> frozenset[str]:
        return frozenset(self.vocabulary())

    @cached_property
    def _line_words(self) -> LineWords:
        return LineWords(*(frozenset(getattr(self.settings, name)) for name in LineWords._fields))

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(map(str.lower, self.vocabulary()))

    def within_pretokens(self, text: str) -> Array:
        """For each offset, the bits of what may come there, as far as its own pre-token shows."""
        return self._allowed(text, shapes_in)

    def rejoin(self, text: str, boundaries: Array) -> None:
        """Undoes cuts between letters, such as Fres|no, that a corpus's typos have taught."""
        if not self.fused:
            return
        letters = np.frombuffer(text.encode("ascii", "replace").lower(), np.uint8) - 97 < 26
        for n in (
            np.flatnonzero(letters[:-1] & letters[1:] & (boundaries[1:-1] != MORE_WORD)) + 1
        ).tolist():
            first = _RUN_BEFORE.search(text, max(n - _LONGEST_HALF, 0), n)
            run = _RUN.match(text, first.start() if first else n)
            if run and run[0].isalpha() and run[0].lower() not in self.fused:
                boundaries[n] = MORE_WORD

    def in_context(self, text: str) -> Array:
        """The same, as far as lines and neighbours show."""
        return self._allowed(text, self._of_context)

    def _allowed(self, text: str, find: Callable[[str], Iterator[Constraints]]) -> Array:
        whole, offsets = without_accents(text)
        allowed = np.full(len(whole) + 1, ANY, np.uint8)
        narrow(allowed, (x for x in find(whole) if x.kind not in self.overruled))
        if offsets is None:
            return allowed
        result = np.full(len(text) + 1, MORE_WORD, np.uint8)
        result[offsets] = allowed
        return result

    def beside(self, text: str, truth: Array) -> "Rules":
        """Without the kinds that a corpus often breaks. `truth` has its text's own bits."""
        overruled, (text, offsets) = set(self.overruled), without_accents(text)
        truth = truth if offsets is None else truth[offsets]
        shaped, of_shaped = _unplain_pretokens(text, truth)
        cases = (
            *zip(shapes_in(shaped), repeat(of_shaped)),
            *zip(self._of_context(text), repeat(truth)),
        )
        for constraints, bits in (case for case in cases if case[0].spans):
            breaches = broken(constraints, bits)
            if len(breaches) >= _FEWEST_BREACHES:
                overruled.discard(constraints.kind)
            if breaches.sum() >= max(_FEWEST_BREACHES, _MOST_BREACHES * len(breaches)):
                overruled.add(constraints.kind)
        return replace(
            self, overruled=frozenset(overruled - {GIVEN, AFTER_GIVEN}), fused=frozenset()
        )

    def _of_context(self, text: str) -> Iterator[Constraints]:
        breaks, markers = line_breaks_in(text, self._line_words)
        yield Constraints("line", Effect.ENDS, [(end, end) for end in breaks])
        yield Constraints("item", Effect.GOES_ON, markers)
        yield Constraints("line hyphen", Effect.JOINED, list(self._broken_words(text)))
        yield Constraints("elision", Effect.WHOLE, list(self._elided_words(text)))
        yield from self._stops.constraints_in(text)

    def _elided_words(self, text: str) -> Iterator[tuple[int, int]]:
        """Such as 'em, and doin' where no quotation is open."""
        for match in _ELIDED.finditer(text):
            start, end = match.span()
            if match[0][1:]:
                yield start, end
            elif (
                (word := _FIRST_HALF.search(text, max(start - _LONGEST_HALF, 0), start))
                and f"{word[0].lower()}g" in self._known
                and not _OPEN_QUOTE.search(text, look_back(text, start, _LONGEST_QUOTE), start)
            ):
                yield word.start(), end

    def _broken_words(self, text: str) -> Iterator[tuple[int, int]]:
        """A hyphen at a line's end is the text's own only if it stands between two known words."""
        for match in LINE_HYPHEN.finditer(text) if _may_be_hyphenated(text) else ():
            start = match.start()
            first = _FIRST_HALF.search(text, max(start - _LONGEST_HALF, 0), start)
            if first and (second := _SECOND_HALF.match(text, match.end())):
                halves = first[0].lower(), second[0].lower()
                if "".join(halves) in self._known or (
                    second[0][0].islower() and not self._known.issuperset(halves)
                ):
                    yield first.start(), second.end()


def _unplain_pretokens(text: str, truth: Array) -> tuple[str, Array]:
    """Each as a paragraph, with its bits."""
    starts, ends, _ = pretokens_in(text)
    spans = [
        (a, b)
        for a, b in zip(starts.tolist(), ends.tolist(), strict=True)
        if not is_plain(text[a:b])
    ]
    bits = bytes([ANY]).join(truth[a : b + 1].tobytes() for a, b in spans)
    return "\n\n".join(text[a:b] for a, b in spans), np.frombuffer(bits, np.uint8)


def _may_be_hyphenated(text: str) -> bool:
    """Far quicker than the search itself."""
    return any(x in text for x in _STARTS_OF_LINE_HYPHEN)
