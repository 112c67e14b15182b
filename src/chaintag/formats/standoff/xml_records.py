"""`xml`: records that are lists of fields, or running text, with an element for each span."""

import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from chaintag._support.patterns import pattern
from chaintag.data import Document
from chaintag.data.document import Origin
from chaintag.formats.common.head import Head
from chaintag.formats.format import Format, ReadOptions
from chaintag.formats.lines import Lines
from chaintag.formats.standoff.elements import DEEPEST, NAME, TOO_DEEP, Element, draft_of
from chaintag.formats.standoff.validator import validated

_OPENING = pattern(rf"<({NAME})(?:\s[^<>]*)?>")
_PROLOG = pattern(r"<(?:\?xml|!DOCTYPE\s|!--)")
_DECLARATION = pattern(r"(?:<\?xml[^<>]*\?>)?")
_HTML = pattern(r"(?i)<(?:!doctype )?html[\s>]")
_OF_TEXT = pattern(r"(?i)text|s|sent(ence)?|p|para(graph)?|body|content|utterance|abstract")
_AROUND_TEXT = pattern(r"<(?:doc|document|text|DOC|TEXT)[\s>]")  # so it may hold no span
_ABOUT_TEXT = pattern(r"(?i)meta(data)?|(tei)?header")
_OFFSET = pattern(r"(?i)(start|begin)(_?offset|node)?|(char)?offset|spans")
_BULK = 0.75  # of a record's characters: a field with more, and spans in it, is its text
_LINE_BREAK = pattern(r"(?<![ \t])[ \t]*\n\s*")


def _fits(head: Head) -> bool:
    first = "".join(head.lines[:1])
    if first[:1] != "<" or head.may_be_prose or any(_HTML.search(x) for x in head.lines[:3]):
        return False
    if _PROLOG.match(first) or _AROUND_TEXT.match(first):
        return True
    if head.has_tabs or not (opening := _OPENING.match(first)):
        return False
    names = {name for line in head.lines for name in _OPENING.findall(line[:10_000])}
    if len(names) < 2 or not any(Element(name).label() for name in names):
        return False
    start, end = f"<{opening[1]}", f"</{opening[1]}>"
    if opening.end() == len(first):
        return any("</" in line for line in head.lines)
    if end not in first:
        return first.startswith("<", opening.end())
    return all(x.startswith(start) and x.endswith(end) and x.count(end) == 1 for x in head.lines)


def _tree(lines: Lines) -> Element:
    """Expat fetches nothing by itself, and with no entity declared, nothing can expand."""
    from html.entities import html5  # these are slow to import
    from xml.parsers import expat

    whole = "\n".join(lines)
    text = whole.lstrip()
    n_before = whole.count("\n", 0, len(whole) - len(text))
    parser, path = expat.ParserCreate(), [Element("")]
    parser.buffer_text = True

    def line() -> int:
        return n_before + parser.CurrentLineNumber

    def start(name: str, attributes: dict[str, str]) -> None:
        path.append(Element(name.rpartition(":")[2], attributes, line()))
        path[-2].content.append(path[-1])
        if len(path) > DEEPEST:
            raise lines.error(line(), TOO_DEEP)

    def refuse_entity(name: str, *_: object) -> None:
        cause = f"the XML declares the entity {name!r:.40}, and those are never expanded"
        raise lines.error(line(), f"{cause}; write its text in place of it")

    def add_named(name: str, _: object) -> None:
        """That of a DTD which is not read."""
        if (character := html5.get(f"{name};")) is None:
            raise lines.error(line(), f"the entity {name!r:.40} is not defined")
        path[-1].content.append(character)

    parser.StartElementHandler, parser.EndElementHandler = start, lambda _: path.pop()
    parser.CharacterDataHandler = lambda data: path[-1].content.append(data)
    parser.EntityDeclHandler, parser.SkippedEntityHandler = refuse_entity, add_named
    parser.specified_attributes = True  # a DTD's default would be copied to every element
    parser.UseForeignDTD(True)
    if "<!DOCTYPE" not in text:  # records may follow each other with no root
        size = _DECLARATION.match(text).end()  # type: ignore[union-attr]
        text = f"{text[:size]}<_>{text[size:]}</_>"
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        cause = f"not well-formed XML: {expat.ErrorString(error.code)}"
        hint = "for lines of text with tags around their spans, use `format=` markup"
        raise lines.error(n_before + error.lineno, f"{cause}; {hint}") from None
    root = path[0].children()[0]
    is_spare = root.name == "_" and len(root.children()) == 1 and not root.has_text()
    return root.children()[0] if is_spare else root


