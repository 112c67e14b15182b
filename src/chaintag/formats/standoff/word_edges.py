"""How odd it is for a span to start or end between two characters, in any script."""

import unicodedata
from collections import Counter
from functools import lru_cache
from itertools import takewhile

CUT = 1.0  # inside a word
_DOUBTFUL = 0.4

_UNSPACED = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HALFWIDTH", "BOPOMOFO", "THAI", "LAO")
_UNSPACED_TOO = ("KHMER", "MYANMAR", "TIBETAN", "YI ", "TAI ", "NEW TAI", "JAVANESE", "BALINESE")
# The first syllables of the particles and suffixes that Korean writes onto a name.
_PARTICLES = (
    "은는이가을를에의와과도로으만부까한께보처랑야아였예입인일다라들씨님나든조밖마뿐측산시군역"
)
_LONGEST_PREFIX = 3  # Arabic and Hebrew write their shortest words onto the next
_LONGEST_PART, _MOST_PARTS = 40, 1000  # of a word; of those remembered
_MOST_AFFIXES, _FEWEST_STEMS, _SHARE_OF_AFFIXES = 20, 4, 2 / 3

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


class Affixes:
    """What spans leave of the words that they cut.

    Cuts that are meant leave a few affixes, each beside many stems, as Finnish has Oslo|ssa. Wrong
    offsets leave all sorts of pieces, or single letters, and often cut at both edges.
    """

    def __init__(self) -> None:
        self._counts, self._stems = Counter[str](), dict[str, set[str]]()

    def add(self, text: str, start: int, end: int) -> None:
        edges = [x for x in (start, end) if oddness(text, x, x == end) == CUT]
        if len(edges) != 1:
            return
        before = "".join(takewhile(_kind, text[max(edges[0] - _LONGEST_PART, 0) : edges[0]][::-1]))
        after = "".join(takewhile(_kind, text[edges[0] : edges[0] + _LONGEST_PART]))
        affix, stem = (after, before) if edges[0] == end else (before, after)
        if len(affix) > 1 and (affix in self._counts or len(self._counts) < _MOST_PARTS):
            self._counts[affix] += 1
            if len(stems := self._stems.setdefault(affix, set())) < _FEWEST_STEMS:
                stems.add(stem)

    def explain(self, n_cuts: int) -> bool:
        commonest = self._counts.most_common(_MOST_AFFIXES)
        n_meant = sum(n for affix, n in commonest if len(self._stems[affix]) == _FEWEST_STEMS)
        return n_meant >= _SHARE_OF_AFFIXES * n_cuts
