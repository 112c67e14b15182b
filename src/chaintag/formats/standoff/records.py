"""One record of an annotation tool as a `Draft`, whatever its keys are called."""

import zlib
from collections.abc import Iterator
from typing import Any

from chaintag._support.patterns import pattern
from chaintag.data.adjustments import UNREVIEWED
from chaintag.data.document import Origin
from chaintag.data.source import find_name
from chaintag.formats.common.fields import Column
from chaintag.formats.common.json_values import objects_in
from chaintag.formats.standoff import argilla, label_studio, suggested
from chaintag.formats.standoff.offsets import CHARACTERS, TOKENS, UTF16, Draft, Edges, Given
from chaintag.formats.standoff.spacy_json import from_spacy_paragraph
from chaintag.formats.standoff.span_shapes import as_list, given, has_inclusive_end, holds_spans

TEXT_FIELD = "text_field"  # names the text, in a record where that is not "text"
UNLABELLED = "unlabelled"  # the [start, end] of each part of a text whose labels are not known
WORD_KEYS = ("tokens", "words", "tokenized_text")

_OF_TOOL = pattern(r"annotator|.*_at|lead_time|(.*_)?id")
_NO_TEXT = pattern(r"https?://\S*|[0-9.:T-]*|[\[{].*[\]}]")
_REFUSALS = ("reject", "ignore")
_TEXT_KEYS = ("text", "data", "content", "full_text")
_SPAN_KEYS = ("label", "labels", "entities", "ents", "spans", "annotations")
# Under these an empty list means no spans too, but a list in another shape is other data.
_LIKELY_SPAN_KEYS = (*_SPAN_KEYS, "annotation", "ner", "mentions", "entity_mentions")
_OTHER_KEYS = ("tokens", "sents", "sentences", "relations", "predictions", "drafts")


def is_pair(item: Any) -> bool:
    """Whether it is spaCy's (text, {"entities": ...})."""
    return isinstance(item, list | tuple) and list(map(type, item)) == [str, dict]


def is_record(value: Any) -> bool:
    """Whether it plainly has a text, words or spans."""
    if not isinstance(value, dict):
        return is_pair(value)
    return (
        any(isinstance(value.get(key), str) for key in _TEXT_KEYS)
        or any(isinstance(value.get(key), list) for key in (*WORD_KEYS, "paragraphs"))
        or any(map(holds_spans, value.values()))
        or (label_studio.is_task(value) and any(type(x) is str for x in value["data"].values()))
        or argilla.is_record(value)
    )


def names_spans(key: str) -> bool:
    return key in _LIKELY_SPAN_KEYS


def has_spans_of_words(record: dict[str, Any]) -> bool:
    """For one with a list of words, and no tag for each."""
    return any(
        (holds_spans(x) and key not in _OTHER_KEYS) or (key in _LIKELY_SPAN_KEYS and x in ([], ()))
        for key, x in zip(record, map(as_list, record.values()), strict=True)
    )


def text_of(record: Any, asked: str | None = None) -> str:
    """Null is an empty text."""
    if isinstance(record, dict):
        return _named_text(record, asked)[1]
    if not is_pair(record):
        raise ValueError(f"expected an object with a string {asked or 'text'!r}")
    return str(record[0])


def with_text_named(record: dict[str, Any], name: str) -> dict[str, Any]:
    name = find_name(name, record) or name
    return record if name == record.get(TEXT_FIELD, "text") else record | {TEXT_FIELD: name}


def names_text(record: dict[str, Any], text: str) -> bool:
    try:
        return TEXT_FIELD in record and text_of(record) == text
    except ValueError:
        return False


def _inner_text(record: dict[str, Any], path: str) -> str | None:
    """Each dot reaches into an object. All within a null is null."""
    value: Any = record
    for name in path.split("."):
        if value is not None:
            if not isinstance(value, dict) or (found := find_name(name, value)) is None:
                return None
            value = value[found]
    return (value or "") if isinstance(value, str | None) else None


