"""The one path from raw text to `Document`s: batch, tokenize, score, decode."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import NamedTuple, TypeAlias

import numpy as np

from chaintag._support.arrays import Floats, Integers
from chaintag.chain import Chain
from chaintag.data import Batch, Document, Layer
from chaintag.data.batch import document_bounds
from chaintag.data.segmentation import Segmentation
from chaintag.data.tokens import Annotations, BySentence, TokenColumns
from chaintag.inference.decoding import Decoding, DecodingOptions, confidences_of
from chaintag.inference.streams import decode_batch, needs_of
from chaintag.models import Model
from chaintag.tokenizer import Tokenizer

_CHARACTERS_AT_A_TIME = 2**17
_BETWEEN = "\n\n"
_MOST_TAGS_TO_KEEP = 64  # with more, the scores take more memory than the tokens would

# A text, one with its tokens, or None where input pauses.
Text: TypeAlias = str | tuple[str, Segmentation] | None


class TextEntity(NamedTuple):
    text: str
    label: str
    start: int
    end: int  # exclusive
    probability: float


def with_tags(layers: Sequence[Layer], is_stream: bool, decodings: list[Decoding]) -> Annotations:
    """The first layer's scores are kept until its confidences are asked for, if they are small or
    the texts are the pieces of a stream, which nobody keeps.
    """
    tags, first = [x.tags("viterbi") for x in decodings], decodings[0]
    later = partial(_confidences, first.chain, tags[0])
    may_wait = is_stream or len(layers[0].tags) <= _MOST_TAGS_TO_KEEP
    return Annotations(layers, first.batch.words, tags, later if may_wait else later())


def _confidences(chain: Chain, tags: Integers) -> Floats:
    return confidences_of(chain.marginals(), tags)


def with_entities(decoder: str, decodings: list[Decoding]) -> Annotations:
    """Only those, each with its probability."""
    annotations = Annotations((), decodings[0].batch.words, (), np.zeros(0, np.float32))
    annotations.entities = decodings[0].entities(decoder)
    return annotations


def entities_in(document: Document) -> list[TextEntity]:
    """Of one that was annotated `with_entities`."""
    assert document.token_columns is not None
    return [
        TextEntity(document.text[start:end], label, start, end, probability)
        for start, end, label, probability in document.token_columns.entities()
    ]


def annotated(
    texts: Iterable[Text],
    tokenizer: Tokenizer,
    models: Sequence[Model],
    annotate: Callable[[list[Decoding]], Annotations],
    options: DecodingOptions,
    threads: int | None,
    one_document: bool,
) -> Iterator[Document]:
    """One for each text, lazily. With `one_document`, the texts are the pieces of one."""
    layers, needs = [x.layer for x in models], needs_of(models)
    n_tags, n_done = max(len(x.tags) for x in layers), 0
    waiting: deque[tuple[str, TokenColumns]] = deque()
    held: BySentence = []  # the sentences of a document that may go on in the next batch
    for batch, may_go_on in _batches(texts):
        words, starts = _tokenized(batch, tokenizer, layers, waiting)
        whole = Batch.of(held + words, n_tags, needs, n_done)
        if needs.documents:
            whole.documents = document_bounds(whole.offsets, [0] if one_document else starts)
            n_ready = whole.documents[-2] if one_document and may_go_on and whole.words else None
            held = [] if n_ready is None else whole.words[n_ready:]
            whole = whole if n_ready is None else whole.part(slice(0, int(n_ready)))
        n_done += len(whole.words)
        runs = decode_batch(models, whole, options, annotate, threads) if whole.words else []
        yield from _shared_out(runs, waiting)


def _batches(texts: Iterable[Text]) -> Iterator[tuple[list[str] | tuple[str, Segmentation], bool]]:
    """Each with whether more input is at hand."""
    batch, size = list[str](), 0
    for text in texts:
        if isinstance(text, str):
            batch.append(text)
            size += len(text) + len(_BETWEEN)
        if not isinstance(text, str) or size >= _CHARACTERS_AT_A_TIME:
            yield batch, text is not None
            batch, size = [], 0
        if isinstance(text, tuple):
            yield text, True
    yield batch, False


def _tokenized(
    batch: list[str] | tuple[str, Segmentation],
    tokenizer: Tokenizer,
    layers: Sequence[Layer],
    waiting: deque[tuple[str, TokenColumns]],
) -> tuple[BySentence, list[int]]:
    """The words, and each text's first sentence. The texts join those that are `waiting`."""
    if not batch:
        return [], []
    if isinstance(batch, tuple):
        (text, found), texts, shifts = batch, [batch[0]], [0]
    else:  # as the paragraphs of one text, which costs no more than a single one
        text, texts = _BETWEEN.join(batch), batch
        shifts = [0, *accumulate(len(x) + len(_BETWEEN) for x in batch[:-1])]
        found = tokenizer.split(text, shifts)
    starts = found.spans[found.offsets[:-1], 0].searchsorted(shifts).tolist()
    for own, first, end, shift in zip(
        texts, starts, [*starts[1:], len(found)], shifts, strict=True
    ):
        waiting.append((own, TokenColumns(found, first, end, shift, layers)))
    return found.words(text), starts


def _shared_out(
    runs: Iterable[Annotations], waiting: deque[tuple[str, TokenColumns]]
) -> Iterator[Document]:
    """Gives the runs' sentences to the texts in turn, and yields those that have all theirs."""
    later, run, first, size = iter(runs), None, 0, 0
    while waiting:
        text, columns = waiting[0]
        while columns.n_missing:
            if run is None or first == size:
                if (run := next(later, None)) is None:
                    return
                first, size = 0, len(run.words)
            end = min(first + columns.n_missing, size)
            columns.parts.append((run, first, end))
            columns.n_missing, first = columns.n_missing - (end - first), end
        waiting.popleft()
        yield Document.annotated(text, columns)
