"""The one path from raw text to `Annotations`: batch, tokenize, score, decode."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise, repeat
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from chaintag._support.arrays import Integers, offsets_from
from chaintag._support.limits import MAX_SENTENCE_SCORES, MAX_TAGS, check_sentence_size
from chaintag._support.threads import map_ahead
from chaintag._support.unicode import exact
from chaintag.data import Batch
from chaintag.data.annotations import Annotations, MoreLayers, values_of
from chaintag.data.batch import MATCHES, Needs, document_bounds
from chaintag.data.column import Column
from chaintag.data.segmentation import BETWEEN_TEXTS, Segmentation, as_one_text
from chaintag.data.source import Values
from chaintag.data.token_columns import TokenColumns, shares_of
from chaintag.data.words import read, words_in
from chaintag.inference.decoding import DecodingOptions
from chaintag.inference.results import Results, Wanted
from chaintag.inference.streams import decode_batch, needs_of
from chaintag.models import Model
from chaintag.tokenizer import Tokenizer

_CHARACTERS_AT_A_TIME = 2**17
_SURELY_FITS = MAX_SENTENCE_SCORES // MAX_TAGS  # words in a sentence

# A text, one with its tokens, or None where input pauses.
Text: TypeAlias = str | tuple[str, Segmentation] | None
_Texts: TypeAlias = list[Any]  # texts, or else texts with their tokens
Annotated: TypeAlias = tuple[list[str], list[TokenColumns]]


class Joined(NamedTuple):
    """A batch of texts as one."""

    text: str
    shifts: Integers  # where each starts


@dataclass(slots=True)
class _Tokenized:
    texts: list[str]
    shifts: list[int]  # where each starts in the one text that they were split as
    segmentation: Segmentation
    words: Column  # as they are shown
    batch: Batch  # as models read them
    matches: Sequence[Integers]


class Annotator:
    """Texts go through as the paragraphs of one, which costs no more than a single text."""

    def __init__(
        self,
        tokenizer: Tokenizer,
        models: Sequence[Model],
        wanted: Wanted,
        options: DecodingOptions,
        more: MoreLayers | None = None,
    ) -> None:
        self._tokenizer, self._more = tokenizer, more
        self._models, self._wanted, self._options = models, wanted, options
        self._needs, self._n_tags = needs_of(models), max(len(x.layer.tags) for x in models)

    def annotate(self, texts: _Texts, threads: int | None) -> Annotated:
        tokenized = self._tokenized(texts, threads)
        return self._annotated(tokenized, self._decoded(tokenized.batch, threads))

    def stream(
        self, texts: Iterable[Text], threads: int | None, one_document: bool
    ) -> Iterator[Annotated]:
        """A batch at a time, lazily. With `one_document`, the texts are the pieces of one."""
        if (one_document and self._needs.documents) or self._wanted.is_random:
            return self._in_turn(_batches(texts), threads, one_document)
        return map_ahead(self.annotate, _batches(texts), self._workers(threads), threads)

    def stream_joined(
        self, texts: Iterable[list[str]], threads: int | None
    ) -> Iterator[tuple[Joined, Annotations]]:
        """For whole batches' arrays, with no Python step for each text and no random decoder."""

        def annotated(batch: Joined, threads: int | None) -> tuple[Joined, Annotations]:
            text, shifts = batch.text, batch.shifts.tolist()
            found = self._tokenizer.split_before_rules(text, shifts, threads)
            tokenized = self._with_words([], text, shifts, found)
            return batch, self._annotations(tokenized, self._decoded(tokenized.batch, threads))

        batches = chain.from_iterable(map(_joined_batches, texts))
        return map_ahead(annotated, batches, self._workers(threads), threads)

    def _workers(self, threads: int | None) -> int | None:
        return threads if all(model.scores_in_threads for model in self._models) else 1

    def _tokenized(self, texts: _Texts, threads: int | None) -> _Tokenized:
        if texts and isinstance(texts[0], tuple):
            texts, parts = map(list, zip(*texts, strict=True))
            text, shifts = as_one_text(texts)
            found = Segmentation.joined(parts, shifts) if parts[1:] else parts[0]
        else:
            text, shifts = as_one_text(texts)
            found = self._tokenizer.split_before_rules(text, shifts, threads)
        return self._with_words(texts, text, shifts, found)

    def _with_words(
        self, texts: list[str], text: str, shifts: list[int], found: Segmentation
    ) -> _Tokenized:
        columns: dict[str, Values] = {}
        matches: Sequence[Integers] = ()
        if rules := self._needs.rules:
            found, columns[MATCHES], matches = rules.split(exact(text), shifts, found)
        words = words_in(exact(text), found)
        batch = _batch_of(words, found, shifts, columns, self._needs, self._n_tags)
        return _Tokenized(texts, shifts, found, words, batch, matches)

    def _decoded(self, batch: Batch, threads: int | None) -> Results:
        runs = decode_batch(self._models, batch, self._options, self._wanted, threads)
        return runs[0] if len(runs) == 1 else Results.joined(runs)

    def _annotated(self, tokenized: _Tokenized, results: Results) -> Annotated:
        return tokenized.texts, shares_of(self._annotations(tokenized, results), tokenized.shifts)

    def _annotations(self, tokenized: _Tokenized, results: Results) -> Annotations:
        batch, layers = tokenized.batch, self._wanted.layers
        columns = list(map(values_of, layers, repeat(batch.types), results.tags))
        found = batch.markup, layers, columns, results.confidences, results.spans
        annotations = Annotations(tokenized.segmentation, tokenized.words, *found)
        annotations.matches = tokenized.matches
        if self._more:
            annotations.more, annotations.texts = self._more, tokenized.texts
        return annotations

    def _in_turn(
        self, batches: Iterable[_Texts | None], threads: int | None, one_document: bool
    ) -> Iterator[Annotated]:
        """For results that depend on earlier batches: random draws, and one document's mentions."""
        waiting: deque[_Tokenized] = deque()
        held: list[Batch] = []  # the sentences that are yet to be scored
        ready: list[Results] = []
        n_scored = 0
        for texts in chain(batches, [None]):
            if texts is not None:
                waiting.append(self._tokenized(texts, threads))
                held.append(waiting[-1].batch)
            if not held:
                continue
            batch, held = Batch.joined(held), []
            batch.first_sentence = n_scored
            if one_document and self._needs.documents:
                batch.documents = bounds = document_bounds(batch.offsets, [0])
                if texts is not None and len(bounds) > 1:  # its last part may go on
                    held = [batch.part(slice(*bounds[-2:].tolist()))]
                    batch = batch.part(slice(0, bounds.item(-2)))
            n_scored += len(batch.offsets) - 1
            results = Results.joined([*ready, self._decoded(batch, threads)])
            while waiting and (size := len(waiting[0].words)) <= results.n_words:
                yield self._annotated(waiting.popleft(), results.part(0, size))
                results = results.part(size, results.n_words)
            ready = [results]


