"""Scores a predicted file against a gold one, or says where their words first part."""

from collections.abc import Iterable, Iterator
from itertools import islice, pairwise, zip_longest

from chaintag._support.unicode import normalized
from chaintag.data import Sentence
from chaintag.data.matching import is_empty
from chaintag.data.schemes import AUTO
from chaintag.data.source import Values
from chaintag.evaluation.report import Report
from chaintag.evaluation.tally import Tally

_SENTENCES_AT_A_TIME = 1000
_BOUNDARY = "-X-"  # as in conlleval, a row of this ends a sentence and is no word


def score_files(
    gold: Iterable[Sentence],
    predicted: Iterable[Sentence],
    names: tuple[str, str],
    strict: bool,
    scheme: str = AUTO,
) -> Report:
    tally = Tally(strict=strict, scheme=scheme)
    pairs = (
        pair
        for both in _not_copies(_aligned(gold, predicted, *names), names[1])
        for pair in _between_boundaries(*both)
    )
    while batch := list(islice(pairs, _SENTENCES_AT_A_TIME)):
        tally.add([truth for truth, _ in batch], [guess for _, guess in batch])
    return tally.report()


def _not_copies(
    pairs: Iterator[tuple[Sentence, Sentence]], name: str
) -> Iterator[tuple[Sentence, Sentence]]:
    """Refuses a perfect score if the predictions seem to be in another column."""
    others: dict[str, None] = {}
    for truth, guess in pairs:
        yield truth, guess
        if truth.tags != guess.tags:
            yield from pairs
            return
        if truth.tag_column == guess.tag_column:
            others |= {
                column: None
                for column, values in guess.columns.items()
                if values != truth.columns.get(column)
                and not is_empty(values)
                and not column.lower().endswith(("misc", "confidence"))
            }
    if others and not (guess.schema and guess.schema.chosen):
        raise ValueError(
            f"the tags of {name} are the gold ones throughout, but it differs in "
            f"{', '.join(others)}; say which to score with `column=`, or with `predicted_column=` "
            "for that file alone"
        )


def _between_boundaries(truth: Sentence, guess: Sentence) -> Iterator[tuple[Values, Values]]:
    gold, predicted, words = truth.cells(None), guess.cells(None), truth.words
    cuts = [n for n, word in enumerate(words) if word == _BOUNDARY] if _BOUNDARY in words else []
    for before, end in pairwise([-1, *cuts, len(words)]):
        yield gold[before + 1 : end], predicted[before + 1 : end]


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
                    "the end of the sentence" if word is None else repr(normalized("NFC", word))
                    for word in words
                )
                if left != right:
                    raise ValueError(
                        f"the files part at word {place} of sentence {number}: {gold_name} "
                        f"(from line {truth.line}) has {left}, and {predicted_name} "
                        f"(from line {guess.line}) has {right}"
                    )
        yield truth, guess
