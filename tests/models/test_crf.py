"""What is particular to the CRF."""

import itertools
import random

import pytest
import toy

from chaintag import Tagger


def test_the_crfs_confidence_matches_its_accuracy():
    generator = random.Random(0)

    def noisy(n, seed):
        return [
            [(word, tag if generator.random() < 0.8 else "X") for word, tag in pairs]
            for pairs in toy.parts_of_speech(n, seed)
        ]

    test = noisy(500, 1)
    for tagger in (Tagger.train(noisy(3000, 2)), Tagger.train(noisy(100, 2), dev=noisy(300, 3))):
        confidence = tagger.chain(toy.words_of(test)).marginals().max(axis=1).mean()
        assert confidence == pytest.approx(tagger.evaluate(test).word_accuracy, abs=0.04)


def test_the_crf_learns_from_one_endless_sentence():
    tagger = Tagger.train([list(itertools.chain(*toy.entities(400, scheme="IOBES")))])
    assert tagger.evaluate([list(itertools.chain(*toy.entities(20, 1, "IOBES")))]).f1 > 0.95


def test_the_crf_sums_over_unlabelled_words():
    """The middle word never has a label, but only one tag fits between its neighbours."""
    known = [[("a", "B-X"), ("b", "I-X"), ("c", "E-X")], [("d", "O"), ("e", "O"), ("f", "O")]]
    tagger = Tagger.train([*known, [("a", "B-X"), ("new", None), ("c", "E-X")]] * 20)
    assert tagger.tagset[tagger.chain([["new"]]).emissions.argmax()] == "I-X"


def test_partial_labels_bring_the_tags_that_complete_them():
    tagger = Tagger.train([[("a", "B-X"), ("b", None), ("c", "O")], [("d", "S-X")]] * 10)
    assert tagger.predict([["a", "b", "c"]]) == [["B-X", "E-X", "O"]]


def test_a_stray_inside_tag_opens_a_span():
    tagger = Tagger.train([*toy.entities(), *[[("the", "O"), ("UN", "I-ORG")]] * 5])
    assert tagger.predict([["the", "UN"]]) == [["O", "B-ORG"]]