def _named_text(
    record: dict[str, Any], asked: str | None, may_guess: bool = True
) -> tuple[str, str]:
    asked = asked or record.get(TEXT_FIELD)
    if (
        isinstance(name := "text" if asked is None else asked, str)
        and type(text := record.get(name)) is str
        and name
    ):
        return name, text
    fields = record if (asked or "text") in record else label_studio.fields_of(record)
    names = [name for name, value in fields.items() if isinstance(value, str | None)]
    found = [find_name(str(x), names) for x in ([asked] if asked else _TEXT_KEYS)]
    is_tools = fields is not record or "annotation_id" in record or argilla.is_record(record)
    if may_guess and is_tools and not (asked or any(found)):
        found = list(_likely_texts(fields))
    if not any(found) and (inner := _inner_text(record, str(name))) is not None:
        return str(name), inner
    if not any(found):
        raise ValueError(f"no string is named {asked or 'text'!r}, among {', '.join(fields):.200}")
    name = next(filter(None, found))
    return name, fields[name] or ""


def _possible_texts(fields: dict[str, Any]) -> list[str]:
    names = [x for x, y in fields.items() if isinstance(y, str) and y and not _OF_TOOL.fullmatch(x)]
    return [name for name in names if not _NO_TEXT.fullmatch(fields[name])] or names


def _likely_texts(fields: dict[str, Any]) -> list[str]:
    """Some tools name the text as the project does. This is empty if several could be it."""
    names = _possible_texts(fields)
    return next((x for x in (names, [y for y in names if " " in fields[y]]) if len(x) == 1), [])


def _text_with(spans: list[Given], fields: dict[str, Any]) -> str | None:
    """The name of the one field that they fit."""
    from chaintag.formats.standoff.conventions import only_fitting  # raw text needs none

    names = _possible_texts(fields)
    names = names if spans[0].text else [name for name in names if " " in fields[name]]
    return only_fitting({name: Draft(fields[name], spans, Origin()) for name in names})


def _words_of(record: dict[str, Any]) -> list[Any] | None:
    return next((x for x in map(record.get, WORD_KEYS) if isinstance(x, list) and x), None)


