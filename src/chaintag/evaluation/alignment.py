"""Walks a gold and a predicted file together, and says where they first part."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from unicodedata import normalize

from chaintag.corpus import Sentence


def aligned(
    gold: Iterable[Sentence], predicted: Iterable[Sentence], gold_name: str, predicted_name: str
) -> Iterator[tuple[Sentence, Sentence]]:
    for number, (truth, guess) in enumerate(zip_longest(gold, predicted), 1):
        if truth is None or guess is None:
            short, long = (gold_name, predicted_name)[:: 1 if truth is None else -1]
            line = (guess if truth is None else truth).line
            raise ValueError(
                f"{short} ends after {number - 1} sentences, but {long} has sentence {number} "
                f"at line {line}"
            )
        if truth.words != guess.words:
            for place, words in enumerate(zip_longest(truth.words, guess.words), 1):
                left, right = (
                    "the end of the sentence" if word is None else repr(normalize("NFC", word))
                    for word in words
                )
                if left != right:
                    raise ValueError(
                        f"the files part at word {place} of sentence {number}: {gold_name} "
                        f"(from line {truth.line}) has {left}, and {predicted_name} "
                        f"(from line {guess.line}) has {right}"
                    )
        yield truth, guess
