"""The sampler of word clusters, and the tagger that `induce` makes of them."""

import itertools
import math
import random
from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose

from chaintag import Tagger
from chaintag.training.clusters import bigrams, sampling
from chaintag.training.clusters._sampler import Sampler
from chaintag.training.clusters.bigrams import Bigrams

GENERATOR = random.Random(0)
WORDS = ["".join(GENERATOR.choices("bdgkaeiou", k=7)) for _ in range(400)]
TAGS = {word: "AB"[n % 2] for n, word in enumerate(WORDS)}
# Only the untagged text shows which kind a word is.
TEXT = [[{"A": "the", "B": "to"}[TAGS[x]], x, "."] for x in WORDS for _ in range(30)]


def log_joint(sentences, classes, spellings, n_classes):
    """The model of _sampler.pyx, written out as one probability."""

    def dirichlet(counts, prior, size):
        rises = sum(math.lgamma(n + prior) - math.lgamma(prior) for n in counts)
        return rises + math.lgamma(prior * size) - math.lgamma(prior * size + sum(counts))

    moves = Counter(
        x for s in sentences for x in itertools.pairwise([-1, *(classes[w] for w in s), -1])
    )
    total = sum(
        dirichlet([n for (first, _), n in moves.items() if first == k], 0.1, n_classes + 1)
        for k in range(-1, n_classes)
    )
    for k in range(n_classes):
        own = [word for word, other in enumerate(classes) if other == k]
        counts = [sum(s.count(word) for s in sentences) for word in own]
        total += dirichlet(counts, 1, len(own) + 1)
        total += dirichlet(Counter(spellings[word] for word in own).values(), 0.1, 2)
    return total


def test_the_sampler_draws_from_the_posterior():
    sentences, spellings = [[0, 1, 1, 2], [0, 3], [1, 0, 0, 1]], [0, 0, 1, 1]
    pairs = Counter(x for s in sentences for x in itertools.pairwise([4, *s, 4]))
    arrays = (*np.array(list(pairs), np.int32).T, np.array(list(pairs.values()), np.int64))
    sampler = Sampler(*arrays, np.array(spellings, np.int32)[:, None], np.zeros(4, int), 2, 0)
    seen = Counter()
    for _ in range(60_000):
        sampler.sweep(1.0)
        seen[tuple(sampler.clusters ^ sampler.clusters[0])] += 1
    states = [(0, *x) for x in itertools.product(range(2), repeat=3)]
    exact = np.exp([log_joint(sentences, x, spellings, 2) for x in states])
    assert_allclose([seen[x] / 60_000 for x in states], exact / exact.sum(), atol=0.015)


def test_the_loss_of_a_merge_is_the_fall_in_likelihood():
    def likelihood(moves):
        return (moves * np.log(moves)).sum() - 2 * (moves.sum(1) * np.log(moves.sum(1))).sum()

    moves = np.random.default_rng(0).integers(1, 50, (5, 5)).astype(float)
    join = np.eye(4)[[0, 1, 0, 2, 3]]
    fall = likelihood(moves) - likelihood(join.T @ moves @ join)
    assert sampling._losses(moves)[0, 2] == pytest.approx(fall)


def test_bigrams_do_not_depend_on_how_the_stream_is_cut(monkeypatch):
    sentences = [["a", "b", "e\u0301"], [], ["b", "é"], ["b"]] * 5
    whole = Bigrams.of(sentences)
    monkeypatch.setattr(bigrams, "_WORDS_AT_A_TIME", 3)
    for found in (whole, Bigrams.of(iter(sentences))):
        names = [*found.words, "|"]
        pairs = {names[a] + names[b]: n for a, b, n in zip(*found[1:], strict=True)}
        assert pairs == {"|a": 5, "ab": 5, "bé": 10, "é|": 10, "|b": 10, "b|": 5}


def test_induced_classes_are_a_tagger(run, write, tmp_path):
    write("a.txt", "\n\n".join(f"{x} {y}." for x, y, _ in TEXT))
    shown = run("induce", "a.txt", "-o", "m", "--classes", 5)
    tagger = Tagger.load(tmp_path / "m")
    assert tagger.kind == "hmm" and shown.startswith("C1 .\n")
    pairs = {(TAGS[x[1]], tags[1]) for x, tags in zip(TEXT, tagger.predict(TEXT), strict=True)}
    assert len(pairs) == len({tag for _, tag in pairs}) == 2
    assert tagger.commonest_words(1) == Tagger.induce(TEXT, 5).commonest_words(1)
    with pytest.raises(ValueError, match="2 different words, too few"):
        Tagger.induce("a b a b")
    with pytest.raises(FileNotFoundError):
        Tagger.induce("mistyped.txt")
