"""`Sentence`: words, with named columns of one value a word."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from chaintag.data.layer import EMPTY_CELL, Layer
from chaintag.data.marks import are_span_tags
from chaintag.data.source import CorpusError, Schema, Source, Values, Written, find_name

_STRING: set[type] = {str}
_STRING_OR_NONE: set[type] = {str, type(None)}


@dataclass(slots=True)
class Prediction:
    """What a model made of one sentence."""

    layer: Layer
    column: str
    tags: list[Any]
    confidences: list[float] | None


class Sentence:
    """`tags[i]` is None where word i is not tagged. It iterates as (word, tag) pairs.

    In a sentence from a file or from a tagger, `tags` is the column named `tag_column`.
    """

    __slots__ = (
        *("words", "tag_column", "confidences", "predictions", "line", "document"),
        *("carried", "inner", "_tags", "_columns", "_source", "_source_size"),
    )

    words: list[str]
    tag_column: str | None
    confidences: list[float] | None  # of `tags`
    predictions: Sequence[Prediction]
    carried: Sequence[str]  # its file's columns that are to be written in another format
    inner: Sequence[tuple[int, int, str]]  # the spans inside those of `tags`, counted in words
    line: int | None  # where it starts in its file
    document: object  # equal among the sentences of one document; None if that is not known
    _tags: Values | None  # while there is no `tag_column`; None if a file leaves it in doubt
    _columns: dict[str, Values]  # those assigned, and those parsed so far
    _source: Source | None
    _source_size: int

    def __init__(
        self,
        words: Iterable[str],
        tags: Iterable[str | None] | None = None,
        *,
        columns: Mapping[str, Iterable[str | None]] | None = None,
    ) -> None:
        self.words = _checked("word", words, _STRING)
        self._tags, self._columns, self.predictions = self._checked_values(tags), {}, ()
        self.tag_column = self.confidences = self.line = self.document = self._source = None
        self._source_size, self.carried, self.inner = 0, (), ()
        if columns is not None:
            if not isinstance(columns, Mapping) or not all(isinstance(x, str) for x in columns):
                raise TypeError(f"columns must map names to lists of values, not {columns!r:.60}")
            self._columns = {name: self._checked_values(x, name) for name, x in columns.items()}

    @classmethod
    def parsed(cls, words: list[str], tags: Any, line: int | None, source: Source) -> "Sentence":
        """For readers, whose strings need no check. `tags` are those of the schema's tag column."""
        sentence, schema = cls.__new__(cls), source.schema
        sentence.words, sentence.line, sentence._source = words, line, source
        sentence.tag_column, sentence.predictions, sentence._source_size = (
            schema.tags,
            (),
            len(words),
        )
        sentence.confidences = sentence.document = sentence._tags = None
        sentence.carried = sentence.inner = ()
        sentence._columns = {} if schema.tags is None else {schema.tags: tags}
        if schema.tags is None and schema.doubt is None:
            sentence._tags = [None] * len(words)
        return sentence

    @property
    def tags(self) -> Values:
        if self.tag_column is not None:
            return self.column(self.tag_column)
        if self._tags is None:
            raise CorpusError(self._source and self._source.schema.doubt)
        return self._tags

    @tags.setter
    def tags(self, tags: Values) -> None:
        if self.tag_column is None:
            self._tags = tags
        else:
            self._columns[self.tag_column] = tags

    @property
    def in_doubt(self) -> bool:
        """Whether several columns could be the tags, so that asking for `tags` is an error."""
        return self.tag_column is None and self._tags is None

    @property
    def columns(self) -> dict[str, Values]:
        """Every column by name. Changes to it are the sentence's own."""
        if self.source is not None:
            in_order = {name: self.column(name) for name in self.source.names()} | self._columns
            self._columns.clear()
            self._columns.update(in_order)
        return self._columns

    def column(self, name: str) -> Values:
        """One of `columns`, without parsing the others."""
        if name not in self._columns and self.source is not None:
            self._columns[name] = self.source.column(name)
        return self._columns[name]

    def checked_column(self, name: str | None) -> Values:
        """A column, or else the tags, after a check that changes have left it fit for the words."""
        values = self.tags if name is None else self.column(name)
        return values if len(values) == len(self.words) else self._checked_values(values, name)

    def has_column(self, name: str) -> bool:
        """For a result of `find`, which in some formats may be a column yet to be written."""
        source = self.source
        in_file = source is not None and (name in source.schema.names or name in source.names())
        return in_file or name in self._columns

    def cells(self, name: str | None) -> Values:
        """A column, or else the tags, with EMPTY_CELL where None is a file's empty cell."""
        values = self.checked_column(name)
        if not all(values) and self.source is not None and not self.source.none_is_unlabelled():
            return [EMPTY_CELL if value is None else value for value in values]
        return values

    def find(self, name: str) -> str | None:
        """The column that goes by this name, in any case, if there is one."""
        if name in self._columns:
            return name
        in_file = None if self.source is None else self.source.schema.find(name)
        return in_file or find_name(name, self._columns)

    def changed_columns(self, only_added: bool = False) -> list[str]:
        """Those besides the tags that its file lacks or, unless `only_added`, has otherwise."""
        source, changed = self.source, []
        for name, values in self._columns.items():
            if name != self.tag_column and (
                source is None
                or not (name in source.schema.names or name in source.names())
                or not (only_added or values == source.column(name))
            ):
                changed.append(name)
        return changed

    @property
    def source(self) -> Source | None:
        """What it was read from, for as long as that fits its words."""
        return self._source if self._source_size == len(self.words) else None

    @property
    def schema(self) -> Schema | None:
        source = self.source
        return None if source is None else source.schema

    @property
    def written(self) -> Written | None:
        """The text that it was split from, if that is known."""
        return None if self.source is None else self.source.written()

    @property
    def is_raw(self) -> bool:
        """Whether a tokenizer found its words, which models then read as those of raw text."""
        return (source := self.source) is not None and source.is_raw()

    def place(self, word: int = 0) -> str | None:
        """Its file and the line of that word, for messages."""
        source = self.source
        if source is None or self.line is None:
            return None
        return f"{source.schema.file}, {source.schema.unit} {self.line_of(word)}"

    def line_of(self, word: int) -> int | None:
        source = self.source
        return (
            None if source is None or self.line is None else self.line + source.lines_before(word)
        )

    def with_tags(
        self, tags: Iterable[str | None] | None, confidences: Iterable[float] | None = None
    ) -> "Sentence":
        """A copy with other tags. Written in its own format, nothing else about it changes."""
        copy = self._copy()
        copy.tags, copy.confidences = self._checked_values(tags), None
        if confidences is not None:
            copy.confidences = [float(value) for value in confidences]
            if len(copy.confidences) != len(self.words):
                raise ValueError("a sentence needs one confidence for each word")
        return copy

    def with_inner(
        self, tags: Iterable[str | None] | None, inner: Sequence[tuple[int, int, str]]
    ) -> "Sentence":
        """A copy with these tags, and these spans inside theirs."""
        copy = self.with_tags(tags)
        copy.inner = inner
        return copy

    def showing(self, column: str) -> "Sentence":
        """A copy whose tags are that column."""
        copy = self._copy()
        copy.tag_column = column
        return copy

    def with_predictions(self, predictions: Sequence[Prediction]) -> "Sentence":
        """A copy that has each in its column, and the first as its tags."""
        copy, first = self._copy(), predictions[0]
        for prediction in predictions:
            copy._columns[prediction.column] = prediction.tags
        copy.tag_column, copy.confidences = first.column, first.confidences
        copy.predictions = predictions
        if self.predictions:  # from another tagger
            filled = {prediction.column for prediction in predictions}
            earlier = [x for x in self.predictions if x.column not in filled]
            copy.predictions = [*earlier, *predictions]
        return copy

    def carrying(self, columns: Mapping[str, Values]) -> "Sentence":
        """A copy with which writers write these too."""
        copy = self._copy()
        copy._tags, copy.confidences, copy.carried = self._tags, self.confidences, tuple(columns)
        copy._columns.update(columns)
        copy.inner = self.inner
        return copy

    def _copy(self) -> "Sentence":
        copy = Sentence.__new__(Sentence)
        copy.words, copy._tags, copy.tag_column = list(self.words), None, self.tag_column
        copy._columns = {name: list(values) for name, values in self._columns.items()}
        copy.predictions, copy._source, copy.carried = self.predictions, self._source, ()
        copy.line, copy.document, copy._source_size = self.line, self.document, self._source_size
        copy.inner = ()
        return copy

    def _checked_values(self, values: Iterable[Any] | None, column: str | None = None) -> Values:
        if values is None:
            return [None] * len(self.words)
        checked = _checked("tag" if column is None else "value", values, _STRING_OR_NONE)
        if len(checked) != len(self.words):
            noun = "tags" if column is None else f"values for {column!r}"
            raise ValueError(
                f"a sentence of {len(self.words)} words was given {len(checked)} {noun}"
            )
        return checked

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[tuple[str, str | None]]:
        return zip(self.words, self.tags, strict=True)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sentence) and self._compared() == other._compared()

    def _compared(self) -> tuple[list[str], object]:
        return self.words, self.columns if self.in_doubt else self.tags

    def __repr__(self) -> str:
        if self.in_doubt or (self.source is None and self.changed_columns()):
            tags = "" if self.in_doubt else f"{self.tags!r}, "
            return f"Sentence({self.words!r}, {tags}columns={self.columns!r})"
        return f"Sentence({self.words!r}, {self.tags!r})"


