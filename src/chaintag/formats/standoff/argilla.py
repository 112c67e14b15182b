"""Argilla's records, which keep people's responses beside a model's suggestions."""

from typing import Any

from chaintag.data.document import Origin
from chaintag.formats.common.json_values import objects_in

_FLAT = ".responses"  # after a question's name, as `to_datasets` and `flatten=True` give them


def is_record(record: dict[str, Any]) -> bool:
    if "fields" in record:
        return isinstance(record["fields"], dict) and "responses" in record
    return "status" in record and any(str(x).endswith((_FLAT, ".suggestion")) for x in record)


def answers_of(record: dict[str, Any], origin: Origin) -> dict[str, Any]:
    """The first submitted response to each question, as a flat record without the text."""
    usual = "draft" if record.get("status") == "pending" else "submitted"
    answers, statuses, n_others = dict[str, Any](), set[str](), 0
    for question, responses in _responses(record).items():
        own = [str(x.get("status") or usual) for x in responses]
        done = [x for x, status in zip(responses, own, strict=True) if status == "submitted"]
        statuses.update(own)
        if done:
            answers[question], n_others = done[0].get("value"), max(n_others, len(done) - 1)
    origin.adjustments["other_annotations"] += n_others
    origin.left_out = "rejected_texts" if statuses == {"discarded"} else None
    return answers | {"annotation_id": len(answers)}


def _responses(record: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    if isinstance(nested := record.get("responses"), dict):
        return {question: objects_in(responses) for question, responses in nested.items()}
    found = dict[str, list[dict[str, Any]]]()
    for response in objects_in(nested):  # version 1 lists them by person
        values = response.get("values")
        for question, answer in values.items() if isinstance(values, dict) else ():
            found.setdefault(question, []).extend(response | x for x in objects_in([answer]))
    for key, values in record.items():
        if key.endswith(_FLAT) and isinstance(values, list):
            statuses = record.get(f"{key}.status")
            statuses = [*(statuses if isinstance(statuses, list) else ()), *[None] * len(values)]
            pairs = zip(values, statuses, strict=False)
            found[key.removesuffix(_FLAT)] = [{"value": x, "status": y} for x, y in pairs]
    return found
