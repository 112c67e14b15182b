"""Which convention a file's offsets follow, by how well each puts its spans on whole words."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import chain, product
from typing import NamedTuple

from chaintag.data import CorpusError
from chaintag.data.document import Origin
from chaintag.formats.standoff.offsets import (
    BYTES,
    CHARACTERS,
    TOKENS,
    UTF16,
    WIDE,
    Convention,
    Draft,
    alike,
)
from chaintag.formats.standoff.word_edges import CUT, Affixes, oddness

# A span's misfit is about the number of its edges that are plainly wrong.
_IMPOSSIBLE = 4.0
_PUNCTUATION = 0.5  # at its end, as one character or token too many would often be
_CASE = 0.1  # all that tells a name from a name with a token more or less
_CLEAR = 1.5 * _CASE  # a difference that no single name explains
_FEWEST_PAIRS = 3  # of words, with no span of one word beside them, to put inclusive ends in doubt
_FINAL_MARKS = ".,;:!?。，、；：！？"
_MOST_MISFIT = 0.3  # a span, under a convention that is to replace the usual one
_LEAST_GAIN = 0.05  # a span, from one that moves them all
_FEWEST_CUTS = 2
_FEWEST_WITNESSES = 3  # texts that fit just one unit, and so show that a file has it too
_LONG_RUN = 20  # of texts that fit one convention and not another
_FEWEST_MIXED, _SHARE_MIXED = 5, 0.05  # of such texts, where they are scattered among the others
_MEANT_LETTERS = 2  # that spans may leave off many words, as in Swedish Oslo|s

_PLAIN = Convention()
_ALL = [  # of two that fit alike, the earlier is taken
    *(
        Convention(unit, line_break, is_inclusive)
        for is_inclusive, line_break, unit in product(
            (False, True), range(3), (CHARACTERS, UTF16, BYTES)
        )
    ),
    Convention(TOKENS),
    Convention(TOKENS, is_inclusive=True),
]
_OWN_TEXT = 'give each span in the records its own "text"'


class _Traits(NamedTuple):
    """What in a text tells conventions apart."""

    is_ascii: bool
    has_wide: bool
    line_break: int  # the other size that its line breaks could have, if it has any
    has_tokens: bool


def _traits(draft: Draft) -> _Traits:
    text, is_ascii = draft.text, draft.text.isascii()
    line_break = "\n" in text and (1 if "\r\n" in text else 2)
    has_wide = not is_ascii and bool(WIDE.search(text))
    return _Traits(is_ascii, has_wide, line_break, bool(draft.tokens or draft.words))


@cache
def _simplest(convention: Convention, traits: _Traits) -> Convention:
    """The first that gives the same characters in such a text."""
    unit, line_break, is_inclusive = convention
    if unit == TOKENS:
        return convention if traits.has_tokens else _PLAIN
    if traits.is_ascii or (unit == UTF16 and not traits.has_wide):
        unit = CHARACTERS
    return Convention(unit, line_break * (line_break == traits.line_break), is_inclusive)


@cache
def _distinct(traits: _Traits) -> tuple[Convention, ...]:
    return tuple(dict.fromkeys(_simplest(x, traits) for x in _ALL))


def _fit(draft: Draft, convention: Convention, limits: set[int] | None) -> tuple[float, list[int]]:
    """The misfit of a text's spans, and the numbers of those that cut a word."""
    text, misfit, cut = draft.text, 0.0, []
    moves_all = convention.is_inclusive or convention.unit == TOKENS
    for n, (start, end) in enumerate(draft.edges(draft.spans, convention)):
        if not 0 <= start <= end <= len(text):
            misfit += _IMPOSSIBLE
        elif own := draft.spans[n].text:
            misfit += _IMPOSSIBLE * (not alike(text[start:end], own))
        elif start == end:
            misfit += CUT
        else:
            if limits is None:
                first, last = oddness(text, start, False), oddness(text, end, True)
            else:
                first = 0 if start in limits else oddness(text, start, False, True)
                last = 0 if end in limits else oddness(text, end, True, True)
            misfit += first + last + text[start].isspace() + text[end - 1].isspace()
            if CUT in (first, last):
                cut.append(n)
            if moves_all:
                misfit += _PUNCTUATION * (text[end - 1] in _FINAL_MARKS)
            if convention.unit == TOKENS and text[start].isupper():
                misfit += _CASE * text[start:end].split()[-1].islower()
                misfit += _CASE * text[end : end + 2].lstrip(" ")[:1].isupper()
    return misfit, cut


def _fits(draft: Draft, traits: _Traits) -> dict[Convention, tuple[float, list[int]]]:
    """Under each convention that makes a difference to it."""
    if not traits.has_tokens:
        return {x: _fit(draft, x, None) for x in _distinct(traits)}
    fits, by_unit = {}, dict[Convention, tuple[set[int] | None, float]]()
    n_tokens = len(draft.tokens or draft.words or ())
    for convention in _distinct(traits):
        if convention.unit == TOKENS and any(span.end > n_tokens for span in draft.spans):
            fits[convention] = _IMPOSSIBLE * len(draft.spans), list[int]()
            continue
        unit = Convention(*convention[:2]) if draft.tokens and convention.unit != TOKENS else _PLAIN
        if unit not in by_unit:
            by_unit[unit] = _token_limits(draft, unit)
        misfit, cut = _fit(draft, convention, by_unit[unit][0])
        fits[convention] = misfit + by_unit[unit][1], cut
    return fits


