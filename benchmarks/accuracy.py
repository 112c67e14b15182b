"""Test accuracy with default settings. Name parts to run only those; the BiLSTM's take long."""

import random
import sys
import time
from collections.abc import Sequence

import numpy as np
from corpora import CORPORA, EWT, WNUT
from measure import print_table

from chaintag import Report, Sentence, Tagger
from chaintag.inference.decoding import DECODERS


def percent(rate: float | None) -> str:
    return "-" if rate is None else f"{100 * rate:.2f}"


def headline(report: Report) -> str:
    return percent(report.word_accuracy) if report.f1 is None else f"{percent(report.f1)} F1"


def trained(name: str, kind: str) -> list[str]:
    train, test = CORPORA[name].read("train"), CORPORA[name].read("test")
    started = time.perf_counter()
    tagger = Tagger.train(train, kind=kind)
    seconds = time.perf_counter() - started
    return [headline(tagger.evaluate(test)), f"{seconds:.1f} s"]


def models() -> None:
    rows = ([name, *trained(name, "crf"), trained(name, "hmm")[0]] for name in CORPORA)
    print_table(["Test set", "CRF", "Its training", "HMM"], rows)


def layers() -> None:
    names, started = ["upos", "xpos", "feats"], time.perf_counter()
    tagger = Tagger.train(EWT.path("train"), layers=names)
    seconds, reports = time.perf_counter() - started, tagger.evaluate(EWT.path("test")).layers
    row = [*(headline(reports[name]) for name in names), f"{seconds:.1f} s"]
    print_table(["EWT UPOS", "XPOS", "FEATS", "Training all three"], [row])


def with_a_word_added(sentences: list[Sentence]) -> list[Sentence]:
    generator = random.Random(0)
    outside = [word for sentence in sentences for word, tag in sentence if tag == "O"]
    copies = []
    for sentence in sentences:
        pairs = list(sentence)
        places = [n for n, (_, tag) in enumerate([*pairs, ("", "O")]) if not tag.startswith("I-")]
        pairs.insert(generator.choice(places), (generator.choice(outside), "O"))
        copies.append(Sentence(*zip(*pairs, strict=True)))
    return copies


def mean_f1(train: list[Sentence], test: list[Sentence]) -> float:
    return float(np.mean([Tagger.train(train, seed=n).evaluate(test).f1 for n in range(5)]))


def repeats() -> None:
    """F1 when the sentences with entities are in the corpus twice."""
    rows = []
    for name, corpus in (("WNUT-17", WNUT), ("Spanish entities", CORPORA["Spanish entities"])):
        train, test = corpus.read("train"), corpus.read("test")
        again = [sentence for sentence in train if set(sentence.tags) != {"O"}]
        extras = ([], again, with_a_word_added(again))
        rows.append([name, *(percent(mean_f1(train + x, test)) for x in extras)])
    print_table(["F1", "Plain", "Repeated", "Repeated with a word added"], rows)


def overconfidence(tagger: Tagger, test: list[Sentence]) -> str:
    tagged = tagger.tag_corpus(test, confidence=True)
    confidence = np.concatenate([sentence.confidences for sentence in tagged]).mean()
    return f"{100 * (confidence - tagger.evaluate(test).word_accuracy):+.1f}"


def confidence(
    kinds: Sequence[str] = ("crf", "hmm"), sizes: Sequence[int] = (50, 200, 1000)
) -> None:
    """Mean confidence less accuracy, in points, from so many sentences spread over the corpus."""
    rows = []
    for name in ("EWT UPOS", "French-Sequoia", "CoNLL-2000 chunks"):
        train, test = CORPORA[name].read("train"), CORPORA[name].read("test")
        samples = [train[:: len(train) // size][:size] for size in sizes]
        rows += (
            [name, x, *(overconfidence(Tagger.train(y, kind=x), test) for y in samples)]
            for x in kinds
        )
    print_table(
        ["Confidence less accuracy", "Kind", *(f"{size:,} sentences" for size in sizes)], rows
    )


def bilstm_confidence() -> None:
    confidence(["bilstm-crf"])


def bilstm() -> None:
    names = ("Vietnamese-VTB", "EWT UPOS", "Spanish entities")
    rows = ([name, *trained(name, "bilstm-crf")] for name in names)
    print_table(["Test set", "BiLSTM-CRF", "Its training"], rows)


def decoders() -> None:
    brown = CORPORA["Brown"]
    reports = Tagger.train(brown.path("train"), kind="hmm").compare(brown.path("test"), DECODERS)
    rows = (
        [f"`{name}`", *map(percent, (x.word_accuracy, x.sentence_accuracy, x.unknown_accuracy))]
        for name, x in reports.items()
    )
    print_table(["HMM on Brown", "Words", "Sentences", "Unknown words"], rows)


if __name__ == "__main__":
    quick = (models, layers, decoders, repeats, confidence)
    parts = {part.__name__: part for part in (*quick, bilstm, bilstm_confidence)}
    for name in sys.argv[1:] or [part.__name__ for part in quick]:
        parts[name]()
