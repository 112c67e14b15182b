"""Quick forms of benchmarks/robustness.py: the shape of a corpus hardly changes the score."""

import random
import runpy
import sys
from functools import cache
from pathlib import Path
from unittest import mock

import pytest
import toy

from chaintag import Sentence, Tagger

FOLDER = Path(__file__).parents[2] / "benchmarks"
with mock.patch.object(sys, "path", [str(FOLDER), *sys.path]):
    benchmark = runpy.run_path(str(FOLDER / "robustness.py"))
scores = benchmark["scores"]
VARIATIONS = {x: y for part in benchmark["VARIATIONS"].values() for x, y in part.items()}


@cache
def corpus():
    return tuple(
        [Sentence(*zip(*pairs, strict=True)) for pairs in toy.rare_names(n, seed)]
        for n, seed in ((400, 0), (600, 1))
    )


@cache
def usual_score():
    return scores((*corpus(), {}), [0])[0]


@pytest.mark.parametrize("name", VARIATIONS)
def test_the_score_holds(name):
    assert 85 < usual_score() < 99
    assert scores(VARIATIONS[name](*corpus()), [0])[0] > usual_score() - 3


def test_a_useful_column_still_helps_among_useless_ones():
    train, test, options = VARIATIONS["16 columns of random values"](*corpus())
    for sentence in (*train, *test):
        sentence.columns["c5"] = [tag[2:] or "O" for tag in sentence.tags]
    assert scores((train, test, options), [0])[0] > 99.5


def test_hundreds_of_templates_do_not_stop_learning():
    templates = [f"case[{a}] marks[{b}]" for a in range(-8, 9) for b in range(-8, 9)]
    assert scores((*corpus(), {"templates": templates}), [0])[0] > usual_score() - 5


def paragraphs(n):
    choose = random.Random(0).choice
    words, names = ["the", "a", "dog", "ran", "to", "town", "and", "saw"], ["Ada", "Bo", "Cy"]
    pairs = []
    for _ in range(200):
        pairs += [(choose(words), "O") for _ in range(choose(range(40)))]
        pairs += [(choose(names), "B-PER"), (choose(names) + "son", "I-PER"), (".", "O")]
    ends = [t + 1 for t, (word, _) in enumerate(pairs) if word == "."][n - 1 :: n]
    return [pairs[first:end] for first, end in zip([0, *ends], ends, strict=False)]


@pytest.mark.parametrize("n_sentences", [1, 4, 20, 200])
@pytest.mark.parametrize("kind", ["crf", "hmm"])
def test_sequences_of_any_length_are_learnt(kind, n_sentences):
    assert Tagger.train(paragraphs(n_sentences), kind=kind).evaluate(paragraphs(1)).f1 == 1


@pytest.mark.parametrize("algorithm", ["lbfgs", "l2sgd", "ap", "pa", "arow"])
def test_every_algorithm_of_the_estimator_learns_long_sequences(algorithm):
    estimators, long = pytest.importorskip("chaintag.sklearn"), paragraphs(50)
    items = [[{"word": x, "bias": 1.0} for x in words] for words in toy.words_of(long)]
    estimator = estimators.CRF(algorithm=algorithm, max_iterations=100).fit(
        items, toy.tags_of(long)
    )
    assert estimator.score(items, toy.tags_of(long)) == 1


@pytest.mark.parametrize("kind", ["crf", "hmm"])
def test_a_model_that_learns_nothing_is_an_error(kind):
    hopeless = [[("a", "X" if n % 5 else "Y")] for n in range(100)]
    with pytest.raises(ValueError, match=r"learnt nothing.* 80.0% .*'X' for every word gets 80.0%"):
        Tagger.train(hopeless, kind=kind)
    assert Tagger.train([*hopeless, *[[("b", "Y")]] * 3], kind=kind).tag(["b"]) == [("b", "Y")]


def test_a_rate_too_small_to_learn_by_is_an_error():
    with pytest.raises(ValueError, match="learnt nothing"):
        Tagger.train(corpus()[0], learning_rate=1e-12)
