"""What the pages share. Every word and tag is escaped, and no script can run."""

from collections.abc import Iterable, Mapping
from html import escape
from pathlib import Path
from string import Template

from chaintag._support.files import FilePath


def _template() -> str:
    return Path(__file__).with_name("page.html").read_text(encoding="utf-8")


def page(title: str, body: str, style: str = "") -> str:
    return Template(_template()).substitute(title=escape(title), body=body, style=style)


def is_page(path: FilePath) -> bool:
    """Whether a file starts as ours do, up to the first word of the title."""
    start = f"{_template().partition('$title')[0]}chaintag ".encode()
    with Path(path).open("rb") as file:
        return file.read(len(start)) == start


def highlighted(text: str, spans: Iterable[tuple[int, int, str, str]]) -> str:
    """Each span has a note and a style. One that crosses an earlier one's end is left out."""
    pieces, done, opened = list[str](), 0, list[tuple[int, str]]()

    def close_until(place: int) -> None:
        nonlocal done
        while opened and opened[-1][0] <= place:
            end, note = opened.pop()
            pieces.append(f"{escape(text[done:end])}</bdi> <small>{escape(note)}</small></mark>")
            done = end

    for start, end, note, kind in sorted(spans, key=lambda x: (x[0], -x[1])):
        close_until(start)
        if not opened or end <= opened[-1][0]:
            pieces.append(f'{escape(text[done:start])}<mark class="{kind}"><bdi>')
            done = start
            opened.append((end, note))
    close_until(len(text))
    return "".join([*pieces, escape(text[done:])])


def table(header: Iterable[str], rows: Iterable[Iterable[object]], kind: str = "figures") -> str:
    def cells(tag: str, values: Iterable[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(x))}</{tag}>" for x in values) + "</tr>"

    body = "".join(cells("td", row) for row in rows)
    return f'<table class="{kind}">{cells("th", header)}{body}</table>'


def chart(
    width: int,
    axes: Mapping[str, Mapping[float, str]],
    dots: Iterable[tuple[float, float, float, str]],
    line: Iterable[tuple[float, float]],
) -> str:
    """`axes` has the title and ticks of x, then of y. A dot has a place, a radius and a note.

    Places run from 0 to 1 on each axis.
    """
    left, top, height = 62, 14, 200
    (across, x_ticks), (upward, y_ticks) = axes.items()

    def at(x: float, y: float) -> str:
        return f"{left + width * x:.1f},{top + height * (1 - y):.1f}"

    def text(kind: str, x: float, y: float, then: str, words: str) -> str:
        return f'<text class="{kind}" transform="translate({at(x, y)}) {then}">{words}</text>'

    parts = [
        *(f'<polyline class="grid" points="{at(0, y)} {at(1, y)}"/>' for y in y_ticks),
        *(text("tag", 0, y, "translate(-5,4)", name) for y, name in y_ticks.items()),
        *(text("number", x, 0, "translate(0,16)", name) for x, name in x_ticks.items()),
        text("number", 0.5, 0, "translate(0,32)", across),
        text("number", 0, 0.5, "translate(-52,0) rotate(-90)", upward),
        f'<polyline class="trend" points="{" ".join(at(*x) for x in line)}"/>',
    ]
    for x, y, radius, note in dots:
        place = f'r="{radius:.1f}" transform="translate({at(x, y)})"'
        parts.append(f'<circle class="dot" {place}><title>{note}</title></circle>')
    size = f'width="{left + width + 20}" height="{top + height + 38}"'
    return f'<svg {size} role="img" aria-label="{upward} by {across}">{"".join(parts)}</svg>'
