"""What is particular to the BiLSTM-CRF."""

import numpy as np
import pytest

from chaintag import CorpusError, Tagger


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
