"""`Rules`: a model's rules, where they match in a text, and how they are saved."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from chaintag._support.limits import MAX_PATTERNS
from chaintag.data import Sentence
from chaintag.data.column import Column
from chaintag.data.segmentation import BETWEEN_TEXTS, Segmentation
from chaintag.data.source import Values, find_name
from chaintag.data.words import word_types, words_in
from chaintag.features.gazetteer import Gazetteer
from chaintag.rules import built_in
from chaintag.rules.matches import Matches, as_column, kept_whole, longest, spelt_out, tokens_of
from chaintag.rules.terms import finest_tokens, term_matches
from chaintag.storage import Fields, Record

if TYPE_CHECKING:
    from chaintag.rules.patterns import Pattern


@dataclass(frozen=True)
class Rules:
    """Of two matches with the same place, a pattern's wins, then a term's, then a built-in's."""

    terms: Mapping[str, Gazetteer] = field(default_factory=dict)  # by their labels
    patterns: Sequence["Pattern"] = ()
    built_ins: Sequence[str] = ()

    def __post_init__(self) -> None:
        _check_count(len(self.patterns))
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
        both = self.terms.keys() & more.terms.keys()
        joined = {x: Gazetteer(self.terms[x].keys, more.terms[x].keys) for x in both}
        terms = {**self.terms, **more.terms, **joined}
        patterns = {(x.label, x.source, x.flags): x for x in (*self.patterns, *more.patterns)}
        return Rules(
            terms, [*patterns.values()], [*dict.fromkeys([*self.built_ins, *more.built_ins])]
        )

    def only(self, labels: Collection[str]) -> "Rules":
        """Those with one of the labels, in any case."""
        kept = {x for x in self.labels if find_name(x, labels)}
        terms = {label: x for label, x in self.terms.items() if label in kept}
        patterns = [x for x in self.patterns if x.label in kept]
        return Rules(terms, patterns, [x for x in self.built_ins if x in kept])

    def terms_anywhere(self, text: str) -> Matches:
        """With those that are inside tokens or markup."""
        parts = self._terms(text, finest_tokens(text)) if self.terms else []
        return Matches(*np.hstack([Matches.of(text, [], 0), *parts]))

    def split(
        self, text: str, starts: Sequence[int], found: Segmentation
    ) -> tuple[Segmentation, Values, Matches]:
        """With tokens that end where matches do, and no sentence's end inside a match.

        Also returns the column of matches, and every match, even one that lost to a longer one.
        The `starts` are those of the texts in `text`.
        """
        matches = longest(every := self._matches(text, starts, found))
        found = kept_whole(found, matches)
        return found, as_column(found.spans, matches, self.labels), every

    def on_tokens(
        self, text: str, starts: Sequence[int], found: Segmentation, words: Column | None = None
    ) -> Values:
        """The column for tokens that are to stay. A match takes every one that it touches."""
        matches = longest(self._matches(text, starts, found, words))
        return as_column(found.spans, longest(tokens_of(matches, found.spans)), self.labels)

    def column(self, sentences: Sequence[Sentence]) -> Values:
        """The same, for words without a text."""
        words = word_types([x.words for x in sentences]) if self.terms else None
        return self.on_tokens(*spelt_out(sentences), words)

    def _terms(self, text: str, found: Segmentation, words: Column | None = None) -> list[Matches]:
        lists = {self.labels.index(label): names for label, names in self.terms.items()}
        return list(term_matches(lists, text, found, words or words_in(text, found)))

    def _matches(
        self, text: str, starts: Sequence[int], found: Segmentation, words: Column | None = None
    ) -> Matches:
        number, parts = {x: n for n, x in enumerate(self.labels)}, [Matches.of(text, [], 0)]
        if self.patterns:
            from chaintag.rules.patterns import Budget

            ends = [*(x - len(BETWEEN_TEXTS) for x in starts[1:]), len(text)]
            bounds = list(zip(starts, ends, strict=True))
            budget = Budget(len(text), len(self.patterns))
            for own in self.patterns:
                parts.append(Matches.of(text, own.spans(text, bounds, budget), number[own.label]))
        if self.terms:
            parts += self._terms(text, found, words)
        parts += (Matches.of(text, y, number[x]) for x, y in built_in.find(self.built_ins, text))
        return Matches(*np.hstack(parts))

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
        _check_count(len(record.value("patterns", list)))
        for part in record.parts("patterns"):
            from chaintag.rules.patterns import Pattern  # which is slow to import

            patterns.append(Pattern(*(part.value(x, str) for x in ("label", "source", "flags"))))
        if not (rules := cls(terms, patterns, record.strings("built_in"))).labels:
            raise ValueError("its rules are empty")
        return rules


def _check_count(n_patterns: int) -> None:
    if n_patterns > MAX_PATTERNS:
        raise ValueError(f"rules have at most {MAX_PATTERNS:,} patterns; join some, or use terms")
