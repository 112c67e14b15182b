"""Splits untagged text, and learns from it meanwhile how to split it better."""

from chaintag.tokenizer import TokenSpans
from chaintag.tokenizer.engine import Tokenizer
from chaintag.tokenizer.sentence_settings import Survey


class Surveyor:
    """The text streams by once, so what it shows is put to use whenever its size has doubled."""

    def __init__(self, splitting: Tokenizer, survey: Survey) -> None:
        self._first = self._now = splitting
        self._survey, self._used = survey, 0

    def split(self, text: str) -> list[TokenSpans]:
        self._survey.add(text)
        if self._survey.size > 2 * self._used:
            self._now, self._used = self.splitting(), self._survey.size
        return self._now.split_records(text)

    def splitting(self) -> Tokenizer:
        if not self._survey.size:
            return self._first
        return self._first.knowing(self._survey.usage(), overrides=True)
