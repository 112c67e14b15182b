"""What untagged text, a pretrained encoder and a teacher add.

Name parts to run only those. `transformer` and `student` take two hours, so they run only
when named, and keep the teacher and its labels in build/bench.
"""

import sys
import time
from collections import Counter
from pathlib import Path

from accuracy import headline, percent
from corpora import CORPORA, EWT, WNUT
from measure import best_times, data_folder, print_table

from chaintag import Tagger, read_corpus

LAYERS = ["upos", "xpos", "feats"]
KEPT = Path(__file__).parents[1] / "build/bench"
TEACHER, LABELS = KEPT / "ewt-teacher.chaintag", KEPT / "ewt-teacher.jsonl"


def texts() -> list[Path]:
    return sorted((data_folder() / "untagged").glob("*.gz"))


def induce() -> None:
    path, rows = CORPORA["Brown"].path("train"), []
    corpus = list(read_corpus(path))
    for seed in range(3):
        started = time.perf_counter()
        tagger = Tagger.induce(path, seed=seed)
        seconds = time.perf_counter() - started
        found = zip(tagger.predict(corpus), corpus, strict=True)
        pairs = Counter(pair for tags, x in found for pair in zip(tags, x.tags, strict=True))
        commonest = {own: n for (own, _), n in reversed(pairs.most_common())}
        rows.append([seed, percent(sum(commonest.values()) / pairs.total()), f"{seconds:.1f} s"])
    print_table(["45 classes on Brown, seed", "Each as its commonest tag", "Time"], rows)


def classes() -> None:
    ewt, rows = list(read_corpus(EWT.path("train"))), []
    runs = {
        "EWT UPOS": (ewt, EWT),
        "From every 25th sentence": (ewt[::25], EWT),
        "WNUT-17": (WNUT.read("train"), WNUT),
    }
    for name, (train, corpus) in runs.items():
        started = time.perf_counter()
        taggers = [Tagger.train(train, untagged=texts())]
        seconds = time.perf_counter() - started
        taggers += (Tagger.train(train, untagged=x) for x in (None, train))
        rows.append(
            [
                name,
                *(headline(x.evaluate(corpus.path("test"))) for x in taggers),
                f"{seconds:.0f} s",
            ]
        )
    print_table(
        ["Test set", "With untagged text", "Without", "With its own text", "Training with"], rows
    )


def scores(name: str, tagger: Tagger) -> list[str]:
    reports = tagger.evaluate(EWT.path("test")).layers
    return [name, *(headline(reports[x]) for x in LAYERS)]


def teacher() -> Tagger:
    if not TEACHER.exists():
        KEPT.mkdir(parents=True, exist_ok=True)
        corpus, dev = EWT.path("train"), data_folder() / EWT.pattern.format("dev")
        encoder = "distilbert/distilroberta-base"
        Tagger.train(corpus, layers=LAYERS, dev=dev, kind="transformer", encoder=encoder).save(
            TEACHER
        )
    return Tagger.load(TEACHER)


def transformer() -> None:
    print_table(["Model", *LAYERS], [scores("Transformer", teacher())])


def student() -> None:
    corpus, words = EWT.path("train"), [x.words for x in EWT.read("test")] * 4
    distilled = {"untagged": texts(), "teacher": teacher(), "teacher_labels": LABELS}
    runs = {"CRF": {}, "With word clusters": {"untagged": texts()}, "Student": distilled}
    taggers = {name: Tagger.train(corpus, layers=LAYERS, **x) for name, x in runs.items()}
    seconds = best_times(*(lambda x=x: x.predict(words, threads=1) for x in taggers.values()))
    rows = (
        [*scores(name, x), f"{len(x.to_bytes()) / 1e6:.0f} MB", f"{seconds[0] / own:.2f}x"]
        for (name, x), own in zip(taggers.items(), seconds, strict=True)
    )
    print_table(["Model", *LAYERS, "File", "Speed for UPOS"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (induce, classes, transformer, student)}
    for name in sys.argv[1:] or ["induce", "classes"]:
        parts[name]()
