"""Pretraining: read the pool, let any teacher learn and then label it, and train the student."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import Any

import numpy as np

from chaintag._support.arguments import seed_or_random, whole_number
from chaintag._support.arrays import offsets_from
from chaintag._support.files import FilePath
from chaintag._support.progress import Progress, counted
from chaintag._support.tables import as_rows, is_table
from chaintag.data import Document, Layer, Sentence
from chaintag.data.words import word_types
from chaintag.encoder import WordEncoder
from chaintag.encoder.learnt import sketch
from chaintag.encoder.word_encoder import BLOCK, MOST_DEPTH
from chaintag.formats import sentences_of
from chaintag.formats.standoff.records import is_pair
from chaintag.formats.untagged import untagged_sentences
from chaintag.models.neural.devices import usable_device
from chaintag.models.training_set import Labels, TrainingSet
from chaintag.tokenizer import Tokenizer
from chaintag.training.clusters.bigrams import Bigrams
from chaintag.training.clusters.sampling import find_clusters
from chaintag.training.dataset import Wanted, read_dataset
from chaintag.training.pretrain.checkpoints import Checkpoint
from chaintag.training.pretrain.descent import Setting
from chaintag.training.pretrain.distillation import Size, learns_tagged, train_student
from chaintag.training.pretrain.pool import Corpus, Pool
from chaintag.training.pretrain.table import choose_rows
from chaintag.training.pretrain.targets import read_targets
from chaintag.training.pretrain.teacher import Schedule, Teacher, fine_tune
from chaintag.training.pseudo_labels import Reservoir

_MOST_WIDTH = 1024
_WORDS_IN_ALL_EPOCHS, _EPOCH_RANGE = 10_000_000, (4, 30)
_WORDS_PER_CLUSTER, _CLUSTER_RANGE = 2000, (12, 200)


@dataclass(kw_only=True)
class Pretraining:
    """`Tagger.pretrain` says what each is."""

    corpora: Any
    untagged: Any
    untagged_words: int
    teacher: FilePath | None
    width: int
    depth: int
    epochs: int | None
    checkpoints: FilePath | None
    credit: str | None
    device: Any
    seed: int | None
    progress: Progress

    def __post_init__(self) -> None:
        self.untagged_words = whole_number("untagged_words", self.untagged_words, least=1)
        self.width = whole_number("width", self.width, least=BLOCK, most=_MOST_WIDTH)
        if self.width % BLOCK:
            raise ValueError(f"width must be a multiple of {BLOCK}, not {self.width}")
        self.depth = whole_number("depth", self.depth, least=1, most=MOST_DEPTH)
        if self.epochs is not None:
            self.epochs = whole_number("epochs", self.epochs, least=1)
        if not isinstance(self.teacher, str | os.PathLike | None):
            raise TypeError(f"teacher must be a hub name or a folder, not {self.teacher!r:.60}")
        if not isinstance(self.credit, str | None):
            raise TypeError(f"credit must be a string, not {self.credit!r:.60}")


def pretrain(given: Pretraining) -> WordEncoder:
    setting = Setting(usable_device(given.device), seed_or_random(given.seed), given.progress)
    teacher = None if given.teacher is None else Teacher(given.teacher)  # a wrong name shows now
    with ExitStack() as stack:
        folder = Path(given.checkpoints or stack.enter_context(tempfile.TemporaryDirectory()))
        pool, work, targets = read_pool(given, setting.seed), Checkpoint(folder), None
        folder.mkdir(parents=True, exist_ok=True)
        rows = choose_rows(pool, teacher.pieces() if teacher else None)
        if teacher is not None:
            work = fine_tune(teacher, pool, Schedule.brief(pool), work, setting)
            targets = stack.enter_context(read_targets(teacher, pool, work, setting))
        epochs = given.epochs or np.clip(_WORDS_IN_ALL_EPOCHS // len(pool.words), *_EPOCH_RANGE)
        size = Size(given.width, given.depth, int(epochs))
        student = train_student(pool, rows, targets, size, work, setting)
    has_clusters = given.untagged is not None and teacher is None  # as its last corpus
    corpora = pool.corpora[: len(pool.corpora) - has_clusters] if learns_tagged(pool) else []
    learnt = chain.from_iterable(map(pool.spelt, corpora))
    return student.compiled(rows.keys, given.credit, sketch(learnt))


def read_pool(given: Pretraining, seed: int) -> Pool:
    corpora = []
    for number, corpus in enumerate(_each_corpus(given.corpora), 1):
        read = counted(sentences_of(as_rows(corpus)), given.progress, f"Reading corpus {number}")
        try:
            corpora.append(read_dataset(read, Wanted()).corpus)
        except ValueError as error:
            raise type(error)(f"corpus {number}: {error}") from None
    untagged = [] if given.untagged is None else _sample_of_untagged(given)
    if untagged and given.teacher is None:
        corpora.append(_with_clusters(untagged, seed, given.progress))
        untagged = []
    if not (corpora or untagged):
        raise ValueError("there is nothing to learn from; give tagged corpora, or `untagged=` text")
    return Pool.of([*map(Corpus.of, corpora)], untagged)


def _each_corpus(corpora: Any) -> Iterable[Any]:
    """A path, or a run of sentences, texts or records, is one corpus."""
    if isinstance(corpora, str | os.PathLike | Document) or is_table(corpora):
        return [corpora]
    items = dropwhile(_is_empty, () if corpora is None else corpora)
    first = list(islice(items, 1))
    return [chain(first, items)] if any(map(_is_item, first)) else chain(first, items)


def _is_empty(value: Any) -> bool:
    return isinstance(value, list | tuple) and not value


def _is_item(value: Any) -> bool:
    if isinstance(value, Sentence | Document | Mapping) or is_pair(value):
        return True
    pair = value[0] if isinstance(value, list | tuple) and value else None
    is_word = isinstance(pair, list | tuple) and len(pair) == 2 and isinstance(pair[0], str)
    return is_word and not is_pair(pair)


def _sample_of_untagged(given: Pretraining) -> list[list[str]]:
    reservoir = Reservoir(given.untagged_words)
    sentences: Iterator[list[str]] = untagged_sentences(given.untagged, Tokenizer().split)
    for _ in reservoir.passing(counted(sentences, given.progress, "Reading untagged sentences")):
        pass
    if not (chosen := reservoir.sentences()):
        raise ValueError("`untagged=` has no sentence that fits in `untagged_words=`")
    return chosen


def _with_clusters(sentences: list[list[str]], seed: int, progress: Progress) -> TrainingSet:
    """With no teacher, a word's tag is its cluster."""
    bigrams, types = Bigrams.of(sentences), word_types(sentences)
    n_clusters = min(len(types) // _WORDS_PER_CLUSTER, len(bigrams.words), _CLUSTER_RANGE[1])
    if n_clusters < _CLUSTER_RANGE[0]:
        raise ValueError(
            f"without `teacher=`, `untagged=` needs {_CLUSTER_RANGE[0] * _WORDS_PER_CLUSTER:,} "
            f"words in distinct sentences, and it has {len(types):,}"
        )
    found = dict(
        zip(bigrams.words, find_clusters(bigrams, n_clusters, seed, progress), strict=True)
    )
    tags = np.array([found[word] for word in types.values], np.int32)[types.numbers]
    labels = Labels(Layer("cluster", tuple(map(str, range(n_clusters)))), tags)
    offsets = offsets_from([len(x) for x in sentences])
    return TrainingSet(
        [*types.values], types.numbers, offsets, np.arange(len(offsets)), [labels], {}
    )
