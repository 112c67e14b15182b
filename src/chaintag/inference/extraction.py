"""The entities of raw texts, at character offsets."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from chaintag.data import Sentence
from chaintag.data.batch import PAUSE
from chaintag.data.segmentation import TokenSpans, words_at
from chaintag.inference.decoding import DecodingOptions
from chaintag.inference.documents import TextEntity
from chaintag.inference.streams import decode_stream
from chaintag.models import Model
from chaintag.tokenizer import Split


class Extraction(NamedTuple):
    text: str
    sentences: list[TokenSpans]
    entities: list[TextEntity]


def sentences_at(text: str, spans: list[TokenSpans], document: object = None) -> list[Sentence]:
    """As one document. A text without words has one empty sentence."""
    sentences, document = [Sentence(words_at(text, x)) for x in spans or [[]]], document or object()
    for sentence in sentences:
        sentence.document = document
    return sentences


def extract(
    model: Model,
    split: Split,
    texts: Iterable[str | None],
    sweeps: DecodingOptions,
    decoder: str = "viterbi",
    one_document: bool = False,
) -> Iterator[Extraction]:
    """One for each text, a batch at a time. None stands among the texts where input pauses.

    With `one_document`, the texts are the pieces of one.
    """
    document = object() if one_document else None
    waiting: deque[Extraction] = deque()

    def sentences() -> Iterator[Sentence]:
        for text in texts:
            if text is None:
                yield PAUSE
            else:
                waiting.append(Extraction(text, list(split(text)), []))
                yield from sentences_at(text, waiting[-1].sentences, document)

    n_done = 0  # of the first waiting text's sentences
    for _, (decoding,) in decode_stream([model], sentences(), sweeps):
        for entities in decoding.entities(decoder):
            text, spans, found = waiting[0]
            for label, first, after, probability in entities:
                start, end = spans[n_done][first][0], spans[n_done][after - 1][1]
                found.append(TextEntity(text[start:end], label, start, end, probability))
            if (n_done := n_done + 1) >= len(spans):
                n_done = 0
                yield waiting.popleft()
