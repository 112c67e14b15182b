"""A pool's record with a model's entities, in the shapes that annotation tools show to correct."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from chaintag.data.matching import unused_name
from chaintag.formats.jsonl import entity_objects
from chaintag.formats.standoff import suggested
from chaintag.formats.standoff.label_studio import is_task
from chaintag.formats.standoff.records import TEXT_FIELD, UNLABELLED, checksums, is_pair
from chaintag.formats.standoff.suggested import DOCCANOS, MARK, PRODIGYS

# A pool's own fields of these names would be written over, or be taken for a review.
_IN_RECORD = {PRODIGYS, DOCCANOS, MARK, "tokens", TEXT_FIELD, UNLABELLED}
_IN_RECORD |= {"answer", "_view_id", "annotation_id"}
_IN_TASK = ("annotations", "completions", "drafts", "predictions")


class Found(NamedTuple):
    text: str
    tokens: Sequence[Sequence[int]]  # the start and end of each
    entities: Sequence[Any]


def as_record(item: Any, found: Found) -> dict[str, Any]:
    """For Prodigy and doccano. Without tokens, Prodigy refuses a span that cuts one of its own."""
    text, (task, fields) = found.text, _parts(item, found.text)
    edges = list(dict.fromkeys(map(tuple, found.tokens)))  # a contraction's words share theirs
    starts, spans = [start for start, _ in edges], entity_objects(text, found.entities)
    record = fields | {x: y for x, y in task.items() if x not in (*fields, *_IN_RECORD)}
    record[DOCCANOS] = [[x.pop("start_offset"), x.pop("end_offset"), x["label"]] for x in spans]
    record[PRODIGYS] = spans
    for span in spans:
        span["token_start"] = bisect_right(starts, span["start"]) - 1
        span["token_end"] = bisect_left(starts, span["end"]) - 1
    record[MARK] = suggested.mark_for(checksums(record))
    record["tokens"] = [
        {"text": text[a:b], "start": a, "end": b, "id": n, "ws": text[b : b + 1].isspace()}
        for n, (a, b) in enumerate(edges)
    ]
    return record


def as_task(item: Any, found: Found) -> dict[str, Any]:
    """For Label Studio, with the names that its template for named entities has."""
    task, fields = _parts(item, found.text)
    results = [
        {
            "id": f"chaintag-{n}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {"start": x.start, "end": x.end, "text": x.text, "labels": [x.label]},
            "score": round(x.probability, 4),
        }
        for n, x in enumerate(found.entities)
    ]
    return task | {
        "data": fields | {MARK: suggested.mark_for(checksums(fields))},
        "predictions": [{"model_version": "chaintag", "result": results}],
    }


def _parts(item: Any, text: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """What a task has besides its data, and the item's fields with the text among them."""
    task: dict[str, Any] = {}
    fields = item[1] if is_pair(item) else item if isinstance(item, dict) else {}
    if is_task(fields):
        task = _set_aside(fields, _IN_TASK)
        fields = task.pop("data")
    if suggested.is_marked(fields):  # an earlier suggestion gives way
        stale = suggested.unchanged(fields, checksums(fields))
        fields = suggested.without_suggestion(fields, [x for x in stale if x in _IN_RECORD])
    taken = _IN_RECORD if fields.get("text") == text else _IN_RECORD | {"text"}
    return task, _set_aside(fields, taken) | {"text": text}


def _set_aside(fields: dict[str, Any], taken: Collection[str]) -> dict[str, Any]:
    return {unused_name(x, list(fields)) if x in taken else x: y for x, y in fields.items()}