class Records:
    """Reads those of one file, whose spans must all be under one key."""

    def __init__(self, file: str | None, column: Column = None, unit: str = "line") -> None:
        self._file, self._unit = file, unit
        self._key, self._is_chosen = None if column is None else str(column), column is not None
        self._last_task: object = None
        self._field: str | None = None  # of the text, once spans have shown it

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
        # `extract` leaves its entities beside a task's data.
        if label_studio.is_task(record) and not isinstance(record.get("entities"), list):
            item, asked = label_studio.spans_of_task(record, origin)
            asked = record.get(TEXT_FIELD) or asked
        elif argilla.is_record(record):
            item = argilla.answers_of(record, origin)
        if suggested.is_marked(item):
            item, key, listed = self._reviewed(item, origin)
        else:
            listed, key = self._spans_of(item), self._key
        answer, is_studios = item.get("answer"), "annotation_id" in item
        if answer in _REFUSALS or item.get("status") == "Discarded":
            origin.left_out = "rejected_texts"
        spans = list[Given]()
        for span in () if origin.left_out else listed or ():
            if isinstance(span, dict) and (
                span.get("answer") in _REFUSALS or span.get("correct") is False
            ):
                origin.adjustments["rejected_spans"] += 1
            else:
                spans += given(span)
        draft = Draft("", spans, origin, input_hash=item.get("_input_hash"))
        if listed:
            draft.unit = UTF16 if _is_doccanos(listed[0], key) else CHARACTERS
            draft.is_inclusive = has_inclusive_end(listed[0])
        if tokens := _words_of(item):
            draft.tokens = _edges(item.get("tokens")) or None
            draft.words = [x.get("text") for x in objects_in(tokens)] or tokens
            if "tokenized_text" in item and key in ("ner", None):  # GLiNER's
                draft.unit, draft.is_inclusive = TOKENS, True
        self._find_text(draft, record, asked, is_studios, listed is not None)
        text = draft.text
        task = (item.get("id"), text) if is_studios and "id" in item else None
        if task is not None and task == self._last_task:  # Label Studio gives each a row
            origin.left_out, draft.spans = origin.left_out or "other_annotations", []
        self._last_task = task
        if not listed and item.get("seen_by") == []:  # LightTag exports what nobody saw too
            listed = None
        origin.is_labelled = listed is not None or bool(
            answer == "accept" or item.get("annotation_id")
        )
        fields = label_studio.fields_of(record)
        if not (origin.is_labelled or origin.left_out) and suggested.is_marked(fields):
            origin.adjustments[UNREVIEWED] = 1
        origin.is_partial = item.get("_view_id") == "ner"  # Prodigy asked about these spans only
        if isinstance(parts := item.get(UNLABELLED), list) and parts and all(map(_is_part, parts)):
            origin.is_partial, origin.unlabelled = True, sorted(map(tuple, parts))
        if "sents" in item:
            draft.sentence_starts = [start for start, _ in _edges(item["sents"])]
        if is_studios:
            label_studio.refuse_address(text, draft.spans)
        return draft

    def _find_text(
        self, draft: Draft, record: Any, asked: str | None, is_studios: bool, has_list: bool
    ) -> None:
        """By its name, by the spans that fit it, or as the other records of the file have it."""
        try:
            field, draft.text = _named_text(record, asked, may_guess=False)
            draft.field = field if is_studios else None
            return
        except ValueError as error:
            if asked or record.get(TEXT_FIELD):
                raise
            doubt = f"{error}; name the text with `text=`"
        fields, words = label_studio.fields_of(record), draft.words
        found = self._field if isinstance(fields.get(self._field or ""), str) else None
        has_words = words and has_list and not draft.tokens and {*map(type, words)} == {str}
        if found is None and draft.spans and not has_words:
            found = self._field = _text_with(draft.spans, fields)
        if found is None and is_studios:
            found = next(iter(_likely_texts(fields)), None)
        if found is not None:
            draft.field, draft.text = found, fields[found]
        elif words and has_words:
            draft.text, draft.unit, draft.sentence_starts = " ".join(words), TOKENS, [0]
            draft.is_inclusive, draft.origin.is_of_words = draft.is_inclusive or None, True
        elif draft.spans or not (is_studios or has_list):
            raise ValueError(doubt)
        else:
            draft.doubt = doubt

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
        if dict in map(type, item.values()):
            item = {key: as_list(value) for key, value in item.items()}
            if isinstance(groups := item.get("spans"), dict):  # spaCy's named groups
                item |= groups
        if self._is_chosen:
            listed = item.get(find_name(self._key or "", item) or "")
            if listed and not holds_spans(listed):
                raise ValueError(f"{self._key!r} (`column=`) is no list of spans with offsets")
            return listed if isinstance(listed, list | tuple) else None
        others = (*_OTHER_KEYS, "prediction") if "annotation" in item else _OTHER_KEYS
        for key in (x for x in item if x not in others and _is_meant_as_spans(x, item[x])):
            if self._key not in (None, key) and item.get(self._key) != item[key]:
                raise ValueError(
                    f"both {self._key!r} and {key!r} hold spans; choose one with `column=`"
                )
            self._key = self._key or key
        keys = [self._key] if self._key else _LIKELY_SPAN_KEYS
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
                spans = sorted(x[:3] for span in value for x in given(span))
            except ValueError:  # an error only if these are the spans to be read
                spans = None
            sums[key] = f"{zlib.crc32(ascii((key, spans)).encode()):08x}"
    return sums


def _is_doccanos(span: Any, key: str | None) -> bool:
    if isinstance(span, dict):
        return "start_offset" in span and "start" not in span
    return key in ("label", "labels")


def _is_meant_as_spans(key: str, value: Any) -> bool:
    """Under a usual key, a list in another shape is a fault and no other kind of data."""
    is_list = key in _SPAN_KEYS and isinstance(value, list | tuple) and bool(value)
    is_classes = is_list and key.startswith("label") and isinstance(value[0], str | int)
    return (is_list and not is_classes) or holds_spans(value)


def _is_part(value: Any) -> bool:
    return isinstance(value, list | tuple) and list(map(type, value)) == [int, int]


def _edges(listed: Any) -> Edges:
    """Of tokens or sentences, if all have offsets."""
    edges: list[Any] = [(x.get("start"), x.get("end")) for x in objects_in(listed)]
    return edges if all(type(start) is type(end) is int for start, end in edges) else []
