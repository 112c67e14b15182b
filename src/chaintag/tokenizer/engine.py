"""The one tokenizer. Models differ only in the tables that its stages read.

Each character gets one of three boundaries: more of its word, a word's end or a sentence's end.

1. The text is put in its canonical form, and cut at white space into pre-tokens.
2. Each distinct pre-token is cut once: by its shape, and then by the `characters` model or by rule.
3. Lines and the words around full stops constrain the boundaries.
4. Within those constraints, the `gaps` model or else a rule finds the sentence ends.
5. Tokens are joined or cut further, where the corpus's were, and multiword tokens expand.
6. They are placed in the text as given, with its tags.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from chaintag._support.arrays import Array
from chaintag._support.threads import thread_map
from chaintag._support.unicode import PARAGRAPH_BREAK
from chaintag.data.batch import Matcher
from chaintag.data.segmentation import Segmentation, TokenSpans
from chaintag.tokenizer._adjusting import cut_further, rejoined
from chaintag.tokenizer._segmenter import Segmenter, by_characters
from chaintag.tokenizer._text import CodePoints
from chaintag.tokenizer.canonical import Canonical
from chaintag.tokenizer.character_model import CharacterModel
from chaintag.tokenizer.gap_model import GapModel
from chaintag.tokenizer.multiword import MultiwordExpander
from chaintag.tokenizer.rule_cutter import RuleCutter
from chaintag.tokenizer.rules import Rules
from chaintag.tokenizer.sentence_settings import SentenceSettings
from chaintag.tokenizer.word_settings import WordSettings

_PIECE = 2**16  # characters of a long text that are split at a time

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
    matcher: Matcher | None = None  # a model's rules, whose matches end tokens and join sentences

    def split(
        self, text: str, starts: Sequence[int] = (0,), threads: int | None = 1
    ) -> Segmentation:
        """It may be several texts with blank lines between, which start at those offsets."""
        found = self.split_before_rules(text, starts, threads)
        return self.matcher.split(text, starts, found)[0] if self.matcher else found

    def split_before_rules(
        self, text: str, starts: Sequence[int], threads: int | None
    ) -> Segmentation:
        if len(text) < 2 * _PIECE:
            found = self._split(text)
        else:  # no paragraph has a say in another
            cuts = [0]
            while blank := PARAGRAPH_BREAK.search(text, cuts[-1] + _PIECE):
                cuts.append(blank.end())
            pieces = list(map(slice, cuts, [*cuts[1:], None]))
            found = Segmentation.joined(
                thread_map(lambda x: self._split(text[x]), pieces, threads), cuts
            )
        return found if self.sentences else found.grouped(starts).without_empty()

    def _split(self, text: str) -> Segmentation:
        canonical = Canonical(text)
        codes = canonical.text
        found = self._segmenter.segment(codes)
        if self.parted_marks is not None:
            found = rejoined(codes, found, self.parted_marks)
        if self.span_edges is not None:
            found = cut_further(codes, found, by_characters(self.span_edges.chooser, codes))
        if self.expander is not None:
            found = self.expander.expand(codes, found)
        return canonical.as_given(found)

    def sentences_of(self, text: str, tokens: TokenSpans) -> Segmentation:
        """By rule, for a text that comes with its tokens."""
        codes = CodePoints(text.replace("\r\n", " \n").replace("\r", "\n"))
        return self._segmenter.in_sentences(codes, np.array(tokens, np.int64))

    def rules_beside(self, text: str, truth: Array) -> Rules:
        """Without the kinds that a corpus often breaks. `truth` has its text's own bits."""
        return self.rules.beside(self._segmenter.breaches(CodePoints(text), truth))

    @cached_property
    def cutter(self) -> RuleCutter:
        return RuleCutter(self.word_settings)

    @cached_property
    def _segmenter(self) -> Segmenter:
        rules = self.rules
        if self.characters is None:
            rules = replace(rules, overruled=rules.overruled | self.word_settings.overruled())
        characters, gaps = (x.chooser if x else None for x in (self.characters, self.gaps))
        return Segmenter(rules, self.cutter, characters, gaps)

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


# For texts with spans but no words: a span can be any run of words, but never a part of one.
FINEST = Tokenizer(word_settings=WordSettings(joiners="", parts_stops=True))
