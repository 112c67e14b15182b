"""Makes a tokenizer that cuts raw text as the corpus was cut."""

from dataclasses import replace

from chaintag._support.patterns import pattern
from chaintag.data.segmentation import Segmentation
from chaintag.tokenizer import FINEST, Tokenizer
from chaintag.tokenizer.character_model import CharacterModel
from chaintag.tokenizer.gap_model import GapModel, apart
from chaintag.tokenizer.multiword import MultiwordExpander
from chaintag.tokenizer.punctuation import parted_marks_of, parts_other_marks
from chaintag.tokenizer.running_text import RunningText, is_unspaced
from chaintag.tokenizer.sentence_settings import SentenceSettings, Survey
from chaintag.tokenizer.word_settings import word_settings_of
from chaintag.training.dataset import Dataset

_FEWEST_CUTS = 3  # fewer are slips of the mouse
_LINE_END = pattern(r"[\r\n]+")


def _fit(read: Dataset, base: Tokenizer | None, settings: SentenceSettings, seed: int) -> Tokenizer:
    found = replace(_of_words(read, base, settings, seed), sentences=read.splits_sentences)
    corpus = read.corpus
    if read.guessed_text or not read.text.is_split_at_spaces():
        return found
    marks = parted_marks_of(corpus.vocabulary, corpus.words)
    if marks is None and parts_other_marks(corpus.vocabulary, found.parted_marks or ""):
        return replace(found, parted_marks=None)
    if marks is None or found.parted_marks is not None:
        return found
    return replace(found, parted_marks=marks, span_edges=None, expander=None)


def _of_words(
    read: Dataset, base: Tokenizer | None, settings: SentenceSettings, seed: int
) -> Tokenizer:
    corpus, written, guessed = read.corpus, read.text, read.guessed_text
    if not (written.is_enough() or guessed) and is_unspaced(corpus.vocabulary, corpus.words):
        written = RunningText.of_script(corpus.batch.words)
    if base is None and not guessed:
        base = Tokenizer(word_settings=word_settings_of(corpus.vocabulary, corpus.words))
    found = (base or FINEST).knowing(settings)
    if written.is_enough() and len(written) >= len(guessed):
        return _learnt(written, found, seed)
    if guessed.n_cuts < _FEWEST_CUTS:
        return found
    return replace(
        found, span_edges=CharacterModel.train(*guessed.labelled(), seed, found.span_edges)
    )


def _learnt(written: RunningText, base: Tokenizer, seed: int) -> Tokenizer:
    text, truth = written.labelled()
    has_gaps = base.characters is None or base.gaps is not None
    expander = MultiwordExpander.train(written.sentences, seed)
    cut = apart(text, truth) if has_gaps else (text, truth)
    return Tokenizer(
        base.rules_beside(text, truth),
        characters=CharacterModel.train(*cut, seed, base.characters),
        gaps=GapModel.train(text, truth, seed, base.gaps) if has_gaps else None,
        expander=expander.over(base.expander) if expander else base.expander,
    )


class TokenizerTrainer:
    """Learns from the corpus when it is first used, and then from the untagged text that it splits.

    That text streams by once, so its abbreviations and capitals are put to use whenever its size
    has doubled.
    """

    def __init__(
        self, read: Dataset, base: Tokenizer | None, abbreviations: tuple[str, ...], seed: int
    ) -> None:
        self._read, self._base, self._abbreviations, self._seed = read, base, abbreviations, seed
        self.splits_sentences = read.splits_sentences
        self._first: Tokenizer | None = None  # from the corpus alone
        self._now: Tokenizer | None = None
        self._used = 0

    def split(self, text: str) -> Segmentation:
        """If a text is one sequence, each line is taken for a text."""
        self._now = self._now or self.tokenizer()
        self._survey.add(text)
        if self._survey.size > 2 * self._used:
            self._now, self._used = self.tokenizer(), self._survey.size
        starts = () if self._now.sentences else (x.end() for x in _LINE_END.finditer(text))
        return self._now.split(text, [0, *starts])

    def tokenizer(self) -> Tokenizer:
        if self._first is None:
            corpus = self._read.corpus
            self._survey = Survey(corpus.vocabulary, corpus.words, corpus.offsets)
            first = _fit(self._read, self._base, self._survey.settings(), self._seed)
            first = first.with_abbreviations(self._abbreviations)
            self._first = first.with_vocabulary(lambda: corpus.vocabulary)
        if not self._survey.size:
            return self._first
        return self._first.knowing(self._survey.settings(), overrides=True)
