"""What the pages share. Every word and tag is escaped, and no script can run."""

from collections.abc import Iterable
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


def highlighted(text: str, spans: Iterable[tuple[int, int, str]], kind: str) -> str:
    """The spans are in order, and each has a note."""
    pieces, done = [], 0
    for start, end, note in spans:
        inner = f"<bdi>{escape(text[start:end])}</bdi> <small>{escape(note)}</small>"
        pieces += [escape(text[done:start]), f'<mark class="{kind}">{inner}</mark>']
        done = end
    return "".join([*pieces, escape(text[done:])])


def table(header: Iterable[str], rows: Iterable[Iterable[object]], kind: str = "figures") -> str:
    def cells(tag: str, values: Iterable[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(x))}</{tag}>" for x in values) + "</tr>"

    body = "".join(cells("td", row) for row in rows)
    return f'<table class="{kind}">{cells("th", header)}{body}</table>'
