"""Raw texts that go from a reader through a tagger to a writer in batches, with no `Sentence`s."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple, TypeAlias

from chaintag._support.arrays import Integers, offsets_from
from chaintag.data import Sentence
from chaintag.data.annotations import Annotations
from chaintag.data.column import Column
from chaintag.data.matching import Destinations
from chaintag.data.passage import RAW_WORDS
from chaintag.data.segmentation import Segmentation
from chaintag.data.sentence import Prediction
from chaintag.data.source import Source
from chaintag.data.token_columns import TokenColumns

Text: TypeAlias = str | tuple[str, Segmentation]
# A text with what its writer needs of the file, or None where input pauses.
RawText: TypeAlias = tuple[Text, Any] | None


class TaggedTexts(NamedTuple):
    texts: list[str]
    records: list[Any]  # one for each text, from its reader
    shares: list[TokenColumns]

    @property
    def annotations(self) -> Annotations:
        return self.shares[0].annotations

    def columns(self) -> list[Column]:
        """The words, and then each layer."""
        own = self.annotations
        return [own.words, *map(own.column, range(len(own.layers)))]

    def bounds(self) -> Integers:
        """The offsets of the texts, in sentences."""
        return offsets_from(list(map(len, self.shares)))

    def sample(self, tokens: Sequence[int] = (), source: Source = RAW_WORDS) -> Sentence:
        """Those tokens as a tagged sentence, so that its columns are named as any other's are."""
        chosen, layers = list(tokens), self.annotations.layers
        words, *values = (Column(x.values, x.numbers[chosen]).tolist() for x in self.columns())
        sentence = Sentence.parsed(words, None, None, source)
        names = Destinations(layers).of([sentence])[0]
        return sentence.with_predictions(list(map(Prediction, layers, names, values, repeat(None))))


class RawRun:
    """The raw texts with which a reader's items start. Any that follow those are Sentences."""

    def __init__(self, items: Iterable[RawText | Sentence]) -> None:
        self._items, self._waiting = iter(items), deque[Any]()
        self._first_sentence: list[Sentence] = []

    def texts(self) -> Iterator[Text | None]:
        keep = self._waiting.append
        for item in self._items:
            if type(item) is tuple:
                keep(item[1])
                yield item[0]
            elif isinstance(item, Sentence):
                return self._first_sentence.append(item)
            else:
                yield None

    def with_records(self, texts: list[str], shares: list[TokenColumns]) -> TaggedTexts:
        """For each batch of `texts` in turn."""
        take = self._waiting.popleft
        return TaggedTexts(texts, [take() for _ in texts], shares)

    def sentences(self) -> Iterator[Any] | None:
        """Once the `texts` are over. None if nothing follows them."""
        return chain(self._first_sentence, self._items) if self._first_sentence else None
