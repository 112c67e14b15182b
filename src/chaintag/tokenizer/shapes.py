"""Words that their shape gives away in any language: addresses, dates, numbers, marks."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from chaintag._support.patterns import pattern
from chaintag._support.unicode import SPACE
from chaintag.tokenizer.characters import (
    BULLETS,
    CURRENCIES,
    DASHES,
    EMOJI,
    EMOTICON,
    OTHER_STOPS,
    QUOTES,
    UNSPACED,
)
from chaintag.tokenizer.constraints import Constraints, Effect

_IN_URL = rf"""(?:(?![{SPACE}{DASHES}{QUOTES}<>"`()\[\]{{}}…‘’])[\0-\u218f])"""
_PATH = rf"(?:{_IN_URL}|\({_IN_URL}*\)){{0,2000}}(?:(?={_IN_URL})[\w/=#~%+-]|\({_IN_URL}*\))"
_DOMAINS = "com|org|net|edu|gov|info|biz|io|dev|app|ai|co|ly|tv|eu|uk|ca|au|de|fr|nl|ch|jp|cn|ru|br"
_EXTENSIONS = (
    "txt|md|rst|pdf|docx?|xlsx?|pptx?|csv|tsv|jsonl?|xml|ya?ml|toml|ini|cfg|conf|log|lock|html?|css"
    "|[jt]sx?|py|rb|rs|sh|cpp|java|php|sql|db|exe|dll|bin|iso|zip|gz|tar|jpe?g|png|gif|svg|mp[34]|wav"
)
_NAME = r"(?<![\w@.-])(?a:\w[\w-]{0,63}(?:\.[\w-]{1,63}){0,8})"
_UNITS = (
    "[kcmnµ]?m|[kmµ]?g|[mcd][lL]|[mnµ]s|[kKMGT][Bb]|[kMG]?Hz|[kMGm]?Wh?|mAh|[ap]m|lbs?|oz|ft|mph|bn"
)

_DIGIT, _WIDE = r"\d", r"[^\0-\x7f]"


class Shape(NamedTuple):
    kind: str
    effect: Effect
    # What a text must have to be worth a search. Every match must have it, or a pre-token would
    # be cut by what else is in its batch.
    sign: re.Pattern[str]
    pattern: re.Pattern[str]  # its first group, if it has one, is the stretch


def _shape(kind: str, effect: Effect, sign: str, shape: str) -> Shape:
    return Shape(kind, effect, pattern(sign), pattern(shape))


# An earlier one wins over a later.
SHAPES = [
    _shape(
        "address",
        Effect.WHOLE,
        r"://|@|\.[a-z]|www\.",
        rf"(?:(?i:https?|s?ftp|file)://|\bwww\.){_PATH}"
        r"|(?<![\w.+-])(?a:\w[\w.+-]{0,63}@[\w-]{1,63}(?:\.[\w-]{1,63})+)"
        rf"|{_NAME}\.(?:{_DOMAINS})(?![\w@])(?:/(?:{_PATH})?)?",
    ),
    _shape(
        "file",
        Effect.WHOLE,
        r"[/\\]|\.[a-z]",
        rf"(?<![\w<>/:.~])(?:[A-Z]:\\|(?:~|\.\.?)/|/(?=[a-z][\w.-]*/\w))[\w./\\-]*[\w/\\]"
        rf"|(?<![\w/@.-])(?:[\w.-]{{1,63}}/){{0,9}}{_NAME}\.(?:{_EXTENSIONS})(?![\w@])",
    ),
    _shape(
        "date",
        Effect.WHOLE,
        _DIGIT,
        r"(?<![\w/-])(?:\d{4}-\d\d-\d\d(?:T\d\d(?::\d\d)+(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?)?"
        r"|\d\d?/\d\d?/\d\d(?:\d\d)?)(?![\w/]|-\d)",
    ),
    _shape(
        "phone",
        Effect.WHOLE,
        _DIGIT,
        r"(?<![\w+-])(?:\+?\d{1,2}-)?(?:\d{3}-)?\d{3}-(?:0\d{3}|(?<=-\d{3}-)\d{4})(?![\w-])",
    ),
    _shape("emoji", Effect.WHOLE, _WIDE, EMOJI),
    _shape("emoticon", Effect.WHOLE, "[:;=<^_D]", rf"(?<!\S){EMOTICON}(?!\S)"),
    _shape("handle", Effect.WHOLE, "[@#]", r"(?<![\w&/#@.])[@#][^\W\d]\w+"),
    _shape(
        "version", Effect.JOINED, _DIGIT, r"\bv\d+(?:\.\d+)+\b|\b0x[\da-fA-F]+\b|\b\d{4}[a-f]\b"
    ),
    _shape(
        "number",
        Effect.JOINED,
        _DIGIT,
        r"(?<![\w.])[\d.]+[eE][+-]?\d+\b|(?<!\d)\d+(?:[.:]\d+|,\d{3}(?!\d))+|(?<![\w.)\]\"”])\.\d+",
    ),
    _shape("fraction", Effect.JOINED, _DIGIT, r"(?<![\w/])[1-7]/[2-8](?![\w/])"),
    _shape("label", Effect.JOINED, _DIGIT, rf"(?<![\w.${CURRENCIES}])\d+[A-J]\b"),
    _shape("bracket", Effect.CUT_BEFORE, _DIGIT, r"(?<=[\w.,;!?])\[\d+\]"),
    _shape("unit", Effect.CUT_BEFORE, _DIGIT, rf"(?<![\w-])\d+({_UNITS})\b"),
    _shape("measure", Effect.CUT_BEFORE, _DIGIT, r"(?<=\d)[%°‰]"),
    _shape("operator", Effect.WHOLE, _DIGIT, r"(?<=\w)[=<>≤≥±](?=\.?\d)|(?<=\d)/(?=[a-z]{2})"),
    _shape("emphasis", Effect.WHOLE, "_", r"(?<!\w)_([^\W_]+)_(?!\w)"),
    _shape("dash", Effect.WHOLE, _WIDE, f"[{DASHES}]+"),
    _shape("stop", Effect.WHOLE, _WIDE, f"[{OTHER_STOPS}]+"),
    _shape("tag", Effect.WHOLE, "<", r"</?[a-z]\w{0,9}/?>"),
    _shape("ellipsis", Effect.WHOLE, _WIDE, "…+"),
    _shape("quote", Effect.WHOLE, _WIDE, f"[{QUOTES}]"),
    _shape("currency", Effect.WHOLE, rf"\$|{_WIDE}", rf"[{CURRENCIES}]|(?<!\w)\$(?=\d)"),
    _shape(
        "markup",
        Effect.WHOLE,
        f"[`*#]|{_WIDE}",
        rf"[{BULLETS}]|(?<!\w)`+|`+(?!\w)|(?<![\w*])\*\*(?=\w)|(?<=[^\s*])\*\*(?![\w*])|(?<!\S)#{{2,6}}(?!\S)",
    ),
    _shape("name", Effect.JOINED, "[+#_]", r"\b[A-Z](?:\+\+|#)(?!\w)|\b[^\W_]+(?:_[^\W_]+)+\b"),
]
_UNSPACED = pattern(f"[{UNSPACED}]")
_PLAIN = pattern(r"[A-Za-z'’]{3,}[,.;!?]?|[a-z]+")


def is_plain(pretoken: str) -> bool:
    """Whether it surely has no shape. Most pre-tokens are such."""
    return _PLAIN.fullmatch(pretoken) is not None and pretoken[0] not in "xX"


def shapes_in(text: str) -> Iterator[Constraints]:
    if not text.isascii():  # where there are no spaces, such letters stand right beside a shape
        text = _UNSPACED.sub("、", text)
    for kind, effect, sign, shape in SHAPES:
        if sign.search(text):
            yield Constraints(kind, effect, [x.span(shape.groups) for x in shape.finditer(text)])
