"""Training beside CRFsuite and sklearn-crfsuite. Each run has a process of its own."""

import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import peers
from corpora import CORPORA, EWT
from measure import Work, peak_megabytes, print_table

from chaintag import Tagger, read_corpus


def ours_from_lists(name: str = "EWT UPOS", threads: int | None = None) -> Work:
    return partial(Tagger.train, CORPORA[name].read("train"), threads=threads)


def ours_from_the_file() -> Work:
    """Includes reading the file and learning to split text."""
    return partial(Tagger.train, EWT.path("train"))


def crfsuite(algorithm: str) -> Work:
    pairs = list(peers.with_features(EWT.read("train")))

    def work() -> None:
        with tempfile.TemporaryDirectory() as folder:
            peers.train_crfsuite(pairs, Path(folder, "model"), algorithm)

    return work


def estimator(module: str) -> Work:
    sentences = list(read_corpus(EWT.path("train")))
    features = [[dict.fromkeys(item, 1.0) for item in peers.features(x.words)] for x in sentences]
    model = __import__(module, fromlist=["CRF"]).CRF(c1=0.1, c2=0.1, max_iterations=100)
    return partial(model.fit, features, [x.tags for x in sentences])


def measured(prepare: Callable[[], Work]) -> tuple[float, float]:
    work = prepare()
    started = time.perf_counter()
    work()
    return time.perf_counter() - started, peak_megabytes()


def in_turns(*preparations: Callable[[], Work]) -> Iterator[tuple[float, float]]:
    """The seconds and peak megabytes of each."""
    for prepare in preparations:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            yield process.submit(measured, prepare).result()


def row(name: str, ours: tuple[float, float], theirs: tuple[float, float] | None) -> list[str]:
    shown = ["-" if x is None else f"{x[0]:.1f} s, {x[1]:.0f} MB" for x in (ours, theirs)]
    return [name, *shown, "-" if theirs is None else f"{theirs[0] / ours[0]:.1f}x"]


if __name__ == "__main__":
    quick = ours_from_lists, partial(ours_from_lists, threads=1), ours_from_the_file
    rounds = [list(in_turns(*quick, partial(crfsuite, "ap"))) for _ in range(4)]
    lists, single, file, theirs = map(min, zip(*rounds, strict=True))
    fits = [*in_turns(*(partial(estimator, x) for x in ("chaintag.sklearn", "sklearn_crfsuite")))]
    (korean,) = in_turns(partial(ours_from_lists, "Korean-GSD XPOS"))
    rows = [
        row("`Tagger.train`, EWT from lists", lists, theirs),
        row("The same on one thread", single, theirs),
        row("From the file, with the tokenizer", file, theirs),
        row("`chaintag.sklearn.CRF.fit`, EWT", *fits),
        row("`Tagger.train`, 1,067 tags", korean, None),
    ]
    print_table(["Work", "Ours", "CRFsuite", "Ratio"], rows)
