"""Words that their shape gives away in any language: addresses, dates, numbers, marks."""

from collections.abc import Iterator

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

# By kind, in order of right. The first group, if there is one, is the stretch.
_SHAPES = {
    "address": (
        Effect.WHOLE,
        rf"(?:(?i:https?|s?ftp|file)://|\bwww\.){_PATH}"
        r"|(?<![\w.+-])(?a:\w[\w.+-]{0,63}@[\w-]{1,63}(?:\.[\w-]{1,63})+)"
        rf"|{_NAME}\.(?:{_DOMAINS})(?![\w@])(?:/(?:{_PATH})?)?",
    ),
    "file": (
        Effect.WHOLE,
        rf"(?<![\w<>/:.~])(?:[A-Z]:\\|(?:~|\.\.?)/|/(?=[a-z][\w.-]*/\w))[\w./\\-]*[\w/\\]"
        rf"|(?<![\w/@.-])(?:[\w.-]{{1,63}}/){{0,9}}{_NAME}\.(?:{_EXTENSIONS})(?![\w@])",
    ),
    "date": (
        Effect.WHOLE,
        r"(?<![\w/-])(?:\d{4}-\d\d-\d\d(?:T\d\d(?::\d\d)+(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?)?"
        r"|\d\d?/\d\d?/\d\d(?:\d\d)?)(?![\w/]|-\d)",
    ),
    "phone": (
        Effect.WHOLE,
        r"(?<![\w+-])(?:\+?\d{1,2}-)?(?:\d{3}-)?\d{3}-(?:0\d{3}|(?<=-\d{3}-)\d{4})(?![\w-])",
    ),
    "emoji": (Effect.WHOLE, EMOJI),
    "emoticon": (Effect.WHOLE, rf"(?<!\S){EMOTICON}(?!\S)"),
    "handle": (Effect.WHOLE, r"(?<![\w&/#@.])[@#][^\W\d]\w+"),
    "version": (Effect.JOINED, r"\bv\d+(?:\.\d+)+\b|\b0x[\da-fA-F]+\b|\b\d{4}[a-f]\b"),
    "number": (
        Effect.JOINED,
        r"(?<![\w.])[\d.]+[eE][+-]?\d+\b|(?<!\d)\d+(?:[.:]\d+|,\d{3}(?!\d))+|(?<![\w.)\]\"”])\.\d+",
    ),
    "fraction": (Effect.JOINED, r"(?<![\w/])[1-7]/[2-8](?![\w/])"),
    "label": (Effect.JOINED, rf"(?<![\w.${CURRENCIES}])\d+[A-J]\b"),
    "bracket": (Effect.CUT_BEFORE, r"(?<=[\w.,;!?])\[\d+\]"),
    "unit": (Effect.CUT_BEFORE, rf"(?<![\w-])\d+({_UNITS})\b"),
    "measure": (Effect.CUT_BEFORE, r"(?<=\d)[%°‰]"),
    "operator": (Effect.WHOLE, r"(?<=\w)[=<>≤≥±](?=\.?\d)|(?<=\d)/(?=[a-z]{2})"),
    "emphasis": (Effect.WHOLE, r"(?<!\w)_([^\W_]+)_(?!\w)"),
    "dash": (Effect.WHOLE, f"[{DASHES}]+"),
    "stop": (Effect.WHOLE, f"[{OTHER_STOPS}]+"),
    "tag": (Effect.WHOLE, r"</?[a-z]\w{0,9}/?>"),
    "ellipsis": (Effect.WHOLE, "…+"),
    "quote": (Effect.WHOLE, f"[{QUOTES}]"),
    "currency": (Effect.WHOLE, rf"[{CURRENCIES}]|(?<!\w)\$(?=\d)"),
    "markup": (
        Effect.WHOLE,
        rf"[{BULLETS}]|(?<!\w)`+|`+(?!\w)|(?<![\w*])\*\*(?=\w)|(?<=[^\s*])\*\*(?![\w*])|(?<!\S)#{{2,6}}(?!\S)",
    ),
    "name": (Effect.JOINED, r"\b[A-Z](?:\+\+|#)(?!\w)|\b[^\W_]+(?:_[^\W_]+)+\b"),
}
_UNSPACED = pattern(f"[{UNSPACED}]")
# What a text must have for each kind to be worth a search. Every match must have it, or a chunk
# would be cut by what else is in its batch.
_SIGNS = {
    "address": r"://|@|\.[a-z]|www\.",
    "file": r"[/\\]|\.[a-z]",
    "emoticon": r"[:;=<^_D]",
    "handle": "[@#]",
    "currency": r"\$|[^\0-\x7f]",
    "tag": "<",
    "markup": r"[`*#]|[^\0-\x7f]",
    "name": "[+#_]",
    "emphasis": "_",
    **dict.fromkeys(("version", "operator"), r"\d"),
    **dict.fromkeys(
        ("date", "phone", "number", "fraction", "label", "bracket", "unit", "measure"), r"\d"
    ),
}
_OTHER_SIGN = r"[^\0-\x7f]"
_SEARCHES = [
    (kind, effect, pattern(_SIGNS.get(kind, _OTHER_SIGN)), pattern(shape))
    for kind, (effect, shape) in _SHAPES.items()
]
_PLAIN = pattern(r"[A-Za-z'’]{3,}[,.;!?]?|[a-z]+")


def is_plain(chunk: str) -> bool:
    """Whether it surely has no shape. Most chunks are such."""
    return _PLAIN.fullmatch(chunk) is not None and chunk[0] not in "xX"


def shapes_in(text: str) -> Iterator[Constraints]:
    if not text.isascii():  # where there are no spaces, such letters stand right beside a shape
        text = _UNSPACED.sub("、", text)
    for kind, effect, sign, shape in _SEARCHES:
        if sign.search(text):
            yield Constraints(kind, effect, [x.span(shape.groups) for x in shape.finditer(text)])
