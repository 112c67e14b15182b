"""The names that were found in one document, and their other mentions in it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

import regex

from chaintag._support.unicode import composed
from chaintag.inference import TextEntity

Key: TypeAlias = tuple[str, ...]  # a name's words, in no case

# In a script without spaces, each character counts as a word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"[{_UNSPACED}]|[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+", regex.V1)
_PLAIN_WORD = regex.compile(r"[A-Za-z0-9]+")
_NAME = regex.compile(r"(?:[\p{L}\p{M}\s,'’&-]|(?<=\b\p{L}{1,3})\.(?!\p{L}{2}))+")

# Ranks among a model's commonest words. A part of a name is left alone if it ranks before these:
_NEVER_A_PART = 30  # wherever it stands, as "of" does
_IN_LOWER_CASE = 500  # in lower case, as "will" is
COMMON_WORDS = 5000  # in lower case while the name had capitals, as "brown" is


class Mention(NamedTuple):
    start: int
    end: int
    key: Key


def key_of(text: str) -> Key:
    return tuple(_finder(text).findall(composed(text).casefold())) or (text,)


def _finder(text: str) -> "regex.Pattern[str]":
    return _PLAIN_WORD if text.isascii() else _WORD


class Names:
    def __init__(self, ranks: Mapping[str, int]) -> None:
        """`ranks` has the places of the commonest words, in lower case."""
        self._ranks = ranks
        self._votes: dict[Key, Counter[str]] = defaultdict(Counter)
        self._sizes: dict[str, set[int]] = defaultdict(set)  # of the names with that first word
        self._as_written: set[str] = set()
        self._owners: dict[str, dict[Key, None]] = defaultdict(dict)  # of each part
        self._with_capitals: set[Key] = set()

    def add(self, entities: Iterable[TextEntity]) -> None:
        for text, label, _, _, probability in entities:
            key = key_of(text)
            self._votes[key][label] += probability  # type: ignore[assignment]
            self._sizes[key[0]].add(len(key))
            self._as_written.add(composed(text))
            has_capitals = text != text.lower()
            self._with_capitals.update([key] * has_capitals)
            if len(key) == 1 or _NAME.fullmatch(text):  # an address has no parts that name anyone
                for word in _finder(text).findall(composed(text)):
                    if len(word) > 1 and not (has_capitals and word.islower()):
                        self._owners[word.casefold()][key] = None

    def mentions(self, text: str) -> Iterator[Mention]:
        """Of each name, in any case and however it is punctuated, and of its parts."""
        found = list(_finder(text).finditer(text)) if self._votes else []
        words = [composed(x[0]) for x in found]
        folded = list(map(str.casefold, words))
        for n, word in enumerate(folded):
            for size in self._sizes.get(word, ()):
                key = tuple(folded[n : n + size])
                if (
                    len(key) == size
                    and key in self._votes
                    and (size > 1 or words[n] in self._as_written)
                ):
                    yield Mention(found[n].start(), found[n + size - 1].end(), key)
            if word in self._owners and self._is_a_part(words[n], word):
                yield Mention(found[n].start(), found[n].end(), (word,))

    def _is_a_part(self, word: str, folded: str) -> bool:
        least = _NEVER_A_PART
        if word.islower():
            is_unlike = self._with_capitals.issuperset(self._owners[folded])
            least = COMMON_WORDS if is_unlike else _IN_LOWER_CASE
        return self._ranks.get(folded, least) >= least

    def identity(self, key: Key) -> tuple[str, Key]:
        """Its label, and the one longer name of that label that it is a part of, or else itself."""
        owners = [x for x in self._owners.get(key[0], ()) if {*key} <= {*x}]
        label = self._label(key if key in self._votes else owners[0])
        longer = [x for x in owners if len(x) > len(key) and self._label(x) == label]
        fullest = max(longer, key=len, default=key)
        return label, fullest if all({*x} <= {*fullest} for x in longer) else key

    def _label(self, key: Key) -> str:
        return self._votes[key].most_common(1)[0][0]
