"""Threads share a model. On a Python without the GIL, these show that it can stay off."""

import sys
import sysconfig
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor

import pytest
import toy

from chaintag import Tagger
from chaintag._support import threads
from chaintag._support.progress import added_up, silent
from chaintag._support.threads import thread_map


def test_each_item_is_worked_on_once():
    for _ in range(20):
        seen = []
        thread_map(seen.append, range(2000), 8)
        assert sorted(seen) == list(range(2000))


@pytest.mark.parametrize(
    "step",
    [
        lambda: silent("Training", 1, 2),
        lambda: added_up(lambda *_: None, 1)[0]("Training", 1, 2),
        lambda: thread_map(abs, [1], 1),
    ],
    ids=["silent", "added_up", "inner_map"],
)
def test_after_ctrl_c_another_thread_stops_at_its_next_step(step):
    started, outcomes = threading.Event(), []

    def job(number):
        if number == 0:
            started.wait()
            raise KeyboardInterrupt
        started.set()
        while not any(threads._state.failures):
            pass
        try:
            step()
        except CancelledError:
            outcomes.append("stopped")

    with pytest.raises(KeyboardInterrupt):
        thread_map(job, range(2), 2)
    assert outcomes == ["stopped"]


def test_ctrl_c_does_not_wait_for_another_layers_epochs(write):
    epochs, by_others, started = 100_000, [], threading.Event()

    def progress(task, done, total):
        if task == "Training" and threading.current_thread() is not threading.main_thread():
            by_others.append(done)
            started.set()
        elif started.is_set() and threading.current_thread() is threading.main_thread():
            raise KeyboardInterrupt

    corpus = write("a.conllu", toy.treebank(toy.parts_of_speech(5)))
    with pytest.raises(KeyboardInterrupt):
        Tagger.train(corpus, layers=["upos", "xpos"], epochs=epochs, threads=2, progress=progress)
    assert len(by_others) < epochs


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
