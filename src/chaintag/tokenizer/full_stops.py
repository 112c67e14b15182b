"""Whether a sentence ends at a full stop, where the words around it leave little doubt."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from chaintag._support.patterns import pattern
from chaintag._support.unicode import PARAGRAPH_BREAK, SPACE
from chaintag.tokenizer.characters import CLOSERS, EMOJI, EMOTICON, OTHER_STOPS, STOPS, look_back
from chaintag.tokenizer.constraints import Constraints, Effect
from chaintag.tokenizer.sentence_settings import COMMON, SentenceSettings, Use, abbreviation

_CITATION = r"\[(?:\d+(?:[,–-] ?\d+)*|[a-z]|[a-z]+ \w+)\]"
# What follows a full stop and still belongs to its sentence.
_TAIL = rf"""["'”’»«“›)\]*_]| ?{_CITATION}| ?{EMOJI}| {EMOTICON}(?!\S)|[ \u00a0\u202f]»"""
_FOLLOWING = rf"""[{SPACE}]+(?=["'“‘«¿¡(\[*_]{{0,3}}(\w+\.?|[^{SPACE}]))"""
_PARAGRAPH_END = rf"(?=[{SPACE}]*?(?:\Z|{PARAGRAPH_BREAK.pattern}))"
_STOP = pattern(rf"([.!?…][.!?…]*)(?:((?:{_TAIL}){{0,20}})(?:{_PARAGRAPH_END}|{_FOLLOWING}))?")
_EMOJI_RUN = pattern(rf"( ?(?:{EMOJI}| {EMOTICON}(?!\S)))+(?: +(?=(\w+)))?")
# One of these starts within the first four characters of any such run, and is far quicker to find.
_PICTURE, _FACE = pattern(r"[©®\u20e3-\u2bff\U0001f000-\U0001faff]"), pattern(f" {EMOTICON}")
_WORD_BEFORE = pattern(r"(?<![\w'’.])[^\W\d_][\w.]*\Z")
_DOTTED = pattern(r"(?:[^\W\d_]\.){2,}|(?:[A-Z][A-Za-z]{0,3}\.){1,2}[A-Z][a-z]{0,2}\.")
_NO_VOWELS = pattern(r"(?!.*(.)\1)[A-Zb-df-hj-np-tv-xz][b-df-hj-np-tv-xz]{1,4}\.")
_SPEECH_TAG = pattern(r"(?:[^\W\d_]+\.? ){1,3}[^\W\d_]+(?:ed|d|s)(?: [^\W\d_]+ly)?[.,]")
_NUMBERS_AN_ITEM = pattern(r"(?:(?<![^\n])|[:.] )\d\d?\Z")
_ENDS_LONG_WORD = pattern(r"(?:\w{6}|\d{3}|[%)\]])\Z")  # too long for an abbreviation or an ordinal
_CAPITAL_IN_LINE = pattern(r"[A-Z](?<=[^\W_] .)\w*")
_OTHER_STOP = pattern(rf"[{OTHER_STOPS}](?![{STOPS}{re.escape(CLOSERS)}）])")
_NO_END = pattern(r"[—–>](?:(?<=\w—)|(?<=\.–)|(?<!\S>)(?= \w))")  # in "to—", and in "File > Open"
_IN_BRACKETS = pattern(r"\([^()]*\Z")
_AFTER_NUMBER = pattern(r"\d \Z")
_THOUGHT_TAG = pattern(r"s?he [a-z]+(?:ed|ght|aid)\b")
_INNER_CAPITAL = pattern(r"[a-z]{1,2}[A-Z]")  # as in mRNA
_SAINTS = ("St.", "Ste.")
_LONGEST_WORD, _LONGEST_SHORT, _LONGEST_UNLISTED = 24, 5, 6

GIVEN, AFTER_GIVEN = "given", "after given"  # the kinds for the user's own abbreviations
_EFFECTS = {
    GIVEN: Effect.WHOLE,
    AFTER_GIVEN: Effect.GOES_ON,
    "abbreviation": Effect.WHOLE,
    "initial": Effect.WHOLE,
    "plain word": Effect.CUT_BEFORE,
    "after abbreviation": Effect.GOES_ON,
    "tail": Effect.GOES_ON,
    "small letter": Effect.GOES_ON,
    "speech": Effect.GOES_ON,
    "starter": Effect.ENDS,
    "capital": Effect.ENDS,
    "other stop": Effect.ENDS,
    "no stop": Effect.GOES_ON,
    "mark": Effect.GOES_ON,
}
Found = Iterator[tuple[str, int, int]]


class FullStops:
    def __init__(self, settings: SentenceSettings, is_word: Callable[[str], bool]) -> None:
        self._is_word = is_word
        given = COMMON | dict(map(abbreviation, settings.abbreviations + settings.given))
        capitals = {
            x.upper(): Use.ANYWHERE for x, use in given.items() if use is Use.LEADS and x[2:]
        }
        self._uses = capitals | {x.capitalize(): use for x, use in given.items() if x[2:]} | given
        self._given = {abbreviation(entry)[0].lower() for entry in settings.given}
        odd = "|".join(re.escape(x[:-1]) for x in self._uses if not _WORD_BEFORE.match(x[:-1]))
        self._odd = re.compile(rf"(?<!\w)(?:{odd})\Z") if odd else None  # such as Dipl.-Ing.
        self._starters, self._inner = frozenset(settings.starters), frozenset(settings.inner)

    def constraints_in(self, text: str) -> Iterator[Constraints]:
        spans: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for match in _STOP.finditer(text):
            for kind, start, end in self._at(text, match):
                spans[kind].append((start, end))
        for match in _emoji_runs(text):
            start, end = match.start(), match.end(1)
            if start and not text[start - 1].isspace():
                spans["tail"].append((start - 1, end - 1))
                if match[2] in self._starters and len(match[2]) > 1:
                    spans["starter"].append((end, end))
        if any(x in text for x in OTHER_STOPS):
            spans["other stop"] = [(x.end(), x.end()) for x in _OTHER_STOP.finditer(text)]
        names = (x.start() for x in _CAPITAL_IN_LINE.finditer(text) if x[0] in self._inner)
        spans["no stop"] += [(start - 2, start - 1) for start in names]
        for match in _NO_END.finditer(text) if any(x in text for x in "—–>") else ():
            start, end = match.span()
            is_inside = match[0] == ">" or text[end : end + 1].islower()
            spans["mark"].append(
                (start if match[0] == ">" else start - 1, end if is_inside else start)
            )
        return (Constraints(kind, effect, spans[kind]) for kind, effect in _EFFECTS.items())

    def _at(self, text: str, match: re.Match[str]) -> Found:
        stop, tail, following = match[1], match[2], match[3] or ""
        end, use, word = match.end(2 if tail else 1), None, ""
        if stop[0] == "." and stop[1:2] != ".":
            first = match.start()
            near = text, max(first - _LONGEST_WORD, 0), first
            before = self._odd and self._odd.search(*near)
            if before := before or _WORD_BEFORE.search(
                text, text.rfind(" ", near[1], first) + 1 or near[1], first
            ):
                word = before[0] + "."
                use = self._use(word, text, before.start(), following if tail == "" else "")
            elif (item := _NUMBERS_AN_ITEM.search(text, max(first - 4, 0), first)) and following:
                before = _WORD_BEFORE.search(text, near[1], item.start())
                if not (before and item[0][0] == "." and f"{before[0]}." in self._uses):
                    yield "after abbreviation", first, end
                elif following[0].isupper():  # as in "Dec. 15."
                    yield "capital", end - 1, end
        if use is not None and (tail is not None or not text[end : end + 1].isalpha()):
            name = "initial" if len(word) == 2 and word.isupper() else "abbreviation"
            yield GIVEN if word.lower() in self._given else name, first + 1 - len(word), first + 1
        elif word and tail is not None and self._is_plain(word, following):
            yield "plain word", first, first + 1
        if tail:
            yield "tail", match.start(), end - 1
        if not following:
            return
        if use is not None and stop == ".":
            if kind := self._after_abbreviation(word, use, bool(tail), following):
                is_given = kind == "after abbreviation" and word.lower() in self._given
                yield AFTER_GIVEN if is_given else kind, end - 1, end
        elif kind := self._after_stop(text, match):
            yield kind, end - 1, end

    def _use(self, word: str, text: str, start: int, following: str) -> Use | None:
        """None unless the word is an abbreviation here. `following` is empty after punctuation."""
        use = self._uses.get(word)
        if use is None and len(word) > _LONGEST_UNLISTED and "." not in word[:-1]:
            return None
        if word.islower() and len(word) <= _LONGEST_SHORT and not following[:1].isupper():
            near = text, look_back(text, start, _LONGEST_WORD), start
            if (following[:1].isdigit() and _IN_BRACKETS.search(*near)) or (
                following.islower()
                and (
                    _NO_VOWELS.fullmatch(word)
                    or (_AFTER_NUMBER.search(*near) and (use or word == "in."))
                )
            ):
                return use if use is Use.LEADS else Use.ANYWHERE
        if use is Use.BEFORE_NUMBERS:
            return Use.LEADS if following[:1].isdigit() else None
        if use is not None:
            return use
        if _DOTTED.fullmatch(word) or (word == "al." and text[max(start - 3, 0) : start] == "et "):
            return Use.ANYWHERE
        if len(word) == 2 and word.isupper() and text[start - 1 : start] not in ("°", "&", "/"):
            is_pronoun = word == "I." and not _follows_title(text, start)
            if following and not (self._is_starter(following) or is_pronoun):
                return Use.LEADS
        elif (
            following
            and word.istitle()
            and _NO_VOWELS.fullmatch(word)
            and not self._is_starter(following)
        ):
            return Use.ANYWHERE
        is_followed = text[start + len(word) : start + len(word) + 1] in (",", ";")
        return Use.ANYWHERE if is_followed and len(word) <= _LONGEST_UNLISTED else None

    def _is_plain(self, word: str, following: str) -> bool:
        """For one that is no abbreviation here, but may be elsewhere."""
        return (
            len(word) == 2 or word in self._uses or word[:-1] in self._starters
        ) and not following.islower()

    def _is_starter(self, following: str) -> bool:
        """An initial or an abbreviation is none."""
        is_short = following[-1:] == "." and (len(following) == 2 or following in self._uses)
        return not is_short and following.rstrip(".") in self._starters

    def _after_abbreviation(
        self, word: str, use: Use, has_tail: bool, following: str
    ) -> str | None:
        if (use is Use.LEADS and not has_tail) or not following[0].isupper():
            return "after abbreviation"
        if self._is_starter(following):
            return "starter"
        is_inner = following.rstrip(".") in self._inner or following.isupper()
        may_lead = word[0].isupper() and (
            word.count(".") > 1
            or word in _SAINTS
            or word not in self._uses
            or not self._is_word(following.lower())
        )
        if not has_tail and (may_lead or is_inner):
            return "after abbreviation"
        return "capital"

    def _after_stop(self, text: str, match: re.Match[str]) -> str | None:
        stop, tail, following = match.groups()
        is_ellipsis, is_closed = ".." in stop or "…" in stop, bool(tail.strip(" *_"))
        is_quoted = tail[-1:] in ('"', "'", "”", "’", "»", ")", "“") and ":" not in tail
        if following[0].islower():
            if stop == "." and _INNER_CAPITAL.match(following):
                return "capital"
            is_spaced = text[max(match.start() - 4, 0) : match.end(1)] == ". . ."
            if is_spaced or (stop in "?!" and _THOUGHT_TAG.match(text, match.end())):
                return "small letter"
            return "small letter" if (is_quoted and stop != ".") or stop == "…" else None
        if not following[0].isupper() or (is_ellipsis and following == "I"):
            return None
        is_starter = self._is_starter(following)
        if is_quoted and stop != "." and (following == "I" or not is_starter):
            return "speech" if _SPEECH_TAG.match(text, match.end()) else None
        is_long = stop == "." and _ENDS_LONG_WORD.search(
            text, max(match.start() - 6, 0), match.start()
        )
        return "starter" if is_starter else "capital" if is_closed or is_long else None


def _follows_title(text: str, start: int) -> bool:
    return text[look_back(text, start, 9) : start].rpartition(" ")[0].split(" ")[-1].istitle()


def _emoji_runs(text: str) -> Iterator[re.Match[str]]:
    end, searches = 0, [_FACE] if text.isascii() else [_FACE, _PICTURE]
    for sign in sorted(x.start() for search in searches for x in search.finditer(text)):
        for start in range(max(sign - 3, end), sign + 1):
            if start >= end and (match := _EMOJI_RUN.match(text, start)):
                end = match.end()
                yield match
