"""E-mail, web and IP addresses."""

import ipaddress
import re
from collections.abc import Iterator

from chaintag._support.patterns import pattern
from chaintag.rules.cues import Cue, cue_before, is_next_in_list
from chaintag.rules.matches import Span

# Letters of scripts with spaces, so that an address ends where Chinese or Japanese goes on.
_LETTER = "A-Za-z\xc0-\xd6\xd8-\xf6\xf8-\u052f"
_PART = rf"[{_LETTER}0-9][{_LETTER}0-9-]{{0,62}}"
_HOST = rf"(?:{_PART}\.){{1,8}}"

_AFTER_AT = pattern(rf"@{_HOST}(?:xn--[a-z0-9]{{2,20}}|[a-z]{{2,24}}(?![a-z])|[{_LETTER}]{{2,24}})")
_BEFORE_AT = pattern(rf"[{_LETTER}0-9_](?:[{_LETTER}0-9_%+'’-]|\.(?!\.)){{0,63}}\Z")


def emails(text: str, start: int, end: int) -> Iterator[Span]:
    for host in _AFTER_AT.finditer(text, start, end):
        name = _BEFORE_AT.search(text, max(start, host.start() - 64), host.start())
        if name and not host[0].endswith(_PICTURES):
            yield name.start(), (start := host.end())


_PICTURES = ".png", ".jpg", ".gif", ".svg", ".webp"  # as in logo@2x.png
_REST = r"""[^\s<>"“”«»`\u3000-\u303f\uff00-\uffef]*"""
# Top-level domains that are seldom a file's extension or a word after a lost space.
_SURE = """
    com org net edu gov mil int info biz io dev app ai co uk de fr eu ca au nz ie nl ch se dk fi
    jp cn kr ru ua br mx ar za ng ke sg hk tw cz sk hu ro gr pt tr tv fm gg ly xyz tech shop
    online site blog cloud store studio design photo photography agency digital media club travel
"""
_URL = pattern(
    rf"""(?<![{_LETTER}0-9_@-])(?:
        (?i:https?|ftps?|sftp|wss?)://(?=[\w\[]){_REST}
      | (?<![./\\]) (?P<host>{_HOST}) (?P<top>[a-z]{{2,12}}|[A-Z]{{2,12}}) (?![\w@(]|[.-]\w)
        (?::\d{{2,5}})? (?P<path>(?:/|\?(?=\w+=)){_REST})? )""",
    re.VERBOSE,
)
_SURE_DOMAINS = frozenset(_SURE.split())
_SECOND_LEVEL = ".co.", ".com.", ".org.", ".net.", ".gov.", ".ac.", ".edu."
_EXTENSIONS = {"js", "py", "md", "sh", "rs", "ts", "gz", "db", "cs", "rb"}
_CLOSERS = {")": "(", "]": "[", "}": "{"}


def urls(text: str, start: int, end: int) -> Iterator[Span]:
    """With neither a scheme nor www, a host must look like nothing else."""
    for match in _URL.finditer(text, start, end):
        if match["host"] is None or _is_host(match["host"].lower(), match["top"].lower(), match):
            yield match.start(), match.start() + _size_of(match[0])


def _is_host(host: str, top: str, match: re.Match[str]) -> bool:
    if host.startswith("www.") or (len(top) == 2 and host.endswith(_SECOND_LEVEL)):
        return True
    has_path = len(match["path"] or "") > 1
    is_code = len(top) == 2 and top not in _EXTENSIONS and has_path
    is_name = match["top"].isupper() and not match["host"].isupper()  # as in the Microsoft.NET
    return (top in _SURE_DOMAINS or is_code) and not is_name and not host[:-1].isdecimal()


def _size_of(url: str) -> int:
    """Without the punctuation after it. A bracket stays if the address opened it."""
    size, unopened = len(url), {x: url.count(x) - url.count(y) for x, y in _CLOSERS.items()}
    while url[size - 1] in ".,;:!?'’*…" or unopened.get(url[size - 1], 0) > 0:
        size -= 1
        if url[size] in unopened:
            unopened[url[size]] -= 1
    return size


_IP = pattern(
    r"""(?<![\w.])(?: (?P<four>\d{1,3}(?:\.\d{1,3}){3}) (?!\w|\.\d)
      | (?<!\w:) (?:[0-9A-Fa-f]{0,4}:){2,7}
        (?:\d{1,3}(?:\.\d{1,3}){3}|[0-9A-Fa-f]{1,4}|(?<=::)) (?!\w|:\w) )""",
    re.VERBOSE | re.ASCII,
)


_PRODUCT = pattern(r"[A-Za-z]/\Z")  # as in Chrome/122.0.0.0
_PRIVATE = 172, 192
_RESOLVERS = "0.0.0.0", "1.0.0.1", "1.1.1.1", "8.8.4.4", "8.8.8.8", "9.9.9.9"


def ips(text: str, start: int, end: int) -> Iterator[Span]:
    cue, last_end = None, -1
    for match in _IP.finditer(text, start, end):
        if not is_next_in_list(text, last_end, match.start()):
            cue = cue_before(text, match.start())
        last_end = match.end()
        if _is_ipv4(text, match, cue) if match["four"] else _is_ipv6(match[0]):
            yield match.span()


def _is_ipv4(text: str, match: re.Match[str], cue: Cue | None) -> bool:
    """A version may have four parts too, which are mostly small."""
    (first, *rest), start = map(int, match[0].split(".")), match.start()
    if max(first, *rest) > 255 or _PRODUCT.search(text, max(start - 2, 0), start):
        return False
    is_large = first >= 10 or sorted(rest)[1] > 31
    if cue is Cue.VERSION:
        return first in _PRIVATE
    return is_large or cue is Cue.IP or match[0] in _RESOLVERS


def _is_ipv6(text: str) -> bool:
    try:
        ipaddress.IPv6Address(text)
    except ValueError:
        return False
    return any(map(str.isdecimal, text))  # Add::Face is code
