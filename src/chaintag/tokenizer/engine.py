"""How a tagger splits raw text, which follows how its corpus was split."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise

from chaintag._support.patterns import pattern
from chaintag.models.training_set import TrainingSet
from chaintag.storage import Record
from chaintag.storage.record import Fields
from chaintag.tokenizer import RuleCutter, Split, TokenSpans
from chaintag.tokenizer.canonical import split_canonically
from chaintag.tokenizer.character_model import CharacterModel
from chaintag.tokenizer.learnt import LearntModels
from chaintag.tokenizer.multiword import MultiwordExpander
from chaintag.tokenizer.places import grouped, without_empty
from chaintag.tokenizer.punctuation import parted_marks_of, parts_other_marks, rejoined
from chaintag.tokenizer.rules import Rules
from chaintag.tokenizer.running_text import RunningText, is_unspaced
from chaintag.tokenizer.sentence_settings import SentenceSettings, abbreviation
from chaintag.tokenizer.word_settings import FINEST, JOINERS, WordSettings, word_settings_of

_FEWEST_CUTS = 3  # fewer are slips of the mouse
_LINE_END = pattern(r"[\r\n]+")


@dataclass(frozen=True)
class Tokenizer:
    learnt: LearntModels | CharacterModel | None = None  # the latter is from a file of version 1
    habits: WordSettings = WordSettings()  # noqa: RUF009  # for the rules, if nothing was learnt
    edges: CharacterModel | None = None  # cuts words further, as the corpus's spans did
    conventions: Rules = Rules()  # noqa: RUF009
    contractions: MultiwordExpander | None = None
    parted_marks: str | None = None  # if not None, words keep all their punctuation but these
    sentences: bool = True  # False if each text is one sequence

    @classmethod
    def of(
        cls, corpus: TrainingSet, base: "Tokenizer | None", usage: SentenceSettings, seed: int
    ) -> "Tokenizer":
        found = cls._of_words(corpus, base, usage, seed)
        found = replace(found, sentences=corpus.splits_sentences)
        if corpus.guessed_text or not corpus.text.is_split_at_spaces():
            return found
        marks = parted_marks_of(corpus.vocabulary, corpus.words)
        if marks is None and parts_other_marks(corpus.vocabulary, found.parted_marks or ""):
            return replace(found, parted_marks=None)
        if marks is None or found.parted_marks is not None:
            return found
        return replace(found, parted_marks=marks, edges=None, contractions=None)

    @classmethod
    def _of_words(
        cls, corpus: TrainingSet, base: "Tokenizer | None", usage: SentenceSettings, seed: int
    ) -> "Tokenizer":
        written, guessed = corpus.text, corpus.guessed_text
        if not (written.is_enough() or guessed) and is_unspaced(corpus.vocabulary, corpus.words):
            written = RunningText.of_script(corpus.batch.words)
        found = base or cls(
            None, FINEST if guessed else word_settings_of(corpus.vocabulary, corpus.words)
        )
        if written.is_enough() and len(written) >= len(guessed):
            (text, truth), earlier = written.labelled(), found.learnt
            own = MultiwordExpander.train(written.sentences, seed)
            return cls(
                CharacterModel.train(text, truth, seed, earlier)
                if isinstance(earlier, CharacterModel)
                else LearntModels.train(text, truth, seed, earlier),
                conventions=found.knowing(usage).conventions.beside(text, truth),
                contractions=own.over(found.contractions) if own else found.contractions,
            )
        if guessed.n_cuts >= _FEWEST_CUTS:
            found = replace(
                found, edges=CharacterModel.train(*guessed.labelled(), seed, found.edges)
            )
        return found.knowing(usage)

    def knowing(self, usage: SentenceSettings, overrides: bool = False) -> "Tokenizer":
        """What it knows already holds, unless the new `overrides` it."""
        old = self.conventions.usage
        usage = usage.over(old) if overrides else old.over(usage)
        return replace(self, conventions=replace(self.conventions, usage=usage))

    def with_abbreviations(self, entries: Sequence[str]) -> "Tokenizer":
        if entries and isinstance(self.learnt, CharacterModel):
            raise ValueError("this model's splitter takes no `abbreviations=`; train it again")
        return (
            self.knowing(SentenceSettings(given=tuple(entries)), overrides=True)
            if entries
            else self
        )

    def with_words(self, words: Callable[[], Sequence[str]]) -> "Tokenizer":
        """The model's, which show whether a hyphen at a line's end parts one word or joins two."""
        return replace(self, conventions=replace(self.conventions, words=words))

    @classmethod
    def from_records(cls, shared: Record, learnt: Fields | None) -> "Tokenizer":
        habits, edges, conventions = WordSettings(), shared.optional("edges", dict), Rules()
        if shared.optional("habits", dict) is not None:
            own = shared.part("habits")
            lists = (tuple(filter(None, own.strings(name))) for name in WordSettings._fields[1:4])
            joiners = "".join(x for x in JOINERS if x in own.value("joiners", str))
            flags = own.value("handles", bool), own.optional("parts_stops", bool) is not False
            habits = WordSettings(joiners, next(lists), next(lists), next(lists), *flags)
        if shared.optional("conventions", dict) is not None:
            own = shared.part("conventions")
            usage = SentenceSettings(
                *(tuple(own.strings(name)) for name in SentenceSettings._fields)
            )
            list(map(abbreviation, usage.abbreviations + usage.given))
            fused = own.strings("fused") if own.optional("fused", list) else ()
            conventions = Rules(usage, frozenset(own.strings("overruled")), frozenset(fused))
        contractions = shared.optional("contractions", dict)
        kind = LearntModels if learnt and "cutter" in learnt else CharacterModel
        return cls(
            None if learnt is None else kind.from_record(Record(learnt)),
            habits,
            None if edges is None else CharacterModel.from_record(Record(edges)),
            conventions,
            None if contractions is None else MultiwordExpander.from_record(Record(contractions)),
            shared.optional("parted_marks", str),
            shared.optional("sentences", bool) is not False,
        )

    def shared_fields(self) -> Fields:
        own = self.conventions
        return {
            "habits": _as_fields(self.habits),
            "edges": self.edges and self.edges.fields(),
            "conventions": _as_fields(own.usage)
            | {"overruled": sorted(own.overruled), "fused": sorted(own.fused)},
            "contractions": self.contractions and self.contractions.fields(),
            "parted_marks": self.parted_marks,
            "sentences": self.sentences,
        }

    @cached_property
    def _split(self) -> Split:
        if isinstance(self.learnt, LearntModels):
            return self.learnt.under(self.conventions)
        if self.learnt is not None:
            return self.learnt.split
        return RuleCutter(self.habits, self.conventions).split_as_given

    def split(self, text: str) -> list[TokenSpans]:
        return list(self._sequences(split_canonically(self._words, text), [0]))

    def places(self, text: str, starts: Sequence[int] = (0,)) -> Sequence[TokenSpans]:
        """Faster than `split`, for those who need not know which words make up one token.

        It may be several texts, with blank lines between, which start at those offsets.
        """
        split = self._words if self.contractions and self.contractions.expands else self._tokens
        return self._sequences(split_canonically(split, text), starts)

    def split_records(self, text: str) -> list[TokenSpans]:
        """For a mass of text. If a text is one sequence, each line is taken for one."""
        starts = () if self.sentences else (x.end() for x in _LINE_END.finditer(text))
        return list(self._sequences(split_canonically(self._words, text), [0, *starts]))

    def _tokens(self, text: str) -> Sequence[TokenSpans]:
        sentences = self._split(text)
        if self.parted_marks is not None:
            sentences = rejoined(text, sentences, self.parted_marks)
        return sentences if self.edges is None else _cut(sentences, self.edges.split(text))

    def _words(self, text: str) -> Sequence[TokenSpans]:
        sentences = self._tokens(text)
        return self.contractions.expand(text, list(sentences)) if self.contractions else sentences

    def _sequences(
        self, sentences: Sequence[TokenSpans], starts: Sequence[int]
    ) -> Sequence[TokenSpans]:
        return sentences if self.sentences else without_empty(grouped(sentences, starts))


def _cut(sentences: Sequence[TokenSpans], finer: list[TokenSpans]) -> list[TokenSpans]:
    cuts = [end for (_, end), (start, _) in pairwise(chain.from_iterable(finer)) if end == start]

    def parts(start: int, end: int) -> TokenSpans:
        inner = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
        return list(pairwise([start, *inner, end]))

    return [[part for token in tokens for part in parts(*token)] for tokens in sentences]


def _as_fields(values: WordSettings | SentenceSettings) -> Fields:
    return {name: list(x) if type(x) is tuple else x for name, x in values._asdict().items()}
