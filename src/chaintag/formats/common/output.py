"""What a writer has to write of a sentence, and where that goes in a table."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from chaintag._support.patterns import pattern
from chaintag.data import CorpusError, Sentence
from chaintag.data.column import Column
from chaintag.data.layer import UNNAMED
from chaintag.data.matching import unused_name
from chaintag.data.sentence import Prediction
from chaintag.data.source import NO_VALUE, Values, find_name, says_nothing
from chaintag.formats.common.plain import Plain
from chaintag.formats.common.rows import Rows


class Field:
    """What a kind of field cannot hold: nothing at all, or some characters."""

    def __init__(self, anywhere: str, first: str, last: str = "") -> None:
        self._characters = anywhere, first, last
        self._suspect = pattern(f"[{re.escape(anywhere + first + last)}]")

    def without(self, character: str) -> "Field":
        anywhere, first, last = self._characters
        return Field(anywhere + character, first, last)

    def check(self, format_name: str, noun: str, values: Sequence[str]) -> None:
        if not all(values) or self._suspect.search("".join(values)):
            for value in values:
                if (not value or self._suspect.search(value)) and not self._holds(value):
                    raise cannot_hold(format_name, noun, value)

    def check_column(self, format_name: str, noun: str, column: Column) -> None:
        """A value that no token has does not count."""
        try:
            self.check(format_name, noun, column.values)
        except CorpusError:
            self.check(format_name, noun, column.taken(slice(None)).values)

    def blanking(self, values: Values) -> Values:
        """With None for each that it cannot hold."""
        if "" not in values and not self._suspect.search("".join(filter(None, values))):
            return values
        return [value if value and self._holds(value) else None for value in values]

    def _holds(self, value: str) -> bool:
        anywhere, first, last = self._characters
        return not (not value or value[0] in first or value[-1] in last or {*value} & {*anywhere})


SPACED = Field(" \t\f\v\r\n\0", "\ufeff")
TABBED = Field("\t\r\n\0", " \f\v", " \f\v")


@dataclass(slots=True, eq=False, repr=False)
class Output:
    """One column that is to be written."""

    name: str | None  # None for tags that are no named column
    values: Values
    is_tags: bool  # whether these are the sentence's `tags`
    confidences: list[float] | None = None
    blank: str | None = None  # the tag that its layer writes as no value
    is_verbatim: bool = False  # whether _ is a tag like any other, as in jsonl

    @property
    def confidence_name(self) -> str:
        return "confidence" if self.is_tags else f"{self.name}_confidence"


def outputs(sentence: Sentence, own_format: bool, also: Sequence[str] = ()) -> list[Output]:
    """The tags, after `also` and before any other column that was predicted, added or carried.

    In the sentence's `own_format` its file's columns are there already, and changed ones count too.
    """
    tag_column, changed = sentence.tag_column, sentence.changed_columns(not own_format)
    changed += sentence.carried
    found: dict[str | None, Prediction | None] = dict.fromkeys(also)
    if tag_column is not None or _has_unnamed_tags(sentence, own_format, changed):
        found.pop(tag_column, None)
        found[tag_column] = None
    for prediction in sentence.predictions:
        found[prediction.column] = prediction
    result = []
    for name in dict.fromkeys([*found, *changed]) if changed else found:
        made, is_tags = found.get(name), name == tag_column
        output = Output(name, sentence.checked_column(name), is_tags)
        if made is not None:
            output.confidences, output.blank = made.confidences, made.layer.blank
        elif is_tags and name != "feats":
            output.is_verbatim = name is None or not isinstance(sentence.source, Rows)
        if is_tags:
            output.confidences = sentence.confidences
        result.append(output)
    return result


def _has_unnamed_tags(sentence: Sentence, own_format: bool, others: list[str]) -> bool:
    if sentence.in_doubt:
        return not (own_format or others)  # and then asking for them says why there are none
    return not others or any(sentence.tags)


def new_name(output: Output, sentence: Sentence, usual: str) -> str:
    """For a column that a file gains. Tags alone in a file get the `usual` name for them."""
    alone = output.is_tags and len(sentence.predictions) <= 1
    alone = alone and not find_name(usual, sentence.carried)
    return usual if output.name is None or alone else output.name


def cannot_hold(format_name: str, noun: str, value: str) -> CorpusError:
    return CorpusError(f"{format_name} cannot hold the {noun} {value!r:.60}; jsonl can hold any")


def as_fields(format_name: str, output: Output, field: Field) -> list[str]:
    """The values, with _ for each missing one. So a real _ would be read back as None."""
    if output.is_verbatim and NO_VALUE in output.values:
        raise cannot_hold(format_name, "tag", NO_VALUE)
    texts: list[Any] = output.values
    if not all(texts):
        texts = [NO_VALUE if value is None else value for value in texts]
    field.check(format_name, "tag", texts)
    return texts


def own_columns(sentence: Sentence) -> tuple[str, ...]:
    """Those of a plain sentence. They must move to a table to stand beside others."""
    source = sentence.source
    return source.schema.names if type(source) is Plain else ()


def has_only_tags(sentence: Sentence) -> bool:
    first, *more = outputs(sentence, False, own_columns(sentence))
    return not more and not first.confidences


def only_tags(format_name: str, sentence: Sentence, words: Field, tags: Field) -> list[str]:
    """For a format that holds no more. It refuses what would be lost, or not be read back."""
    first, *more = outputs(sentence, False)
    if more or first.confidences:
        extra = "more than one column of tags" if more else "confidence"
        raise CorpusError(f"{format_name} has no place for {extra}; write another format")
    words.check(format_name, "word", sentence.words)
    return as_fields(format_name, first, tags)


def written_confidence(value: float) -> str:
    return f"{value:.4f}"


class Grid:
    """The columns of a table that is being written. The first sentence settles them for all."""

    def __init__(
        self,
        names: Sequence[str],
        tag: int | None,
        sentence: Sentence,
        first: list[Output],
        has_own_rows: bool,
    ) -> None:
        """`names` are the columns that it has already, and `tag` is the one for tags if any."""
        self.added: list[str] = []  # the names of those that follow
        self._names, self._tag = list(names), tag
        self._places = {name: n for n, name in enumerate(names) if has_own_rows}
        self._confidences: dict[str, int] = {}
        source = sentence.source if has_own_rows else None
        has_tags = source is not None and bool(source.schema.tags or source.schema.doubt)
        for output in first:
            if source is None or output.name not in source.names():
                name = output.name if has_tags else new_name(output, sentence, UNNAMED)
                self._places[output.name or ""] = self._add(name or UNNAMED)
            if output.is_tags:
                self._tag = self._places[output.name or ""]
        for output in first:
            if output.confidences is not None:
                self._confidences[output.confidence_name] = self._add(output.confidence_name)

    def _add(self, name: str) -> int:
        self.added.append(unused_name(name, self._names))
        self._names.append(self.added[-1])
        return len(self._names) - 1

    def filled(
        self,
        cells: list[Sequence[str]],
        columns: list[Output],
        has_own_rows: bool,
        as_cells: Callable[[Output], list[str]],
        empty: str,
    ) -> Iterator[tuple[str, ...]]:
        """The rows of one sentence, from the cells of each column that it had already."""
        cells = cells + [[empty] * len(cells[0])] * len(self.added)
        for output in columns:
            place = self._places.get(output.name or "")
            is_matched = place is not None and not says_nothing(output.name or UNNAMED)
            if output.is_tags and not (has_own_rows or is_matched):
                place = self._tag
            cells[_settled(place, output.name or "tags")] = as_cells(output)
            if output.confidences:
                place = _settled(self._confidences.get(output.confidence_name), "confidence")
                cells[place] = list(map(written_confidence, output.confidences))
        return zip(*cells, strict=True)


def _settled(place: int | None, name: str) -> int:
    if place is None:
        raise CorpusError(
            f"a table takes its columns from the first sentence, which has no {name!r}; "
            "jsonl can hold sentences that differ"
        )
    return place
