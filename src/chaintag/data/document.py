"""`Document`: a text with spans at character offsets, or a run of sentences."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from chaintag._support.arguments import whole_number
from chaintag._support.patterns import pattern
from chaintag._support.unicode import WHITE_SPACE
from chaintag.data.sentence import Sentence
from chaintag.data.source import NO_VALUE, Written
from chaintag.data.spans import are_span_tags, named_spans

_FINAL_STOP = pattern(r"[.!?…。！？؟।][\s\"')\]}»”’」』]*$")


class TextSpan(NamedTuple):
    start: int
    end: int  # exclusive
    label: str


@dataclass(slots=True)
class Origin:
    """What a file says of a text, besides its spans."""

    file: str | None = None
    line: int | None = None
    unit: str = "line"  # or "item", in a file that has no line for each
    fields: dict[str, Any] | None = None  # of its record
    tokens: list[tuple[int, int]] | None = None
    sentence_starts: list[int] | None = None
    is_labelled: bool = True
    is_partial: bool = False  # whether some of what lies outside its spans is not known
    unlabelled: list[tuple[int, int]] | None = None  # those parts in order, unless it is all
    left_out: str | None = None  # the name of the count that it goes to, if it is not to be used
    adjustments: Counter[str] = field(default_factory=Counter, kw_only=True)  # made in reading it
    is_checked: bool = False  # whether its offsets were judged, with the others of its file

    @property
    def place(self) -> str | None:
        return self.file if self.line is None else f"{self.file}, {self.unit} {self.line}"

    def is_unlabelled(self, start: int, end: int) -> bool:
        """For a word outside the spans."""
        if not self.is_partial or self.unlabelled is None:
            return self.is_partial
        n = bisect_right(self.unlabelled, start, key=lambda part: part[1])
        return n < len(self.unlabelled) and self.unlabelled[n][0] < end


def trim(text: str, start: int, end: int) -> tuple[int, int]:
    while start < end and text[start] in WHITE_SPACE:
        start += 1
    while start < end and text[end - 1] in WHITE_SPACE:
        end -= 1
    return start, end


class Document:
    """`entities` are (start, end, label), in characters of `text`."""

    __slots__ = ("entities", "origin", "sentences", "text")

    def __init__(self, text: str, entities: Iterable[Any] = ()) -> None:
        if not isinstance(text, str):
            raise TypeError(f"a document's text must be a string, not {type(text).__name__}")
        self.text = text
        self.entities = [_checked_span(entity, len(text)) for entity in entities]
        self.sentences: list[Sentence] = []  # if it was read as such
        self.origin = Origin()

    @property
    def place(self) -> str | None:
        return self.sentences[0].place() if self.sentences else self.origin.place

    def flat_entities(self, adjustments: Counter[str]) -> list[TextSpan]:
        """In order, without white space at their ends, and none overlapping another."""
        trimmed = []
        for start, end, label in (_checked_span(x, len(self.text)) for x in self.entities):
            span = TextSpan(*trim(self.text, start, end), label)
            if span.start >= span.end:
                adjustments["blank"] += 1
                continue
            adjustments["trimmed"] += span[:2] != (start, end)
            trimmed.append(span)
        kept: list[TextSpan] = []
        for span in sorted(trimmed, key=lambda x: (x.start - x.end, x.start)):  # longest first
            n = bisect_right(kept, span.start, key=lambda x: x.end)
            if n == len(kept) or span.end <= kept[n].start:
                kept.insert(n, span)
            elif kept[n].start <= span.start and span.end <= kept[n].end:
                adjustments["repeated" if span == kept[n] else "nested"] += 1
            else:
                adjustments["crossing"] += 1
        adjustments["spans"] += len(kept)
        return kept

    @classmethod
    def from_sentences(cls, sentences: Iterable[Sentence]) -> "Document":
        """Its text is theirs as written or else their words, and its entities are their spans."""
        sentences = list(sentences)
        tags = {tag for sentence in sentences for tag in sentence.tags if tag is not None}
        has_spans = are_span_tags(tags - {NO_VALUE})
        pieces, entities, size, gap = list[str](), [], 0, ""
        filled = [x for x in sentences if x.words]
        texts = [x.written or Written(" ".join(x.words), x.words, False, True) for x in filled]
        has_paragraphs = any(written.starts_paragraph for written in texts[1:])
        for sentence, written in zip(filled, texts, strict=True):
            pieces += ["\n\n" if written.starts_paragraph and pieces else gap, written.text]
            size += len(pieces[-2])
            if has_spans:
                words = written.spans()
                entities += [
                    (size + words[first][0], size + words[last][1], label or "span")
                    for first, last, label in named_spans([tag or "O" for tag in sentence.tags])
                ]
            size, gap = size + len(written.text), " " * written.space_after
            if gap and not has_paragraphs and not _FINAL_STOP.search(written.text[-8:]):
                gap = "\n\n"  # as after a heading: nothing else would show where it ends
        document = cls("".join(pieces), [x for x in entities if x[0] < x[1]])
        document.sentences, document.origin.is_labelled = sentences, bool(tags)
        return document

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Document) and (
            (self.text, self.entities) == (other.text, other.entities)
        )

    def __repr__(self) -> str:
        return f"Document({self.text!r}, {list(map(tuple, self.entities))!r})"


def _checked_span(entity: Any, size: int) -> TextSpan:
    if all(hasattr(entity, name) for name in TextSpan._fields):  # as from `extract`
        entity = entity.start, entity.end, entity.label
    if not (isinstance(entity, Sequence) and len(entity) == 3 and isinstance(entity[2], str)):
        raise TypeError(f"an entity is (start, end, label), not {entity!r:.60}")
    start, end = whole_number("an entity's start", entity[0]), whole_number("its end", entity[1])
    if not start < end <= size:
        raise ValueError(f"the entity {entity!r:.60} is no part of a text of {size:,} characters")
    if not entity[2].strip():
        raise ValueError(f"the entity {entity!r:.60} has no label")
    return TextSpan(start, end, entity[2])


def documents_in(items: Iterable[Any]) -> Iterator[Document]:
    """From Documents and Sentences. A sentence whose document is not known is one by itself."""
    for document, run in groupby(items, lambda item: getattr(item, "document", None)):
        if document is None:
            yield from (x if isinstance(x, Document) else Document.from_sentences([x]) for x in run)
        else:
            yield Document.from_sentences(run)