def only_fitting(drafts: dict[str, Draft]) -> str | None:
    """Of texts with the same spans, the key of the one that they plainly fit best."""
    misfits = {
        key: min(misfit for misfit, _ in _fits(draft, _traits(draft)).values())
        for key, draft in drafts.items()
    }
    best = min(misfits, key=misfits.__getitem__, default=None)
    if best is None or misfits[best] > CUT * len(drafts[best].spans):
        return None
    return best if sum(x < misfits[best] + CUT for x in misfits.values()) == 1 else None


def _token_limits(draft: Draft, unit: Convention) -> tuple[set[int] | None, float]:
    """Where tokens start or end, and their own misfit."""
    edges = draft.token_edges(unit) or []
    found = [draft.text[start:end] for start, end in edges]
    if found != draft.words and any(
        isinstance(own, str) and not alike(x, own)
        for x, own in zip(found, draft.words or (), strict=False)
    ):
        return None, _IMPOSSIBLE
    return {*chain(*edges)} or None, 0


@dataclass(slots=True, eq=False, repr=False)
class _Total:
    """Of the texts that are alike, under one convention."""

    misfit: float = 0
    n_cut: int = 0


class _Runs:
    """Of texts that fit one convention and not the usual one, or the other way round."""

    def __init__(self) -> None:
        self._side, self._length, self._start = False, 0, Origin()
        self.long: dict[bool, Origin] = {}  # where the first long one of each kind starts
        self.first: dict[bool, Origin] = {}
        self._n_usual, self._letters = 0, Counter[str]()  # after the others' first spans

    def add(self, side: bool, draft: Draft) -> None:
        if side != self._side or not self._length:
            self._side, self._length, self._start = side, 0, draft.origin
            self.first.setdefault(side, draft.origin)
        self._length += 1
        if self._length == _LONG_RUN:
            self.long.setdefault(side, self._start)
        if side:
            self._letters[draft.text[draft.spans[0].end :][:1]] += 1
        else:
            self._n_usual += 1

    def are_interleaved(self) -> bool:
        n_others = sum(n for _, n in self._letters.most_common()[_MEANT_LETTERS:])
        fewest = max(_FEWEST_MIXED, _SHARE_MIXED * (self._n_usual + self._letters.total()))
        return min(self._n_usual, n_others) >= fewest


