"""Scores a predicted file against a gold one, or says where their words first part."""

from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest
from unicodedata import normalize

from chaintag.data import Sentence
from chaintag.evaluation.report import Report
from chaintag.evaluation.tally import Tally

_SENTENCES_AT_A_TIME = 1000


def score_files(
    gold: Iterable[Sentence], predicted: Iterable[Sentence], names: tuple[str, str], strict: bool
) -> Report:
    tally = Tally(strict=strict)
    pairs = ((truth.tags, guess.tags) for truth, guess in _aligned(gold, predicted, *names))
    while batch := list(islice(pairs, _SENTENCES_AT_A_TIME)):
        tally.add([truth for truth, _ in batch], [guess for _, guess in batch])
    return tally.report()


def _aligned(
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
