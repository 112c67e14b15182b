"""The names that were found in one document, and their other mentions in it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

import regex

from chaintag._support.unicode import composed
from chaintag.inference import TextEntity
from chaintag.redaction.escapes import Unescaped

Key: TypeAlias = tuple[str, ...]  # a name's words, in no case

# In a script without spaces, each character counts as a word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"[{_UNSPACED}]|[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+", regex.V1)
_PLAIN_WORD = regex.compile(r"[A-Za-z0-9]+")
_WITHOUT_PARTS = regex.compile(r"[\p{N}@/\\:_=]|\.\p{L}{2}")  # addresses, codes and amounts
_CHINESE_NAME = regex.compile(r"\p{Han}{3}")

# Ranks among a model's commonest words. A part of a name is left alone if it ranks before these:
_NEVER_A_PART = 30  # wherever it stands, as "of" does
_IN_LOWER_CASE = 500  # in lower case, as "will" is
COMMON_WORDS = 5000  # in lower case while the name had capitals, as "brown" is
_LONGEST_COMMON_NUMBER = 3  # digits


class Mention(NamedTuple):
    start: int
    end: int
    key: Key


def key_of(written: str) -> Key:
    return _key(_read(written))


def _read(written: str) -> str:
    return composed(Unescaped(written).text)


def _key(text: str) -> Key:
    return tuple(_finder(text).findall(text.casefold())) or (text,)


def _finder(text: str) -> "regex.Pattern[str]":
    return _PLAIN_WORD if text.isascii() else _WORD


class Names:
    def __init__(self, ranks: Mapping[str, int], values: Collection[str] = ()) -> None:
        """`ranks` has the places of the commonest words, in lower case.

        The types of `values` are made of common words, which do not stand for them elsewhere.
        """
        self._ranks, self._values = ranks, values
        self._votes: dict[Key, Counter[str]] = defaultdict(Counter)
        self._sizes: dict[str, set[int]] = defaultdict(set)  # of the names with that first word
        self._as_written: set[str] = set()
        self._owners: dict[str, dict[Key, None]] = defaultdict(dict)  # of each part
        self._of_lower_case_names: set[str] = set()  # the parts
        self._identities: dict[Key, tuple[str, Key]] = {}

    def add(self, entities: Iterable[TextEntity]) -> None:
        self._identities.clear()
        for written, label, _, _, probability in entities:
            key = _key(text := _read(written))
            for own in [key, key[1:]] if _CHINESE_NAME.fullmatch(text) else [key]:  # a given name
                self._votes[own][label] += probability  # type: ignore[assignment]
                self._sizes[own[0]].add(len(own))
            if self._stands_alone(text, label):
                self._as_written.add(text)
            has_capitals = text != text.lower()
            if len(key) == 1 or not _WITHOUT_PARTS.search(text):
                for word in _finder(text).findall(text):
                    is_part = len(word) > 1 and not (has_capitals and word.islower())
                    if is_part and self._stands_alone(word, label):
                        self._owners[word.casefold()][key] = None
                        self._of_lower_case_names.update([word.casefold()] * (not has_capitals))

    def _stands_alone(self, word: str, label: str) -> bool:
        """Whether that word of an entity would give it away, as "May" and "50" would not."""
        if word.isdecimal():
            return len(word) > _LONGEST_COMMON_NUMBER
        return label not in self._values or word.casefold() not in self._ranks

    @property
    def parts(self) -> Iterable[str]:
        return self._owners.keys()

    def mentions(self, text: str) -> Iterator[Mention]:
        """Of each name, in any case and however it is punctuated, and of its parts."""
        if self._votes:
            read = Unescaped(text)
            for start, end, key in self._mentions(read.text):
                yield Mention(read.in_original(start), read.in_original(end), key)

    def _mentions(self, text: str) -> Iterator[Mention]:
        found = list(_finder(text).finditer(text))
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
            least = _IN_LOWER_CASE if folded in self._of_lower_case_names else COMMON_WORDS
        return self._ranks.get(folded, least) >= least

    def identity(self, key: Key) -> tuple[str, Key]:
        """Its label, and the one longer name of that label that it is a part of, or else itself."""
        if key not in self._identities:
            self._identities[key] = self._identity(key)
        return self._identities[key]

    def _identity(self, key: Key) -> tuple[str, Key]:
        fewest = min((self._owners[x] for x in key if x in self._owners), key=len, default={})
        owners = [x for x in fewest if {*key} <= {*x}]
        label = self._label(key if key in self._votes else owners[0])
        longer = [x for x in owners if len(x) > len(key) and self._label(x) == label]
        fullest = max(longer, key=len, default=key)
        return label, fullest if all({*x} <= {*fullest} for x in longer) else key

    def _label(self, key: Key) -> str:
        return self._votes[key].most_common(1)[0][0]