def _checked(noun: str, items: Iterable[Any], types: set[type]) -> list[Any]:
    if isinstance(items, str | bytes):
        raise TypeError(f"expected a list of {noun}s, not the string {items[:40]!r}")
    values = list(items)
    if set(map(type, values)) <= types:
        return values
    for value in values:
        if not isinstance(value, tuple(types)):
            raise TypeError(f"a {noun} must be a string, not {value!r:.60}")
    return [None if value is None else str.__str__(value) for value in values]  # as for numpy.str_


def as_sentence(item: Any) -> Sentence:
    """A `Sentence`, or a list of (word, tag) pairs."""
    if isinstance(item, Sentence):
        return item
    pairs = list(item) if isinstance(item, Iterable) else [item]
    if not set(map(type, pairs)) <= {tuple, list} or not set(map(len, pairs)) <= {2}:
        for pair in pairs:
            if isinstance(pair, str | bytes) or not hasattr(pair, "__len__") or len(pair) != 2:
                raise TypeError(
                    f"a corpus is a list of sentences, each a list of (word, tag) pairs, "
                    f"but one sentence is {item!r:.80}"
                )
    if len(pairs) == 2 and _are_words_then_tags(item, *pairs):
        raise TypeError(
            f"{item!r:.80} looks like words and then tags, not two (word, tag) pairs; "
            "pass Sentence(words, tags)"
        )
    return Sentence(*zip(*pairs, strict=True)) if pairs else Sentence([])


def _are_words_then_tags(item: Any, first: Any, second: Any) -> bool:
    if type(item) is tuple and type(first) is type(second) is list:
        return True
    if not all(isinstance(value, str) for value in (*first, *second)):
        return False
    is_tag = [x == "O" or (len(x) > 2 and are_span_tags([x])) for x in (first[1], *second)]
    return is_tag == [False, True, True]
