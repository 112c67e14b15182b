"""`Document`: a text with its entities and, from a file or a tagger, its tagged sentences."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, repeat
from typing import Any, NamedTuple, overload

from chaintag._support.arguments import whole_number
from chaintag._support.arrays import Integers
from chaintag._support.patterns import pattern
from chaintag._support.unicode import WHITE_SPACE, exact
from chaintag.data.adjustments import warn_of
from chaintag.data.annotations import MoreLayers
from chaintag.data.corrections import corrected
from chaintag.data.layer import UNNAMED
from chaintag.data.nesting import on_tokens, outermost, within, word_spans
from chaintag.data.passage import Excerpt, written_at
from chaintag.data.sentence import Prediction, Sentence
from chaintag.data.source import NO_VALUE, Schema, Written
from chaintag.data.spans import are_span_tags
from chaintag.data.token import Token
from chaintag.data.token_columns import TokenColumns

_FULL_STOP = pattern(r"[.!?…。！？؟।][\s\"')\]}»”’」』]*$")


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
    is_of_words: bool = False  # whether it has only words, and the text is those with spaces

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
    """A text with `entities`, which are (start, end, label) in its characters.

    One that a tagger annotated also has tokens, and reads as a list of sentences of `Token`s.
    """

    __slots__ = (
        "_applied",
        "_entities",
        "_origin",
        "_sentences",
        "_tokens",
        "text",
        "token_columns",
    )

    text: str
    token_columns: TokenColumns | None  # for the package's own use
    _entities: list[TextSpan] | None  # each of these is None until it is asked for
    _applied: list[TextSpan] | None  # the entities as the columns have them
    _origin: Origin | None
    _sentences: list[Sentence] | None
    _tokens: list[list[Token]] | None

    def __init__(self, text: str, entities: Iterable[Any] = ()) -> None:
        if not isinstance(text, str):
            raise TypeError(f"a document's text must be a string, not {type(text).__name__}")
        self.text, self._entities = text, [_checked_span(x, len(text)) for x in entities]
        self.token_columns = self._applied = self._origin = self._sentences = self._tokens = None

    @classmethod
    def annotated(cls, text: str, columns: TokenColumns) -> "Document":
        document = cls.__new__(cls)
        document.text, document.token_columns = text, columns
        document._entities = document._applied = None
        document._origin = document._sentences = document._tokens = None
        return document

    @property
    def origin(self) -> Origin:
        if self._origin is None:
            self._origin = Origin()
        return self._origin

    @origin.setter
    def origin(self, origin: Origin) -> None:
        self._origin = origin

    @property
    def entities(self) -> list[TextSpan]:
        if self._entities is None:
            self._applied = self._annotations().entities(TextSpan)
            self._entities = self._applied.copy()
        return self._entities

    @entities.setter
    def entities(self, entities: Iterable[Any]) -> None:
        self._entities = [_checked_span(entity, len(self.text)) for entity in entities]

    @property
    def sentences(self) -> list[Sentence]:
        """As it was read or annotated."""
        columns = None if self.token_columns is None else self._annotations()
        if self._sentences is None:
            self._sentences = [] if columns is None else self._sentences_of(columns)
        return self._sentences

    @sentences.setter
    def sentences(self, sentences: list[Sentence]) -> None:
        self._sentences = sentences

    def _sentences_of(self, columns: TokenColumns) -> list[Sentence]:
        """A text without words has one empty sentence, as in `tag`."""
        text, sentences, last_end = exact(self.text), list[Sentence](), 0
        names = [UNNAMED if x.name.isdecimal() else x.name for x in columns.layers]
        values = zip(*(columns.values(n) or [[]] for n in range(len(names))), strict=True)
        schema, fields, identity = Schema(""), dict[str, Any](text=text), object()
        inner: list[TextSpan] = []
        if any(layer.scheme for layer in columns.layers):
            fields["entities"] = list(map(list, self.entities))
            inner = self.inner_entities(outermost(self.entities))
        rows = zip(columns.segmentation() or [[]], columns.words() or [[]], values, strict=True)
        for n, (spans, words, own) in enumerate(rows):
            written, is_last = written_at(text, spans, last_end), n >= len(columns) - 1
            written = written._replace(
                starts_paragraph=written.starts_paragraph or not n,
                starts_document=not n,
                space_after=written.space_after or is_last,
                is_guess=not words,
            )
            source = Excerpt(schema, written, fields, is_last, is_annotated=True)
            sentence = Sentence.parsed(words, None, None, source)
            sentence.document, last_end = identity, spans[-1][1] if spans else 0
            made = map(Prediction, columns.layers, names, map(list, own), repeat(None))
            sentences.append(sentence.with_predictions(list(made)))
            sentences[-1].inner = on_tokens(spans, inner) if columns.layers[0].scheme else ()
        return sentences

    @property
    def is_text_with_spans(self) -> bool:
        """Whether its text and entities say all that its tags do."""
        if self.token_columns is None:
            return not self.sentences
        return [bool(layer.scheme) for layer in self._annotations().layers] == [True]

    def _annotations(self) -> TokenColumns:
        if self.token_columns is None:
            raise TypeError("this Document has no tokens; `Tagger.annotate` gives one that has")
        if self._entities != self._applied:  # the user has corrected them
            adjustments = Counter[str]()
            flat, more = self.flat_entities(adjustments), self.token_columns.annotations.more
            self.token_columns = corrected(exact(self.text), self.token_columns, flat)
            self._offer(more)
            self._applied, self._sentences, self._tokens = self.entities.copy(), None, None
            del adjustments["nested"]  # they have no tags, but stay among the entities
            warn_of(adjustments)
        return self.token_columns

    def _offer(self, more: MoreLayers | None) -> None:
        """To columns that are now its own, and no longer a share of a batch's."""
        if more and self.token_columns is not None:
            annotations = self.token_columns.annotations
            annotations.more, annotations.texts = more, [self.text]

    @property
    def offsets(self) -> Integers:
        """[tokens, 2]: where each starts and ends in the text."""
        return self._annotations().offsets()

    def column(self, name: str) -> list[str]:
        """A layer's value for each token. One that the tagger loads on need is found now."""
        return self._annotations().column(name)

    def _as_tokens(self) -> list[list[Token]]:
        columns = self._annotations()
        if self._tokens is None:
            self._tokens = columns.tokens(Token, exact(self.text))
        return self._tokens

    def __len__(self) -> int:
        return len(self._annotations())

    def __bool__(self) -> bool:
        return self.token_columns is None or len(self.token_columns) > 0

    def __iter__(self) -> Iterator[list[Token]]:
        return iter(self._as_tokens())

    @overload
    def __getitem__(self, index: int) -> list[Token]: ...
    @overload
    def __getitem__(self, index: slice) -> list[list[Token]]: ...
    def __getitem__(self, index: int | slice) -> list[Token] | list[list[Token]]:
        return self._as_tokens()[index]

    def __reduce__(self) -> tuple[Any, ...]:
        names = (x for x in self.__slots__ if x != "_tokens")
        if self.token_columns is not None and self.token_columns.annotations.are_nested:
            _ = self.entities  # the columns keep only their tags
        more = None if self.token_columns is None else self.token_columns.annotations.more
        return Document, (self.text,), (more, {name: getattr(self, name) for name in names})

    def __setstate__(self, state: tuple[MoreLayers | None, dict[str, Any]]) -> None:
        more, slots = state
        for name, value in slots.items():
            setattr(self, name, value)
        if self.token_columns is not None and not self.token_columns.annotations.more:
            self._offer(more)  # but a shallow copy still shares its batch's

    @property
    def place(self) -> str | None:
        return self._sentences[0].place() if self._sentences else self.origin.place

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
        kept = outermost(trimmed)
        if len(kept) < len(trimmed):
            n_distinct, n_nested = len({*trimmed}), sum(map(len, within(kept, trimmed)))
            n_crossing, n_repeated = n_distinct - len(kept) - n_nested, len(trimmed) - n_distinct
            adjustments.update(+Counter(nested=n_nested, crossing=n_crossing, repeated=n_repeated))
        adjustments["spans"] += len(kept)
        return kept

    def inner_entities(self, flat: Sequence[TextSpan] | None) -> list[TextSpan]:
        """Those that lie in its `flat_entities`, trimmed and in the order of their starts."""
        if not flat or len(flat) == len(self.entities):
            return []
        checked = (_checked_span(x, len(self.text)) for x in self.entities)
        trimmed = (TextSpan(*trim(self.text, start, end), label) for start, end, label in checked)
        held = within(flat, (x for x in trimmed if x.start < x.end))
        return sorted((x for own in held for x in own), key=lambda x: x.start)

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
                    (size + words[first][0], size + words[end - 1][1], label or "span")
                    for first, end, label in (*word_spans(sentence.tags), *sentence.inner)
                ]
            size, gap = size + len(written.text), " " * written.space_after
            if gap and not has_paragraphs and not _FULL_STOP.search(written.text[-8:]):
                gap = "\n\n"  # as after a heading: nothing else would show where it ends
        document = cls("".join(pieces), [x for x in entities if x[0] < x[1]])
        document.sentences, document.origin.is_labelled = sentences, bool(tags)
        return document

    def __eq__(self, other: object) -> bool:
        """With another, by text and entities, and by tokens if both have them."""
        if not isinstance(other, Document):
            return self.token_columns is not None and self._as_tokens() == other
        has_tokens = self.token_columns is not None and other.token_columns is not None
        if has_tokens and self._as_tokens() != other._as_tokens():
            return False
        return (self.text, self.entities) == (other.text, other.entities)

    def __repr__(self) -> str:
        if self.token_columns is not None:
            return repr(self._as_tokens())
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
