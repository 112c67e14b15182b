"""The result of comparing predicted tags with gold ones."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


@dataclass(frozen=True)
class Row:
    """Scores for one tag or one type of span. As in conlleval, 0 out of 0 is 0."""

    precision: float
    recall: float
    f1: float
    gold: int
    predicted: int
    correct: int

    @classmethod
    def from_counts(cls, gold: int, predicted: int, correct: int) -> "Row":
        rates = (
            share(correct, predicted),
            share(correct, gold),
            share(2 * correct, gold + predicted),
        )
        precision, recall, f1 = (rate or 0.0 for rate in rates)
        return cls(precision, recall, f1, gold, predicted, correct)


def mean_scores(rows: Mapping[str, Row]) -> dict[str, Any]:
    """As fields of a `Report`."""
    values = rows.values()
    return {
        "macro_f1": share(sum(x.f1 for x in values), len(rows)),
        "weighted_f1": share(sum(x.f1 * x.gold for x in values), sum(x.gold for x in values)),
    }


def span_scores(rows: Mapping[str, Row]) -> dict[str, Any]:
    """As fields of a `Report`, from a row for each type of span."""
    names = ("gold", "predicted", "correct")
    total = Row.from_counts(*(sum(getattr(row, name) for row in rows.values()) for name in names))
    rates = {"precision": total.precision, "recall": total.recall, "f1": total.f1}
    return rates | mean_scores(rows) | {"per_span": rows}


class Confusion(NamedTuple):
    gold: str
    predicted: str | None
    times: int


@dataclass(frozen=True)
class Report:
    """Rates are fractions, or None where they do not apply. Unlabelled gold words do not count."""

    n_words: int
    n_sentences: int
    word_accuracy: float | None
    sentence_accuracy: float | None
    unknown_accuracy: float | None = None  # over the words not seen in training
    n_unknown: int | None = None
    precision: float | None = None  # these three are over spans
    recall: float | None = None
    f1: float | None = None
    macro_f1: float | None = None  # the mean over types of span or, without spans, over tags
    weighted_f1: float | None = None  # the same, weighted by their gold counts
    n_left_out: int = 0  # words without a gold tag
    stray_tags: list[str] = field(default_factory=list)  # gold ones among spans, counted as outside
    absent_types: list[str] = field(default_factory=list)  # the model's, that the corpus lacks
    mean_log_prob: float | None = None  # of log p(tags | words), over sentences
    gold_log_prob: float | None = None  # the same, over the gold taggings that the model allows
    n_impossible_gold: int | None = None
    texts: dict[str, int] = field(default_factory=dict)  # what became of raw texts and their spans
    inner_recall: float | None = None  # of the gold spans that lie inside another
    n_inner: int = 0
    per_tag: dict[str, Row] = field(default_factory=dict, repr=False)
    per_span: dict[str, Row] = field(default_factory=dict, repr=False)
    confusions: list[Confusion] = field(default_factory=list, repr=False)  # commonest first
    layers: dict[str, "Report"] = field(default_factory=dict, repr=False)  # a tagger's, by name

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON. It has "layers" only if there are several."""
        values = asdict(replace(self, layers={}))
        values["confusions"] = [row._asdict() for row in self.confusions]
        values["layers"] = {name: report.to_dict() for name, report in self.layers.items()}
        if len(self.layers) < 2:
            del values["layers"]
        return values
