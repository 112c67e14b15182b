"""Tokens of several words: "don't" spells its words, and French "du" does not."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from chaintag._support.arrays import Array, offsets_from
from chaintag._support.unicode import normalized
from chaintag.chain import Moves
from chaintag.data.segmentation import Segmentation
from chaintag.data.source import Written
from chaintag.data.spans import legal_moves
from chaintag.features import spelling
from chaintag.features.index import number_keys
from chaintag.features.lookup import Lookup
from chaintag.features.templates import Templates
from chaintag.linear import AdaGrad, Examples, Table
from chaintag.storage import Record
from chaintag.storage.record import Fields
from chaintag.storage.weights import read_table
from chaintag.tokenizer._adjusting import tokens_among, with_clitics
from chaintag.tokenizer._text import CodePoints
from chaintag.tokenizer._word_set import WordSet
from chaintag.tokenizer.word_settings import plain

# For a token that is sometimes one word, as "des" is. Model files depend on these.
_TEMPLATES = [
    *("plain", "plain case", "plain[-1]", "plain[+1]", "plain[-2]"),
    *("plain[-1] plain", "plain[-2] plain[-1]"),
    *("suffix1[-1]", "suffix2[-1]", "suffix3[-1]", "suffix4[-1]"),
    *("shape[-1]", "length[-1] suffix1[-1]", "suffix3[+1]", "shape[+1]"),
    *("length[-2]", "suffix2[-2]", "plain[-2] suffix2[-1]", "plain[-3]"),
]
_REACH = 3
_TRAINER = AdaGrad(epochs=10, rate=0.2, dropout=0.3)
_WAYS = ("whole", "expanded")


class MultiwordExpander:
    def __init__(
        self,
        expansions: dict[str, list[str]],
        doubtful: list[str],
        weights: Table | None,
        clitics: list[str],
    ) -> None:
        """`weights` decide for the `doubtful` tokens. `clitics` share the token that they touch."""
        self._expansions, self._doubtful, self._weights = expansions, frozenset(doubtful), weights
        self._clitics = frozenset(clitics)
        self._clitic_set, self._expanding = WordSet(clitics, True), WordSet(list(expansions), True)
        self._lookup = weights and Lookup(
            weights.keys, weights.laid_out(Moves(2, np.zeros((2, 2), np.float32)))
        )

    @classmethod
    def train(
        cls, sentences: Sequence[tuple[Written, list[str]]], seed: int
    ) -> "MultiwordExpander | None":
        if not any(written.later for written, _ in sentences):
            return None
        found: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
        for written, words in sentences:
            for token, own in _tokens(written, words) if "" in written.tokens else ():
                if own[1:]:
                    found[_key(token)][
                        tuple(own if token[:1].islower() else map(str.lower, own))
                    ] += 1
        expansions = {
            token: list(ways.most_common(1)[0][0]) for token, ways in sorted(found.items())
        }
        uses, is_expanded = [], []
        for written, words in sentences if expansions else ():
            tokens, of_tokens = zip(*_tokens(written, words), strict=True)
            for n in (n for n, token in enumerate(tokens) if _key(token) in expansions):
                uses.append((tokens, n))
                is_expanded.append(len(of_tokens[n]) > 1)
        names = [_key(tokens[n]) for tokens, n in uses]
        doubtful = sorted(
            {x for x, expanded in zip(names, is_expanded, strict=True) if not expanded}
        )
        weights, chosen = None, np.flatnonzero(np.isin(names, doubtful))
        if doubtful:
            features, keys = number_keys(
                [_keys([uses[n] for n in chosen])], len(chosen), len(_TEMPLATES)
            )
            tags = np.array(is_expanded, np.int32)[chosen]
            examples = Examples(features, tags, np.arange(len(tags) + 1), legal_moves(_WAYS, None))
            weights = replace(_TRAINER, seed=seed).fit_by_key(examples, keys, None).table
        return cls(expansions, doubtful, weights, _clitics(sentences))

    def over(self, other: "MultiwordExpander | None") -> "MultiwordExpander":
        """With the tokens that only the other knows, and with its weights if it has any."""
        if other is None:
            return self
        own = self if self._weights and not other._weights else other
        doubtful = sorted(self._doubtful | other._doubtful)
        clitics = sorted(self._clitics | other._clitics)
        return MultiwordExpander(
            other._expansions | self._expansions, doubtful, own._weights, clitics
        )

    @classmethod
    def from_record(cls, record: Record) -> "MultiwordExpander":
        table, has_weights = record.part("expansions"), record.optional("weights", dict)
        expansions = {token: table.strings(token) for token in table.fields}
        if not all(words and all(words) for words in expansions.values()):
            raise ValueError("a token expands to no word")
        weights = read_table(record.part("weights"), np.uint64, 2) if has_weights else None
        return cls(expansions, record.strings("doubtful"), weights, record.strings("clitics"))

    def fields(self) -> Fields:
        return {
            "expansions": self._expansions,
            "doubtful": sorted(self._doubtful),
            "weights": self._weights and self._weights._asdict(),
            "clitics": sorted(self._clitics),
        }

    def expand(self, text: CodePoints, tokens: Segmentation) -> Segmentation:
        tokens = with_clitics(text, tokens, self._clitic_set)
        found = tokens_among(text, tokens, self._expanding) if self._expansions else None
        if not (expanded := found and self._expanded(text.string, tokens, found)):
            return tokens
        is_later = np.zeros(len(tokens.spans), bool) if tokens.is_later is None else tokens.is_later
        numbers, counts = list(expanded), np.ones(len(is_later), np.int64)
        counts[numbers], is_later[numbers] = list(map(len, expanded.values())), False
        origins = np.arange(len(counts)).repeat(counts)
        result = tokens.taken(origins)
        result.is_later = is_later[origins] | (np.diff(origins, prepend=-1) == 0)
        result.forms = np.full(len(origins), None, object)
        result.forms[np.isin(origins, numbers)] = [x for words in expanded.values() for x in words]
        return result

    def _expanded(self, text: str, tokens: Segmentation, found: list[int]) -> dict[int, list[str]]:
        """The words of each token that is to expand, by its number. It is among those `found`."""
        written = dict(
            zip(found, (text[a:b] for a, b in tokens.spans[found].tolist()), strict=True)
        )
        keys = {n: key for n, token in written.items() if (key := _key(token)) in self._expansions}
        doubtful = [n for n, key in keys.items() if key in self._doubtful] if self._lookup else []
        if self._lookup and doubtful:
            offsets, uses = tokens.offsets, []
            for n, b in zip(
                doubtful, offsets.searchsorted(doubtful, "right").tolist(), strict=True
            ):
                first, end = max(n - _REACH, offsets.item(b - 1)), min(n + _REACH, offsets.item(b))
                uses.append(([text[a:b] for a, b in tokens.spans[first:end].tolist()], n - first))
            scores = self._lookup.emissions(_keys(uses)).tolist()
            for n, (whole, expanded) in zip(doubtful, scores, strict=True):
                if whole > expanded:
                    del keys[n]
        return {n: _cased_like(written[n], self._expansions[key]) for n, key in keys.items()}


def _key(token: str) -> str:
    return token.lower() if token.isascii() else plain(normalized("NFC", token))


def _cased_like(token: str, words: list[str]) -> list[str]:
    if token[1:] and token.isupper():
        return [word.upper() for word in words]
    return [words[0][0].upper() + words[0][1:], *words[1:]] if token[0].isupper() else words


def _tokens(written: Written, words: list[str]) -> Iterator[tuple[str, list[str]]]:
    firsts = [n for n, token in enumerate(written.tokens) if token]
    return ((written.tokens[n], words[n:end]) for n, end in pairwise([*firsts, len(words)]))


def _keys(uses: Sequence[tuple[Sequence[str], int]]) -> Array:
    """For token n of each sentence."""
    windows = [tokens[max(n - _REACH, 0) : n + _REACH] for tokens, n in uses]
    offsets = offsets_from(list(map(len, windows)))
    spelt = spelling.spell([normalized("NFC", token) for window in windows for token in window])
    columns = np.ascontiguousarray(spelt.T[: len(spelling.ATTRIBUTES)])
    keys = Templates(_TEMPLATES, spelling.ATTRIBUTES).keys(columns, offsets)
    return np.asarray(keys[offsets[:-1] + np.array([n for _, n in uses]).clip(max=_REACH)])


def _clitics(sentences: Sequence[tuple[Written, list[str]]]) -> list[str]:
    """The words that mostly share a token with the one before, where they touch it."""
    shared = Counter(plain(x.tokens[n]) for x, _ in sentences for n in x.later if x.tokens[n])
    apart = Counter[str]()
    for written, _ in sentences if shared else ():
        for n, token in enumerate(written.tokens):
            if token in shared and n and n not in written.later:
                apart[token] += (
                    written.tokens[n - 1] + token in written.text
                    and written.tokens[n - 1][-1:].isalnum()
                )
    return sorted(word for word, n in shared.items() if n > apart[word])
