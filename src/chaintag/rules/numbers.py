"""Phone, card, account and Social Security numbers."""

import re
from collections.abc import Iterator

from chaintag._support.patterns import pattern
from chaintag.rules.cues import Cue, cue_before, is_next_in_list, names_a_line
from chaintag.rules.matches import Span

_SPACE, _DASH = " \xa0\u202f\u2009", "\u2010-\u2013-"
_IN_WORD = r"\dA-Za-z_\xc0-\u052f"  # of a script with spaces
# A number is not the tail of a longer code, decimal or price, nor the head of one.
# A slash after a long run of digits stands between two numbers.
_OPENS = rf"(?<![{_IN_WORD}$€£¥₹+])(?:(?<!\d[./{_DASH}])|(?<=\d{{9}}/))"
_CLOSES = rf"(?:(?![{_IN_WORD}%]|[.:/{_DASH}]\d)|(?<=\d{{9}})(?=/))"
_PREFIX = pattern(rf"(?!\d)[{_IN_WORD}][/{_DASH}]")
_DIGIT = pattern(r"\d")

_CARD = pattern(
    rf"""(?=\d){_OPENS}(?: \d{{12,19}}
      | \d{{4}} (?P<gap>[{_SPACE}.{_DASH}]) (?: \d{{6}} (?P=gap) \d{{4,5}}
        | \d{{4}} (?P=gap) \d{{4}} (?P=gap) \d{{1,4}} (?P<more> (?P=gap) \d{{3}} )? ) ){_CLOSES}""",
    re.VERBOSE,
)
# The starts and lengths of the large networks' numbers.
_OF_A_NETWORK = pattern(
    r"4\d{12}(?:\d{3}){0,2}|(?:5[1-5]|2[2-7]|35|6\d)\d{14}|3[47]\d{13}|3[068]\d{12}"
)


def cards(text: str, start: int, end: int) -> Iterator[Span]:
    """One number in ten passes Luhn's check by chance, so its looks or a cue must agree."""
    for match in _CARD.finditer(text, start, end):
        for last in dict.fromkeys(
            [match.end(), match.start("more") if match["more"] else match.end()]
        ):
            digits = _digits(text[match.start() : last])
            if _passes_luhn(digits):
                cue, is_usual = cue_before(text, match.start()), _OF_A_NETWORK.fullmatch(digits)
                is_other = cue in (Cue.OTHER, Cue.ID, Cue.PHONE) and not (is_usual and match["gap"])
                is_other |= _has_prefix(text, match.start())
                if cue is Cue.CARD or not (is_other or (len(digits) < 15 and not is_usual)):
                    yield match.start(), last
                    break


def _has_prefix(text: str, start: int) -> bool:
    """Such a number is part of a code, as in AB-1234, unless the prefix is its cue: SSN-123..."""
    return bool(_PREFIX.match(text, max(start - 2, 0), start))


def _digits(text: str) -> str:
    return "".join(str(int(x)) for x in _DIGIT.findall(text))


def _passes_luhn(digits: str) -> bool:
    doubled = (sum(divmod(2 * int(x), 10)) for x in digits[-2::-2])
    return (sum(doubled) + sum(map(int, digits[::-2]))) % 10 == 0 and len({*digits}) > 1


_IBAN_START = pattern(rf"(?<![^\W_])[A-Za-z]{{2}}[0-9]{{2}}(?=[{_SPACE}-]?[A-Za-z0-9]{{4}})")
_IBAN_PART = pattern(rf"[{_SPACE}-]?([A-Za-z0-9]{{1,30}})(?![^\W_])")
# By the length of their numbers, from the registry of ISO 13616.
_IBAN_COUNTRIES = {
    15: "NO",
    16: "BE",
    18: "DK FI FK FO GL NL SD",
    19: "MK SI",
    20: "AT BA EE KZ LT LU MN XK",
    21: "CH HR LI LV",
    22: "BG BH CR DE GB GE IE ME RS VA",
    23: "AE GI IL IQ OM SO TL",
    24: "AD CZ ES MD PK RO SA SE SK TN VG",
    25: "LY PT ST",
    26: "IS TR",
    27: "BI DJ FR GR IT MC MR SM",
    28: "AL AZ BY CY DO GT HN HU LB NI PL SV",
    29: "BR EG PS QA UA",
    30: "JO KW MU YE",
    31: "MT SC",
    32: "LC",
    33: "RU",
}
_IBAN_SIZES = {code: size for size, codes in _IBAN_COUNTRIES.items() for code in codes.split()}


def ibans(text: str, start: int, end: int) -> Iterator[Span]:
    for match in _IBAN_START.finditer(text, start, end):
        own, last, size = match[0], match.end(), _IBAN_SIZES.get(match[0][:2].upper(), 0)
        while len(own) < size and (part := _IBAN_PART.match(text, last, end)):
            own, last = own + part[1], part.end()
        if len(own) == size and int("".join(str(int(x, 36)) for x in own[4:] + own[:4])) % 97 == 1:
            yield match.start(), last


_SSN = pattern(rf"(?=\d){_OPENS}(\d{{3}})([{_SPACE}.{_DASH}]?)(\d\d)\2(\d{{4}}){_CLOSES}")


def ssns(text: str, start: int, end: int) -> Iterator[Span]:
    """Nine digits in a row need a cue. One that could not be issued counts too."""
    for match in _SSN.finditer(text, start, end):
        cue = cue_before(text, match.start())
        is_other = cue in (Cue.OTHER, Cue.PHONE) or _has_prefix(text, match.start())
        if cue is Cue.SSN or (match[2] and not is_other):
            yield match.span()


