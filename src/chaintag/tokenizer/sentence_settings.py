"""How a language uses capitals and full stops, as a corpus and untagged text show."""

from collections import Counter
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Array, Integers, edges
from chaintag._support.patterns import pattern
from chaintag._support.unicode import composed
from chaintag.tokenizer.characters import ACCENTS

_MOST_CHARACTERS = 50_000_000
_LONGEST = 8  # letters of an abbreviation that is found
_FEWEST = 4
_WORD = pattern(r"[^\W\d_]+")
_STOPPED = pattern(
    rf"(?<![\w.'’-])([^\W\d_]{{2,{_LONGEST}}})\.(?=([,;:]|\s*\d)|\s+(\w+)|(?![\w.]))"
)
# A capital after a small letter or a comma is inside a sentence; after a full stop it starts one.
_CAPITALS = pattern(
    r"(?:(\w|,) |(\w{5}[.!?]|\n\n)[\"”’']?\s{0,3}[\"“‘']?)(?=([^\W\d_a-z][^\W\d_]*))"
)
_LAST_WORDS = pattern(r"(?<!\S)([^\W\d_]+)(?=[.!?])")
_LOOSE_ACCENTS = pattern(rf"(?<=\w)[{ACCENTS}]+")
_ENTRY = pattern(r"([^\W\d_][^\s#+]{0,22}\.)(?:\s+([#+]))?")


class Use(Enum):
    """Of an abbreviation. The value is its mark in a list."""

    ANYWHERE = ""
    BEFORE_NUMBERS = "#"  # elsewhere it is a word and a full stop, as "No." is
    LEADS = "+"  # it never ends a sentence, as a title does not


def abbreviation(entry: str) -> tuple[str, Use]:
    if not (isinstance(entry, str) and (match := _ENTRY.fullmatch(_bare(entry.strip())))):
        raise ValueError(
            f"{entry!r:.40} is no abbreviation. Write one word with its full stop, as in etc., and "
            "after it + if it never ends a sentence, or # if it is one only before a number"
        )
    return match[1], Use(match[2] or "")


def _bare(word: str) -> str:
    """As the rules read it: without the accents that no letter takes in."""
    return word if word.isascii() else _LOOSE_ACCENTS.sub("", composed(word))


def entry_of(word: str, use: Use) -> str:
    return f"{word} {use.value}".strip()


# Many languages share these.
COMMON = {
    **dict.fromkeys(
        ("mr.", "mrs.", "Ms.", "dr.", "prof.", "Mme.", "Mlle.", "Sra.", "Mt."), Use.LEADS
    ),
    **dict.fromkeys(("e.g.", "i.e.", "cf.", "vs.", "v.", "viz.", "P.S.", "N.B."), Use.LEADS),
    **dict.fromkeys(("etc.", "St.", "Jr.", "Sr.", "Inc.", "Ltd.", "Co.", "ibid."), Use.ANYWHERE),
    **dict.fromkeys(("no.", "nr.", "fig.", "vol.", "p.", "pp.", "ca.", "c."), Use.BEFORE_NUMBERS),
}


class SentenceSettings(NamedTuple):
    """Each is of words as they are written."""

    abbreviations: tuple[str, ...] = ()  # as `abbreviation` reads them; later ones win
    given: tuple[str, ...] = ()  # the user's own, which no corpus overrules
    starters: tuple[str, ...] = ()  # whose capital nearly always marks a sentence's start
    inner: tuple[str, ...] = ()  # with a capital, which seldom start one
    open_words: tuple[str, ...] = ()  # common ones that hardly ever end one

    def over(self, other: "SentenceSettings") -> "SentenceSettings":
        """With what the other knows of more words."""
        known = {*self.starters, *self.inner}
        return SentenceSettings(
            _by_word(other.abbreviations + self.abbreviations),
            _by_word(other.given + self.given),
            tuple(sorted({*self.starters, *({*other.starters} - known)})),
            tuple(sorted({*self.inner, *({*other.inner} - known)})),
            tuple(sorted({*self.open_words, *other.open_words})),
        )


