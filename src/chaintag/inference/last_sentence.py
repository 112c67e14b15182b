"""For callers that ask for a word's tag at a time, so that each sentence is tagged once."""

from collections.abc import Callable, Sequence


class LastSentence:
    def __init__(self, tag: Callable[[list[str]], list[tuple[str, str]]]) -> None:
        self._tag = tag
        self._last: tuple[list[str], list[tuple[str, str]]] = [], []

    def tag_at(self, tokens: Sequence[str], index: int) -> str:
        words, tagged = self._last
        if words != (given := list(tokens)):
            tagged = self._tag(given)
            self._last = given, tagged
        return tagged[index][1]
