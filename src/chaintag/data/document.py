"""`Document`: a text with spans at character offsets, or a run of sentences."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from chaintag._support.arguments import whole_number
from chaintag.data.sentence import Sentence
from chaintag.data.source import NO_VALUE, Written
from chaintag.data.spans import are_span_tags, named_spans


class TextSpan(NamedTuple):
    start: int
    end: int  # exclusive
    label: str


class Document:
    """`entities` are (start, end, label), in characters of `text`."""

    __slots__ = ("entities", "sentences", "text")

    def __init__(self, text: str, entities: Iterable[Any] = ()) -> None:
        if not isinstance(text, str):
            raise TypeError(f"a document's text must be a string, not {type(text).__name__}")
        self.text = text
        self.entities = [_checked_span(entity, len(text)) for entity in entities]
        self.sentences: list[Sentence] = []  # none until the text is split

    @classmethod
    def from_sentences(cls, sentences: Iterable[Sentence]) -> "Document":
        """Its text is theirs as written or else their words, and its entities are their spans."""
        sentences = list(sentences)
        tags = {tag for sentence in sentences for tag in sentence.tags if tag is not None}
        has_spans = are_span_tags(tags - {NO_VALUE})
        pieces, entities, size, gap = list[str](), [], 0, ""
        for sentence in filter(None, sentences):
            written = sentence.written or Written(
                " ".join(sentence.words), sentence.words, False, True
            )
            pieces += ["\n\n" if written.starts_paragraph and pieces else gap, written.text]
            size += len(pieces[-2])
            if has_spans:
                words = written.spans()
                entities += [
                    (size + words[first][0], size + words[last][1], label)
                    for first, last, label in named_spans([tag or "O" for tag in sentence.tags])
                ]
            size, gap = size + len(written.text), " " * written.space_after
        document = cls("".join(pieces), [x for x in entities if x[0] < x[1]])
        document.sentences = sentences
        return document

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Document) and (
            (self.text, self.entities) == (other.text, other.entities)
        )

    def __repr__(self) -> str:
        return f"Document({self.text!r}, {list(map(tuple, self.entities))!r})"


def _checked_span(entity: Any, size: int) -> TextSpan:
    if not (isinstance(entity, Sequence) and len(entity) == 3 and isinstance(entity[2], str)):
        raise TypeError(f"an entity is (start, end, label), not {entity!r:.60}")
    start, end = whole_number("an entity's start", entity[0]), whole_number("its end", entity[1])
    if not start < end <= size:
        raise ValueError(f"the entity {entity!r:.60} is no part of a text of {size:,} characters")
    return TextSpan(start, end, entity[2])


def documents_in(sentences: Iterable[Sentence]) -> Iterator[Document]:
    """A sentence whose document is not known is one by itself."""
    for document, run in groupby(sentences, lambda sentence: sentence.document):
        if document is None:
            yield from (Document.from_sentences([sentence]) for sentence in run)
        else:
            yield Document.from_sentences(run)
