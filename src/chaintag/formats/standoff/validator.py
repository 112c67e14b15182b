"""The one way from spans at offsets to `Document`s.

How offsets are counted, how a label is spelt, which field holds the text and which records belong
together are facts about a whole file. So its texts wait until it has all been read.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from chaintag._support.spool import Spool
from chaintag.data import CorpusError, Document
from chaintag.data.adjustments import UNREVIEWED, warn_of_unreviewed
from chaintag.data.document import Origin, TextSpan
from chaintag.data.marks import usual_spellings
from chaintag.formats.lines import OnBad, skipping
from chaintag.formats.standoff.label_studio import TextFields
from chaintag.formats.standoff.offsets import (
    NOWHERE,
    TOKENS,
    Convention,
    Draft,
    Given,
    characters_at,
    placed,
)
from chaintag.formats.standoff.prodigy import Passes

if TYPE_CHECKING:
    from chaintag.formats.standoff.conventions import Tally

_RECORD_BYTES, _TOKEN_BYTES = 500, 100  # besides its text, roughly


def validated(items: Iterable[Any], on_bad: OnBad | None = None) -> Iterator[Any]:
    """The items in order, with a Document for each Draft."""
    file = _File()
    with closing(Spool()) as waiting:
        for item in items:
            if type(item) is not Draft:
                if waiting:
                    waiting.add(item, 0, may_copy=False)
                else:
                    yield item
            elif item.input_hash is None and not (
                waiting or item.spans or item.field or item.doubt
            ):
                yield file.document(item)
            elif file.add(item):
                size = _RECORD_BYTES + len(item.text) + _TOKEN_BYTES * len(item.tokens or ())
                waiting.add(item, size)
        file.settle()
        yield from skipping(lambda _, x: file.document(x), enumerate(waiting), on_bad)
    for name, n in file.unreviewed.items():
        warn_of_unreviewed(name, n)


def with_documents_checked(items: Iterable[Any]) -> Iterator[Any]:
    """The items as they are, and then an error if the offsets of the caller's Documents are off."""
    tally = _tally()
    for item in items:
        if isinstance(item, Document) and not (item.origin.is_checked or item.sentences):
            spans = [Given(*x) for x in Document(item.text, item.entities).entities]
            tally.add(Draft(item.text, spans, item.origin))
        yield item
    tally.require_characters()


def _tally() -> "Tally":
    from chaintag.formats.standoff.conventions import Tally  # raw text needs none

    return Tally()


class _File:
    def __init__(self) -> None:
        self._tally, self._passes, self._fields = _tally(), Passes(), TextFields()
        self._labels, self._spellings = Counter[str](), dict[str, str]()
        self._convention = Convention()
        self.unreviewed = Counter[str | None]()  # by file

    def add(self, draft: Draft) -> bool:
        """Whether it is to be a document, and not part of an earlier one."""
        self._tally.add(draft)
        self._fields.add(draft)
        for span in draft.spans:
            if span.label:
                self._labels[span.label] += 1
        return self._passes.add(draft)

    def settle(self) -> None:
        self._convention = self._tally.convention()
        self._spellings = usual_spellings(self._labels)

    def document(self, draft: Any) -> Any:
        if type(draft) is not Draft:
            return draft
        self._passes.merge_into(draft)
        self._fields.settle(draft)
        convention, origin = self._tally.for_text(draft, self._convention), draft.origin
        document = Document(draft.text)
        document.entities, document.origin = self._spans(draft, convention), origin
        if draft.tokens or TOKENS in (convention.unit, draft.unit):
            origin.tokens = draft.token_edges(convention)
        if starts := draft.sentence_starts:
            places = characters_at(draft.text, starts, convention)
            origin.sentence_starts = [places[start] for start in starts]
        if origin.adjustments[UNREVIEWED] and not origin.is_checked:
            self.unreviewed[origin.file] += 1
        origin.is_checked = True
        return document

    def _spans(self, draft: Draft, convention: Convention) -> list[TextSpan]:
        origin, by_line = draft.origin, dict[int | None, list[TextSpan]]()
        is_expected = draft.unit == TOKENS == convention.unit or (
            draft.is_inclusive and convention.is_inclusive
        )
        for given, edges in zip(draft.spans, draft.edges(draft.spans, convention), strict=True):
            if is_expected and NOWHERE not in edges:  # so nothing is said to have been corrected
                given = given._replace(start=edges[0], end=edges[1])
            try:
                span = placed(draft.text, given, *edges, origin.adjustments)
            except ValueError as error:
                place = f"{origin.file}, line {given.line}" if given.line else origin.place
                raise CorpusError(f"{place}: {error}" if place else error) from None
            if span is None:
                continue
            if not span.label:
                _leave_unlabelled(origin, span)
                continue
            if (label := self._spellings[span.label]) != span.label:
                origin.adjustments["respelt"] += 1
                span = span._replace(label=label)
            by_line.setdefault(given.line, []).append(span)
        if None in by_line:
            return by_line[None]
        wholes = [_joined(draft.text, fragments) for fragments in by_line.values()]
        if n_with_gaps := sum(len(parts) > 1 for parts in wholes):
            origin.adjustments["discontinuous"] += n_with_gaps
        return sorted(span for parts in wholes for span in parts)


def _leave_unlabelled(origin: Origin, region: TextSpan) -> None:
    """Somebody marked it, so its words are not known to be outside."""
    origin.adjustments["unlabelled_spans"] += 1
    if origin.unlabelled is not None or not origin.is_partial:
        parts = sorted([*(origin.unlabelled or ()), (region.start, region.end)])
        ends = accumulate((end for _, end in parts), max)  # which are searched, so must not fall
        origin.unlabelled = [(start, end) for (start, _), end in zip(parts, ends, strict=True)]
    origin.is_partial = True


def _joined(text: str, fragments: list[TextSpan]) -> list[TextSpan]:
    """brat cuts a span at each line break, and those pieces are one span again."""
    parts: list[TextSpan] = []
    for span in sorted(fragments):
        if parts and not text[parts[-1].end : span.start].strip():
            span = parts.pop()._replace(end=span.end)
        parts.append(span)
    return parts
