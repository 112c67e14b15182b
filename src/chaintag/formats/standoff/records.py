"""One record of an annotation tool as a `Draft`: doccano, Prodigy, Label Studio or spaCy."""

import zlib
from collections.abc import Iterator
from typing import Any

from chaintag._support.patterns import pattern
from chaintag.data.adjustments import UNREVIEWED
from chaintag.data.document import Origin
from chaintag.data.source import find_name
from chaintag.formats.common.fields import Column
from chaintag.formats.common.json_values import objects_in
from chaintag.formats.standoff import label_studio, suggested
from chaintag.formats.standoff.offsets import CHARACTERS, UTF16, Draft, Edges, Given
from chaintag.formats.standoff.spacy_json import from_spacy_paragraph

TEXT_FIELD = "text_field"  # names the text, in a record whose "text" is another
UNLABELLED = "unlabelled"  # the [start, end] of each part of a text whose labels are not known

_OF_TOOL = pattern(r"annotator|.*_at|lead_time|(.*_)?id")
_NO_TEXT = pattern(r"https?://\S*|[0-9.:T-]*|[\[{].*[\]}]")
_REFUSALS = ("reject", "ignore")
_TEXT_KEYS = ("text", "data", "content")
_SPAN_KEYS = ("label", "labels", "entities", "ents", "spans", "annotations")
_OTHER_KEYS = ("tokens", "sents", "sentences", "relations", "predictions", "drafts")
_EDGE_KEYS = [("start", "end"), ("start_offset", "end_offset"), ("start_char", "end_char")]
_EDGE_KEYS += [("begin", "end"), ("startOffset", "endOffset")]
_LABEL_KEYS = ("label", "labels", "type", "entity", "entity_group", "tag")


def holds_spans(value: Any) -> bool:
    """Whether a JSON value is a list of [start, end, label], or of objects with offsets."""
    first: Any = value[0] if isinstance(value, list | tuple) and value else None
    if isinstance(first, dict):
        return any(_is_offset(first.get(start)) for start, _ in _EDGE_KEYS)
    is_list = isinstance(first, list | tuple) and len(first) > 2
    return is_list and _is_offset(first[0]) and _is_offset(first[1]) and type(first[2]) is str


def is_pair(item: Any) -> bool:
    """Whether it is spaCy's (text, {"entities": ...})."""
    return isinstance(item, list | tuple) and list(map(type, item)) == [str, dict]


def text_of(record: Any, asked: str | None = None) -> str:
    """Null is an empty text."""
    if isinstance(record, dict):
        return _named_text(record, asked)[1]
    if not is_pair(record):
        raise ValueError(f"expected an object with a string {asked or 'text'!r}")
    return str(record[0])


def _named_text(record: dict[str, Any], asked: str | None) -> tuple[str, str]:
    asked = asked or record.get(TEXT_FIELD)
    if (
        isinstance(name := "text" if asked is None else asked, str)
        and type(text := record.get(name)) is str
        and name
    ):
        return name, text
    is_task = isinstance(record.get("data"), dict) and (asked or "text") not in record
    fields = record["data"] if is_task else record
    names = [name for name, value in fields.items() if isinstance(value, str | None)]
    found = [find_name(str(x), names) for x in ([asked] if asked else _TEXT_KEYS)]
    if not (asked or any(found)) and (is_task or "annotation_id" in record):
        found = list(_likely_texts(fields))
    if not any(found):
        raise ValueError(f"no string is named {asked or 'text'!r}, among {', '.join(fields):.200}")
    name = next(filter(None, found))
    return name, fields[name] or ""


def _likely_texts(fields: dict[str, Any]) -> list[str]:
    """Label Studio names the text as the project does. This is empty if several could be it."""
    names = [x for x, y in fields.items() if isinstance(y, str) and y and not _OF_TOOL.fullmatch(x)]
    names = [name for name in names if not _NO_TEXT.fullmatch(fields[name])] or names
    return next((x for x in (names, [y for y in names if " " in fields[y]]) if len(x) == 1), [])


