"""`Rules`: a model's rules, where they match in a text, and how they are saved."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from chaintag._support.arrays import Integers
from chaintag._support.patterns import pattern
from chaintag.data import Sentence
from chaintag.data.column import Column
from chaintag.data.segmentation import BETWEEN_TEXTS, Segmentation
from chaintag.data.source import Values
from chaintag.data.words import read, word_types, words_in
from chaintag.features.gazetteer import Gazetteer
from chaintag.rules import built_in
from chaintag.rules.matches import Matches, as_column, kept_whole, longest, spelt_out, tokens_of
from chaintag.storage import Fields, Record

if TYPE_CHECKING:
    from chaintag.rules.patterns import Pattern

_LINE_BREAK = pattern(r"[\n\r\u2028\u2029]")


@dataclass(frozen=True)
class Rules:
    """Of two matches with the same place, a pattern's wins, then a term's, then a built-in's."""

    terms: Mapping[str, Gazetteer] = field(default_factory=dict)  # by their labels
    patterns: Sequence["Pattern"] = ()
    built_ins: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name in (x for x in self.built_ins if x not in built_in.NAMES):
            raise ValueError(f"no built-in rule is named {name!r:.40}: {', '.join(built_in.NAMES)}")
        for label in (x for x in self.labels if not x or x != x.strip() or not x.isprintable()):
            raise ValueError(f"{label!r:.40} cannot be a rule's label")

    @cached_property
    def labels(self) -> list[str]:
        return list(
            dict.fromkeys([*(x.label for x in self.patterns), *self.terms, *self.built_ins])
        )

    def plus(self, more: "Rules") -> "Rules":
        terms = {
            label: Gazetteer(*(x.terms[label].keys for x in (self, more) if label in x.terms))
            for label in {**self.terms, **more.terms}
        }
        patterns = {(x.label, x.source, x.flags): x for x in (*self.patterns, *more.patterns)}
        return Rules(
            terms, [*patterns.values()], [*dict.fromkeys([*self.built_ins, *more.built_ins])]
        )

    def split(
        self, text: str, starts: Sequence[int], found: Segmentation
    ) -> tuple[Segmentation, Values]:
        """With tokens that end where matches do, and no sentence's end inside a match.

        Also returns the column of matches. The `starts` are those of the texts in `text`.
        """
        matches = self._matches(text, starts, found)
        found = kept_whole(found, matches)
        return found, as_column(found.spans, matches, self.labels)

    def column(self, sentences: Sequence[Sentence]) -> Values:
        """For words that are cut already. A match takes every word that it touches."""
        text, starts, found = spelt_out(sentences)
        words = word_types([x.words for x in sentences]) if self.terms else None
        matches = self._matches(text, starts, found, words)
        return as_column(found.spans, longest(tokens_of(matches, found.spans)), self.labels)

    def _matches(
        self, text: str, starts: Sequence[int], found: Segmentation, words: Column | None = None
    ) -> Matches:
        number, parts = self.labels.index, list[Matches]()
        ends = [*(x - len(BETWEEN_TEXTS) for x in starts[1:]), len(text)] if self.patterns else []
        for own in self.patterns:
            spans = own.spans(text, list(zip(starts, ends, strict=True)))
            parts.append(Matches.of(text, spans, number(own.label)))
        if self.terms:
            types, markup = read(words_in(text, found) if words is None else words)
            kept = np.delete(np.arange(len(types)), [] if markup is None else markup)
            types = types if markup is None else types.taken(kept)
            for label, names in self.terms.items():
                first, last = _in_one_line(text, found, *kept[names.matches(types)])
                labels = np.full(len(first), number(label))
                parts.append(Matches(found.spans[first, 0], found.spans[last, 1], labels))
        parts += (Matches.of(text, y, number(x)) for x, y in built_in.find(self.built_ins, text))
        return longest(Matches(*np.hstack(parts)))

    def describe(self) -> dict[str, dict[str, object]]:
        return {
            label: {
                "terms": len(self.terms[label]) if label in self.terms else 0,
                "patterns": [x.source for x in self.patterns if x.label == label],
                "built_in": label in self.built_ins,
            }
            for label in self.labels
        }

    def fields(self) -> Fields:
        return {
            "terms": [{"label": label, "keys": x.keys} for label, x in self.terms.items()],
            "patterns": [
                {"label": x.label, "source": x.source, "flags": x.flags} for x in self.patterns
            ],
            "built_in": list(self.built_ins),
        }

    @classmethod
    def from_record(cls, record: Record) -> "Rules":
        terms = {
            x.value("label", str): Gazetteer(x.array("keys", np.uint64, None))
            for x in record.parts("terms")
        }
        patterns = []
        for part in record.parts("patterns"):
            from chaintag.rules.patterns import Pattern  # which is slow to import

            patterns.append(Pattern(*(part.value(x, str) for x in ("label", "source", "flags"))))
        if not (rules := cls(terms, patterns, record.strings("built_in"))).labels:
            raise ValueError("its rules are empty")
        return rules


def _in_one_line(
    text: str, found: Segmentation, first: Integers, last: Integers
) -> tuple[Integers, Integers]:
    """A term may run across a supposed sentence end, as J. Crew does, but not to another line."""
    crosses = found.offsets.searchsorted(first, "right") != found.offsets.searchsorted(
        last, "right"
    )
    for n in np.flatnonzero(crosses).tolist():
        crosses[n] = bool(
            _LINE_BREAK.search(text, found.spans[first[n], 0], found.spans[last[n], 1])
        )
    return first[~crosses], last[~crosses]
