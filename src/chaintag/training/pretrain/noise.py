"""Copies of sentences as people type them: in other cases, and with slips. Also, with gaps."""

import numpy as np

from chaintag.training.casing import CASINGS

_RECASED = (0.1, 0.025, 0.025)  # shares of the sentences, for each of CASINGS
_SLIPS, _MASKED = 0.01, 0.15  # of the words
_SHORTEST_WITH_A_SLIP = 4


def with_noise(sentences: list[list[str]], random: np.random.Generator) -> list[list[str]]:
    casings = [*CASINGS, str]
    drawn = np.cumsum(_RECASED).searchsorted(random.random(len(sentences)))
    copies = [list(map(casings[n], words)) for words, n in zip(sentences, drawn, strict=True)]
    counts = random.binomial([len(x) for x in copies], _SLIPS)
    for words in map(copies.__getitem__, np.arange(len(copies)).repeat(counts)):
        if len(words[t := random.integers(len(words))]) >= _SHORTEST_WITH_A_SLIP:
            words[t] = _with_slip(words[t], random)
    return copies


def masked(sentences: list[list[str]], random: np.random.Generator) -> list[list[str]]:
    """Some words are left blank, so that their tags must be told from their neighbours."""
    draws = iter(random.random(sum(map(len, sentences))).tolist())
    return [[word if next(draws) >= _MASKED else "" for word in words] for words in sentences]


def _with_slip(word: str, random: np.random.Generator) -> str:
    """A letter is left out, doubled, or swapped with the next."""
    n = random.integers(1, len(word) - 1)
    own, after = word[n], word[n + 1]
    return word[:n] + (after, own + own + after, after + own)[random.integers(3)] + word[n + 2 :]
