"""The word that a token of raw text stands for, where it has line breaks, references or such."""

import re
from unicodedata import normalize

from chaintag._support.patterns import pattern
from chaintag._support.unicode import SPACE, composed

FIRST_CHARACTERS = "&´ʼ`ﬀ-ﬆ"  # as the inside of a regular expression's set
REFERENCE = r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z][A-Za-z\d]{1,31});"
_LETTER, _LATIN = r"[^\W\d_]", r"[A-Za-zÀ-ɏ]"  # in other scripts, U+02BC is a letter
STAND_IN = pattern(rf"{REFERENCE}|[ﬀ-ﬆ]|(?<=[^\W_])[´`](?={_LETTER})|(?<={_LATIN})ʼ(?={_LATIN})")
# A clitic may have been cut off with its apostrophe.
_CLITIC = rf"\A[´ʼ]\Z|\A[´`ʼ](?={_LATIN}{{1,2}}\Z)|(?<={_LATIN})[´ʼ]\Z|(?<=\A{_LATIN})`\Z"
_IN_TOKEN = pattern(f"{STAND_IN.pattern}|{_CLITIC}")
_SPACES = pattern(f"[{SPACE}]+")
_UNSEEN = pattern(r"[-\u00ad\u2010][ \t]*(?:\r\n|[\r\n])[ \t]*|[\u00ad\u2060]")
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


def as_shown(token: str) -> str:
    """A line break inside a word is a space, or takes its hyphen with it."""
    return _SPACES.sub(" ", _UNSEEN.sub("", token)).strip() or token


def as_read(word: str) -> str:
    """The word that a model is given for a token, in NFC."""
    if (word.isascii() and word.isalnum()) or is_tag(word):
        return word
    plain, n_changes = _IN_TOKEN.subn(characters_for, composed(word))
    return composed(as_shown(plain)) if n_changes else plain


def is_tag(word: str) -> bool:
    """Of HTML or XML."""
    return _TAG.fullmatch(word) is not None
