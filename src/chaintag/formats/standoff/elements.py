"""A text whose spans are elements, as `xml` and `markup` both have them."""

from dataclasses import dataclass, field

from chaintag._support.patterns import pattern
from chaintag.data.document import Origin, trim
from chaintag.formats.standoff.offsets import Draft, Given

DEEPEST = 100
TOO_DEEP = f"elements are nested more than {DEEPEST} deep"
NAME = r"[^\W\d][\w:.-]*"

# These say only that something is a span, and leave its label to an attribute.
_GENERIC = pattern(
    r"(?i)enamex|timex\d?|numex|(named_?)?entity|ent|ne|e|name|rs|span|mark|phi"
    r"|term|cons|mention|annotation"
)
_LABELS = ("label", "type", "category", "class", "sem")
_OF_HTML = pattern(
    r"a|b|i|u|p|em|strong|br|hr|lb|pb|hi|su[bp]|span|mark|font|div|img|h[1-6]|[uod]l|li|t[rdh]"
    r"|table|tbody|thead|pre|blockquote|script|style|html|head|body"
)
_BREAKS = ("br", "lb", "p", "div", "li")


@dataclass(slots=True, eq=False, repr=False)
class Element:
    name: str
    attributes: dict[str, str] = field(default_factory=dict)
    line: int | None = None
    content: list["str | Element"] = field(default_factory=list)

    def children(self) -> list["Element"]:
        return [x for x in self.content if isinstance(x, Element)]

    def has_text(self) -> bool:
        """Of its own, outside its children."""
        return any(isinstance(x, str) and x.strip() for x in self.content)

    def label(self) -> str | None:
        """None for one that only formats its text."""
        if self.attributes and (_GENERIC.fullmatch(self.name) or "label" in self.attributes):
            named = {name.lower(): value.strip() for name, value in self.attributes.items()}
            if label := next(filter(None, map(named.get, _LABELS)), None):
                return label
        return None if _OF_HTML.fullmatch(self.name) else self.name


def draft_of(record: Element, origin: Origin) -> Draft:
    """Every element within it is a span, however deep."""
    pieces, found, size = list[str](), list[tuple[int, int, str]](), 0

    def add(element: Element) -> None:
        nonlocal size
        for part in element.content:
            if isinstance(part, str):
                pieces.append(part)
                size += len(part)
                continue
            if part.name in _BREAKS:
                add(Element("", content=["\n"]))
            start, place = size, len(found)
            add(part)
            if (label := part.label()) and part.content:
                found.insert(place, (start, size, label))

    add(record)
    text = "".join(pieces)
    first, last = trim(text, 0, size)
    spans = [(*trim(text, start, end), label) for start, end, label in found]
    given = [Given(a - first, b - first, label) for a, b, label in spans if a < b]
    if len(given) < len(spans):
        origin.adjustments["blank"] += len(spans) - len(given)
    return Draft(text[first:last], given, origin, unit=None)