_GAP, _YEAR = rf"[{_SPACE}./{_DASH}]", r"(?:19|20)\d\d"
_PHONE = pattern(
    rf"""(?=[\d(+]){_OPENS}(?<!\#)
    (?P<number> (?: \+[{_SPACE}]? | \(\+\d{{1,3}}\){_GAP}? )?
        (?: \d{{1,15}} | \(\d{{1,5}}\){_GAP}?\d{{1,10}} ) (?!\d)
        (?: (?!(?<=\d{{9}})/)
            (?: {_GAP}?\(\d{{1,5}}\){_GAP}? | {_GAP} ) \d{{1,10}} (?!\d) ){{0,9}} )
    (?: ,?[ ]?(?i:x|ext\.?|extension)[ ]?\d{{1,6}} )?{_CLOSES}""",
    re.VERBOSE,
)
_PHONE_SIZES = range(7, 16)  # in digits
# These spellings need no cue: international, with an area code in brackets, North American, with a
# trunk prefix, and of mobiles in India and China.
_PLAINLY_A_PHONE = pattern(
    rf"""\(?\+[{_SPACE}]?[1-9].* | 00[1-9]\d{{0,2}}{_GAP}.{{8,}}
      | (?:\d{{1,2}}{_GAP}?)?\((?!{_YEAR})\d{{2,5}}\).{{6,}}
      | (?:1{_GAP})?\d{{3}}{_GAP}\d{{3}}{_GAP}\d{{4}}
      | (?=(?:\D?\d){{9,12}}$)0[1-9]\d{{0,3}}(?:{_GAP}\d{{2,8}}){{1,4}} | 07\d{{9}} | 0[467]\d{{8}}
      | 0?[6-9]\d{{4}}[{_SPACE}]\d{{5}} | 1[3-9]\d{_GAP}\d{{4}}{_GAP}\d{{4}}""",
    re.VERBOSE,
)
# Dates, ranges of years, decimals, IP addresses and round amounts.
_NEVER_A_PHONE = pattern(
    rf"""(?: \d\d?{_GAP}\d\d?{_GAP}{_YEAR} | {_YEAR}{_GAP}[01]?\d{_GAP}[0-3]?\d ) (?:\ \d+)?
      | \d\d?[./-]\d\d?[./-]\d\d\ [\d.]+ | {_YEAR}(?:0\d|1[0-2])[0-3]\d(?:{_GAP}\d{{4,6}})?
      | {_YEAR}[{_DASH}/]{_YEAR} | \+?\d+\.\d{{1,7}} | \d+\.\d+ | \d{{1,3}}(?:\.\d{{1,3}}){{3}}
      | \+?\d{{1,3}}(?:[{_SPACE}.]\d{{3}})*[{_SPACE}.]000""",
    re.VERBOSE,
)
_BARE = pattern(r"[2-9]\d\d[2-9]\d{6}|[6-9]\d{9}|1[3-9]\d{9}")  # North America, India and China
_CURRENCY = pattern(r"(?:[€$£¥₹]|\b(?i:eur|usd|gbp|inr|chf|jpy|cny|rs\.?)) ?\Z")
_UNIT = pattern(r"(?i) ?(?:[€$£]|(?:eur|usd|gbp|euros?|dollars|pounds|bytes|units|kwh|km|miles)\b)")


def phones(text: str, start: int, end: int) -> Iterator[Span]:
    """Whether or not they are assigned. A spelling that other numbers share needs a cue."""
    last, last_end, was_phone = "", -1, False
    while match := _PHONE.search(text, start, end):
        start, is_next = match.end(), is_next_in_list(text, last_end, match.start())
        if len(_DIGIT.findall(match["number"])) not in _PHONE_SIZES:
            yield from _phones_among(text, *match.span("number"))
            continue
        # In a list of numbers that are spelt alike, the first one's cue serves for all.
        shape = _DIGIT.sub("0", match[0])
        if was_phone or not (is_next and shape == last):
            was_phone = _is_phone(text, match, was_phone and is_next)
        last, last_end = shape, start
        yield from [match.span()] if was_phone else _phones_among(text, *match.span("number"))


def _is_phone(text: str, match: re.Match[str], follows_one: bool) -> bool:
    number, first = match["number"], match.start()
    is_amount = _UNIT.match(text, match.end()) or _CURRENCY.search(text, max(first - 5, 0), first)
    if is_amount or _NEVER_A_PHONE.fullmatch(number):
        return False
    cue = cue_before(text, first)
    if cue is not Cue.PHONE and _has_prefix(text, first):
        cue = Cue.OTHER
    if _PLAINLY_A_PHONE.fullmatch(number):
        return cue not in (Cue.OTHER, Cue.ID, Cue.SSN) or number[0] in "+("
    is_bare = _BARE.fullmatch(number) and text[first - 1 : first] != "="
    is_likely = cue is None and bool(is_bare or names_a_line(text, match.end()))
    return cue is Cue.PHONE or follows_one or is_likely


_WITHOUT_SPACES = pattern(
    r"(?<![\d.(-])(?:(?:1-)?(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}|\+\d{9,14})(?![^\s/])"
)


def _phones_among(text: str, start: int, end: int) -> Iterator[Span]:
    """In a run of several numbers, such as a postcode and then a phone number."""
    if {" ", "/"} & {*text[start:end]}:
        yield from (x.span() for x in _WITHOUT_SPACES.finditer(text, start, end))