def _by_word(entries: Sequence[str]) -> tuple[str, ...]:
    return tuple(entry_of(*pair) for pair in dict(map(abbreviation, entries)).items())


class Survey:
    """Counts in a corpus, and in raw text up to a limit."""

    def __init__(self, vocabulary: Sequence[str], words: Integers, offsets: Integers) -> None:
        """`words` are the corpus's, as numbers in the vocabulary, in sentences at `offsets`."""
        is_word = np.array([x[-1:].isalnum() or x == "," for x in vocabulary], bool)
        is_capital = np.array([x[:1].isupper() and x.isalpha() for x in vocabulary], bool)[words]
        firsts, lasts = edges(offsets)
        is_inside = is_capital & np.roll(is_word[words], 1)
        is_inside[firsts] = False

        def counts(places: Array | slice) -> Counter[str]:
            numbers, times = np.unique(words[places], return_counts=True)
            return Counter(
                dict(
                    zip(map(vocabulary.__getitem__, numbers.tolist()), times.tolist(), strict=True)
                )
            )

        self.size = 0  # of the raw text
        self._words, self._last = counts(slice(None)), counts(lasts - ~is_word[words[lasts]])
        self._first, self._inside = counts(firsts[is_capital[firsts]]), counts(is_inside)
        self._stopped: Counter[tuple[str, str, str]] = Counter()  # with the mark or word after it

    def add(self, text: str) -> None:
        if self.size >= _MOST_CHARACTERS:
            return
        self.size += len(text)
        self._words.update(_WORD.findall(text))
        self._last.update(_LAST_WORDS.findall(text))
        self._stopped.update(_STOPPED.findall(text))
        for (before, _, word), n in Counter(_CAPITALS.findall(text)).items():
            if word[0].isupper():
                (self._inside if before else self._first)[word] += n

    def settings(self) -> SentenceSettings:
        starters, inner = set(), set()
        for word, total in (self._first + self._inside).items():
            # A word of one letter that starts many sentences, as "I" does, is no name.
            least = 0.2 if len(word) == 1 else 0.7
            is_ordinary = word.istitle() and self._words[word.lower()] >= max(_FEWEST, 5 * total)
            if self._first[word] >= max(2 - is_ordinary, least * total) and (
                is_ordinary or self._words[word.lower()] or len(word) == 1
            ):
                starters.add(word)
            elif total >= _FEWEST and self._first[word] <= 0.1 * total:
                inner.add(word)
        common = self._words.most_common(200)
        open_words = (
            x for x, n in common if n >= 100 and x.islower() and self._last[x] <= 0.02 * n
        )
        lists = self._abbreviations(starters), (), starters, inner, open_words
        return SentenceSettings(*(tuple(sorted(words)) for words in lists))

    def _abbreviations(self, starters: set[str]) -> list[str]:
        """Words that keep their full stop even where the sentence plainly goes on."""
        stopped, goes_on, numbers, names = (Counter[str]() for _ in range(4))
        for (word, mark, following), n in self._stopped.items():
            stopped[word] += n
            goes_on[word] += n * bool(mark or following.islower())
            numbers[word] += n * mark[-1:].isdigit()
            is_name = (
                following.istitle() and self._words[following] > self._words[following.lower()]
            )
            names[word] += n * (is_name and following not in starters)
        found = [
            x
            for x, n in self._words.items()
            if x[-1:] == "."
            and x[2:]
            and x[:-1].isalpha()
            and len(x) <= _LONGEST
            and n > max(self._words[x[:-1]], 1)
        ]
        for word, n in stopped.items():
            is_title = word.istitle() and names[word] >= max(_FEWEST, 0.7 * n)
            if n >= max(_FEWEST, 0.6 * self._words[word]) and (
                is_title or goes_on[word] >= max(3, 0.3 * n)
            ):
                found.append(entry_of(f"{word}.", Use.ANYWHERE))
            elif numbers[word] >= max(_FEWEST, 0.4 * n):
                found.append(entry_of(f"{word}.", Use.BEFORE_NUMBERS))
        return [x for x in {*found} if not COMMON.keys() & {x.split()[0], x.split()[0].lower()}]
