"""Tagging from lists of strings, beside other taggers. Also draws accuracy against speed.

For each timing our model is loaded anew and the test text is read anew, so nothing is cached.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import peers
from corpora import CORPORA, Corpus
from measure import Work, best_prepared, print_table, versus

from chaintag import Tagger, score_tags

Point = tuple[str, float, float]  # name, words a second, accuracy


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


def english(folder: Path, points: list[Point]) -> Iterator[list[str]]:
    corpus = CORPORA["EWT UPOS"]
    train, test = corpus.read("train"), corpus.read("test")
    words, n_words = [x.words for x in test], sum(map(len, test))
    hmm, crf = saved(corpus, "hmm", folder), saved(corpus, "crf", folder)
    peers.train_crfsuite(train, folder / "crfsuite")
    crfsuite = partial(peers.load_crfsuite, folder / "crfsuite")
    rust_hmm, rust_perceptron = peers.rustling_hmm(train), peers.rustling_perceptron(train)
    nltk = one_at_a_time(peers.nltk_perceptron(train))
    tagset = hmm().tagset

    def plot(name: str, seconds: float, tags: list[list[Any]]) -> None:
        points.append((name, n_words / seconds, score_tags(test, tags).word_accuracy))

    ours, theirs = race(corpus, lambda: hmm().predict, lambda: rust_hmm)
    plot("chaintag HMM", ours, hmm().predict(words))
    plot("rustling HMM", theirs, [[tagset[n] for n in x] for x in rust_hmm(words)])
    yield ["HMM `predict`, EWT", "rustling's HMM", *versus(n_words, ours, theirs)]

    ours, single, theirs, perceptron = race(
        corpus,
        lambda: crf().predict,
        lambda: partial(crf().predict, threads=1),
        crfsuite,
        lambda: rust_perceptron,
    )
    plot("chaintag CRF", ours, crf().predict(words))
    plot("CRFsuite", theirs, crfsuite()(words))
    plot("rustling perceptron", perceptron, rust_perceptron(words))
    yield ["CRF `predict`, EWT", "CRFsuite", *versus(n_words, ours, theirs)]
    yield ["The same on one thread", "CRFsuite", *versus(n_words, single, theirs)]

    ours, theirs = race(corpus, lambda: one_at_a_time(crf().tag), lambda: nltk, rounds=7)
    plot("NLTK perceptron", theirs, [[tag for _, tag in pairs] for pairs in nltk(words)])
    yield ["CRF `tag`, a sentence a call", "NLTK's perceptron", *versus(n_words, ours, theirs)]

    brown = CORPORA["Brown"]
    runs = (lambda n=n: partial(crf().predict, threads=n) for n in (2, 1))
    times = best_prepared(*(partial(on_fresh_text, brown, x, "train") for x in runs), rounds=7)
    size = sum(map(len, brown.read("train")))
    yield ["CRF `predict`, Brown, two threads", "one thread", *versus(size, *times)]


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


def draw(points: list[Point], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((7, 4), layout="constrained")
    axes = figure.subplots()
    for name, speed, accuracy in points:
        place = (speed, 100 * accuracy)
        axes.scatter(*place, color="#e8710a" if "chaintag" in name else "#566373", zorder=2)
        axes.annotate(name, place, (0, 7), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="Words a second", ylabel="Accuracy on EWT UPOS test (%)")
    axes.margins(0.13)
    axes.grid(color="#e3e7ed")
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", type=Path, help="a picture to write")
    picture = parser.parse_args().plot
    points: list[Point] = []
    header = ["Work", "Peer", "Ours", "Theirs", "Ratio"]
    with tempfile.TemporaryDirectory() as name:
        print_table(header, english(Path(name), points))
        print_table(header, korean(Path(name)))
    print_table(["Tagger", "EWT UPOS"], ([name, f"{100 * x:.2f}"] for name, _, x in points))
    if picture:
        draw(points, picture)
