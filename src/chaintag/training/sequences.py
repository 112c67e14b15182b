"""What one sequence of a corpus is: a sentence, a whole text, or a piece of a very long one."""

import math
import string
from dataclasses import replace

import numpy as np

from chaintag._support.arrays import Integers
from chaintag._support.limits import MAX_SENTENCE_WORDS, check_sentence_size
from chaintag.data import Sentence
from chaintag.data.marks import OUTSIDE_TAGS
from chaintag.data.passage import Excerpt
from chaintag.data.pieces import training_pieces
from chaintag.data.source import NO_VALUE
from chaintag.data.spans import Spans
from chaintag.formats.standoff.sentences import text_cut_into
from chaintag.models.training_set import Labels, TrainingSet
from chaintag.tokenizer import FINEST
from chaintag.tokenizer.characters import CLOSERS, STOPS

SHARE_OF_CHUNKS = 0.7  # of the words, that names never cover

_LONGEST_SHARE = 0.05  # of the words, in one sequence
_SAMPLE_WORDS = 3000  # of sequences given as words, in which sentence ends are guessed
_LARGE_SHARE = 0.25  # so much is no chance, however small the corpus
_CROSSING_NAMES, _CROSSING_FIELDS = 0.05, 0.01  # of the spans: among other words; side by side
_FEWEST_OF_A_TYPE = 10
_CUT_RECORDS = 0.02
_SHARE_OF_RECORDS, _FEWEST_FIELDS = 0.98, 3  # of their words that lie in fields; in each
_DISTINCT_FIELDS = 0.75  # of a record's spans, whose type it has not had before
_FIELD_WORDS = 1.3  # the mean length of a run of one part of speech is less

_PUNCTUATION = string.punctuation + STOPS + CLOSERS + "«“‘–—"


class Texts:
    """Where a corpus's texts with spans were cut into sentences."""

    def __init__(self) -> None:
        self.later: list[int] = []  # the sentences that continue the text of the one before
        self.joints: list[int] = []  # the words that would start a sentence, but for a span
        self.are_all = True  # False if some sequences were given as words
        self._last_text: object = None

    def add(self, sentence: Sentence, number: int, first_word: int) -> None:
        text = text_cut_into(sentence)
        if isinstance(source := sentence.source, Excerpt):
            self.joints += (first_word + n for n in source.joints)
        if text is None:
            self.are_all = False
        elif text is self._last_text:
            self.later.append(number)
        self._last_text = text

    def offsets(self, corpus: TrainingSet) -> Integers:
        return np.delete(corpus.offsets, np.array(self.later, np.int64))


def in_enough_sequences(corpus: TrainingSet) -> TrainingSet:
    """Cuts a few very long ones into many, as jackknifing and calibration hold out whole ones."""
    if not corpus.labels or np.diff(corpus.offsets).max() <= _LONGEST_SHARE * len(corpus.words):
        return corpus
    pieces = training_pieces(corpus.offsets, [(x.tags, x.layer.legal) for x in corpus.labels])
    return _with_offsets(corpus, np.union1d(corpus.offsets, pieces))


def in_whole_texts(corpus: TrainingSet, texts: Texts) -> TrainingSet:
    offsets = texts.offsets(corpus)
    check_sentence_size(int(np.diff(offsets).max()), max(len(x.layer.tags) for x in corpus.labels))
    return _with_offsets(corpus, offsets)


def _with_offsets(corpus: TrainingSet, offsets: Integers) -> TrainingSet:
    documents = np.unique(np.searchsorted(offsets, corpus.offsets[corpus.documents]))
    return replace(corpus, offsets=offsets, documents=documents)


def needs_whole_texts(corpus: TrainingSet, texts: Texts) -> bool:
    """Whether guessed sentence ends often cut a layer's spans, or cut records of fields."""
    offsets = texts.offsets(corpus)
    if np.diff(offsets).max() > MAX_SENTENCE_WORDS:
        return False
    ends = np.append(corpus.offsets[np.array(texts.later, np.int64)], texts.joints)
    weight = 1.0  # how many of the corpus's ends each of those stands for
    if not (texts.are_all or len(ends)):
        ends, weight = _guessed_ends(corpus)
    ends = np.sort(ends).astype(np.int64)
    n_cut = len(np.unique(np.searchsorted(offsets, ends, side="right")))
    are_cut = n_cut > 0 and _is_common(n_cut, (len(offsets) - 1) / weight, _CUT_RECORDS)
    is_word = np.array([bool(x.strip(_PUNCTUATION)) for x in corpus.vocabulary])[corpus.words]
    before = np.append(0, is_word.cumsum())
    for labels in (x for x in corpus.labels if x.layer.edits is None):
        spans = _spans_of(labels, offsets)
        sizes = before[spans.last + 1] - before[spans.first]  # without punctuation
        if not sizes.any() or (labels.layer.scheme is None and _are_parts_of_speech(sizes)):
            continue
        are_dense = sizes.sum() > SHARE_OF_CHUNKS * before[-1]
        least = _CROSSING_FIELDS if are_dense else _CROSSING_NAMES
        if len(ends) and _are_crossed(spans, ends, weight, least):
            return True
        are_records = (
            sizes.sum() > _SHARE_OF_RECORDS * before[-1]
            and len(sizes) >= _FEWEST_FIELDS * (len(offsets) - 1)
            and is_word[offsets[1:] - 1].mean() > 0.5  # unlike sentences, with their full stops
            and (labels.layer.scheme is not None or sizes.mean() >= _FIELD_WORDS)
        )
        if ((are_dense and are_cut) or are_records) and _are_distinct(spans, offsets):
            return True
    return False


