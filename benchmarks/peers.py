"""Other taggers, each set up in its fastest fair form."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from chaintag import Sentence

Predict = Callable[[list[list[str]]], list[list[Any]]]


def features(words: list[str]) -> list[list[str]]:
    """The usual window of words, affixes and shapes, as lists: CRFsuite reads those fastest."""
    lower = ["<s>", "<s>", *(word.lower() for word in words), "</s>", "</s>"]
    shapes = ["<s>", *map(_shape, words), "</s>"]
    items = []
    for t, word in enumerate(words):
        two_before, before, low, after, two_after = lower[t : t + 5]
        items.append(
            [
                *("bias", "w=" + word, "l=" + low, "sh=" + shapes[t + 1]),
                *("p1=" + low[:1], "p2=" + low[:2], "p3=" + low[:3], "p4=" + low[:4]),
                *("s1=" + low[-1:], "s2=" + low[-2:], "s3=" + low[-3:], "s4=" + low[-4:]),
                *("s5=" + low[-5:], "-2=" + two_before, "-1=" + before, "+1=" + after),
                *("+2=" + two_after, "-1s=" + before[-3:], "+1s=" + after[-3:]),
                *("-1sh=" + shapes[t], "+1sh=" + shapes[t + 2]),
                *(f"-1b={before} {low}", f"+1b={low} {after}"),
            ]
        )
    return items


def _shape(word: str) -> str:
    shape = ""
    for c in word:
        kind = "x" if c.islower() else "X" if c.isupper() else "d" if c.isdigit() else c
        kind = "o" if kind == c and c.isalpha() and c not in "xX" else kind
        if shape[-1:] != kind:
            shape += kind
    return shape


def with_features(sentences: Iterable[Sentence]) -> Iterator[tuple[Any, Any]]:
    return ((features(x.words), x.tags) for x in sentences)


def train_crfsuite(pairs: Iterable[tuple[Any, Any]], path: Path, algorithm: str = "lbfgs") -> None:
    import pycrfsuite

    trainer = pycrfsuite.Trainer(algorithm, crfsuite_parameters(algorithm), verbose=False)
    for pair in pairs:
        trainer.append(*pair)
    trainer.train(str(path))


def crfsuite_parameters(algorithm: str) -> dict[str, float]:
    if algorithm == "lbfgs":
        return {"c1": 0.1, "c2": 0.1, "max_iterations": 100}
    return {"max_iterations": 20 if algorithm == "l2sgd" else 10}


def open_crfsuite(path: Path) -> Any:
    import pycrfsuite

    tagger = pycrfsuite.Tagger()
    tagger.open(str(path))
    return tagger


def rustling_hmm(sentences: list[Sentence]) -> Predict:
    """It returns the numbers of the sorted tags, and is not charged for naming them."""
    from rustling.hmm import HiddenMarkovModel

    model = HiddenMarkovModel(n_states=1, gamma=0.1)
    model.fit([x.words for x in sentences], [x.tags for x in sentences])
    return model.predict


def rustling_perceptron(sentences: list[Sentence], epochs: int = 5) -> Predict:
    from rustling.perceptron_pos_tagger import AveragedPerceptron

    model = AveragedPerceptron(n_iter=epochs, random_seed=0)
    model.fit([x.words for x in sentences], [x.tags for x in sentences])
    return model.predict


def nltk_perceptron(sentences: list[Sentence]) -> Callable[[list[str]], list[tuple[str, str]]]:
    import random

    from nltk.tag.perceptron import PerceptronTagger

    random.seed(0)
    model = PerceptronTagger(load=False)
    model.train([list(sentence) for sentence in sentences], nr_iter=5)
    return model.tag


def blingfire() -> Callable[[str], list[str]]:
    """It gives each sentence as words with spaces between, and is not charged for parting them."""
    from blingfire import text_to_sentences, text_to_words

    return lambda text: list(map(text_to_words, text_to_sentences(text).split("\n")))


def english_spacy(**options: object) -> Any:
    """conda-forge has it as spacy-model-en_core_web_sm. SPACY_MODEL may name its folder."""
    import spacy

    return spacy.load(os.environ.get("SPACY_MODEL", "en_core_web_sm"), **options)
