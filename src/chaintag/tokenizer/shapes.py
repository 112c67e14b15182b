"""Words that their shape gives away in any language: addresses, dates, numbers, marks."""

import re
from typing import NamedTuple

from chaintag._support.patterns import pattern
from chaintag._support.unicode import SPACE
from chaintag.tokenizer.characters import BULLETS, CURRENCIES, DASHES, OTHER_STOPS, QUOTES
from chaintag.tokenizer.constraints import Effect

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

_EMPHASIS = r"(?:(?<!\*)\*{1,3}(?!\*)|(?<!_)_{1,3}(?!_)|(?<!~)~~(?!~))"
_OPENS = rf"""(?<![^(\["“‘'*_~>—–]){_EMPHASIS}(?=[*_~`(\["“‘']{{0,4}}[^\W_])"""
_AFTER_WORD = "|".join(rf"(?<=[^\W_][^/^-]{{{n}}})" for n in range(5))
_CLOSES = rf"""(?=[*_~])(?:{_AFTER_WORD}){_EMPHASIS}(?=[*_~.,;:!?)\]"”’'—–-]|\Z)"""
_LINK = (
    r"(?<!\w)!?\[(?=[^\W\d][^\]]{0,64}(?:\Z|\][(\[\]]))|(?<=\])(?:\(|\[(?=[^\W\d]))"
    r"|\](?=\()|(?:(?<=[^\W\d])|(?<=\]))\](?=[\[\]])"
)


class Shape(NamedTuple):
    kind: str  # a treebank may overrule each; model files hold these names
    effect: Effect
    # A pre-token is searched only if it has a character of each of these sets, besides any
    # . , and : at its end. Every match must have them. The digits of any script count as 0-9.
    signs: tuple[str, ...]
    pattern: re.Pattern[str] | None  # its first group, if it has one, is the stretch


def _shape(kind: str, effect: Effect, signs: str, shape: str) -> Shape:
    return Shape(kind, effect, tuple(signs.split()), pattern(shape))


# An earlier one wins over a later.
SHAPES = [
    _shape(
        "address",
        Effect.WHOLE,
        ".:@",
        rf"(?:(?i:https?|s?ftp|file)://|\bwww\.){_PATH}"
        r"|(?<![\w.+-])(?a:\w[\w.+-]{0,63}@[\w-]{1,63}(?:\.[\w-]{1,63})+)"
        rf"|{_NAME}\.(?:{_DOMAINS})(?![\w@])(?:/(?:{_PATH})?)?",
    ),
    _shape(
        "file",
        Effect.WHOLE,
        ".\\/",
        rf"(?<![\w<>/:.~])(?:[A-Z]:\\|(?:~|\.\.?)/|/(?=[a-z][\w.-]*/\w))[\w./\\-]*[\w/\\]"
        rf"|(?<![\w/@.-])(?:[\w.-]{{1,63}}/){{0,9}}{_NAME}\.(?:{_EXTENSIONS})(?![\w@])",
    ),
    _shape(
        "date",
        Effect.WHOLE,
        "0-9 /-",
        r"(?<![\w/-])(?:\d{4}-\d\d-\d\d(?:T\d\d(?::\d\d)+(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?)?"
        r"|\d\d?/\d\d?/\d\d(?:\d\d)?)(?![\w/]|-\d)",
    ),
    _shape(
        "phone",
        Effect.WHOLE,
        "0-9 -",
        r"(?<![\w+-])(?:\+?\d{1,2}-)?(?:\d{3}-)?\d{3}-(?:0\d{3}|(?<=-\d{3}-)\d{4})(?![\w-])",
    ),
    Shape("emoji", Effect.WHOLE, (), None),  # these two are compiled, as full stops need them too
    Shape("emoticon", Effect.WHOLE, (), None),
    _shape("handle", Effect.WHOLE, "@#", r"(?<![\w&/#@.])[@#][^\W\d]\w+"),
    _shape(
        "version",
        Effect.JOINED,
        "0-9 vxa-f",
        r"\bv\d+(?:\.\d+)+\b|\b0x[\da-fA-F]+\b|\b\d{4}[a-f]\b",
    ),
    _shape(
        "number",
        Effect.JOINED,
        "0-9 .:,eE",
        r"(?<![\w.])[\d.]+[eE][+-]?\d+\b|(?<!\d)\d+(?:[.:]\d+|,\d{3}(?!\d))+|(?<![\w.)\]\"”])\.\d+",
    ),
    _shape("fraction", Effect.JOINED, "0-9 /", r"(?<![\w/])[1-7]/[2-8](?![\w/])"),
    _shape("label", Effect.JOINED, "0-9 A-J", rf"(?<![\w.${CURRENCIES}])\d+[A-J]\b"),
    _shape("bracket", Effect.CUT_BEFORE, "0-9 [", r"(?<=[\w.,;!?])\[\d+\]"),
    _shape("unit", Effect.CUT_BEFORE, "0-9 a-zBLW", rf"(?<![\w-])\d+({_UNITS})\b"),
    _shape("measure", Effect.CUT_BEFORE, "0-9 %°‰", r"(?<=\d)[%°‰]"),
    _shape(
        "operator", Effect.WHOLE, "0-9 =<>≤≥±/", r"(?<=\w)[=<>≤≥±](?=\.?\d)|(?<=\d)/(?=[a-z]{2})"
    ),
    _shape("emphasis", Effect.WHOLE, "_", r"(?<!\w)_([^\W_]+)_(?!\w)"),
    _shape("dash", Effect.WHOLE, DASHES, f"[{DASHES}]+"),
    _shape("stop", Effect.WHOLE, OTHER_STOPS, f"[{OTHER_STOPS}]+"),
    _shape("tag", Effect.WHOLE, "<", r"</?[a-z]\w{0,9}/?>"),
    _shape("ellipsis", Effect.WHOLE, "…", "…+"),
    _shape("quote", Effect.WHOLE, QUOTES, f"[{QUOTES}]"),
    _shape("currency", Effect.WHOLE, f"${CURRENCIES}", rf"[{CURRENCIES}]|(?<!\w)\$(?=\d)"),
    _shape(
        "markup",
        Effect.WHOLE,
        f"`*#{BULLETS}",
        rf"[{BULLETS}]|(?<!\w)`+|`+(?!\w)|(?<![\w*])\*\*(?=\w)|(?<=[^\s*])\*\*(?![\w*])|(?<!\S)#{{2,6}}(?!\S)",
    ),
    _shape(
        "name",
        Effect.JOINED,
        "+#_",
        r"\b[A-Z](?:\+\+|#)(?!\w)|\b[^\W_]+(?:_[^\W_]+)+\b|(?<=\w\.)__\w+__",
    ),
    _shape(
        "markdown",
        Effect.APART,
        "*_~[]|>",
        rf"{_OPENS}|{_CLOSES}|{_LINK}"
        r"|\A>+(?=[^\W\d_])|\A\|(?=\w)|(?<=\w)\|(?=(?:\w[^|]{0,64}\|){0,20}\Z)",
    ),
]
