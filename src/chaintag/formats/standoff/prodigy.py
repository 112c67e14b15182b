"""Prodigy keeps a record for each pass over a text, and merges them before it trains."""

from dataclasses import replace

from chaintag.data import Document
from chaintag.formats.standoff.offsets import Draft


def reopened(document: Document) -> Document | Draft:
    """One of Prodigy's is a Draft again, since other files may have further passes over it."""
    origin = document.origin
    if (input_hash := (origin.fields or {}).get("_input_hash")) is None:
        return document
    draft = Draft.of(Document(document.text, document.entities))
    draft.origin = replace(origin, adjustments=origin.adjustments.copy())
    draft.input_hash = input_hash
    return draft


def _key(draft: Draft) -> int | None:
    origin = draft.origin
    if draft.input_hash is None or origin.left_out or not origin.is_labelled:
        return None
    return hash((str(draft.input_hash), draft.text))


class Passes:
    def __init__(self) -> None:
        self._seen: set[int] = set()
        self._later: dict[int, list[Draft]] = {}

    def add(self, draft: Draft) -> bool:
        """Whether it is the first of its text."""
        if (key := _key(draft)) is None:
            return True
        if key in self._seen:
            self._later.setdefault(key, []).append(draft)
            return False
        self._seen.add(key)
        return True

    def merge_into(self, first: Draft) -> None:
        if not self._later or (key := _key(first)) is None:
            return
        for later in self._later.pop(key, ()):
            known = {span[:3] for span in first.spans}
            first.spans += [span for span in later.spans if span[:3] not in known]
            first.tokens = first.tokens or later.tokens
            first.origin.is_partial &= later.origin.is_partial
            first.origin.adjustments.update(later.origin.adjustments, merged_records=1)