class Records:
    """Reads those of one file, whose spans must all be under one key."""

    def __init__(self, file: str | None, column: Column = None, unit: str = "line") -> None:
        self._file, self._unit = file, unit
        self._key, self._is_chosen = None if column is None else str(column), column is not None
        self._last_task: object = None

    def drafts(self, item: Any, number: int | None) -> Iterator[Draft]:
        if is_pair(item):
            yield self._draft({"text": item[0], **item[1]}, number)
        elif not isinstance(item, dict):
            raise ValueError('expected an object with a list "tokens" or a string "text"')
        elif isinstance(item.get("paragraphs"), list):
            for paragraph in objects_in(item["paragraphs"]):
                record, unlabelled = from_spacy_paragraph(paragraph)
                draft = self._draft(record, number)
                draft.origin.is_partial, draft.origin.unlabelled = bool(unlabelled), unlabelled
                draft.unit = None
                yield draft
        else:
            yield self._draft(item, number)

    def _draft(self, record: dict[str, Any], number: int | None) -> Draft:
        origin, item, asked = Origin(self._file, number, self._unit, record), record, None
        if label_studio.is_task(record):
            item, asked = label_studio.spans_of_task(record, origin)
        if suggested.is_marked(item):
            item, key, listed = self._reviewed(item, origin)
        else:
            listed, key = self._spans_of(item), self._key
        spans, is_studios = list[Given](), "annotation_id" in item
        try:
            (field, text), doubt = _named_text(record, asked), None
        except ValueError as error:
            if listed or not is_studios:
                raise
            field, text, doubt = "", "", str(error)  # the other tasks may show it
        task = (item.get("id"), text) if is_studios and "id" in item else None
        if task is not None and task == self._last_task:  # Label Studio gives each a row
            origin.left_out = "other_annotations"
        self._last_task, answer = task, item.get("answer")
        origin.left_out = "rejected_texts" if answer in _REFUSALS else origin.left_out
        origin.is_labelled = listed is not None or bool(
            answer == "accept" or item.get("annotation_id")
        )
        if not (origin.is_labelled or origin.left_out) and suggested.is_marked(_fields(record)):
            origin.adjustments[UNREVIEWED] = 1
        origin.is_partial = item.get("_view_id") == "ner"  # Prodigy asked about these spans only
        if isinstance(parts := item.get(UNLABELLED), list) and parts and all(map(_is_part, parts)):
            origin.is_partial, origin.unlabelled = True, sorted(map(tuple, parts))
        for span in () if origin.left_out else listed or ():
            if isinstance(span, dict) and span.get("answer") in _REFUSALS:
                origin.adjustments["rejected_spans"] += 1
            else:
                spans += _given(span)
        draft = Draft(text, spans, origin, input_hash=item.get("_input_hash"))
        draft.unit = UTF16 if listed and _is_doccanos(listed[0], key) else CHARACTERS
        if isinstance(tokens := item.get("tokens") or item.get("words"), list):
            draft.tokens = _edges(item.get("tokens")) or None
            draft.words = [x.get("text") for x in objects_in(tokens)] or tokens
        if "sents" in item:
            draft.sentence_starts = [start for start, _ in _edges(item["sents"])]
        if is_studios:
            label_studio.refuse_address(text, spans)
            draft.field, draft.doubt = field, doubt
        return draft

    def _reviewed(
        self, record: dict[str, Any], origin: Origin
    ) -> tuple[dict[str, Any], str | None, Any]:
        """A record from `suggest` with only a person's spans, and their key and list if any."""
        sums = checksums(record)
        chosen = find_name(self._key or "", record) if self._is_chosen else None
        key = suggested.reviewed_key(record, sums, chosen)
        item = suggested.without_suggestion(record, [x for x in sums if x != key])
        origin.fields = item  # so that no copy of it passes for a label once it is written again
        return item, key, None if key is None else item.get(key) or []

    def _spans_of(self, item: dict[str, Any]) -> Any:
        """The list of spans, or None if nobody has annotated the text."""
        if isinstance(groups := item.get("spans"), dict):  # spaCy's named groups
            item = item | groups
        if self._is_chosen:
            listed = item.get(find_name(self._key or "", item) or "")
            if listed and not holds_spans(listed):
                raise ValueError(f"{self._key!r} (`column=`) is no list of spans with offsets")
            return listed if isinstance(listed, list | tuple) else None
        for key in (x for x in item if x not in _OTHER_KEYS and _is_meant_as_spans(x, item[x])):
            if self._key not in (None, key) and item.get(self._key) != item[key]:
                raise ValueError(
                    f"both {self._key!r} and {key!r} hold spans; choose one with `column=`"
                )
            self._key = self._key or key
        keys = [self._key] if self._key else _SPAN_KEYS
        return next(
            (
                item[x]
                for x in keys
                if item.get(x) in ([], ()) or _is_meant_as_spans(x, item.get(x))
            ),
            None,
        )


