"""The one tokenizer. Models differ only in the tables that its stages read.

Each character gets one of three boundaries: more of its word, a word's end or a sentence's end.

1. The text is put in NFC with LF line ends, and cut at white space into pre-tokens.
2. Each distinct pre-token is cut once: by its shape, and then by the `characters` model or by rule.
3. Lines and the words around full stops constrain the boundaries.
4. Within those constraints, the `gaps` model or else a rule finds the sentence ends.
5. Tokens are joined or cut further, where the corpus's were, and multiword tokens expand.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from chaintag._support.arrays import Array, Integers
from chaintag._support.unicode import PARAGRAPH_BREAK
from chaintag.data.segmentation import Segmentation, TokenSpans
from chaintag.tokenizer._pretokens import sentences_by_rule, tokens_of
from chaintag.tokenizer.canonical import canonical, moved_back
from chaintag.tokenizer.character_model import CharacterModel
from chaintag.tokenizer.characters import CLOSERS, STOPS
from chaintag.tokenizer.constraints import MORE_WORD, WORD_END
from chaintag.tokenizer.gap_model import GapModel, describe
from chaintag.tokenizer.multiword import MultiwordExpander
from chaintag.tokenizer.pretokens import PretokenCache
from chaintag.tokenizer.punctuation import rejoined
from chaintag.tokenizer.rule_cutter import RuleCutter
from chaintag.tokenizer.rules import Rules
from chaintag.tokenizer.sentence_settings import SentenceSettings
from chaintag.tokenizer.word_settings import WordSettings

Split: TypeAlias = Callable[[str], Segmentation]


@dataclass(frozen=True)
class Tokenizer:
    rules: Rules = Rules()  # noqa: RUF009
    word_settings: WordSettings = WordSettings()  # noqa: RUF009  # if nothing was learnt
    characters: CharacterModel | None = None  # without `gaps` it reads whole texts, and is all
    gaps: GapModel | None = None
    parted_marks: str | None = None  # if not None, words keep all their punctuation but these
    span_edges: CharacterModel | None = None  # cuts words further, as the corpus's spans did
    expander: MultiwordExpander | None = None
    sentences: bool = True  # False if each text is one sequence

    def split(self, text: str, starts: Sequence[int] = (0,)) -> Segmentation:
        """It may be several texts with blank lines between, which start at those offsets."""
        text, origins = canonical(text)
        found = self._segmented(text)
        if self.parted_marks is not None:
            found = rejoined(text, found, self.parted_marks)
        if self.span_edges is not None:
            finer = self.span_edges.boundaries(text)
            found, _ = found.cut_at(np.flatnonzero((finer[:-1] > MORE_WORD) & (finer[1:] != 0)))
        if self.expander is not None:
            found = self.expander.expand(text, found)
        found = found if origins is None else moved_back(found, origins)
        return found if self.sentences else found.grouped(starts).without_empty()

    def _segmented(self, text: str) -> Segmentation:
        if self.characters is not None and self.gaps is None:
            return Segmentation(*tokens_of(self.characters.boundaries(text)))
        pretokens, allowed = self._cache.read(text), self._rules.in_context(text)
        pretokens.constrain(allowed)
        if self.gaps is not None:
            self.gaps.decide(pretokens, allowed)
            return Segmentation(*tokens_of(pretokens.boundaries))
        pretokens.boundaries[pretokens.ends[pretokens.paragraphs[1:] - 1]] = WORD_END
        return _in_sentences(text, tokens_of(pretokens.boundaries)[0], allowed)

    def sentences_of(self, text: str, tokens: TokenSpans) -> Segmentation:
        """By rule, for a text that comes with its tokens."""
        spans = np.array(tokens, np.int64).reshape(-1, 2)
        return _in_sentences(text, spans, self.rules.in_context(text))

    @cached_property
    def cutter(self) -> RuleCutter:
        return RuleCutter(self.word_settings)

    @cached_property
    def _rules(self) -> Rules:
        if self.characters is not None:
            return self.rules
        return replace(self.rules, overruled=self.rules.overruled | self.word_settings.overruled())

    @cached_property
    def _cache(self) -> PretokenCache:
        if self.characters is None:
            return PretokenCache(self._rules, self.cutter.boundaries)
        return PretokenCache(self._rules, self.characters.boundaries, describe)

    def knowing(self, settings: SentenceSettings, overrides: bool = False) -> "Tokenizer":
        """What it knows already holds, unless the new `overrides` it."""
        old = self.rules.settings
        settings = settings.over(old) if overrides else old.over(settings)
        return replace(self, rules=replace(self.rules, settings=settings))

    def with_abbreviations(self, entries: Sequence[str]) -> "Tokenizer":
        if entries and self.characters is not None and self.gaps is None:
            raise ValueError("this model's tokenizer takes no `abbreviations=`; train it again")
        given = SentenceSettings(given=tuple(entries))
        return self.knowing(given, overrides=True) if entries else self

    def with_vocabulary(self, vocabulary: Callable[[], Sequence[str]]) -> "Tokenizer":
        """The model's, which shows whether a hyphen at a line's end parts one word or joins two."""
        return replace(self, rules=replace(self.rules, vocabulary=vocabulary))


def _in_sentences(text: str, spans: Integers, allowed: Array) -> Segmentation:
    breaks = [match.start() for match in PARAGRAPH_BREAK.finditer(text)]
    return Segmentation(spans, sentences_by_rule(text, spans, allowed, breaks, STOPS, CLOSERS))


# For texts with spans but no words: a span can be any run of words, but never a part of one.
FINEST = Tokenizer(word_settings=WordSettings(joiners="", parts_stops=True))
