"""`chaintag.crfsuite` beside python-crfsuite: usaddress's model, and the five trainers."""

import random
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import peers
import pycrfsuite
import usaddress
from accuracy import percent
from corpora import EWT
from measure import best_times, print_table

from chaintag import crfsuite, score_tags

MODULES = crfsuite, pycrfsuite


def opened(module: Any, path: object) -> Any:
    tagger = module.Tagger()
    tagger.open(str(path))
    return tagger


def addresses() -> None:
    """They are made up."""
    choose = random.Random(0).choice
    parts = (
        ["12", "4501", "77B", "PO Box 9", "1 1/2"],
        [
            "N. Main St.",
            "Elm Avenue",
            "West 45th Street Apt 3",
            "County Road 12",
            "Oak Ln, Suite 200",
        ],
        ["Springfield, IL", "New York NY", "St. Paul, Minnesota", "Austin"],
        ["62701", "10036-1234", ""],
    )
    texts = [" ".join(map(choose, parts)) for _ in range(500)]
    items = [usaddress.tokens2features(usaddress.tokenize(text)) for text in texts]
    ours, theirs = taggers = [opened(module, usaddress.MODEL_PATH) for module in MODULES]
    n_same, gap = 0, 0.0
    for xseq in items:
        n_same += ours.tag(xseq) == theirs.tag(xseq)
        cells = ((label, n) for label in theirs.labels() for n in range(len(xseq)))
        gap = max(gap, *(abs(ours.marginal(*x) - theirs.marginal(*x)) for x in cells))
    seconds = best_times(*(lambda x=x: list(map(x.tag, items)) for x in taggers))
    times = [
        *(f"{1e6 * x / len(items):.0f} µs" for x in seconds),
        f"{seconds[1] / seconds[0]:.1f}x",
    ]
    header = ["Addresses tagged alike", "Largest gap in a marginal", "Ours", "Theirs", "Ratio"]
    print_table(header, [[f"{n_same} of {len(items)}", f"{gap:.0e}", *times]])


def trainers() -> None:
    train, test = (list(peers.with_features(EWT.read(x))) for x in ("train", "test"))

    def row(algorithm: str, path: Path) -> list[str]:
        results = []
        for module in MODULES:
            trainer = module.Trainer(algorithm, peers.crfsuite_parameters(algorithm), False)
            started = time.perf_counter()
            for pair in train:
                trainer.append(*pair)
            trainer.train(str(path))
            seconds, tagger = time.perf_counter() - started, peers.open_crfsuite(path)
            report = score_tags([tags for _, tags in test], [tagger.tag(x) for x, _ in test])
            results.append((percent(report.word_accuracy), seconds))
        ratio = f"{results[1][1] / results[0][1]:.1f}x"
        return [f"`{algorithm}`", *(f"{x} in {y:.1f} s" for x, y in results), ratio]

    with tempfile.TemporaryDirectory() as folder:
        rows = (row(x, Path(folder, "model")) for x in ("lbfgs", "l2sgd", "ap", "pa", "arow"))
        print_table(["EWT UPOS", "Ours", "python-crfsuite", "Ratio"], rows)


if __name__ == "__main__":
    for part in (addresses, trainers):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
