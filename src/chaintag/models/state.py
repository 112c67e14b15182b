"""What a model of any kind keeps for its layer, and how that is saved."""

import re
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Floats
from chaintag._support.limits import check_tag_count
from chaintag.data import Layer
from chaintag.data.edits import Edits
from chaintag.data.spans import SCHEMES
from chaintag.linear import Table
from chaintag.storage import Fields, Record
from chaintag.storage.weights import as_square, read_table

_TEMPERATURES = (1e-3, 1e3)


class Counts(NamedTuple):
    """What the corpus held, so that the model can be fine-tuned without it."""

    word_tags: Table  # its keys are numbers in the lexicon; empty if the words were not counted
    moves: Table  # from the key to the tag, where the tag after the last is the sentence's edge

    @property
    def has_words(self) -> bool:
        return len(self.word_tags.keys) > 0

    def plus(self, other: "Counts") -> "Counts":
        return Counts(*map(_added, self, other))


NO_COUNTS = Counts(Table.empty(), Table.empty())


def _added(table: Table, more: Table) -> Table:
    if not len(more.keys):
        return table
    pairs = np.concatenate([x.entry_keys().astype(np.int64) << 16 | x.tags for x in (table, more)])
    distinct, entries = np.unique(pairs, return_inverse=True)
    totals = np.bincount(entries, np.append(table.values, more.values)).astype(np.float32)
    return Table.from_entries((distinct >> 16).astype(np.int32), distinct & 0xFFFF, totals)


class LayerState(NamedTuple):
    layer: Layer
    moves: Floats  # as learnt, in a square as `Moves.from_square` takes it
    temperature: float  # every score is divided by it; no weight is stored that way
    counts: Counts = NO_COUNTS  # lemmas need none
    agreement: float = 0.0  # how far a word's other mentions in its document count
    hidden_types: tuple[str, ...] = ()  # of span: they are decoded, and then left out
    unredacted: tuple[str, ...] = ()  # the types that `redact` keeps unless they are named
    span_bonus: float = 0.0  # added to the log odds of a span that follows no other
    unredacted_text: re.Pattern[str] | None = None  # `redact` keeps a DATE or TIME that matches

    def calibrated_moves(self) -> Floats:
        moves = self.moves / self.temperature
        if self.span_bonus:
            is_inside = self.layer.spans.label >= 0
            moves[np.ix_(~is_inside, is_inside)] += self.span_bonus
        return moves

    def widened(self, square: Floats, layer: Layer) -> Floats:
        """Values for its transitions, placed among those of a layer with more tags."""
        result = np.zeros((len(layer.tags) + 1,) * 2, np.float32)
        numbers = self.layer.numbers_in(layer)
        result[np.ix_(numbers, numbers)] = square
        return result

    def fields(self) -> Fields:
        # The scheme says which transitions are forbidden, so the file needs no infinities.
        moves = np.nan_to_num(self.moves, neginf=0)
        counts = {name: table._asdict() for name, table in self.counts._asdict().items()}
        return {
            "tags": list(self.layer.tags),
            "scheme": self.layer.scheme,
            "blank": self.layer.blank,
            "outside": self.layer.outside,
            "listed": self.layer.edits and self.layer.edits.listed,
            "transitions": moves[:-1, :-1],
            "start": moves[-1, :-1],
            "stop": moves[:-1, -1],
            "temperature": self.temperature,
            "agreement": self.agreement,
            "hidden_types": list(self.hidden_types),
            "unredacted": list(self.unredacted),
            "unredacted_text": self.unredacted_text and self.unredacted_text.pattern,
            "counts": None if self.layer.edits else counts,
        } | ({"span_bonus": self.span_bonus} if self.span_bonus else {})

    @classmethod
    def from_record(cls, name: str, record: Record) -> "LayerState":
        tags, scheme = tuple(record.strings("tags")), record.optional("scheme", str)
        blank, outside = record.optional("blank", str), record.optional("outside", str)
        n_tags, layer = len(tags), Layer(name, tags, scheme, blank, outside=outside)
        check_tag_count(n_tags)
        if not tags or len(set(tags)) < n_tags or scheme not in (None, *SCHEMES):
            raise ValueError("its tag set is empty, repeats a tag, or follows no known scheme")
        if (listed := record.optional("listed", dict)) is not None:
            lemmas = {word: Record(listed).value(word, str) for word in listed}
            layer = Layer(name, tags, edits=Edits(tags, lemmas))
        temperature = record.value("temperature", float)
        if not _TEMPERATURES[0] <= temperature <= _TEMPERATURES[1]:
            raise ValueError("its temperature is out of range")
        moves = as_square(
            record.finite("transitions", n_tags, n_tags),
            record.finite("start", n_tags),
            record.finite("stop", n_tags),
        )
        moves[~layer.legal.square()] = -np.inf
        counts = NO_COUNTS
        if listed is None:
            counts = Counts(
                read_table(record.part("counts").part("word_tags"), np.int32, n_tags),
                read_table(record.part("counts").part("moves"), np.int32, n_tags + 1),
            )
        agreement, bonus = (record.optional(x, float) or 0.0 for x in ("agreement", "span_bonus"))
        if not (0 <= agreement <= 100 and 0 <= bonus <= 100 * bool(scheme)):
            raise ValueError("its agreement or its bonus for spans is out of range")
        hidden, unredacted = (
            tuple(record.strings(x)) if scheme and x in record.fields else ()
            for x in ("hidden_types", "unredacted")
        )
        kept = _compiled(record.optional("unredacted_text", str))
        return cls(layer, moves, temperature, counts, agreement, hidden, unredacted, bonus, kept)


def _compiled(source: str | None) -> re.Pattern[str] | None:
    try:
        return None if source is None else re.compile(source)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"its pattern of unredacted text is broken: {error}") from None