def checksums(record: dict[str, Any]) -> dict[str, str]:
    """For each list of spans: of its key, offsets and labels, which no tool changes by itself."""
    sums = {}
    for key, value in record.items():
        is_empty = key in _SPAN_KEYS and value in ([], ())
        if key not in _OTHER_KEYS and (is_empty or _is_meant_as_spans(key, value)):
            try:
                spans = sorted(x[:3] for span in value for x in _given(span))
            except ValueError:  # an error only if these are the spans to be read
                spans = None
            sums[key] = f"{zlib.crc32(ascii((key, spans)).encode()):08x}"
    return sums


def _fields(record: dict[str, Any]) -> Any:
    return record["data"] if label_studio.is_task(record) else record


def _is_doccanos(span: Any, key: str | None) -> bool:
    if isinstance(span, dict):
        return "start_offset" in span and "start" not in span
    return key in ("label", "labels")


def _is_meant_as_spans(key: str, value: Any) -> bool:
    """Under a usual key, a list in another shape is a fault and no other kind of data."""
    is_list = key in _SPAN_KEYS and isinstance(value, list | tuple) and bool(value)
    is_classes = is_list and key.startswith("label") and isinstance(value[0], str | int)
    return (is_list and not is_classes) or holds_spans(value)


def _is_offset(value: Any) -> bool:
    if isinstance(value, str):
        return value.isdecimal() and len(value) < 18
    is_whole = value.is_integer() if isinstance(value, float) else hasattr(value, "__index__")
    return is_whole and not isinstance(value, bool)


def _is_part(value: Any) -> bool:
    return isinstance(value, list | tuple) and list(map(type, value)) == [int, int]


def _given(span: Any) -> list[Given]:
    """One for each of its labels."""
    start: Any
    end: Any
    own = None
    if isinstance(span, dict):
        label_studio.refuse_markup(span)
        names = next((x for x in _EDGE_KEYS if x[0] in span and x[1] in span), None)
        start, end = (None, None) if names is None else (span[names[0]], span[names[1]])
        label, own = next((span[x] for x in _LABEL_KEYS if x in span), None), span.get("text")
    elif isinstance(span, list | tuple) and len(span) > 2:
        start, end, label = span[:3]
    else:
        start = end = label = None
    labels = label if isinstance(label, list) else [label]
    are_labels = labels and all(type(x) in (str, int) and str(x).strip() for x in labels)
    if not (_is_offset(start) and _is_offset(end) and are_labels):
        raise ValueError(f"a span needs a start, an end and a label: {span!r:.80}")
    own = own if isinstance(own, str) and own else None
    return [Given(int(start), int(end), str(x), own) for x in labels]


def _edges(listed: Any) -> Edges:
    """Of tokens or sentences, if all have offsets."""
    edges: list[Any] = [(x.get("start"), x.get("end")) for x in objects_in(listed)]
    return edges if all(type(start) is type(end) is int for start, end in edges) else []
