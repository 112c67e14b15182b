"""The self-contained page of `explain`."""

import math
from collections.abc import Iterable
from html import escape
from itertools import accumulate, repeat

import numpy as np

from chaintag.explain.explanation import Explanation
from chaintag.explain.html import chart, highlighted, page, table

_MOST_TAGS = 60  # rows of the heat map; the likeliest, if there are more
_WORDS_PER_MAP = 30
_CELL_WIDTH, _CELL_HEIGHT = 34, 18
_CHARACTER_WIDTH = 8
_LONGEST_LABEL = 24


def html_page(explanations: Iterable[Explanation]) -> str:
    return page("chaintag explain", "\n".join(map(_section, explanations)))


def _section(explanation: Explanation) -> str:
    choices = explanation.choices
    starts = range(0, len(choices), _WORDS_PER_MAP)
    maps = "".join(_heat_map(explanation, slice(n, n + _WORDS_PER_MAP)) for n in starts)
    words = [choice.word for choice in choices]
    places = [0, *accumulate(len(word) + 1 for word in words)]
    entities = (
        (places[x.start], places[x.end] - 1, f"{x.label} {x.probability:.0%}", "found")
        for x in explanation.entities
    )
    gibbs = ""
    if explanation.gibbs_shows_something:
        drawn = _error_chart(explanation.gibbs_errors())
        gibbs = f"<div><h3>Gibbs sampling converges to the exact marginals</h3>{drawn}</div>"
    return f"""<section>
<h2 dir="auto">{highlighted(" ".join(words), entities)}</h2>
<p>Darker cells are likelier tags, with their probability in percent. The line is the best path.</p>
<div class="maps">{maps}</div>
<div class="pair">{gibbs}<div><h3>Best tag sequences</h3>{_nbest(explanation)}</div></div>
{_reasons(explanation)}</section>"""


def _reasons(explanation: Explanation) -> str:
    rows = [
        [x.word, f"{x.tag}, not {x.runner_up}", *(f"{y:+.1f} {name}" for name, y in x.reasons)]
        for x in explanation.choices
        if x.reasons
    ]
    heading = "<h3>The features that decided each word</h3>"
    return heading + table(["Word", "Choice", "For, and against"], rows, "reasons") if rows else ""


def _label(text: str) -> str:
    return escape(text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…")


def _room_for(labels: Iterable[str]) -> int:
    widths = (sum(1 if c < "\u1100" else 1.7 for c in text[:_LONGEST_LABEL]) for text in labels)
    return round(_CHARACTER_WIDTH * max(widths))


def _heat_map(explanation: Explanation, words: slice) -> str:
    choices, marginals = explanation.choices[words], explanation.marginals[words]
    on_path = np.isin(np.arange(marginals.shape[1]), explanation.path[words])
    columns = np.sort(np.argsort(-(marginals.max(axis=0) + on_path), kind="stable")[:_MOST_TAGS])
    tags = [explanation.tagset[k] for k in columns]
    slant = round(0.72 * _room_for(choice.word for choice in choices))
    left, top = _room_for(tags) + 22, slant + 18
    shapes, numbers, path = [], [], []
    for row, tag in enumerate(tags):
        y = top + row * _CELL_HEIGHT
        shapes.append(
            f'<text class="tag" x="{left - 6}" y="{y + 13}">{_label(tag)}</text><rect class="row" '
            f'x="{left}" y="{y}" width="{len(choices) * _CELL_WIDTH}" height="{_CELL_HEIGHT - 1}"/>'
        )
    for t, choice in enumerate(choices):
        x = left + t * _CELL_WIDTH
        middle = x + _CELL_WIDTH // 2
        turned = f"translate({middle},{top - 6}) rotate(-45)"
        shapes.append(f'<text transform="{turned}">{_label(choice.word)}</text>')
        best = explanation.tagset[explanation.path[words][t]]
        y = top + tags.index(best) * _CELL_HEIGHT + _CELL_HEIGHT // 2
        path.append(f"{x + 1},{y} {x + _CELL_WIDTH - 2},{y}")
        for row, p in enumerate(marginals[t, columns].tolist()):
            if p < 0.0005:
                continue
            y = top + row * _CELL_HEIGHT
            box = f'x="{x + 4}" y="{y}" width="{_CELL_WIDTH - 8}" height="{_CELL_HEIGHT - 1}"'
            chosen = " chosen" * (tags[row] == best)
            tip = escape(f"{choice.word}: {tags[row]} {p:.1%}")
            number = f"{100 * p:.0f}" if p >= 0.005 else ""
            numbers.append(
                f'<g><title>{tip}</title><rect class="paper" {box}/>'
                f'<rect class="cell{chosen}" {box} fill-opacity="{math.sqrt(p):.3f}"/>'
                f'<text class="number{" light" * (p > 0.4)}" x="{middle}" y="{y + 12}">'
                f"{number}</text></g>"
            )
    width = left + len(choices) * _CELL_WIDTH + _room_for([choices[-1].word]) + slant // 2
    height = top + len(tags) * _CELL_HEIGHT + 4
    return (
        f'<svg width="{width}" height="{height}" role="img" aria-label="Tag probabilities by word">'
        f'{"".join(shapes)}<polyline class="path" points="{" ".join(path)}"/>'
        f"{''.join(numbers)}</svg>"
    )


def _error_chart(errors: dict[int, float]) -> str:
    """Both axes are logarithmic."""
    logs = np.log10(np.maximum(list(errors.values()), 1e-7))
    low = math.floor(logs.min())
    high = max(math.ceil(logs.max()), low + 1)
    xs, ys = np.linspace(0.03, 0.97, len(errors)).tolist(), ((logs - low) / (high - low)).tolist()
    axes = {
        "sweeps": dict(zip(xs, map(str, errors), strict=True)),
        "largest error": {(n - low) / (high - low): f"{10.0**n:g}" for n in range(low, high + 1)},
    }
    notes = (f"{sweeps} sweeps: off by {error:.2g}" for sweeps, error in errors.items())
    return chart(400, axes, zip(xs, ys, repeat(3.5), notes), zip(xs, ys, strict=True))


def _nbest(explanation: Explanation) -> str:
    rows = []
    for tags, probability in explanation.nbest:
        changes = [
            f"<bdi>{escape(choice.word)}</bdi> as <b>{escape(tag)}</b>"
            for choice, tag in zip(explanation.choices, tags, strict=True)
            if tag != choice.tag
        ]
        described = ", ".join(changes) or "the best path"
        rows.append(f"<tr><td>{probability:.1%}</td><td>{described}</td></tr>")
    return f"<table class=nbest>{''.join(rows)}</table>"
