"""The words near a number that say what it is."""

import re
from enum import Enum

from chaintag._support.patterns import pattern

_BEFORE, _AFTER = 48, 12  # characters
_MOST_WORDS = 6  # from a cue to its number


class Cue(Enum):
    PHONE = r"""(?:tele|cell)?phoned?|tel|telefon|tél|tlf|ph|mob(?:ile)?|cell|fax|landline|hotline
        |helpline|call(?:s|ed|ing|er|back)?|ring|rang|dial(?:l?ed)?|txt|text(?:s|ed)?|sms|whats?app
        |voicemail|reach(?:ed|able)?|contact|answering|messages?|direct|switchboard
        |(?:my|his|her|ur|your|new|old|work|home|registered|best)\ (?:number|num|no)
        |(?:[mtp]|home|work|office)(?=\ ?:)|(?:home|work|office)(?=\ ?[-\u2013]\ ?\Z)"""
    SSN = r"ssn|ss\#|social|soc\.?\ sec|tin|taxpayer"
    CARD = r"card|cc|visa|mastercard|amex|maestro|pan|credit|debit"
    IP = r"ip|ipv4|address|addr|dns|host|server|gateway|ping(?:ed|ing)?|nameservers?|src|dst"
    VERSION = r"""versions?|ver|v|firmware|fw|bios|kernel|build|release|driver
        |(?:updat|upgrad)(?:e[ds]?|ing)|patch|installed|section|clause"""
    ID = r"id"
    OTHER = r"""orders?|invoices?|inv|tracking|ticket|case|ref(?:erence)?|serial|s/n|sku|isbn|po|rma
        |acc(?:oun)?t|policy|claim|booking|confirmation|transaction|txn|imei|code|part|model|item
        |member(?:ship)?|licen[cs]e|passport|receipt|routing|barcode|ean|upc|vat|meter|parcel|error
        |shipment|batch|lot|quote|permit|mrn|nhs|timestamp|asset|(?:micro)?chip|trk|seq
        |certificate|registration"""


_ANY = pattern(
    "(?<![^\\W_])(?:{})(?![^\\W\\d_])".format("|".join(f"(?P<{x.name}>{x.value})" for x in Cue)),
    re.IGNORECASE | re.VERBOSE,
)
# A cue does not reach past another number, a sentence's end or a blank line.
_BREAK = pattern(r"\d{3}|[a-z]{4}[.!]\s|\n\s*\n|[^\s:#?=-][ \t\r]*\n")
_WORD = pattern(r"[^\W_]+")
_KIND_OF_LINE = pattern(r"(?i)[ \-(]{1,3}(?:office|fax|mobile|cell|home|work|direct)\b")


def cue_before(text: str, start: int) -> Cue | None:
    """The nearest."""
    first = max(start - _BEFORE, 0)
    first = max((x.end() for x in _BREAK.finditer(text, first, start)), default=first)
    *_, last = None, *_ANY.finditer(text, first, start)
    if last is None or len(_WORD.findall(text, last.end(), start)) >= _MOST_WORDS:
        return None
    cue = Cue[last.lastgroup or ""]
    return None if cue is Cue.OTHER and "," in text[last.end() : start] else cue


def is_next_in_list(text: str, end: int, start: int) -> bool:
    """Whether a number follows on from the one that ends there, if any does."""
    return 0 <= end > start - _AFTER and text[end:start].strip(" ,;/") in ("", "or", "and", "to")


def names_a_line(text: str, end: int) -> bool:
    """As in "555 0100 (mobile)"."""
    return bool(_KIND_OF_LINE.match(text, end, end + _AFTER))
