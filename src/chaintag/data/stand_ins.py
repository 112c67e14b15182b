"""What stands for other characters in raw text: references, ligatures and odd apostrophes."""

import re
from unicodedata import normalize

from chaintag._support.patterns import pattern

FIRST_CHARACTERS = "&´ʼ`ﬀ-ﬆ"  # as the inside of a regular expression's set
_OTHERS = r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z][A-Za-z\d]{1,31});|[ﬀ-ﬆ]"
_LETTER, _LATIN = r"[^\W\d_]", r"[A-Za-zÀ-ɏ]"  # in other scripts, U+02BC is a letter
STAND_IN = pattern(rf"{_OTHERS}|(?<=[^\W_])[´`](?={_LETTER})|(?<={_LATIN})ʼ(?={_LATIN})")
# A token may have been cut on either side of its apostrophe.
_IN_TOKEN = pattern(rf"{_OTHERS}|(?<={_LETTER})[´`]|[´`](?={_LETTER})|(?<={_LATIN})ʼ|ʼ(?={_LATIN})")
_TAG = pattern(r"<[/!]?[A-Za-z-].*>", re.DOTALL)


def characters_for(match: re.Match[str]) -> str:
    """A reference that HTML does not have stands for itself."""
    written = match[0]
    if len(written) == 1:
        return "'" if written in "´ʼ`" else normalize("NFKC", written)
    import html.entities  # most texts have no reference

    if written[1] == "#":
        return html.unescape(written).replace("\r", "\n") or written
    return html.entities.html5.get(written[1:], written)


def as_read(word: str) -> str:
    """The word that a model is given for a token."""
    return _IN_TOKEN.sub(characters_for, word)


def is_tag(word: str) -> bool:
    """Of HTML or XML."""
    return _TAG.fullmatch(word) is not None
