"""Threads share a model. On a Python without the GIL, these show that it can stay off."""

import sys
import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import toy

from chaintag import Tagger


@pytest.mark.parametrize("kind", ["crf", "hmm"])
def test_threads_fill_a_new_models_caches_together(kind, write):
    corpus = toy.parts_of_speech(300)
    content = Tagger.train(write("a.conllu", toy.treebank(corpus)), kind=kind).to_bytes()
    texts = [" ".join(words) + f" w{n}" for n, words in enumerate(toy.words_of(corpus))]
    expected = list(map(Tagger.from_bytes(content).annotate, texts))
    with ThreadPoolExecutor(8) as pool:
        for _ in range(3):
            assert list(pool.map(Tagger.from_bytes(content).annotate, texts)) == expected


def test_words_that_change_meanwhile_crash_nothing():
    tagger, done = Tagger.train(toy.parts_of_speech()), threading.Event()
    sentences = [[f"word{n}" for n in range(200)] for _ in range(20)]

    def change():
        while not done.is_set():
            for words in sentences:
                words[:] = [f"new{k}" for k in range(200)]

    (thread := threading.Thread(target=change)).start()
    try:
        assert {len(tags) for _ in range(20) for tags in tagger.predict(sentences)} == {200}
    finally:
        done.set()
        thread.join()


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="it has the GIL")
def test_no_extension_turns_the_gil_on():
    import chaintag.crfsuite  # noqa: F401

    assert not sys._is_gil_enabled()