class Tally:
    """Add all the texts of a file, and then ask for its convention."""

    def __init__(self) -> None:
        self._usual: Convention | None = None  # for the tool whose shape the records have
        self._totals = defaultdict[tuple[_Traits, Convention], _Total](_Total)
        self._n_spans, self._witnesses = Counter[_Traits](), Counter[Convention]()
        self._runs = defaultdict[Convention, _Runs](_Runs)
        self._file: str | None = None
        self._knows_ends = False  # whether that shape tells how the ends of tokens are counted
        self._n_pairs = 0  # spans of one whole word if their ends are exclusive, and else of two
        self._affixes, self._example = Affixes(), ""  # of the cuts under the usual convention

    def add(self, draft: Draft) -> None:
        if draft.unit is None or not draft.spans:
            return
        if self._usual is None:
            self._usual = Convention(draft.unit, is_inclusive=bool(draft.is_inclusive))
            self._file = draft.origin.file
            self._knows_ends = draft.unit == TOKENS and draft.is_inclusive is not None
        traits = _traits(draft)
        fits = _fits(draft, traits)
        self._n_spans[traits] += len(draft.spans)
        words = draft.words or ()  # single characters, as in Chinese, often come in pairs
        firsts = (words[x.start] for x in draft.spans if 0 < x.end == x.start + 1 <= len(words))
        self._n_pairs += sum(len(str(word)) > 1 for word in firsts)
        usual_misfit, usual_cut = fits[_simplest(self._usual, traits)]
        has_spaces = " " in draft.text or len(draft.text.split(maxsplit=1)) > 1
        for convention, (misfit, cut) in fits.items():
            total = self._totals[traits, convention]
            total.misfit += misfit
            total.n_cut += len(cut) * has_spaces  # a code or a compound is there to be cut
            if abs(misfit - usual_misfit) >= CUT and min(misfit, usual_misfit) < _PUNCTUATION:
                self._runs[convention].add(misfit < usual_misfit, draft)
        if len(fits) > 2 and len(clean := [x for x in fits if not fits[x][0]]) == 1:
            self._witnesses[clean[0]] += 1
        if usual_cut and has_spaces:
            edges = draft.edges(draft.spans, self._usual)
            for n in usual_cut:
                self._affixes.add(draft.text, *edges[n])
            if not self._example:
                piece, where = draft.text[slice(*edges[usual_cut[0]])], draft.origin.place
                self._example = f"{piece!r:.40}" + (f" ({where})" if where else "")

    def convention(self) -> Convention:
        """A CorpusError if none fits, or if two do."""
        usual = self._usual or _PLAIN
        in_order = sorted(_ALL, key=lambda x: (x.is_inclusive, x.line_break, x.unit != usual.unit))
        gains = {x: gain for x in in_order if (gain := self._gain(x, usual))}
        best = max(gains, key=gains.__getitem__, default=usual)
        self._refuse_mixture(usual, best)
        if best.unit == TOKENS:
            best = self._with_fitting_ends(best)
        n_cut, n_spans = self.n_cut(best), self._n_spans.total()
        are_meant = best == usual and self._affixes.explain(n_cut)
        if n_cut >= _FEWEST_CUTS and 2 * n_cut > n_spans and not are_meant:
            raise self._error(
                f"most spans cut words ({n_cut:,} of {n_spans:,}), such as {self._example}, "
                "whether the offsets count characters, UTF-16 units or bytes. Were the texts "
                'changed? If the offsets count tokens, list those under "tokens" in each record; '
                f"if the cuts are meant, {_OWN_TEXT}"
            )
        return best

    def _with_fitting_ends(self, convention: Convention) -> Convention:
        """Inclusive ends would make nearly any corpus have a span whose start is its end."""
        exclusive, inclusive = both = [convention._replace(is_inclusive=x) for x in (False, True)]
        first, second = (sum(self._total(x, y).misfit for y in self._n_spans) for x in both)
        lead, are_pairs = first - second, self._n_pairs >= _FEWEST_PAIRS
        if lead > _CLEAR or (self._knows_ends and lead > -_CASE / 2 and not are_pairs):
            return inclusive
        if -lead > (2 * CUT if self._knows_ends else _CASE / 2):
            return exclusive
        raise self._error(
            f"the offsets count tokens, and the ends could be inclusive or not; {_OWN_TEXT}"
        )

    def require_characters(self) -> None:
        """For `Document`s, whose offsets are never recounted."""
        if (best := self.convention()) != _PLAIN and (n := self.n_cut(_PLAIN)) >= _FEWEST_CUTS:
            raise self._error(
                f"{n:,} spans cut words, such as {self._example}. The offsets seem to count "
                f"{best}, but those of a Document count characters, and its ends are exclusive"
            )

    def n_cut(self, convention: Convention) -> int:
        return sum(self._total(convention, traits).n_cut for traits in self._n_spans)

    def for_text(self, draft: Draft, convention: Convention) -> Convention:
        """The file's, unless the text plainly has another unit.

        A tool may keep the offsets of the spans that it imported, and count its own otherwise.
        """
        if draft.unit is None:
            return _PLAIN
        traits = _traits(draft)
        own = _simplest(convention, traits)
        if own.unit == TOKENS or not (traits.has_wide or traits.line_break == 1):
            return own
        misfits = {x: misfit for x, (misfit, _) in _fits(draft, traits).items()}
        others = (
            x
            for x in misfits
            if x.unit in (CHARACTERS, UTF16)
            and x.is_inclusive == own.is_inclusive
            and 2 * misfits[x] < misfits[own]
            and (misfits[own] >= _IMPOSSIBLE or self._witnesses[x] >= _FEWEST_WITNESSES)
        )
        return min(others, key=misfits.__getitem__, default=own)

    def _total(self, convention: Convention, traits: _Traits) -> _Total:
        return self._totals[traits, _simplest(convention, traits)]

    def _gain(self, convention: Convention, usual: Convention) -> float:
        """Over the usual one, in the texts where they differ. It is 0 unless that is convincing."""
        differing = [x for x in self._n_spans if _simplest(convention, x) != _simplest(usual, x)]
        n_spans = sum(map(self._n_spans.__getitem__, differing))
        new, old = (sum(self._total(x, y).misfit for y in differing) for x in (convention, usual))
        moves_all = convention.is_inclusive or convention.unit == TOKENS
        needed = max(CUT, old / 2, _LEAST_GAIN * n_spans * moves_all)
        allowed = (_MOST_MISFIT + _PUNCTUATION * moves_all) * n_spans
        return old - new if old - new >= needed and new <= allowed else 0

    def _refuse_mixture(self, usual: Convention, best: Convention) -> None:
        for convention, runs in self._runs.items():
            is_by_text = convention.unit in (CHARACTERS, UTF16) and convention.line_break < 2
            is_joined = len(runs.long) == 2
            is_mixed = is_joined or (best in (usual, convention) and runs.are_interleaved())
            if is_mixed and (convention.is_inclusive or not is_by_text):
                starts = runs.long if is_joined else runs.first
                first, second = (starts[x].place or "one text" for x in (False, True))
                raise self._error(
                    f"the offsets count {usual} from {first}, but {convention} from {second}; "
                    f"put the texts of each kind in a file of their own, or {_OWN_TEXT}"
                )

    def _error(self, cause: str) -> CorpusError:
        return CorpusError(f"{self._file}: {cause}" if self._file else cause)
