"""Numbers as a sheet shows them: the id 00042 is stored as 42. calamine reads only the values."""

import math
import posixpath
import re
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import IO, NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

_BUILT_IN = {"1": "0", "2": "0.00", "3": "#,##0", "4": "#,##0.00", "9": "0%", "10": "0.00%"}
_BUILT_IN |= {"37": "#,##0", "38": "#,##0", "39": "#,##0.00", "40": "#,##0.00"}
_PART = re.compile(
    r"""(?P<digit>[0\#?]) | (?P<mark>[.,%]) | [_*]. | \[[A-Za-z]+[0-9]*\]
    | "(?P<quoted>[^"]*)" | \\(?P<escaped>.) | \[\$(?P<currency>[^]-]*)[^]]*\]
    | (?P<plain>[-+$€£¥():\ ]) | (?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_CELL = re.compile(r"([A-Z]{1,3})([0-9]+)")
_WIDE = Context(1000, ROUND_HALF_UP)


def general(value: float) -> str:
    """A sheet shows 15 digits of a fraction. A whole number may be an id, so it keeps them all."""
    is_whole = math.isfinite(value) and value == int(value) and abs(value) < 1e21
    return f"{Decimal(repr(value)).to_integral():f}" if is_whole else f"{value:.15g}"


class NumberFormat(NamedTuple):
    texts: list[str]  # those around and between the places of the whole digits
    fewest: int  # whole digits
    decimals: str  # such as 00#
    is_grouped: bool
    is_percent: bool

    def shown(self, value: float) -> str:
        if not math.isfinite(value):
            return general(value)
        number = abs(Decimal(general(value))).scaleb(2 * self.is_percent)
        number = _WIDE.quantize(number, Decimal(1).scaleb(-len(self.decimals)))
        whole, _, fraction = f"{number:{',' * self.is_grouped}f}".partition(".")
        whole = whole.lstrip("0").zfill(self.fewest)
        fraction = fraction.rstrip("0").ljust(len(self.decimals.rstrip("#?")), "0")
        first, *between, last = self.texts
        digits = list(whole)
        for n, text in enumerate(reversed(between), 1):  # as in 000-0000
            if n <= len(digits):
                digits[-n] = text + digits[-n]
        point, sign = "." * bool(fraction), "-" * (value < 0)
        return f"{sign}{first}{''.join(digits)}{point}{fraction}{last}".strip()


def parsed(code: str) -> NumberFormat | None:
    """Digits with text around them, as for positive numbers. None for a date or any other kind."""
    texts, places, decimals, marks = [""], "", "", ""
    for part in _PART.finditer(code):
        if part["other"] == ";":
            break
        if part["other"]:
            return None
        marks += part["mark"] or ""
        if part["digit"] and "." in marks:
            decimals += part[0]
        elif part["digit"]:
            texts, places = [*texts, ""], places + part[0]
        elif part.lastgroup and part[0] not in ".,":
            texts[-1] += part[part.lastgroup]
    if not places or re.search(r"[0#?],+(?![,0#?])", code):  # such a comma scales by a thousand
        return None
    return NumberFormat(texts, len(places.lstrip("#?")), decimals, "," in marks, "%" in marks)


def formats_in(file: IO[bytes], sheet: str) -> dict[tuple[int, int], NumberFormat]:
    """By row and column, from 0."""
    with ZipFile(file) as archive:
        if "xl/styles.xml" not in archive.namelist():
            return {}
        styles = ElementTree.parse(archive.open("xl/styles.xml"))
        own = styles.iterfind("{*}numFmts/*")
        codes = _BUILT_IN | {x.get("numFmtId", ""): x.get("formatCode", "") for x in own}
        used = (codes.get(x.get("numFmtId", ""), "") for x in styles.iterfind("{*}cellXfs/*"))
        formats = {str(n): x for n, x in enumerate(map(parsed, used)) if x is not None}
        cells = _styles(archive.open(_part_of(archive, sheet))) if formats else ()
        return {(row, n): formats[style] for row, n, style in cells if style in formats}


def _part_of(archive: ZipFile, sheet: str) -> str:
    sheets = ElementTree.parse(archive.open("xl/workbook.xml")).iterfind("{*}sheets/*")
    own = {x.get("name"): x.items() for x in sheets}[sheet]
    links = ElementTree.parse(archive.open("xl/_rels/workbook.xml.rels")).getroot()
    targets = {x.get("Id"): x.get("Target", "") for x in links}
    target = [targets[value] for name, value in own if name.endswith("}id")][0]  # noqa: RUF015
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _styles(part: IO[bytes]) -> Iterator[tuple[int, int, str]]:
    """A row or a cell that does not give its place follows the one before."""
    row = -1
    for _, element in ElementTree.iterparse(part):
        if element.tag.rpartition("}")[2] != "row":
            continue
        row, column = int(element.get("r", row + 2)) - 1, -1
        for cell in element:
            column += 1
            if place := _CELL.fullmatch(cell.get("r", "")):
                column = sum(26**n * (ord(x) - 64) for n, x in enumerate(place[1][::-1])) - 1
            yield row, column, cell.get("s", "0")
        element.clear()