def _records(alike: list[Element], is_root: bool = False) -> set[Element]:
    """Among or within the elements that have one path of names."""
    kinds = dict[str, list[Element]]()
    for child in (child for element in alike for child in element.children()):
        kinds.setdefault(child.name, []).append(child)
    if not kinds or any(x.has_text() for x in alike):
        return set(alike)
    kinds = {name: x for name, x in kinds.items() if not _ABOUT_TEXT.fullmatch(name)}
    if texts := [x for name, x in kinds.items() if _is_text(name, x)]:
        spanned = [x for x in kinds.values() if x not in texts and any(map(_is_mixed, x))]
        return {record for x in texts + spanned for record in _records(x)}
    repeated = [x for x in kinds.values() if x[1:] and any(map(Element.children, x))]
    if is_root and repeated:  # the others, such as a title, are about the whole file
        return {record for x in repeated for record in _records(x)}
    sizes = {name: sum(map(_size, x)) for name, x in kinds.items()}
    for name, group in kinds.items():
        if sizes[name] > _BULK * sum(sizes.values()) and any(map(_is_mixed, group)):
            return set(group)
    has_fields = any(x.has_text() for group in kinds.values() for x in group)
    is_list = len(kinds) == 1 and (is_root or any(map(Element.children, *kinds.values())))
    if has_fields and not is_list:
        return set(alike)
    return {record for x in kinds.values() for record in _records(x)}


def _is_text(name: str, alike: list[Element]) -> bool:
    """Whether they are, or hold, what is named as running text."""
    if _OF_TEXT.fullmatch(name):
        return True
    return any(_is_text(y.name, [y]) for x in alike if not x.has_text() for y in x.children())


def _size(element: Element) -> int:
    return sum(len(x.strip()) if isinstance(x, str) else _size(x) for x in element.content)


def _is_mixed(element: Element) -> bool:
    return element.has_text() and bool(element.children())


def _in_order(element: Element, records: set[Element], lines: Lines) -> Iterator[Element]:
    if element in records and element.content:
        _refuse_offsets([x for x in element.children() if not x.content], lines)
        yield element
        return
    _refuse_offsets([element], lines)
    for child in element.children():
        yield from _in_order(child, records, lines)


def _refuse_offsets(elements: list[Element], lines: Lines) -> None:
    for element in elements:
        if any(_OFFSET.fullmatch(x) and y[:1].isdecimal() for x, y in element.attributes.items()):
            cause = f"<{element.name}> gives a span by its offsets"
            hint = "XML is read only where an element surrounds each span"
            raise lines.error(element.line, f"{cause}; {hint}")


def _unindent(element: Element, needs_spaces: bool) -> None:
    """The fields of a record make one line, however the XML is laid out."""
    needs_spaces = needs_spaces and not element.has_text()
    content: list[str | Element] = []
    for part in element.content:
        if isinstance(part, Element):
            _unindent(part, needs_spaces)
            if needs_spaces and content and _need_space(content[-1], part):
                content.append(" ")
        content.append(_LINE_BREAK.sub(" ", part) if isinstance(part, str) else part)
    element.content = content


def _need_space(before: str | Element, after: Element) -> bool:
    edges = _edge(before, -1) + _edge(after, 0)
    return not any(x.isspace() or unicodedata.east_asian_width(x) == "W" for x in edges)


def _edge(part: str | Element, end: int) -> str:
    if isinstance(part, str):
        return part[end]
    return _edge(part.content[end], end) if part.content else ""


def _has_gaps(record: Element) -> bool:
    return any(isinstance(x, str) for x, _ in pairwise(record.content[1:]))


def _read(lines: Lines, _: ReadOptions) -> Iterator[Document]:
    root = _tree(lines)
    records = list(_in_order(root, _records([root], is_root=True), lines))
    is_packed = not any(map(_has_gaps, records))  # as a program writes it, with no white space
    for record in (x for x in records if not x.has_text()):
        _unindent(record, is_packed)
    drafts = (draft_of(x, Origin(lines.name, x.line)) for x in records)
    return validated((x for x in drafts if x.text), lines.on_bad)


XML = Format("xml", _read, _fits, has_signature=True, is_standoff=True, streams=False)
