"""The self-contained page of `evaluate`. Its filters are radio buttons and style alone."""

from collections import Counter
from collections.abc import Iterable
from html import escape

import numpy as np

from chaintag.data.document import TextSpan
from chaintag.data.nesting import holds
from chaintag.evaluation import Report
from chaintag.explain.html import chart, highlighted, page, table
from chaintag.review import Judgement, Mistake

_MOST_ERRORS = 5000
_MOST_LABELS = 60
_MOST_ROWS = 15
_CONTEXT = 200  # characters on either side of an error
_BINS = 10


def errors_page(judgement: Judgement, report: Report, corpus: str) -> str:
    mistakes, shown = judgement.mistakes, judgement.mistakes[:_MOST_ERRORS]
    kinds = _numbered(Counter(mistake.kind for mistake in shown), "kind")
    labels = _numbered(Counter(x for mistake in shown for x in _labels(mistake)), "label")
    items = "".join(
        _item(x, judgement.nested.get(n, []), [kinds[x.kind], *map(labels.get, _labels(x))])
        for n, x in enumerate(shown)
    )
    others = ', with the <mark class="other">gold spans</mark> around and inside them'
    style = "\n".join(
        f"#{name}:checked ~ ol li:not(.{name}) {{ display: none; }}"
        for name, _ in (*kinds.values(), *labels.values())
    )
    cut = f", of which the first {len(shown):,} are listed" * (len(shown) < len(mistakes))
    body = f"""<h1>{escape(corpus)}</h1><p>{_headline(report)}. {len(mistakes):,} errors{cut}.</p>
<div class="pair"><div><h3>Scores</h3>{_scores(report)}</div>
<div><h3>Confusions</h3>{_confusions(mistakes)}</div>
<div><h3>Calibration</h3>
{_reliability(judgement, report.f1 is not None)}</div></div>
<h3>Errors: <mark class="gold">gold</mark> and <mark class="found">predicted</mark>\
{others * bool(judgement.nested)}</h3>
<div>{_filter(labels, "labels")}<br>{_filter(kinds, "kinds")}<ol>{items}</ol></div>"""
    return page(f"chaintag evaluate {corpus}", body, style)


def _headline(report: Report) -> str:
    if report.f1 is None:
        return f"{report.word_accuracy:.2%} of {report.n_words:,} words are right"
    rates = f"Precision {report.precision:.2%}, recall {report.recall:.2%}, F1 {report.f1:.2%}"
    if report.inner_recall is None:
        return rates
    return f"{rates}; recall of the {report.n_inner:,} inner spans {report.inner_recall:.2%}"


def _labels(mistake: Mistake) -> list[str]:
    return sorted({span.label for span in (mistake.gold, mistake.predicted) if span})


def _numbered(counts: Counter[str], prefix: str) -> dict[str, tuple[str, int]]:
    """A name for styles, and the count, of each of the commonest."""
    commonest = counts.most_common(_MOST_LABELS)
    return {x: (f"{prefix}{n}", size) for n, (x, size) in enumerate(commonest)}


def _filter(options: dict[str, tuple[str, int]], group: str) -> str:
    buttons = [(group, f"All {group}", " checked")]
    buttons += ((name, f"{escape(x)} ({size:,})", "") for x, (name, size) in options.items())
    return "".join(
        f'<input type="radio" name="{group}" id="{name}"{state}><label for="{name}">{text}</label>'
        for name, text, state in (buttons if len(options) > 1 else ())
    )


def _item(
    mistake: Mistake, nested: list[TextSpan], groups: Iterable[tuple[str, int] | None]
) -> str:
    kind, place, sentence, gold, predicted, probability = mistake
    spans = [span for span in (gold, predicted) if span]
    start = max(min(span.start for span in spans) - _CONTEXT, 0)
    text = sentence[start : max(span.end for span in spans) + _CONTEXT]
    rows = [(gold, "gold", gold.label)] if gold else []
    rows += [(predicted, "found", f"{predicted.label} {probability:.0%}")] if predicted else []
    if gold and predicted and gold[:2] == predicted[:2]:
        rows = [(predicted, "found", f"{rows[1][2]}, gold {gold.label}")]
    others = [
        (x, "other", x.label) for x in nested if start <= x.start and x.end <= start + len(text)
    ]
    lines = []
    for row in rows:
        own = (x for x in others if holds(x[0], row[0]) or holds(row[0], x[0]))
        marks = ((x.start - start, x.end - start, note, look) for x, look, note in (*own, row))
        lines.append(f'<div dir="auto">{highlighted(text, marks)}</div>')
    classes = " ".join(group[0] for group in groups if group)
    heading = f"<p><b>{kind}</b> {escape(place or '')}</p>"
    return f'<li class="{classes}">{heading}{"".join(lines)}</li>\n'


def _scores(report: Report) -> str:
    ranked = sorted((report.per_span or report.per_tag).items(), key=lambda item: -item[1].gold)
    rows = (
        [name, *(f"{rate:.1%}" for rate in (x.precision, x.recall, x.f1)), f"{x.gold:,}"]
        for name, x in ranked[:_MOST_ROWS]
    )
    return table(["Label", "Precision", "Recall", "F1", "Gold"], rows)


def _confusions(mistakes: list[Mistake]) -> str:
    def name(mistake: Mistake) -> str:
        gold, guess = (x.label if x else "nothing" for x in (mistake.gold, mistake.predicted))
        return f"{gold} → {'other boundaries' if gold == guess else guess}"

    counts = Counter(map(name, mistakes)).most_common(_MOST_ROWS)
    return table(["Gold → predicted", "Times"], ([x, f"{n:,}"] for x, n in counts))


def _reliability(judgement: Judgement, of_spans: bool) -> str:
    """A dot for each tenth of the range. Below the diagonal, the model is too sure."""
    probabilities, are_right = np.array(judgement.probabilities), np.array(judgement.are_right)
    bins = np.minimum(probabilities * _BINS, _BINS - 1).astype(int)
    noun, dots = "spans" if of_spans else "words", []
    for own in (bins == n for n in np.unique(bins)):
        sure, right = probabilities[own].mean(), are_right[own].mean()
        note = f"{own.sum():,} {noun}: {sure:.0%} sure, {right:.0%} right"
        dots.append((sure, right, 2.5 + 8 * np.sqrt(own.mean()), note))
    ticks = {n / 4: f"{25 * n}%" for n in range(5)}
    axes = {f"confidence of predicted {noun}": ticks, "share that are right": ticks}
    return chart(200, axes, dots, [(0, 0), (1, 1)])
