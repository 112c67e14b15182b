"""Untagged text and word vectors as resources of training."""

import math
import random

import numpy as np
import pytest
import toy
from numpy.testing import assert_array_equal

from chaintag import Sentence, Tagger
from chaintag.formats.untagged import untagged_sentences
from chaintag.tokenizer import split_by_rule

GENERATOR = random.Random(0)
WORDS = ["".join(GENERATOR.choices("bdgkaeiou", k=7)) for _ in range(400)]
TAGS = {word: "AB"[n % 2] for n, word in enumerate(WORDS)}
# Only the untagged text shows which kind a word is.
TEXT = [[{"A": "the", "B": "to"}[TAGS[x]], x, "."] for x in WORDS for _ in range(30)]
SEEN, UNSEEN = ([[("so", "X"), (x, TAGS[x])] for x in part] for part in (WORDS[:100], WORDS[100:]))


def test_word_clusters_are_saved_and_are_lent_by_a_base():
    assert Tagger.train(SEEN).evaluate(UNSEEN).word_accuracy < 0.85
    tagger = Tagger.from_bytes(Tagger.train(SEEN, untagged=iter(TEXT)).to_bytes())
    assert tagger.evaluate(UNSEEN).word_accuracy > 0.99
    seen, unseen = ([[(x, y.lower()) for x, y in s] for s in part] for part in (SEEN, UNSEEN))
    assert Tagger.train(seen, base=tagger).evaluate(unseen).word_accuracy > 0.99


def test_text_that_adds_nothing_changes_nothing():
    corpus, words = toy.parts_of_speech(6000), ["We", "zork", "."]
    expected = Tagger.train(corpus, epochs=2).marginals(words)
    for text in (toy.words_of(corpus), ["Too short."]):
        assert_array_equal(Tagger.train(corpus, epochs=2, untagged=text).marginals(words), expected)


def test_vectors_are_clustered_for_the_crf(write):
    noise = np.random.default_rng(0).normal(0, 0.2, (len(WORDS), 2))
    rows = (
        f"{x} {(TAGS[x] == 'A') + a:.3f} {b / 9:.3f}\n"
        for x, (a, b) in zip(WORDS, noise / 2, strict=True)
    )
    tagger = Tagger.train(SEEN, vectors=write("vectors.txt", "".join(rows)))
    assert Tagger.from_bytes(tagger.to_bytes()).evaluate(UNSEEN).word_accuracy > 0.9


def test_every_source_gives_its_words(tmp_path, monkeypatch):
    files = {"my dir/a.txt": "one", "my dir/a.ann": "T1\tX 0 3\tone", "my dir/in/b.txt": "two"}
    files |= {"my dir/.git/config": "no", "b/c.json": '[{"text": "three"}]', "b/d.json": '["four"]'}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)

    def words(source):
        return [word for words in untagged_sentences(source, split_by_rule) for word in words]

    assert words(["my dir", "b", {"text": "five"}, "b"]) == [
        "one",
        "two",
        "three",
        "four",
        "five",
        "b",
    ]
    assert words(Sentence(["six"])) == ["six"]
    with pytest.raises(FileNotFoundError):
        words(["b", "data/texts"])
    with pytest.raises(TypeError, match="item 1 .* is nan"):
        words(["Some text.", math.nan])
