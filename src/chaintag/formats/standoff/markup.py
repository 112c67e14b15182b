"""`markup`: a text a line, with tags around its spans. It need not be well-formed XML."""

import re
from collections.abc import Iterator

from chaintag._support.patterns import pattern
from chaintag.data import Document
from chaintag.data.document import Origin
from chaintag.formats import columns, inline
from chaintag.formats.common.head import Head
from chaintag.formats.format import Format, ReadOptions
from chaintag.formats.lines import Lines
from chaintag.formats.standoff.elements import DEEPEST, NAME, TOO_DEEP, Element, draft_of
from chaintag.formats.standoff.offsets import Draft
from chaintag.formats.standoff.validator import validated

_VALUE = r"""(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+)"""
_TAG = pattern(rf"<(/?)({NAME})((?:\s+{NAME}\s*=\s*{_VALUE})*)\s*>")
_ATTRIBUTE = pattern(rf"({NAME})\s*=\s*({_VALUE})")
_CLOSING = pattern(rf"</({NAME})\s*>")
_REFERENCE = pattern(r"&(?:amp|lt|gt|quot|apos|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});")
_PAGE = pattern(r"(?i)<(?:!doctype html|html|\?xml)")
_AROUND_SENTENCES = "s"


def _fits(head: Head) -> bool:
    closing = [line[:10_000] for line in head.lines if "</" in line]
    if not closing or head.may_be_prose or _PAGE.match(head.lines[0]):
        return False
    if not any(_has_span(line) for line in closing):
        return False
    # A tag may be a word in another format, although </name> itself passes for word/TAG.
    return head.is_markup() or not any(x.fits(head) for x in (columns.COLUMNS, *inline.FORMATS))


def _has_span(line: str) -> bool:
    closed = set(_CLOSING.findall(line)) - {_AROUND_SENTENCES}
    return any(not x[1] and x[2] in closed and _element(x).label() for x in _TAG.finditer(line))


def _element(tag: re.Match[str]) -> Element:
    pairs = _ATTRIBUTE.findall(tag[3])
    return Element(tag[2], {name: _unescaped(value.strip("\"'")) for name, value in pairs})


def _unescaped(text: str) -> str:
    from html import unescape  # slow to import

    return _REFERENCE.sub(lambda match: unescape(match[0]), text)


def _parsed(line: str, names: set[str]) -> Element:
    path, done = [Element("")], 0
    for tag in (x for x in _TAG.finditer(line) if x[2] in names):
        path[-1].content.append(_unescaped(line[done : tag.start()]))
        done = tag.end()
        if not tag[1]:
            path.append(_element(tag))
            path[-2].content.append(path[-1])
        elif (name := path.pop().name) != tag[2]:
            cause = f"comes where <{name}> is open" if name else "closes nothing on its line"
            raise ValueError(f"{tag[0]} {cause}")
        if len(path) > DEEPEST:
            raise ValueError(TOO_DEEP)
    if path[1:]:
        raise ValueError(f"<{path[-1].name}> is not closed on its line")
    path[0].content.append(_unescaped(line[done:]))
    return path[0]


def _read(lines: Lines, _: ReadOptions) -> Iterator[Document]:
    """What the file never closes, such as <unk>, is text."""
    filled = list(filter(None, lines.filled()))
    names = {name for _, line in filled for name in _CLOSING.findall(line)}

    def draft(number: int, line: str) -> Draft:
        return draft_of(_parsed(line, names), Origin(lines.name, number))

    return validated(lines.parsed(draft, filled), lines.on_bad)


MARKUP = Format("markup", _read, _fits, has_signature=True, is_standoff=True)
