"""The counts of what became of texts with spans, and the warning that Python callers get."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

UNREVIEWED = "unreviewed_texts"

_LOST_OR_CHANGED = {
    "rejected_texts": "Texts left out as rejected, ignored or skipped",
    "unlabelled_texts": "Texts left out as not labelled",
    "partial_texts": "Texts left out as labelled only in part",
    "other_annotations": "Further annotations of a text, left out",
    "rejected_spans": "Spans left out as rejected",
    "unlabelled_spans": "Spans without a label, whose words are left unlabelled",
    "nested": "Spans left out as nested in another",
    "crossing": "Spans left out as overlapping a longer one",
    "repeated": "Spans left out as repeated",
    "blank": "Spans left out as empty",
    "discontinuous": "Spans with gaps, taken as their parts",
    "moved": "Spans whose offsets were corrected",
    "trimmed": "Spans trimmed of white space",
    "respelt": "Spans whose label was respelt like the others",
}
ADJUSTMENTS = _LOST_OR_CHANGED | {
    UNREVIEWED: "Texts left out as suggestions with no sign of review",
    "merged_records": "Records merged with an earlier one of the same text",
    "cut_words": "Words split at a span's edge",
    "joined_sentences": "Sentences joined by a span",
}


class SpanWarning(UserWarning):
    """Some spans were left out or changed."""


class UnreviewedWarning(SpanWarning):
    """Some texts have only the spans that `suggest` gave them."""


def warn_of_unreviewed(file: str | None, n: int) -> None:
    """Apart from the counts, which a command never prints if no text is left."""
    message = (
        f"Texts left unlabelled, as they have only what `suggest` wrote: {n:,}. Review them in an "
        "annotation tool, and use its export. doccano's does not show that an unchanged text was "
        "checked; if all were, pass `column=` label"
    )
    warnings.warn(f"{file}: {message}" if file else message, UnreviewedWarning, stacklevel=3)


def warn_of(counts: Mapping[str, int]) -> None:
    """Call it once, when a stream of texts has ended."""
    told = [f"{x}: {counts[name]:,}" for name, x in _LOST_OR_CHANGED.items() if counts.get(name)]
    if told:
        warnings.warn(". ".join(told), SpanWarning, stacklevel=3)


@contextmanager
def without_span_warnings() -> Iterator[None]:
    """For a command that prints the counts itself."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SpanWarning)
        warnings.simplefilter("default", UnreviewedWarning)
        yield
