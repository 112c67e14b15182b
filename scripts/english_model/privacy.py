"""Keeps anybody's contact details out of the model."""

import hashlib
import re
import string

ADDRESS = re.compile(r"[\w.+-]*@[\w.+-]+|[\w.+-]+@")
LONG_NUMBER = re.compile(r"\d(?:[-./() ]{0,2}\d){4,}")
NOT_LISTED = re.compile(
    r"(?i).@|@.|://|www\.|[a-z]:\w+\?|\w\.(com|org|net|edu|gov)\b|(\d\D?){5}|^\d{3,4}$"
)

_DATE = re.compile(r"(\d\d?[-./]){2}\d{2,4}|[12]\d{3}([-./]\d\d){1,2}|[12]\d{3}[-/][12]\d{3}")


def without_contact_details(text: str) -> str:
    """Of the same length. Dates stay, as a model must learn their digits."""
    text = ADDRESS.sub(lambda x: _scrambled(x[0]), text)
    return LONG_NUMBER.sub(lambda x: x[0] if _DATE.fullmatch(x[0]) else _scrambled(x[0]), text)


def _scrambled(text: str) -> str:
    """Other letters and digits in the same shape. The same input gives the same result."""
    noise = hashlib.shake_128(text.encode()).digest(len(text))
    alphabets = (string.ascii_lowercase, string.ascii_uppercase, string.digits)
    return "".join(
        next((x[n % len(x)] for x in alphabets if c in x), c)
        for c, n in zip(text, noise, strict=True)
    )
