"""Makes a tokenizer that cuts raw text as the corpus was cut."""

from dataclasses import replace

from chaintag._support.patterns import pattern
from chaintag.data.segmentation import Segmentation
from chaintag.models.training_set import TrainingSet
from chaintag.tokenizer import FINEST, Tokenizer
from chaintag.tokenizer.character_model import CharacterModel
from chaintag.tokenizer.gap_model import GapModel, apart
from chaintag.tokenizer.multiword import MultiwordExpander
from chaintag.tokenizer.punctuation import parted_marks_of, parts_other_marks
from chaintag.tokenizer.running_text import RunningText, is_unspaced
from chaintag.tokenizer.sentence_settings import SentenceSettings, Survey
from chaintag.tokenizer.word_settings import word_settings_of

_FEWEST_CUTS = 3  # fewer are slips of the mouse
_LINE_END = pattern(r"[\r\n]+")


def fit_tokenizer(
    corpus: TrainingSet, base: Tokenizer | None, settings: SentenceSettings, seed: int
) -> Tokenizer:
    found = replace(_of_words(corpus, base, settings, seed), sentences=corpus.splits_sentences)
    if corpus.guessed_text or not corpus.text.is_split_at_spaces():
        return found
    marks = parted_marks_of(corpus.vocabulary, corpus.words)
    if marks is None and parts_other_marks(corpus.vocabulary, found.parted_marks or ""):
        return replace(found, parted_marks=None)
    if marks is None or found.parted_marks is not None:
        return found
    return replace(found, parted_marks=marks, span_edges=None, expander=None)


def _of_words(
    corpus: TrainingSet, base: Tokenizer | None, settings: SentenceSettings, seed: int
) -> Tokenizer:
    written, guessed = corpus.text, corpus.guessed_text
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
        base.rules.beside(text, truth),
        characters=CharacterModel.train(*cut, seed, base.characters),
        gaps=GapModel.train(text, truth, seed, base.gaps) if has_gaps else None,
        expander=expander.over(base.expander) if expander else base.expander,
    )


class OnlineTokenizer:
    """Tokenizes untagged text, and learns its abbreviations and capitals meanwhile.

    The text streams by once, so what it shows is put to use whenever its size has doubled.
    """

    def __init__(self, tokenizer: Tokenizer, survey: Survey) -> None:
        self._first = self._now = tokenizer
        self._survey, self._used = survey, 0

    def split(self, text: str) -> Segmentation:
        """If a text is one sequence, each line is taken for a text."""
        self._survey.add(text)
        if self._survey.size > 2 * self._used:
            self._now, self._used = self.tokenizer(), self._survey.size
        starts = () if self._now.sentences else (x.end() for x in _LINE_END.finditer(text))
        return self._now.split(text, [0, *starts])

    def tokenizer(self) -> Tokenizer:
        if not self._survey.size:
            return self._first
        return self._first.knowing(self._survey.settings(), overrides=True)
