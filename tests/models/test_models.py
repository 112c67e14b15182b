"""What is particular to each kind of model."""

import itertools
import random
import subprocess
import sys

import numpy as np
import pytest
import toy
from numpy.testing import assert_allclose

from chaintag import CorpusError, Tagger


def test_the_hmm_is_counts_when_hardly_smoothed():
    corpus = [[("a", "X"), ("b", "Y")], [("a", "X"), ("a", "Y"), ("c", "Y")], [("b", "Y")]]
    chain = Tagger.train(corpus, kind="hmm", smoothing=1e-6).chain([["a", "b"]])
    assert_allclose(np.exp(chain.start), [2 / 3, 1 / 3], atol=1e-4)
    assert_allclose(np.exp(chain.transitions), [[0, 1], [0, 1 / 4]], atol=1e-4)
    assert_allclose(np.exp(chain.stop), [0, 3 / 4], atol=1e-4)
    assert_allclose(np.exp(chain.emissions), [[1, 1 / 4], [0, 1 / 2]], atol=1e-4)


@pytest.mark.parametrize("corpus", [toy.parts_of_speech(), toy.entities(scheme="BILOU")])
def test_the_hmms_moves_are_distributions(corpus):
    chain = Tagger.train(corpus, kind="hmm").chain([])
    assert np.exp(chain.start).sum() == pytest.approx(1)
    assert_allclose(np.exp(chain.transitions).sum(axis=1) + np.exp(chain.stop), 1, rtol=1e-5)


def test_the_hmms_emissions_are_distributions_at_any_temperature(monkeypatch):
    corpus = toy.parts_of_speech()
    vocabulary = sorted({word for words in toy.words_of(corpus) for word in words})
    for temperature in (0.5, 1.0, 3.0):
        monkeypatch.setattr(
            "chaintag.training.train.find_temperatures", lambda *_, t=temperature: [t]
        )
        tagger = Tagger.train(corpus, kind="hmm")
        known, unknown = (np.exp(tagger.chain([x]).emissions) for x in (vocabulary, ["Zorkly"]))
        assert (known.sum(axis=0) + unknown <= 1 + 1e-5).all() and (known.sum(axis=0) > 0.8).all()
        with monkeypatch.context() as patch:
            patch.setattr("chaintag.models.hmm.Hmm._normalised", lambda model: model)
            as_counted = Tagger.train(corpus, kind="hmm")
        words = ["We", "can", "Zork", "the", "fish"]
        assert_allclose(tagger.marginals(words), as_counted.marginals(words), atol=1e-5)


def test_the_hmm_guesses_from_case_digits_and_hyphens():
    groups = {
        "NAME": "Anna Oslo Rome",
        "NUM": "12 3rd 1990",
        "ADJ": "so-so top-up",
        "V": "go eat sit",
    }
    corpus = [[(word, tag)] for tag, words in groups.items() for word in words.split()]
    tagger = Tagger.train(corpus * 9, kind="hmm")
    guesses = tagger.predict([["Kiev"], ["774"], ["way-out"], ["EAT"]])
    assert guesses == [["NAME"], ["NUM"], ["ADJ"], ["V"]]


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


@pytest.mark.parametrize("header", ["", "4 3\n"])
def test_word_vectors_carry_over_to_unseen_words(write, header):
    pytest.importorskip("torch")
    vectors = write("vectors", header + "aa 1 0 0 \nbb 0 1 0\nqq 1 0 0\nzz 0 1 0\n")
    corpus = [[("aa", "A")], [("bb", "B")]] * 30
    tagger = Tagger.train(corpus, kind="bilstm-crf", vectors=vectors, epochs=4, hidden_size=8)
    vectors.unlink()
    tagger.save(vectors)
    odds = np.diff(Tagger.load(vectors).chain([["qq"], ["ZZ"], ["zz"]]).emissions).ravel()
    assert odds[0] < min(odds[1:])


def test_bad_settings_for_the_bilstm(write):
    pytest.importorskip("torch")
    corpus = [[("aa", "A")]]
    with pytest.raises(CorpusError, match="line 2: expected a word and 2 finite numbers"):
        Tagger.train(corpus, kind="bilstm-crf", vectors=write("v", "aa 1 0\nbb 1 nan\n"))
    with pytest.raises(ValueError, match="device 'abacus' cannot be used"):
        Tagger.train(corpus, kind="bilstm-crf", device="abacus")


def test_the_bilstm_stops_early_and_leaves_torchs_generator_alone():
    torch = pytest.importorskip("torch")
    state, tasks = torch.get_rng_state(), []
    Tagger.train(
        [[("a", "A")], [("b", "B")]] * 20,
        dev=[[("a", "A"), ("b", "B")]],
        kind="bilstm-crf",
        epochs=1000,
        hidden_size=2,
        progress=lambda task, done, total: tasks.append(task),
    )
    assert 4 < len(set(tasks)) < 200
    assert torch.equal(state, torch.get_rng_state())


def test_only_numpy_is_loaded_and_missing_extras_are_named():
    program = """
import sys
from chaintag import *
Tagger.pretrained("en").annotate("Hello there.")
assert not {"torch", "sklearn", "spacy", "scipy", "rich", "typer"} & sys.modules.keys()
sys.modules["torch"] = None
Tagger.train([[("a", "A")]], kind="bilstm-crf")
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "Install chaintag[torch]" in ended.stderr
