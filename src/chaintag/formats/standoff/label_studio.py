"""Label Studio's tasks, whose text may be in any field, or not in the export at all."""

from collections import Counter
from typing import Any

from chaintag._support.patterns import pattern
from chaintag.data import CorpusError
from chaintag.data.document import Origin
from chaintag.formats.common.json_values import objects_in
from chaintag.formats.standoff.offsets import Draft, Given

_ADDRESS = pattern(
    r"[a-z][a-z0-9+.-]*://\S+|/(?:data|tasks|storage-data)/.+|\S*/\S+\.(?:txt|html?)"
)


def is_task(record: dict[str, Any]) -> bool:
    """In the full export. The others have a flat record, with an `annotation_id`."""
    return isinstance(record.get("data"), dict) and "text" not in record


def fields_of(record: dict[str, Any]) -> dict[str, Any]:
    """Those that the user gave, which Argilla also keeps apart from its own."""
    if is_task(record):
        return dict[str, Any](record["data"])
    is_apart = "responses" in record and isinstance(record.get("fields"), dict)
    return dict[str, Any](record["fields"]) if is_apart else record


def spans_of_task(task: dict[str, Any], origin: Origin) -> tuple[dict[str, Any], str | None]:
    """Its ground truth or else its last annotation, and never a prediction.

    Returns a flat record without the text, and the field that the spans name, if they name one.
    """
    annotations = objects_in(task.get("annotations") or task.get("completions"))
    done = [x for x in annotations if not (x.get("was_cancelled") or x.get("skipped"))]
    origin.left_out = "rejected_texts" if annotations and not done else None
    origin.adjustments["other_annotations"] += max(len(done) - 1, 0)
    chosen: dict[str, Any] = max(
        reversed(done), key=lambda x: bool(x.get("ground_truth")), default={}
    )
    results = [x for x in objects_in(chosen.get("result")) if isinstance(x.get("value"), dict)]
    results = [
        x
        for x in results
        if "start" in x["value"] and {"labels", "taxonomy", "startOffset"} & {*x["value"]}
    ]
    fields = {x["to_name"] for x in results if str(x.get("to_name")) in task["data"]}
    if len(fields) > 1:
        raise ValueError(f"the spans are in several texts ({', '.join(sorted(fields))}), not one")
    item: dict[str, Any] = {}
    for result in results:
        refuse_markup(result["value"])
        paths = result["value"].get("taxonomy", ())
        labels = {"labels": [path[-1] for path in paths if path]} if paths else {}
        item.setdefault(str(result.get("from_name", "label")), []).append(result["value"] | labels)
    return item | {"annotation_id": len(done)}, next(iter(fields), None)


def refuse_markup(span: dict[str, Any]) -> None:
    """There, `start` names an element or a paragraph, and the offsets count within it."""
    if "startOffset" in span and "start" in span and span["start"] != span["startOffset"]:
        raise ValueError(
            "a span is in HTML or in paragraphs (Label Studio's HyperText or Paragraphs), so its "
            "offsets are not those of a text; label plain text, with the Text tag"
        )


def refuse_address(text: str, spans: list[Given]) -> None:
    """Unless the spans are of the address itself."""
    if _ADDRESS.fullmatch(text) and not all(
        text[x.start : x.end] == (x.text or text) for x in spans
    ):
        raise ValueError(
            f"the task has the address of a file, {text!r:.80}, and not its text, as Label Studio "
            'exports with valueType="url"; put the contents of each file in place of its address'
        )


class TextFields:
    """A record without spans has its text in the field where the others have theirs."""

    def __init__(self) -> None:
        self._with_spans = Counter[str]()

    def add(self, draft: Draft) -> None:
        if draft.field is not None and draft.spans:
            self._with_spans[draft.field] += 1

    def settle(self, draft: Draft) -> None:
        if draft.spans or not (draft.field or draft.doubt):
            return
        fields = fields_of(draft.origin.fields or {})
        for name, _ in self._with_spans.most_common():
            if isinstance(fields.get(name, 0), str | None):
                draft.text = fields[name] or ""
                return
        if draft.doubt is not None:
            place = draft.origin.place
            raise CorpusError(f"{place}: {draft.doubt}" if place else draft.doubt)