def _is_common(n: int, total: float, least_share: float) -> bool:
    """Beyond chance: it must be so even if the count is two standard deviations too high."""
    return n >= _LARGE_SHARE * total or n - 2 * math.sqrt(n) >= least_share * total


def _spans_of(labels: Labels, offsets: Integers) -> Spans:
    """Without a scheme, each run of one tag is a span."""
    layer, tags = labels.layer, labels.tags
    if layer.scheme is not None:
        return layer.spans.find(tags, offsets)
    is_edge = np.diff(tags, prepend=-2, append=-2) != 0
    is_edge[offsets] = True
    bounds = np.flatnonzero(is_edge)
    is_inside = np.array([x not in (*OUTSIDE_TAGS, NO_VALUE, layer.blank) for x in layer.tags])
    kept = np.append(is_inside, False)[tags[bounds[:-1]]]
    return Spans(bounds[:-1][kept], bounds[1:][kept] - 1, tags[bounds[:-1][kept]])


def _are_parts_of_speech(sizes: Integers) -> bool:
    """Their runs are short, and punctuation has tags of its own."""
    return bool(not sizes.all() and sizes[sizes > 0].mean() < _FIELD_WORDS)


def _are_crossed(spans: Spans, ends: Integers, weight: float, least_share: float) -> bool:
    """Many of all the spans, or a large share of one type's."""
    first, last = (np.searchsorted(ends, x, side="right") for x in spans[:2])
    n_crossing, n_all = np.bincount(spans.label, first < last), np.bincount(spans.label) / weight
    return _is_common(int(n_crossing.sum()), float(n_all.sum()), least_share) or bool(
        (n_crossing >= np.maximum(_FEWEST_OF_A_TYPE, _LARGE_SHARE * n_all)).any()
    )


def _are_distinct(spans: Spans, offsets: Integers) -> bool:
    """Unlike chunks, few fields come twice in one sequence."""
    owners = np.searchsorted(offsets, spans.first, side="right")
    n_distinct = len(np.unique(owners * (int(spans.label.max()) + 1) + spans.label))
    return n_distinct >= _DISTINCT_FIELDS * len(owners)


def _guessed_ends(corpus: TrainingSet) -> tuple[Integers, float]:
    """The words inside a sample of sequences that would start a sentence, and each one's weight."""
    vocabulary, offsets = corpus.vocabulary, corpus.offsets
    stops = tuple(STOPS)
    may_end = np.array([x.rstrip(CLOSERS).endswith(stops) for x in vocabulary])[corpus.words]
    may_end[offsets[1:] - 1] = False
    doubtful = np.flatnonzero(np.logical_or.reduceat(may_end, offsets[:-1]))
    if not len(doubtful):
        return doubtful, 1.0
    n_words = int(np.diff(offsets)[doubtful].sum())
    pieces, tokens, places, size = [], [], list[int](), 0
    for n in doubtful[:: -(-n_words // _SAMPLE_WORDS)].tolist():
        first, end = int(offsets[n]), int(min(offsets[n + 1], offsets[n] + _SAMPLE_WORDS))
        places += range(first, end)
        for k, word in enumerate(vocabulary[x] for x in corpus.words[first:end].tolist()):
            pieces += ["\n\n" if not k else " " * bool(word.strip(f"{STOPS}{CLOSERS},;:")), word]
            size += len(pieces[-2]) + len(word)
            tokens.append((size - len(word), size))
    starts = _sentence_starts("".join(pieces), tokens)
    return np.setdiff1d(np.array(places)[starts], offsets), n_words / len(places)


def _sentence_starts(text: str, tokens: list[tuple[int, int]]) -> Integers:
    """The tokens at which the rules start one."""
    starts = [spans[0][0] for spans in FINEST.split(text)]
    return np.flatnonzero(np.isin([start for start, _ in tokens], starts))
