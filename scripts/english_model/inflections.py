"""Inflected English words with their Penn tags and lemmas: from our list, and from WordNet."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

LIST = Path(__file__).with_name("irregular.txt")
PARTS = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}  # as sense keys have them
WORD = re.compile(r"[a-z]{2,}")
# After any other ending, the plural's s simply comes off.
UNCLEAR_NOUN = re.compile(r"(?:[sxzo]|[cs]h)e?$|ie$|[aiu]$")
LONGEST_WITH_DEGREES = 6


class Form(NamedTuple):
    word: str
    tag: str
    lemma: str


def rows(section: str) -> list[list[str]]:
    lines = LIST.read_text("utf-8").split(f"[{section}]\n")[1].split("\n\n")[0].splitlines()
    return [line.split() for line in lines if not line.startswith("#")]


def irregular_forms() -> Iterator[Form]:
    for section, tags in {
        "verbs": ("VBD", "VBN"),
        "plurals": ("NNS",),
        "degrees": ("JJR", "JJS"),
    }.items():
        for base, *rest in rows(section):
            for prefix in ("", *rest[len(tags) :]):
                if section == "plurals" and base.endswith("s"):  # which looks like a plural
                    yield Form(prefix + base, "NN", prefix + base)
                for tag, words in zip(tags, rest, strict=False):
                    yield from (Form(prefix + x, tag, prefix + base) for x in words.split(","))


def homographs() -> Iterator[Form]:
    return (Form(word, tag, word) for tag, *words in rows("homographs") for word in words)


def with_s(word: str) -> str:
    if re.search(r"[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if re.search(r"(?:[sxz]|[cs]h)$", word) else "s")


def with_ending(word: str, ending: str) -> str:
    """One that starts with a vowel. WordNet lists the words that double their last letter."""
    if ending == "ing":
        return re.sub(r"(?<![eoy])e$", "", word) + ending
    return re.sub(r"(?<=[^aeiou])y$", "i", word).removesuffix("e") + ending


class WordNet:
    """Its common nouns, verbs and adjectives of one word, commonest first."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._counts = folder, Counter[tuple[str, str]]()
        for key, _, count in self._rows("cntlist.rev"):
            word, _, sense = key.partition("%")
            self._counts[word, PARTS[sense[0]]] += int(count)
        self._words = {part: self._lemmas(part) for part in ("noun", "verb", "adj", "adv")}

    def _rows(self, name: str) -> Iterator[list[str]]:
        lines = (self._folder / name).read_text("utf-8").splitlines()
        return (line.split() for line in lines if not line.startswith(" "))

    def _lemmas(self, part: str) -> dict[str, None]:
        """From the data file, as the index has names in lower case too."""
        cells = (
            x for row in self._rows(f"data.{part}") for x in row[4 : 4 + 2 * int(row[3], 16) : 2]
        )
        words = set(filter(WORD.fullmatch, (x.partition("(")[0] for x in cells)))
        return dict.fromkeys(sorted(words, key=lambda x: (-self._counts[x, part], x)))

    def _exceptions(self, part: str) -> dict[str, list[str]]:
        """The forms of each lemma that its rules do not make."""
        found = defaultdict(list)
        for word, *lemmas in self._rows(f"{part}.exc"):
            for lemma in lemmas if WORD.fullmatch(word) and word not in lemmas else ():
                found[lemma].append(word)
        return found

    def has(self, word: str) -> bool:
        return any(word in words for words in self._words.values())

    def forms(self) -> Iterator[Form]:
        """Where two lemmas have the same form, the commoner comes first."""
        yield from self._verbs()
        yield from self._nouns()
        yield from self._adjectives()
        # Without these, so many verbs would teach that -ed and -ing always come off.
        for part, tag in (("adj", "JJ"), ("noun", "NN")):
            yield from (Form(x, tag, x) for x in self._words[part] if x.endswith(("ed", "ing")))

    def _verbs(self) -> Iterator[Form]:
        exceptions = self._exceptions("verb")
        is_irregular = {x.lemma for x in irregular_forms() if x.tag == "VBD"}
        for verb in (x for x in self._words["verb"] if x not in ("be", "have")):
            own = exceptions[verb]
            yield Form(verb, "VB", verb)
            for word in [x for x in own if x.endswith("es")] or [with_s(verb)]:
                yield Form(word, "VBZ", verb)
            for word in self._with(verb, "ing", own):
                yield Form(word, "VBG", verb)
            for word in () if verb in is_irregular else self._with(verb, "ed", own):
                yield from (Form(word, tag, verb) for tag in ("VBD", "VBN"))

    @staticmethod
    def _with(lemma: str, ending: str, exceptions: list[str]) -> list[str]:
        listed = [x for x in exceptions if x.endswith(ending)]
        # "travelled" is also "traveled", and "focussed" is "focused".
        has_both = re.search(r"[aeiouy][^aeiouy]+[aeiou]+[lps]$", lemma)
        return listed if listed and not has_both else [*listed, with_ending(lemma, ending)]

    def _nouns(self) -> Iterator[Form]:
        exceptions, nouns = self._exceptions("noun"), self._words["noun"]
        plurals = {*map(with_s, nouns), *(x for own in exceptions.values() for x in own)}
        for noun in (x for x in nouns if x not in plurals):
            own = exceptions[noun]
            if noun.endswith("man"):
                own = [noun[:-2] + "en"] if noun[:-3] in nouns else own
            elif noun.endswith("sis"):
                own = [noun[:-2] + "es"]
            elif UNCLEAR_NOUN.search(noun) and self._is_in_use(noun) and not noun.endswith("ics"):
                own = [*own, with_s(noun)]
            if noun.endswith("men") or (own and noun.endswith("s")):
                yield Form(noun, "NN", noun)
            # A plural that is a noun too, such as "data" or "opera", is seldom the plural.
            yield from (Form(x, "NNS", noun) for x in own if x.endswith("s") or x not in nouns)

    def _is_in_use(self, noun: str) -> bool:
        return len(noun) <= 8 or self._counts[noun, "noun"] > 0

    def _adjectives(self) -> Iterator[Form]:
        exceptions = self._exceptions("adj")
        for adjective in self._words["adj"]:
            own, is_short = exceptions[adjective], len(adjective) <= LONGEST_WITH_DEGREES
            if own or (is_short and self._counts[adjective, "adj"]):
                for tag, ending in (("JJR", "er"), ("JJS", "est")):
                    yield from (Form(x, tag, adjective) for x in self._with(adjective, ending, own))
