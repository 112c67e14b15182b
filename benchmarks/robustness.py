"""How the default CRF's score changes with the shape of one corpus. Name parts to run only those.

Each variation takes the training and the test sentences, and returns them with options to train by.
"""

import random
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from statistics import mean
from typing import Any

from corpora import CORPORA, Corpus
from measure import print_table

from chaintag import Sentence, Tagger, score_tags

Sentences = Sequence[Sentence]
Task = tuple[Sentences, Sentences, dict[str, Any]]

BC5CDR = Corpus("bc5cdr/{}.tsv")
SPELLING_TESTS = [str.istitle, str.isalpha, str.islower, str.isalnum]


def unchanged(train: Sentences, test: Sentences) -> Task:
    return train, test, {}


def joined(n: int, train: Sentences, test: Sentences) -> Task:
    def sequences(corpus: Sentences) -> Sentences:
        runs = (corpus[first : first + n] for first in range(0, len(corpus), n))
        return [
            Sentence([x for y in run for x in y.words], [x for y in run for x in y.tags])
            for run in runs
        ]

    return sequences(train), sequences(test), {}


def useless_gazetteers(train: Sentences, test: Sentences) -> Task:
    vocabulary, sample = sorted({x for y in train for x in y.words}), random.Random(0).sample
    lists = {f"L{n}": sample(vocabulary, len(vocabulary) // 30 + 1) for n in range(40)}
    return train, test, {"gazetteers": lists}


def with_columns(value: Callable[[int, str], object], train: Sentences, test: Sentences) -> Task:
    def widened(x: Sentence) -> Sentence:
        columns = {f"c{n}": [str(value(n, word)) for word in x.words] for n in range(16)}
        return Sentence(x.words, x.tags, columns=columns)

    features = [f"c{n}" for n in range(16)]
    return list(map(widened, train)), list(map(widened, test)), {"features": features}


def random_columns(train: Sentences, test: Sentences) -> Task:
    draw = random.Random(0).randrange
    return with_columns(lambda n, _: draw((2, 10, 100, 1000)[n % 4]), train, test)


def redundant_columns(train: Sentences, test: Sentences) -> Task:
    return with_columns(lambda n, word: SPELLING_TESTS[n % 4](word), train, test)


def has_spans(sentence: Sentence) -> bool:
    return any(tag != "O" for tag in sentence.tags)


def more_outside(train: Sentences, test: Sentences) -> Task:
    return [x for x in train for _ in range(1 if has_spans(x) else 10)], test, {}


def fewer_outside(train: Sentences, test: Sentences) -> Task:
    return list(filter(has_spans, train)), test, {}


def more_types(n: int, train: Sentences, test: Sentences) -> Task:
    """So many more, each of which is a word of its own at the end of some sentences."""
    draw = random.Random(0).randrange

    def extended(x: Sentence) -> Sentence:
        return Sentence([*x.words, f"#{(k := draw(n))}"], [*x.tags, f"B-extra{k}"])

    return [extended(x) if t % 4 else x for t, x in enumerate(train)], test, {}


def shuffled(train: Sentences, test: Sentences) -> Task:
    return random.Random(0).sample(list(train), len(train)), test, {}


def sorted_by_tags(train: Sentences, test: Sentences) -> Task:
    return sorted(train, key=lambda x: sorted(set(x.tags))), test, {}


def recased(case: Callable[[str], str], train: Sentences, test: Sentences) -> Task:
    return [*train, *(Sentence(list(map(case, x.words)), x.tags) for x in train)], test, {}


VARIATIONS: dict[str, dict[str, Callable[[Sentences, Sentences], Task]]] = {
    "length": {
        "10 sentences a sequence": partial(joined, 10),
        "40 sentences a sequence": partial(joined, 40),
        "One sequence with no breaks": partial(joined, sys.maxsize),
    },
    "features": {
        "40 gazetteers of random words": useless_gazetteers,
        "16 columns of random values": random_columns,
        "16 columns that repeat the spelling": redundant_columns,
    },
    "balance": {
        "The sentences without spans ten times over": more_outside,
        "Only the sentences with spans": fewer_outside,
    },
    "tags": {"20 more types": partial(more_types, 20), "200 more types": partial(more_types, 200)},
    "order": {"Shuffled": shuffled, "Sorted by their tags": sorted_by_tags},
    "case": {
        "With lower-case copies": partial(recased, str.lower),
        "With upper-case copies": partial(recased, str.upper),
    },
}


def scores(task: Task, seeds: Iterable[int], **more: Any) -> list[float]:
    """F1, in points."""
    train, test, options = task
    taggers = (Tagger.train(train, seed=seed, **options, **more) for seed in seeds)
    gold = [x.tags for x in test]
    return [100 * (score_tags(gold, x.predict(test)).f1 or 0) for x in taggers]


def other_cases() -> None:
    """What `recase=` does for test text that is recased."""
    spanish = CORPORA["Spanish entities"]
    train, test = spanish.read("train"), spanish.read("test")
    casings = {"As written": str, "Lower": str.lower, "Upper": str.upper, "Title": str.capitalize}
    gold = [x.tags for x in test]

    def row(recase: bool) -> list[str]:
        taggers = [Tagger.train(train, seed=seed, recase=recase) for seed in range(5)]
        texts = ([list(map(casing, x.words)) for x in test] for casing in casings.values())
        means = (mean(score_tags(gold, x.predict(y)).f1 or 0 for x in taggers) for y in texts)
        return [f"`recase={recase}`", *(f"{100 * x:.2f}" for x in means)]

    print_table(["Spanish entities, F1", *casings], map(row, (False, True)))


def variations(parts: Sequence[str]) -> None:
    corpus, seeds = (BC5CDR.read("train"), BC5CDR.read("test")), range(5)
    plain = scores(unchanged(*corpus), seeds)

    def row(name: str, own: list[float]) -> list[str]:
        change = mean(own) - mean(plain)
        return [name, f"{mean(own):.2f}", f"{min(own):.2f} to {max(own):.2f}", f"{change:+.2f}"]

    chosen = (item for part in parts for item in VARIATIONS[part].items())
    rows = (row(name, scores(vary(*corpus), seeds)) for name, vary in chosen)
    print_table(["BC5CDR", "F1", "Five seeds", "Change"], chain([row("As it is", plain)], rows))


def main(parts: Sequence[str]) -> None:
    if of_shape := [x for x in parts if x != "recase"]:
        variations(of_shape)
    if "recase" in parts:
        other_cases()


if __name__ == "__main__":
    main(sys.argv[1:] or [*VARIATIONS, "recase"])
