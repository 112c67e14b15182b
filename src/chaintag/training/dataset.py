"""From a stream of sentences to a `TrainingSet`, with what it has to say about them."""

import warnings
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from chaintag._support.arrays import Integers, offsets_from
from chaintag._support.limits import check_sentence_size
from chaintag.data import CorpusError, Sentence
from chaintag.data.batch import MATCHES, document_starts
from chaintag.data.edits import is_lemma
from chaintag.data.layer import EMPTY_CELL, UNNAMED
from chaintag.data.matching import columns_to_learn, gold_columns, input_values
from chaintag.data.nesting import WordSpan
from chaintag.data.schemes import AUTO
from chaintag.data.source import Schema, Source, Values, find_name
from chaintag.data.stand_ins import as_read
from chaintag.models.resources import NO_RESOURCES, Resources
from chaintag.models.training_set import Labels, TrainingSet, by_frequency
from chaintag.tokenizer.running_text import RunningText
from chaintag.training.inner_spans import InnerSpans, inner_spans_of, on_words
from chaintag.training.label_checks import check_common_words_are_labelled, first_impossible
from chaintag.training.label_reader import LabelReader
from chaintag.training.lemmas import lemma_labels
from chaintag.training.sequences import Texts, in_whole_texts, needs_whole_texts
from chaintag.training.unfinished import find_unfinished, without_unmarked


class Wanted(NamedTuple):
    """What to take from a corpus."""

    layers: Sequence[str] | None = None  # None for the sentences' tags
    columns: Sequence[str] = ()
    scheme: str | Mapping[str, str] = AUTO  # for all the layers, or by name
    may_lack_spans: bool = False
    sentences: bool | None = True  # whether texts are cut into those; None if the corpus decides
    unmarked: str = "keep"  # or "skip" or "auto": what becomes of the texts without spans
    resources: Resources = NO_RESOURCES  # for the model that checks those
    nested: bool = False  # whether to gather the inner spans


class Dataset(NamedTuple):
    """A corpus as it was read."""

    corpus: TrainingSet
    tagged: Integers  # its sentences, among all that have words
    text: RunningText  # as the corpus's makers split it
    guessed_text: RunningText  # as rules and spans split it
    splits_sentences: bool  # False if each text is one sequence
    summary: dict[str, Any]  # for the user
    inner: InnerSpans | None


def read_dataset(sentences: Iterable[Sentence], wanted: Wanted) -> Dataset:
    return _Reader(wanted, None).read(sentences)


def read_dev_set(
    sentences: Iterable[Sentence],
    like: TrainingSet,
    splits_sentences: bool,
    unmarked: str,
    nested: bool = False,
) -> Dataset:
    """With the layers and the columns of the training set."""
    names, unmarked = [x.layer.name for x in like.labels], "skip" if unmarked == "skip" else "keep"
    wanted = Wanted(names, list(like.columns), sentences=splits_sentences, unmarked=unmarked)
    return _Reader(wanted._replace(nested=nested), like).read(sentences)


