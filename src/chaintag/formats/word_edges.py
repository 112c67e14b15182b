"""How odd it is for a span to start or end between two characters, in any script."""

import unicodedata
from functools import lru_cache

CUT = 1.0  # inside a word
_DOUBTFUL = 0.4

_UNSPACED = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HALFWIDTH", "BOPOMOFO", "THAI", "LAO")
_UNSPACED_TOO = ("KHMER", "MYANMAR", "TIBETAN", "YI ", "TAI ", "NEW TAI", "JAVANESE", "BALINESE")
# The first syllables of the particles and suffixes that Korean writes onto a name.
_PARTICLES = (
    "은는이가을를에의와과도로으만부까한께보처랑야아였예입인일다라들씨님나든조밖마뿐측산시군역"
)
_LONGEST_PREFIX = 3  # Arabic and Hebrew write their shortest words onto the next

_SMALL, _CAPITAL, _DIGIT, _HANGUL, _SEMITIC, _LETTER, _MARK, _NO_SPACES = range(1, 9)


@lru_cache(2**14)
def _kind(character: str) -> int:
    """0 for what is no part of a word."""
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if category == "Nd":
        return _DIGIT
    if category[0] not in "LM" or category == "Me" or name.startswith("VARIATION"):
        return 0
    if name.startswith(_UNSPACED + _UNSPACED_TOO):
        return _NO_SPACES
    if name.startswith("HANGUL"):
        return _HANGUL
    if name.startswith(("ARABIC", "HEBREW")):
        return _SEMITIC
    return {"Ll": _SMALL, "Lu": _CAPITAL, "Lo": _LETTER, "Lm": 0, "Lt": _CAPITAL}.get(
        category, _MARK
    )


def oddness(text: str, place: int, is_end: bool, in_token: bool = False) -> float:
    """From 0 to CUT. `in_token` says that the text has tokens, and none has an edge here."""
    if not 0 < place < len(text):
        return 0
    before, after = _kind(text[place - 1]), _kind(text[place])
    if not (before and after):
        return 0
    if before == after == _HANGUL and is_end:
        return (
            0
            if unicodedata.normalize("NFC", text[place : place + 3])[0] in _PARTICLES
            else _DOUBTFUL
        )
    if before == after == _SEMITIC and not is_end:
        earlier = text[max(place - _LONGEST_PREFIX - 1, 0) : place]
        return CUT * (len(earlier) > _LONGEST_PREFIX and all(map(_kind, earlier)))
    if _NO_SPACES in (before, after):
        return _DOUBTFUL * 2 * in_token
    # A change of kind is an edge, as in 500ml or iPhone.
    return CUT * (
        before == after or _MARK in (before, after) or (before, after) == (_CAPITAL, _SMALL)
    )
