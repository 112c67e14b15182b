"""The mark on a record whose spans a model suggested, by which a person's spans are told from them.

It is a checksum of each list of spans as it was written. Tools hand it back as any other field.
"""

from collections.abc import Mapping
from typing import Any

MARK = "suggested"
PRODIGYS, DOCCANOS = "spans", "label"  # the keys that they show spans from
_PREFIX = "chaintag"


def mark_for(checksums: Mapping[str, str]) -> str:
    return ":".join([_PREFIX, *checksums.values()])


def is_marked(record: Mapping[str, Any]) -> bool:
    return isinstance(mark := record.get(MARK), str) and mark.partition(":")[0] == _PREFIX


def unchanged(record: Mapping[str, Any], checksums: Mapping[str, str]) -> list[str]:
    marks = record[MARK].split(":")
    return [key for key, checksum in checksums.items() if checksum in marks]


def reviewed_key(
    record: Mapping[str, Any], checksums: Mapping[str, str], chosen: str | None
) -> str | None:
    """That of the spans which a person stands behind, or None. It is absent if they left none."""
    if record.get("answer") == "accept":
        return PRODIGYS
    stale = unchanged(record, checksums)
    changed = [key for key in checksums if key not in stale]
    if chosen in changed:
        return chosen
    if not (record.get("annotation_id") or "relations" in record):  # as in these tools' exports
        changed = [key for key in changed if key in (PRODIGYS, DOCCANOS)]  # not another model's
    if others := [key for key in changed if record[key] != record[changed[0]]]:
        raise ValueError(
            f"both {changed[0]!r} and {others[0]!r} hold spans that were not suggested; choose "
            "one with `column=`"
        )
    if changed:
        return changed[0]
    if record.get("annotation_id"):  # Label Studio writes no empty list
        return ""
    return chosen if chosen in checksums else None


def without_suggestion(record: Mapping[str, Any], stale: list[str]) -> dict[str, Any]:
    """The tokens go too, since they are the model's."""
    return {x: y for x, y in record.items() if x not in (MARK, "tokens", *stale)}