class _Reader:
    def __init__(self, wanted: Wanted, like: TrainingSet | None) -> None:
        self._wanted, self._like = wanted, like
        self._names: list[str] = []  # as the first sentence with columns spells them
        self._labels = [LabelReader() for _ in wanted.layers or [UNNAMED]]
        self._lemmas: dict[int, Values] = {}  # by the number of their layer
        self._columns: dict[str, Values] = {name: [] for name in wanted.columns}
        self._first, self._text, self._guessed = Sentence([]), RunningText(), RunningText()
        self._adjustments: dict[int, Counter[str]] = {}  # of each stream of texts with spans
        self._places: list[tuple[Schema | None, int | None]] = []  # each sentence's file and line
        self._has_blank_cells = False
        self._inner: list[WordSpan] = []  # counted in the words of the whole corpus

    def read(self, sentences: Iterable[Sentence]) -> Dataset:
        numbers: dict[str, int] = defaultdict(count().__next__)
        stream, lengths, documents = array("i"), list[int](), []
        texts = Texts()
        for sentence, starts_document in document_starts(x for x in sentences if x.words):
            if starts_document:
                documents.append(len(lengths))
            self._add(sentence, len(lengths))
            texts.add(sentence, len(lengths), len(stream))
            if sentence.inner and self._wanted.nested:
                self._inner += ((a + len(stream), b + len(stream), x) for a, b, x in sentence.inner)
            own_words = map(as_read, sentence.words) if sentence.is_raw else sentence.words
            stream.fromlist(list(map(numbers.__getitem__, own_words)))
            lengths.append(len(sentence.words))
            if self._like is None and sentence.source is not None:
                self._note_source(sentence.source, sentence.words)
        offsets = offsets_from(lengths)
        if self._adjustments and len(self._labels) == 1 and not self._wanted.may_lack_spans:
            self._labels[0].check_has_spans()
        vocabulary, words = by_frequency(list(numbers), np.frombuffer(stream, np.int32))
        labels = [self._finished(n, vocabulary, words, offsets) for n in range(len(self._labels))]
        check_sentence_size(max(lengths), max(len(x.layer.tags) for x in labels))
        for name in (name for name, values in self._columns.items() if len(set(values)) < 2):
            if self._like is None and name != MATCHES:
                raise ValueError(f"the column {name!r} of `features=` is the same for every word")
        for own in labels if self._like is None else ():
            self._check_blanks(own, words, offsets)
        starts = np.array([*documents, len(lengths)])
        corpus = TrainingSet(vocabulary, words, offsets, starts, labels, self._columns)
        if (splits := self._wanted.sentences) is None:
            splits = not needs_whole_texts(corpus, texts)
        corpus = corpus if splits else in_whole_texts(corpus, texts)
        corpus = self._with_finished_annotation(corpus, offsets)
        has_label = np.any([x.tags >= 0 for x in corpus.labels], 0)
        is_tagged = np.logical_or.reduceat(has_label, corpus.offsets[:-1])
        if not is_tagged.any():
            raise ValueError("the dev corpus has none of the tags that were learnt")
        summary = self._summary(corpus, int(np.count_nonzero(~is_tagged)))
        tagged, given = np.flatnonzero(is_tagged), self._inner
        if not is_tagged.all():
            corpus, given = corpus.part(tagged), on_words(given, corpus.words_of(tagged))
        inner = self._inner_spans(corpus, given)
        return Dataset(corpus, tagged, self._text, self._guessed, splits, summary, inner)

    def _inner_spans(self, corpus: TrainingSet, given: list[WordSpan]) -> InnerSpans | None:
        """They lie in those of the sentences' tags."""
        columns, own = self._gold_columns(self._first), (None, self._first.tag_column)
        layer = next((n for n, column in enumerate(columns) if column in own), None)
        return None if layer is None else inner_spans_of(corpus, layer, given)

    def _note_source(self, source: Source, words: list[str]) -> None:
        if (adjustments := source.adjustments()) is not None:
            self._adjustments[id(adjustments)] = adjustments
        written = None if self._text.is_full else source.written()
        if written is not None and not written.is_of_words:
            if not written.is_guess:
                self._text.add(written, words)
            elif source.schema.tags is not None:
                self._guessed.add(written, words)

    def _add(self, sentence: Sentence, number: int) -> None:
        self._first = self._first if number else sentence
        for n, column in enumerate(self._gold_columns(sentence)):
            cells, name = sentence.cells(column), column or sentence.tag_column
            if not number and name and name in map(sentence.find, self._columns):
                cause = "which is to be predicted, so that new text will not have it"
                raise ValueError(f"`features=` has {name!r}, {cause}")
            if n in self._lemmas or (not number and is_lemma(self._layer_names()[n])):
                self._lemmas.setdefault(n, []).extend(None if x == EMPTY_CELL else x for x in cells)
                continue
            try:
                self._labels[n].add(cells, sentence, number)
            except ValueError as error:
                raise ValueError(f"column {name}: {error}" if name else error) from None
            if sentence.line is not None and (None in cells or EMPTY_CELL in cells):
                self._has_blank_cells = True
        self._places.append((sentence.schema, sentence.line))
        for name, values in self._columns.items():
            values += input_values(sentence, name, may_be_empty=True)

    def _gold_columns(self, sentence: Sentence) -> list[str | None]:
        layers, column = self._wanted.layers, sentence.tag_column
        if layers is None:
            if not self._names and column is not None:
                # A position is worth keeping only if it was chosen: other files have other widths.
                schema = sentence.schema
                is_name = not column.isdecimal() or (schema is not None and schema.chosen)
                self._names = [column if is_name else UNNAMED]
            return [None]
        columns = (columns_to_learn if self._like is None else gold_columns)(layers, sentence)
        self._names = self._names or [sentence.find(name) or name for name in layers]
        return columns

    def _layer_names(self) -> Sequence[str]:
        return self._names or self._wanted.layers or [UNNAMED]

    def _finished(
        self, n: int, vocabulary: list[str], words: Integers, offsets: Integers
    ) -> Labels:
        names = self._layer_names()
        if n in self._lemmas:
            like = self._like.labels[n].layer if self._like else None
            labels = lemma_labels(names[n], vocabulary, words, self._lemmas[n], like)
        elif self._like is not None:
            labels = self._labels[n].labels_like(self._like.labels[n].layer, offsets)
        else:
            is_shared = isinstance(self._wanted.scheme, str) and len(names) > 1
            labels = self._labels[n].labels(names[n], offsets, self._scheme(names[n]), is_shared)
        if labels is None:
            cause = f"the {'' if self._like is None else 'dev '}corpus has no tagged words"
            if columns := ", ".join(self._first.columns):
                cause += (
                    f" for {names[n]}; `column=` or `layers=` chooses among its columns: {columns}"
                )
            elif offsets[-1]:
                cause += "; if it should, check its format and column (`format=`, `column=`)"
            raise ValueError(cause)
        if self._like is None and (number := first_impossible(labels, offsets)) is not None:
            raise CorpusError(
                f"{self._place(number)}: no tags for the unlabelled "
                f"words would make this sentence legal in {labels.layer.scheme}"
            )
        return labels

    def _scheme(self, layer: str) -> str:
        names, scheme = self._layer_names(), self._wanted.scheme
        if isinstance(scheme, str):
            return scheme
        for name in (name for name in scheme if find_name(name, names) is None):
            raise ValueError(f"`scheme=` names {name!r}, but the layers are {', '.join(names)}")
        own = find_name(layer, scheme)
        return scheme[own] if own else AUTO

    def _check_blanks(self, labels: Labels, words: Integers, offsets: Integers) -> None:
        layer = labels.layer
        is_plain = self._scheme(layer.name) == AUTO and not (layer.edits or layer.scheme)
        if is_plain and self._has_blank_cells:  # in Python, None is no doubt
            check_common_words_are_labelled(labels, words, offsets)

    def _with_finished_annotation(self, corpus: TrainingSet, offsets: Integers) -> TrainingSet:
        """`offsets` are those of the sentences as they were read."""
        choice, how = self._wanted.unmarked, (bool(self._adjustments), self._wanted.resources)
        if choice == "skip":
            layers = (
                without_unmarked(corpus, x, *how) if x.layer.scheme else x for x in corpus.labels
            )
            return replace(corpus, labels=list(layers))
        for labels in (x for x in corpus.labels if x.layer.scheme and choice == AUTO):
            if (found := find_unfinished(corpus, labels, *how)) is None:
                continue
            number = int(np.searchsorted(offsets, found.word, side="right")) - 1
            words = (
                corpus.vocabulary[x] for x in corpus.words[found.word : offsets[number + 1]][:6]
            )
            unit = "text" if found.by_text else "sentence"
            message = (
                f"{self._place(number)}: this {unit} and many others have no spans in "
                f"{labels.layer.name}, as if nobody had labelled them (see "
                f"{' '.join(words)!r:.60}). To judge by the rest, {found.missed:.0%} of all spans "
                "are missing, so a model would learn to miss them. Finish or remove those "
                f"{unit}s, or pass `unmarked=` skip to leave out all that have no spans. If they "
                "truly have none, pass `unmarked=` keep"
            )
            if found.is_sure and self._scheme(labels.layer.name) == AUTO:
                raise CorpusError(message)
            warnings.warn(message, stacklevel=2)
        return corpus

    def _place(self, number: int) -> str:
        schema, line = self._places[number]
        if schema and line:
            return f"{schema.file}, {schema.unit} {line}"
        if self._adjustments:  # each text has a schema of its own
            return f"text {len({id(x) for x, _ in self._places[: number + 1]}) - 1}"
        return f"sentence {number}"

    def _summary(self, corpus: TrainingSet, n_untagged: int) -> dict[str, Any]:
        first = self._first
        read = [x or first.tag_column for x in self._gold_columns(first)]
        numbering = first.source.numbering() if first.source else ()
        used = {*read, *map(first.find, self._columns), *numbering}
        return {
            "sentences": len(corpus.offsets) - 1,
            "untagged_sentences": n_untagged,
            "words": len(corpus.words),
            **(
                {"texts": dict(sum(self._adjustments.values(), Counter[str]()))}
                if self._adjustments
                else {}
            ),
            "unused_columns": [
                name for name, x in first.columns.items() if name not in used and any(x)
            ],
            "layers": {
                labels.layer.name: {
                    "column": column,
                    "unlabelled_words": int(np.count_nonzero(labels.tags < 0)),
                    "mended_tags": labels.n_repaired,
                }
                for labels, column in zip(corpus.labels, read, strict=True)
            },
        }
