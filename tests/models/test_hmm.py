"""What is particular to the HMM."""

import numpy as np
import pytest
import toy
from numpy.testing import assert_allclose

from chaintag import Tagger


def test_the_hmm_is_counts_when_hardly_smoothed():
    corpus = [[("a", "X"), ("b", "Y")], [("a", "X"), ("a", "Y"), ("c", "Y")], [("b", "Y")]]
    chain = Tagger.train(corpus, kind="hmm", smoothing=1e-6).chain([["a", "b"]])
    assert_allclose(np.exp(chain.start), [2 / 3, 1 / 3], atol=1e-4)
    assert_allclose(np.exp(chain.transitions), [[0, 1], [0, 1 / 4]], atol=1e-4)
    assert_allclose(np.exp(chain.stop), [0, 3 / 4], atol=1e-4)
    assert_allclose(np.exp(chain.emissions), [[1, 1 / 4], [0, 1 / 2]], atol=1e-4)


@pytest.mark.parametrize("corpus", [toy.parts_of_speech(), toy.entities(scheme="BILOU")])
def test_the_hmms_transitions_are_distributions(corpus):
    chain = Tagger.train(corpus, kind="hmm").chain([])
    assert np.exp(chain.start).sum() == pytest.approx(1)
    assert_allclose(np.exp(chain.transitions).sum(axis=1) + np.exp(chain.stop), 1, rtol=1e-5)


def test_the_hmms_emissions_are_distributions_at_any_temperature(monkeypatch):
    corpus = toy.parts_of_speech()
    vocabulary = sorted({word for words in toy.words_of(corpus) for word in words})
    for temperature in (0.5, 1.0, 3.0):
        monkeypatch.setattr(
            "chaintag.training.train.find_temperatures",
            lambda job, t=temperature: job.with_run(temperatures=[t]),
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
