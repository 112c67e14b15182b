"""Classes of characters, as the insides of regular expressions' sets."""

from unicodedata import category

# Thai, Lao, Burmese, Khmer, kana and Han, which have no spaces between words.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
OTHER_STOPS = "。！？؟۔।"
STOPS = ".!?…" + OTHER_STOPS
CLOSERS = "\"')]}»”’」』"

# Unicode's classes Pd (but for hyphens), Pi and Pf (but for apostrophes), Sc and the pictographs.
DASHES = "\u2012-\u2015\u2e3a\u2e3b\ufe58"
QUOTES = "«»“-‟‚‹›「」『』"
CURRENCIES = "¢-¥֏؋৲৳฿៛\u20a0-\u20cf﷼＄￠￡￥￦"
BULLETS = "•‣⁃▪▫■□●○◦►▶➢➤✓✔☐☑"
# Without the halves of flags and the skin tones, so that a run of emoji has one reading.
PICTURES = (
    "©®™\u2190-\u21ff\u231a\u231b\u23e9-\u23fa\u25a0-\u27bf\u2b00-\u2bff"
    "\U0001f000-\U0001f1e5\U0001f200-\U0001f3fa\U0001f400-\U0001faff"
)
FLAG_HALVES = "\U0001f1e6-\U0001f1ff"
MODIFIERS = "\ufe0e\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f"  # style, skin and region
ACCENTS = "\u0300-\u036f"


def attaches(character: str) -> bool:
    """Whether a character belongs with the one before it: an accent, a joiner, a skin tone."""
    return (
        category(character)[0] == "M"
        or character in "\u00ad\u200c\u200d\u2060"
        or "\u1160" <= character <= "\u11ff"  # the vowel or final consonant of a Hangul syllable
        or "\U0001f3fb" <= character <= "\U0001f3ff"
    )
