"""Where a sentence surely has a date, a time or an amount, and where it may have one.

Most corpora do not mark these, and those that do differ at the edges. Each word gets a letter for
its class, and patterns read the letters.
"""

import re
from collections.abc import Iterator
from functools import cache

_NUMBER = r"[-−+]?(\d[\d,]*(\.\d+)?|\.\d+)"
_UNITS = (
    "km kilometre kilometer metre meter cm centimetre centimeter mm millimetre millimeter mile mi "
    "ft foot feet inch inches yard acre hectare km2 km² m2 m² kg kilogram kilo gram mg lb ounce "
    "oz ton tonne litre liter ml gallon pint mph km/h kph knot kw mw gw kwh watt kilowatt megawatt "
    "gigawatt hp horsepower volt hz khz mhz ghz kb mb gb tb megabyte gigabyte °c °f calorie psi"
)
_CURRENCIES = r"[$£€¥₹]|(us|a|au|c|ca|nz|hk|s|r)\$"
# The first that fits the word in lower case.
_CLASSES = {
    "y": r"1[0-9]{3}|20[0-4][0-9]",  # a year
    "Y": r"(1[0-9]|20)[0-9]0'?s|(1[0-9]|20)[0-9]{2}[-–/]([0-9]{2}){1,2}",  # several
    "D": r"\d\d?([-/])\d\d?\1(\d\d){1,2}|\d{4}([-/])\d\d\3\d\d",  # a whole date
    "d": r"0?[1-9]|[12]\d|3[01]",  # a day of the month
    "o": r"\d\d?(st|nd|rd|th)|(six|seven|eigh|nin|ten|\w+teen|twentie|four|fif|twelf)th",
    "c": r"[012]?\d:[0-5]\d(:[0-5]\d)?",  # on a clock
    "T": r"[01]?\d([:.][0-5]\d)?[ap]\.?m\.?|noon|midnight|tonight|tonite",
    "M": rf"({_CURRENCIES}){_NUMBER}(k|m|bn|million|billion)?",
    "P": rf"{_NUMBER}%",
    "Q": rf"{_NUMBER}({_UNITS.replace(' ', '|')})s?",
    "n": _NUMBER,
    "w": "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(thir|four|fif|six|seven"
    "|eigh|nine)teen|(twen|thir|for|fif|six|seven|eigh|nine)ty(-[a-z]+)?",
    "b": "hundred|thousand|[mb]illion|trillion|crore|lakh|bn",
    "m": "january|february|april|june|july|august|september|october|november|december",
    "j": r"may|march|(jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\.?",  # perhaps a month
    "k": "(mon|tues|wednes|thurs|fri|satur|sun)day",
    "t": "today|tomorrow|yesterday",
    "U": "(day|week|weekend|month|year|decade)s?",
    "C": "century|centuries",
    "u": "(second|minute|min|hour|hr)s?",
    "v": "morning|afternoon|evening|night",
    "a": r"[ap]\.m\.?|pm|am|o'clock",
    "$": _CURRENCIES + "|usd|eur|gbp|rs\\.?",
    "¢": "(dollar|euro|cent|buck|rupee|peso|franc)s?|yen|yuan|quid|pence",
    "%": "%|percent",
    "q": rf"({_UNITS.replace(' ', '|')})s?",
    "s": "square|sq|cubic|nautical|metric",
    "r": "last|next|this",
    "g": "ago",
    "O": "old|olds",
    "f": "of",
    ",": ",",
    "-": "[-–/]|to|and|or",
    # What else may be a date or a time, and what may stand inside one or an amount.
    "z": r"(spring|summer|autumn|fall|winter|quarter|season|millenni\w+|christmas|easter|era|period"
    r"|(mon|tues|wednes|thurs|fri|satur|sun)days|mon|tues?|wed|thur?s?|fri|sat|sun|bce?|ad|ce|q[1-4]"
    r"|gmt|utc|[ecpm][sd]t|cet|bst|midday|fortnight|tmrw|2day|\w+-(century|year|day|month|hour))",
    "x": r"early|earlier|late|later|mid|end|half|past|few|several|couple|many|following|previous"
    r"|coming|first|third|fiscal|after|an?|the|per|point|in|:",
    "i": "[mgklcf°'\"]|degrees?|pounds?|grand|points|square",  # perhaps a unit
    "N": r".*\d.*",
}
_PATTERNS = {letter: re.compile(pattern) for letter, pattern in _CLASSES.items()}
_COUNT = "(?:[ydn]|w(?:-?w)?)b*"
_SURE = {
    "MONEY": rf"\$[ydn]b*|Mb*|{_COUNT}¢",
    "PERCENT": rf"{_COUNT}%|P",
    "QUANTITY": rf"{_COUNT}s?q|Q",
    "DATE": r"(?:k,?)?(?:[mj][do](?:,?y)?|[do]f?[mj](?:,?y)?|[mj]f?y|D)|r?[km]|t|rU|Y|y|o-?C"
    rf"|{_COUNT}Ug?(?!-?O)",
    "TIME": rf"[dcw]a|c|T|rv|{_COUNT}ug?",
}
_SURELY = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _SURE.items()))
_FIGURES = "yYDdocTMPQnwbN"
_OF_TIME = "yYDocTamjktUCuvzN"
_OF_AMOUNTS = "MPQ$¢%qsiN"
_BEFORE_YEARS = {"in", "since", "until", "from", "by", "between", "before", "after", "during"}


@cache
def _letter(word: str) -> str:
    plain = word.lower()
    return next((x for x, pattern in _PATTERNS.items() if pattern.fullmatch(plain)), ".")


class Figures:
    def __init__(self, words: list[str]) -> None:
        self._words, self._letters = words, "".join(map(_letter, words))

    def sure(self) -> Iterator[tuple[int, int, str]]:
        """Not beside another figure, or a capital, which may make it part of something longer."""
        words, letters = self._words, self._letters
        for match in _SURELY.finditer(letters):
            (first, end), kind = match.span(), match.lastgroup or ""
            before, after = letters[max(first - 2, 0) : first], letters[end : end + 2]
            is_joined = re.search(f"[{_FIGURES}z]-?$", before) or re.match(
                f"-?[{_FIGURES}UqszOv]|-\\.", after
            )
            beside = [*words[max(first - 1, 1) : first], *words[end : end + 1]]
            is_in_name = any(x[0].isupper() and x != "I" for x in beside)
            is_any_number = match[0] == "y" and words[first - 1].lower() not in _BEFORE_YEARS
            is_any_word = match[0] in ("m", "t") and first and words[first][0].isupper()
            is_any_word = is_any_word and words[first - 1].lower() not in {*_BEFORE_YEARS, "of"}
            if not (is_joined or is_in_name or is_any_number or is_any_word):
                yield first, end, kind

    def possible(self) -> Iterator[tuple[int, int, tuple[str, ...]]]:
        """Runs of words that have a class, around one that calls for those types."""
        for match in re.finditer(r"[^.]+", self._letters):
            first, end, own = *match.span(), {*match[0]}
            if own & {*_OF_TIME}:
                yield first, end, ("DATE", "TIME")
            if own & {*_FIGURES} and own & {*_OF_AMOUNTS}:
                yield first, end, ("MONEY", "PERCENT", "QUANTITY")
