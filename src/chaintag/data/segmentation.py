"""`Segmentation`: where a text's tokens and sentences stand, in arrays."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, TypeAlias

import numpy as np

from chaintag._support.arrays import Array, Booleans, Integers, distinct, offsets_from
from chaintag._support.unicode import exact
from chaintag.data.lists import span_lists
from chaintag.data.stand_ins import as_shown
from chaintag.data.words import words_in

TokenSpans: TypeAlias = list[tuple[int, int]]

BETWEEN_TEXTS = "\n\n"  # that are split as one


class Part(tuple[int, int]):
    """The span of a word in a multiword token. That of a word that is not spelt is the token's."""

    form: str | None  # None if it is spelt
    is_later: bool  # than the token's first word


class Segmentation(Sequence[TokenSpans]):
    """It reads as sentences of (start, end), which are made only when they are asked for."""

    __slots__ = ("forms", "is_later", "offsets", "spans")

    def __init__(
        self,
        spans: Integers,
        offsets: Integers,
        is_later: Booleans | None = None,
        forms: Array | None = None,
    ) -> None:
        """Sentence b is spans[offsets[b]:offsets[b + 1]]. The other two are as in `Part`."""
        self.spans, self.offsets, self.is_later, self.forms = spans, offsets, is_later, forms

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[TokenSpans]:
        sentences = span_lists(self.spans, self.offsets)
        if self.is_later is not None:
            is_part = (
                self.is_later if self.forms is None else self.is_later | self.forms.astype(bool)
            )
            tokens = np.flatnonzero(is_part)
            owners = np.searchsorted(self.offsets, tokens, side="right") - 1
            places = tokens, owners, tokens - self.offsets[owners]
            for token, owner, n in zip(*(x.tolist() for x in places), strict=True):
                part = sentences[owner][n] = Part(sentences[owner][n])
                part.form = None if self.forms is None else self.forms[token]
                part.is_later = bool(self.is_later[token])
        return iter(sentences)

    def __getitem__(self, index: Any) -> Any:
        chosen = range(len(self))[index]
        if isinstance(chosen, int):
            return next(iter(self.part(chosen, chosen + 1)))
        assert chosen.step == 1
        return self.part(chosen.start, chosen.start + len(chosen))

    def part(self, first: int, end: int, shift: int = 0) -> "Segmentation":
        """Those sentences, in a text that starts `shift` characters later."""
        offsets = self.offsets[first : end + 1]
        tokens = slice(offsets[0], offsets[-1])
        return Segmentation(self.spans[tokens] - shift, offsets - offsets[0], *self._of(tokens))

    def taken(self, tokens: Integers) -> "Segmentation":
        """With those tokens, whose numbers may repeat but not fall, and no empty sentence."""
        offsets = distinct(np.searchsorted(tokens, self.offsets))
        return Segmentation(self.spans[tokens], offsets, *self._of(tokens))

    def cut_at(self, cuts: Integers) -> tuple["Segmentation", Integers]:
        """At those character offsets that lie inside a token. Also returns the origin of each."""
        if not len(self.spans):
            return self, np.zeros(0, np.int64)
        owners = np.searchsorted(self.spans[:, 0], cuts := distinct(cuts)) - 1
        is_inside = (owners >= 0) & (cuts < self.spans[owners, 1])
        if self.forms is not None:  # a word that is not spelt has no inside
            is_inside &= ~self.forms[owners].astype(bool)
        cuts, owners = cuts[is_inside], owners[is_inside]
        origins = np.sort(np.append(np.arange(len(self.spans)), owners))
        result, later = self.taken(origins), owners + np.arange(1, len(owners) + 1)
        result.spans[later - 1, 1] = result.spans[later, 0] = cuts
        return result, origins

    def _of(self, tokens: slice | Integers) -> Iterator[Array | None]:
        return (None if x is None else x[tokens] for x in (self.is_later, self.forms))

    def grouped(self, starts: Sequence[int]) -> "Segmentation":
        """As one sequence from each of those character offsets to the next. Some may be empty."""
        offsets = np.append(np.searchsorted(self.spans[:, 0], starts), len(self.spans))
        return Segmentation(self.spans, offsets, self.is_later, self.forms)

    def without_empty(self) -> "Segmentation":
        return Segmentation(self.spans, distinct(self.offsets), self.is_later, self.forms)

    def longest(self) -> int:
        return int(np.diff(self.offsets).max(initial=0))

    def words(self, text: str) -> list[list[str]]:
        """Each sentence's, as they are shown."""
        return words_in(text, self).by_sentence(self.offsets)

    @classmethod
    def joined(cls, parts: Sequence["Segmentation"], shifts: Sequence[int]) -> "Segmentation":
        """Those of texts that start at the `shifts` in one."""
        starts = offsets_from([len(x.spans) for x in parts])
        spans = np.concatenate([x.spans + n for x, n in zip(parts, shifts, strict=True)])
        offsets = [x.offsets[:-1] + n for x, n in zip(parts, starts, strict=False)]
        result = cls(spans, np.concatenate([*offsets, starts[-1:]]))
        for name, blank in (("is_later", False), ("forms", None)):
            own = [getattr(x, name) for x in parts]
            if any(x is not None for x in own):
                sizes = zip(own, np.diff(starts), strict=True)
                filled = [np.full(n, blank) if x is None else x for x, n in sizes]
                setattr(result, name, np.concatenate(filled))
        return result


def as_one_text(texts: Sequence[str]) -> tuple[str, list[int]]:
    """As its paragraphs, which is quicker to split than many. Also returns where each starts."""
    if len(texts) == 1:
        return exact(texts[0]), [0]
    gap = len(BETWEEN_TEXTS)
    return BETWEEN_TEXTS.join(texts), [0, *accumulate(len(x) + gap for x in texts)][:-1]


def words_at(text: str, spans: TokenSpans) -> list[str]:
    """As they are shown."""
    words = [text[start:end] for start, end in spans]
    if not "".join(words).isprintable() or "  " in "".join(words):
        words = list(map(as_shown, words))
    if Part in map(type, spans):
        return [getattr(span, "form", None) or x for span, x in zip(spans, words, strict=True)]
    return words


def tokens_at(text: str, spans: TokenSpans) -> tuple[list[str], tuple[int, ...]]:
    """As `Written` has them: the tokens, and which words share one with the word before."""
    tokens = [text[start:end] for start, end in spans]
    if Part not in map(type, spans):
        return tokens, ()
    later = tuple(n for n, x in enumerate(spans) if isinstance(x, Part) and x.is_later)
    for n in later:
        if n and spans[n] == spans[n - 1]:
            tokens[n] = ""
    return tokens, later
