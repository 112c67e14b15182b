"""Nested spans in a corpus of words, which has a column of tags for each depth."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, compress, groupby, islice
from operator import attrgetter

from chaintag.data.marks import are_span_tags
from chaintag.data.nesting import WordSpan, iob2_tags, outermost, within, word_spans
from chaintag.data.sentence import Sentence
from chaintag.data.source import NO_VALUE, Values

_SAMPLE = 2000  # sentences of each file, which show what its columns are
_LEAST_NESTED = 0.7  # of a depth's spans. Those of a second opinion mostly repeat the first
_LEAST_SHARED = 0.1  # of its spans, whose type is known. Chunks hold names, but are no depth
_NOTHING = {None, NO_VALUE, "O"}

_Column = list[list[WordSpan]]  # each sentence's spans


class Depths:
    """Finds the columns that are depths of the tags, in either order, and reads them as one.

    `types` are those that a depth may have besides the tags' own, or None for any. The first of the
    `layers` that marks spans stands for the tags. Neither they nor the `features` are depths.
    """

    def __init__(
        self,
        types: Collection[str] | None = (),
        layers: Sequence[str] = (),
        features: Collection[str] = (),
        beside_chosen: bool = True,
    ) -> None:
        """`beside_chosen` says whether to look in a file whose tag column the user has named."""
        self._types, self._layers, self._beside_chosen = types, layers, beside_chosen
        self._others = {name.lower() for name in (*layers, *features)}
        self.columns: dict[str, None] = {}  # those that were read

    def read(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """With the outermost spans as their tags, and the rest as `inner`."""
        for _, run in groupby(sentences, attrgetter("schema")):
            yield from self._of_file(run)

    def _of_file(self, sentences: Iterator[Sentence]) -> Iterator[Sentence]:
        for first in sentences:
            if not first.words:
                yield first
                continue
            own: Iterator[Sentence] = chain([first], sentences)
            column = self._layers_column(first)
            if names := self._candidates(first.showing(column) if column else first):
                own = (x.showing(column) for x in own) if column else own
                own = self._as_one(list(islice(own, _SAMPLE)), own, names)
            yield from own

    def _layers_column(self, first: Sentence) -> str | None:
        """Unless it is the tag column already."""
        if first.schema is None or first.schema.chosen:
            return None
        named = (x for x in map(first.find, self._layers) if x and first.has_column(x))
        found = next((x for x in named if _may_mark_spans(first.column(x))), None)
        return None if found == first.tag_column else found

    def _candidates(self, first: Sentence) -> list[str]:
        if first.schema and first.schema.chosen and not self._beside_chosen:
            return []
        if not first.in_doubt and not _may_mark_spans(first.tags):
            return []
        named = ((x, y) for x, y in first.columns.items() if x.lower() not in self._others)
        return [name for name, tags in named if name != first.tag_column and _may_mark_spans(tags)]

    def _as_one(
        self, sample: list[Sentence], rest: Iterator[Sentence], names: list[str]
    ) -> Iterator[Sentence]:
        in_doubt, cells = sample[0].in_doubt, {x: [_cells(y, x) for y in sample] for x in names}
        columns = {
            name: list(map(word_spans, own))
            for name, own in cells.items()
            if any(map(any, own)) and _may_mark_spans(chain.from_iterable(own))
        }
        filled = [name for name, own in columns.items() if any(own)]
        main = filled.pop(0) if in_doubt and filled else None
        first = columns[main] if main else [word_spans(_cells(x, None)) for x in sample]
        deeper = self._depths(first, {name: columns[name] for name in filled})
        if in_doubt and not (deeper and deeper == filled):
            yield from chain(sample, rest)
            return
        leads = not deeper or _leads(first, columns[deeper[0]])
        deeper = [x for x in columns if x in deeper or not any(columns[x])]  # some fill up later
        self.columns.update(dict.fromkeys([*filter(None, [main]), *deeper]))
        for sentence in chain(sample, rest):
            if in_doubt or not leads:
                yield _retagged(sentence, [main, *deeper][:: 1 if leads else -1])
            elif inner := _spans(sentence, deeper):
                yield sentence.with_inner(sentence.tags, inner)
            else:
                yield sentence

    def _depths(self, first: _Column, others: dict[str, _Column]) -> list[str]:
        types = {span[2] for own in first for span in own}.union(self._types or ())
        found, known = [], first
        for name, column in others.items():
            labels = [x[2] for own in column for x in own]
            n_shared = sum(self._types is None or x in types for x in labels)
            n_nested = sum(map(_n_nested, column, known))
            if n_nested >= _LEAST_NESTED * len(labels) and n_shared >= _LEAST_SHARED * len(labels):
                found.append(name)
                types.update(labels)
                known = [x + y for x, y in zip(known, column, strict=True)]
        return found


def _may_mark_spans(cells: Iterable[str | None]) -> bool:
    tags = {x for x in cells if x and x not in _NOTHING}
    return not tags or are_span_tags(tags)


def _cells(sentence: Sentence, name: str | None) -> Values:
    """None is for the tags."""
    if name is None:
        return [] if sentence.in_doubt else sentence.tags
    return sentence.column(name) if sentence.words and sentence.find(name) == name else []


def _spans(sentence: Sentence, names: Sequence[str | None]) -> list[WordSpan]:
    return list(dict.fromkeys(y for x in names for y in word_spans(_cells(sentence, x))))


def _n_nested(own: list[WordSpan], others: list[WordSpan]) -> int:
    """Of one column's spans, the new ones that hold one of the others or lie in one."""
    if not (own and others):
        return 0
    holders = compress(own, within(own, others))
    return len({*holders, *chain(*within(outermost(others), own))}.difference(others))


def _leads(first: _Column, second: _Column) -> bool:
    """Whether the first column has the outer spans."""
    orders = (first, second), (second, first)
    n_held = (sum(len(x) for own in map(within, a, b) for x in own) for a, b in orders)
    return next(n_held) >= next(n_held)


def _retagged(sentence: Sentence, names: Sequence[str | None]) -> Sentence:
    """The columns are given outermost first. A sentence with no tag in any stays unlabelled."""
    if not any(any(_cells(sentence, name)) for name in names):
        return sentence.with_inner(None, ())
    spans = _spans(sentence, names)
    outer = outermost(spans)
    kept = {*outer}
    inner = [span for span in spans if span not in kept]
    return sentence.with_inner(iob2_tags(outer, 0, len(sentence.words)), inner)
