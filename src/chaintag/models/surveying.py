"""Splits untagged text, and learns from it meanwhile how to split it better."""

from chaintag.models.splitting import Splitting
from chaintag.text import TokenSpans
from chaintag.text.usage import Survey


class Surveyor:
    """The text streams by once, so what it shows is put to use whenever its size has doubled."""

    def __init__(self, splitting: Splitting, survey: Survey) -> None:
        self._first = self._now = splitting
        self._survey, self._used = survey, 0

    def split(self, text: str) -> list[TokenSpans]:
        self._survey.add(text)
        if self._survey.size > 2 * self._used:
            self._now, self._used = self.splitting(), self._survey.size
        return self._now.split_records(text)

    def splitting(self) -> Splitting:
        if not self._survey.size:
            return self._first
        return self._first.knowing(self._survey.usage(), overrides=True)
