"""Tagging from lists of strings, beside other taggers.

For each timing our model is loaded anew and the test text is read anew. So nothing is cached, but
in the row where it has first tagged its training text.
"""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import peers
from corpora import CORPORA, Corpus
from measure import Work, best_prepared, print_table, versus

from chaintag import Tagger, score_tags


def on_fresh_text(corpus: Corpus, tagger: Callable[[], peers.Predict], split: str = "test") -> Work:
    predict = tagger()
    return partial(predict, [sentence.words for sentence in corpus.read(split)])


def one_at_a_time(tag: Callable[[list[str]], Any]) -> peers.Predict:
    return lambda sentences: [tag(words) for words in sentences]


def race(corpus: Corpus, *taggers: Callable[[], peers.Predict], rounds: int = 15) -> list[float]:
    return best_prepared(*(partial(on_fresh_text, corpus, x) for x in taggers), rounds=rounds)


def saved(corpus: Corpus, kind: str, folder: Path) -> Callable[[], Tagger]:
    path = folder / f"{kind}-{corpus.column}"
    Tagger.train(corpus.read("train"), kind=kind).save(path)
    return partial(Tagger.load, path)


def english(folder: Path, accuracies: dict[str, float]) -> Iterator[list[str]]:
    corpus = CORPORA["EWT UPOS"]
    train, test = corpus.read("train"), corpus.read("test")
    words, n_words = [x.words for x in test], sum(map(len, test))
    hmm, crf = saved(corpus, "hmm", folder), saved(corpus, "crf", folder)
    peers.train_crfsuite(peers.with_features(train), folder / "crfsuite")
    rust_hmm, rust_perceptron = peers.rustling_hmm(train), peers.rustling_perceptron(train)
    nltk = one_at_a_time(peers.nltk_perceptron(train))
    tagset = hmm().tagset

    def score(name: str, tags: list[list[Any]]) -> None:
        accuracies[name] = score_tags(test, tags).word_accuracy

    ours, theirs = race(corpus, lambda: hmm().predict, lambda: rust_hmm)
    score("rustling HMM", [[tagset[n] for n in x] for x in rust_hmm(words)])
    yield ["HMM `predict`", "rustling's HMM", *versus(n_words, ours, theirs)]

    items, ready = list(map(peers.features, words)), peers.open_crfsuite(folder / "crfsuite")
    seen = [x.words for x in train]

    def in_use() -> peers.Predict:
        (predict := partial(crf().predict, threads=1))(seen)
        return predict

    ours, single, warm, usual, fastest = race(
        corpus,
        lambda: crf().predict,
        lambda: partial(crf().predict, threads=1),
        in_use,
        lambda: lambda sentences: [ready.tag(peers.features(x)) for x in sentences],
        lambda: lambda _: list(map(ready.tag, items)),
    )
    score("CRFsuite", list(map(ready.tag, items)))
    score("rustling perceptron", rust_perceptron(words))
    yield [
        "CRF `predict`, one thread",
        "CRFsuite, features ready",
        *versus(n_words, single, fastest),
    ]
    yield ["The same", "CRFsuite, features in Python", *versus(n_words, single, usual)]
    yield [
        "The same, after other text",
        "CRFsuite, features ready",
        *versus(n_words, warm, fastest),
    ]
    yield ["CRF `predict`", "CRFsuite, features ready", *versus(n_words, ours, fastest)]

    ours, theirs = race(corpus, lambda: one_at_a_time(crf().tag), lambda: nltk, rounds=7)
    score("NLTK perceptron", [[tag for _, tag in pairs] for pairs in nltk(words)])
    yield ["CRF `tag`, a sentence a call", "NLTK's perceptron", *versus(n_words, ours, theirs)]

    brown = CORPORA["Brown"]
    runs = (lambda n=n: partial(crf().predict, threads=n) for n in (2, 1))
    times = best_prepared(*(partial(on_fresh_text, brown, x, "train") for x in runs), rounds=7)
    size = sum(map(len, brown.read("train")))
    yield ["CRF `predict`, Brown", "Itself on one thread", *versus(size, *times)]


def korean(folder: Path) -> Iterator[list[str]]:
    corpus = CORPORA["Korean-GSD XPOS"]
    models = {kind: saved(corpus, kind, folder) for kind in ("hmm", "crf")}
    perceptron = peers.rustling_perceptron(corpus.read("train"), epochs=1)  # each takes a minute
    ours = (lambda load=load: partial(load().predict, threads=1) for load in models.values())
    threaded = (lambda load=load: load().predict for load in models.values())
    *times, theirs = race(corpus, *threaded, *ours, lambda: perceptron, rounds=5)
    n_words = sum(map(len, corpus.read("test")))
    names = [f"{kind.upper()}, 1,067 tags{how}" for how in ("", ", one thread") for kind in models]
    for name, seconds in zip(names, times, strict=True):
        yield [name, "rustling's perceptron", *versus(n_words, seconds, theirs)]


if __name__ == "__main__":
    found: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as name:
        rows = chain(english(Path(name), found), korean(Path(name)))
        print_table(["Work", "Peer", "Ours", "Theirs", "Ratio"], rows)
    print_table(["Peer", "EWT UPOS"], ([name, f"{100 * x:.2f}"] for name, x in found.items()))
