"""A corpus as running text, for a tokenizer to learn from."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from chaintag._support.arrays import Array
from chaintag._support.patterns import pattern
from chaintag._support.unicode import code_points, is_space
from chaintag.data.source import Written
from chaintag.tokenizer.canonical import Canonical
from chaintag.tokenizer.characters import UNSPACED
from chaintag.tokenizer.constraints import Boundary

_FEWEST_SENTENCES = 20  # with less text than this, rules split better
_MOST_CHARACTERS = 2_000_000
_SENTENCES_PER_PARAGRAPH = 20  # where the treebank marks none
_SAMPLE, _SLIPS = 1000, 0.002  # sentences; the share of their tokens
_UNSPACED = pattern(f"[{UNSPACED}]")


class RunningText:
    """The start of a corpus, from the sentences that say how they were written."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._marked: list[str] = []  # the same characters, with a mark after each token
        self._size = self._in_paragraph = self.n_cuts = 0
        self.sentences: list[tuple[Written, list[str]]] = []  # each with its words

    @classmethod
    def of_script(cls, sentences: Iterable[list[str]]) -> "RunningText":
        """For a script without spaces. Only two words of another script have one between them."""
        text = cls()
        for words in sentences:
            gaps = (" " * _are_spaced(*pair) for pair in pairwise([*words, ""]))
            text.add(Written("".join(map(str.__add__, words, gaps)), words, False, False), words)
            if text.is_full:
                break
        return text

    def __len__(self) -> int:
        return len(self._marked)

    @property
    def is_full(self) -> bool:
        return self._size >= _MOST_CHARACTERS

    def add(self, written: Written, words: list[str]) -> None:
        if self.is_full:
            return
        self.n_cuts += written.n_cuts
        if written.starts_paragraph or self._in_paragraph == _SENTENCES_PER_PARAGRAPH:
            self._pieces.append("\n\n")
            self._in_paragraph = 0
        self._pieces.append(written.text + " " * written.space_after)
        tokens: Iterable[str] = written.tokens
        if not written.text.isprintable():
            tokens = ("".join(token.split()) for token in tokens)
        self._marked.append("\n".join(filter(None, tokens)) + "\r")
        self._size += len(written.text)
        self._in_paragraph += 1
        self.sentences.append((written, words))

    def is_enough(self) -> bool:
        return len(self._marked) >= _FEWEST_SENTENCES

    def is_split_at_spaces(self) -> bool:
        """Whether hardly any token touches the next. So it is too if there is no text to show."""
        n_tokens = n_touching = 0
        for written, _ in self.sentences[:_SAMPLE]:
            n_tokens += len(written.tokens)
            n_touching += len(written.tokens) - len(written.text.split())
        return n_touching <= _SLIPS * n_tokens

    def labelled(self) -> tuple[str, Array]:
        """The text in its canonical form, and for each offset the bit of what comes there."""
        text, marked = "".join(self._pieces), code_points("".join(self._marked))
        marks = np.flatnonzero((marked == ord("\n")) | (marked == ord("\r")))
        n_visible = np.cumsum(~is_space(marked))[marks]
        spaces = is_space(code_points(text))
        truth = np.full(len(text) + 1, Boundary.MORE_WORD, np.uint8)
        ends = np.flatnonzero(~spaces)[n_visible - 1] + 1
        truth[ends] = np.where(marked[marks] == ord("\r"), Boundary.SENTENCE_END, Boundary.WORD_END)
        canonical = Canonical(text)
        text, ends = canonical.text.string, canonical.ends()
        truth = np.where(np.diff(ends, append=-1), truth[ends], np.uint8(Boundary.MORE_WORD))
        truth[np.append(True, is_space(code_points(text)))] = Boundary.ANY  # nothing is chosen
        return text, truth


def _are_spaced(first: str, second: str) -> bool:
    pair = first[-1:] + second[:1]
    return len(pair) == 2 and pair.isalnum() and not _UNSPACED.search(pair)


def is_unspaced(vocabulary: list[str], words: Array) -> bool:
    """Whether most words are in such a script, and are not single letters alone."""
    counts = np.bincount(words)
    own = [n for n, word in enumerate(vocabulary) if not word.isascii() and _UNSPACED.match(word)]
    n_long = counts[[n for n in own if len(vocabulary[n]) > 1]].sum()
    return bool(2 * counts[own].sum() > len(words) and 10 * n_long > len(words))