def another_column(model: Model, annotations: Annotations) -> Column:
    """The model's values for the tokens of an earlier batch, which no rule may cut now."""
    (text, shifts), found = as_one_text(annotations.texts), annotations.segmentation
    rules = model.needs.rules
    columns = {MATCHES: rules.on_tokens(exact(text), shifts, found)} if rules else {}
    batch = _batch_of(annotations.words, found, shifts, columns, model.needs, len(model.layer.tags))
    runs = decode_batch([model], batch, DecodingOptions(), lambda x: x[0].tags("viterbi"), None)
    return values_of(model.layer, batch.types, np.concatenate(runs))


def _batch_of(
    words: Column,
    found: Segmentation,
    shifts: list[int],
    columns: dict[str, Values],
    needs: Needs,
    n_tags: int,
) -> Batch:
    if len(words) > _SURELY_FITS:
        check_sentence_size(found.longest(), n_tags)
    (types, markup), offsets = read(words), found.offsets
    batch = Batch(types, offsets, None, columns, markup=markup)
    if needs.columns:  # it will do only if they may be empty
        columns |= Batch.of(batch.words, n_tags, Needs(needs.columns)).columns
    if needs.documents and len(offsets) > 2:
        starts = found.spans[offsets[:-1], 0].searchsorted(shifts).tolist() if shifts[1:] else [0]
        batch.documents = document_bounds(offsets, starts)
    return batch


def _joined_batches(texts: list[str]) -> Iterator[Joined]:
    """Of like size."""
    shifts = offsets_from(np.fromiter(map(len, texts), np.int64, len(texts)) + len(BETWEEN_TEXTS))
    n_batches = max(1, round(shifts[-1] / _CHARACTERS_AT_A_TIME))
    cuts = shifts.searchsorted(np.linspace(0, shifts[-1], n_batches + 1)).tolist()
    for first, end in pairwise(dict.fromkeys(cuts)):
        yield Joined(BETWEEN_TEXTS.join(texts[first:end]), shifts[first:end] - shifts[first])


def _batches(texts: Iterable[Text]) -> Iterator[_Texts | None]:
    batch, size, are_split = list[Any](), 0, False
    for text in texts:
        if batch and (text is None or isinstance(text, tuple) != are_split):
            yield batch
            batch, size = [], 0
        if text is None:
            yield None
            continue
        batch.append(text)
        size += len(text[0] if (are_split := isinstance(text, tuple)) else text) + 2
        if size >= _CHARACTERS_AT_A_TIME:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
