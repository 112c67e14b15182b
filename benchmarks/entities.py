"""Entities from annotated texts, gazetteers, fine-tuning and active learning.

Name parts to run only those. With --dev, the figures are for development data.
"""

import random
import sys
import time
from itertools import accumulate, product
from pathlib import Path

import numpy as np
from accuracy import headline, percent
from corpora import CORPORA, EWT, UNER, WNUT, Corpus
from measure import data_folder, print_table

from chaintag import Document, Sentence, Tagger, read_corpus, read_documents
from chaintag.data.spans import named_spans

SPLIT = "dev" if "--dev" in sys.argv else "test"
SPANISH = CORPORA["Spanish entities"]
SEEDS = range(3)


def held_out(corpus: Corpus) -> Path:
    names = {SPANISH: "testa", WNUT: "emerging.dev.conll"}
    name = corpus.splits[1] if SPLIT == "test" else names.get(corpus, "dev")
    return data_folder() / corpus.pattern.format(name)


def each_seed(rates: list[float]) -> str:
    return f"{percent(np.mean(rates))} ({', '.join(f'{100 * x:.1f}' for x in rates)})"


def fashion() -> None:
    """There is no dev file, so --dev holds out each fifth of the training texts in turn."""
    folder = data_folder() / "fashion-brands"
    given, test = (list(read_documents(folder / f"{x}.jsonl")) for x in ("train", "test"))
    bare = [Document(x.text, x.entities) for x in given]
    names = {"gazetteers": folder / "patterns.jsonl"}

    def f1(texts: list[Document], **options: object) -> float:
        if SPLIT == "test":
            return Tagger.train(texts, **options).evaluate(test).f1
        rests = ([x for n, x in enumerate(texts) if n % 5 != k] for k in range(5))
        return np.mean(
            [Tagger.train(x, **options).evaluate(texts[k::5]).f1 for k, x in enumerate(rests)]
        )

    runs = {"Without its tokens": (bare, {}), "The same, with its gazetteer": (bare, names)}
    runs["With Prodigy's tokens"] = given, {}
    rows = ([x, each_seed([f1(y, seed=n, **z) for n in SEEDS])] for x, (y, z) in runs.items())
    print_table(["Fashion brands, from raw text", "F1"], rows)


def documents() -> None:
    """It trains on the development file, so --dev has nothing to score it on."""
    if SPLIT == "dev":
        return
    words, texts, rows = UNER.path("test"), list(read_documents(UNER.path("test"))), []
    bare = [Document(x.text, x.entities) for x in read_documents(UNER.path("train"))]
    runs = {
        "The corpus": (UNER.path("train"), {}),
        "The same with `mentions=False`": (UNER.path("train"), {"mentions": False}),
        "Its words and tags alone": (UNER.read("train"), {}),
        "Its texts and offsets alone": (bare, {}),
    }
    for name, (corpus, options) in runs.items():
        taggers = [Tagger.train(corpus, seed=n, **options) for n in SEEDS]
        rows.append(
            [name, *(each_seed([x.evaluate(y).f1 for x in taggers]) for y in (words, texts))]
        )
    print_table(["Universal NER EWT's dev file", "F1 from gold words", "From raw text"], rows)


def thresholds() -> None:
    tagger, test = Tagger.train(WNUT.path("train")), list(read_corpus(held_out(WNUT)))
    reports = {x: tagger.evaluate(test, threshold=x) for x in (None, 0.8, 0.5, 0.2, 0.1, 0.05)}
    rows = ([x, *map(percent, (y.precision, y.recall, y.f1))] for x, y in reports.items())
    print_table(["WNUT-17, threshold", "Precision", "Recall", "F1"], rows)


def columns() -> None:
    chunks, rows = CORPORA["CoNLL-2000 chunks"], []
    for name, features in (("CoNLL-2000", ()), ("With its POS column", "2")):
        tagger = Tagger.train(chunks.path("train"), features=features)
        rows.append([name, percent(tagger.evaluate(chunks.path("test")).f1)])
    train, test = (
        [Sentence(x.words, x.tags, columns={"gold": x.tags}) for x in WNUT.read(split)]
        for split in ("train", "test")
    )
    f1 = Tagger.train(train, features="gold").evaluate(test).f1
    print_table(["Input columns", "F1"], [*rows, ["WNUT-17 with the gold tag", percent(f1)]])


def million() -> None:
    train, test = SPANISH.read("train"), [x.words for x in SPANISH.read("test")] * 4
    capitalised = sorted({word for x in train for word in x.words if word.istitle()})[:1000]
    names = {"PER": [f"{first} {last}" for first, last in product(capitalised, repeat=2)]}
    rows = []
    for name, lists in (("No gazetteer", None), ("A million names", names)):
        started = time.perf_counter()
        content = Tagger.train(train, gazetteers=lists).to_bytes()
        trained = time.perf_counter()
        tagger = Tagger.from_bytes(content)
        loaded = time.perf_counter()
        tagger.predict(test, threads=1)
        seconds = trained - started, loaded - trained, time.perf_counter() - loaded
        rows.append([name, f"{len(content) / 1e6:.0f} MB", *(f"{x:.2f} s" for x in seconds)])
    print_table(["Spanish entities", "File", "Training", "Loading", "Tagging"], rows)


def by_genre(path: Path) -> dict[str, list[Sentence]]:
    genres: dict[str, list[Sentence]] = {}
    for sentence in read_corpus(path):
        name = next(x for x in sentence.source.preamble() if x.startswith("# sent_id"))
        genres.setdefault(name.split()[-1].split("-")[0], []).append(sentence)
    return genres


def base() -> None:
    train, test = SPANISH.read("train"), list(read_corpus(held_out(SPANISH)))
    cases = {"Spanish, 4,000 sentences": (train[:4000], train[4000:4200], test, test)}
    genres, tests = by_genre(EWT.path("train")), by_genre(held_out(EWT))
    for genre, own in genres.items():
        old, old_test = (
            [x for y, z in xs.items() if y != genre for x in z] for xs in (genres, tests)
        )
        cases[f"EWT without {genre}"] = old, own[:: len(own) // 200][:200], tests[genre], old_test
    rows = []
    for name, (old, new, *both) in cases.items():
        first = Tagger.train(old)
        taggers = first, Tagger.train(new, base=first), Tagger.train(old + new)
        rows.append([name, *(headline(x.evaluate(y)) for y in both for x in taggers)])
    ways = ["base", "continued", "retrained"]
    print_table(["Base", *(f"New: {x}" for x in ways), *(f"Old: {x}" for x in ways)], rows)


def with_wrong_tags(corpus: list[Sentence], n: int, seed: int) -> list[Sentence]:
    generator, planted = random.Random(seed), [x.with_tags(x.tags) for x in corpus]
    places = [(b, t) for b, sentence in enumerate(corpus) for t in range(len(sentence))]
    tags = {tag for sentence in corpus for tag in sentence.tags}
    for b, t in generator.sample(places, n):
        planted[b].tags[t] = generator.choice(sorted(tags - {corpus[b].tags[t]}))
    return planted


def with_wrong_spans(corpus: list[Sentence], n: int, seed: int) -> list[Sentence]:
    """Each is missed or, as often if there is another type, mistyped."""
    generator, planted = random.Random(seed), [x.with_tags(x.tags) for x in corpus]
    spans = [(b, *x) for b, sentence in enumerate(corpus) for x in named_spans(sentence.tags)]
    labels = {span[-1] for span in spans}
    for b, first, last, label in generator.sample(spans, n):
        others = sorted(labels - {label})
        new = generator.choice(others) if others and generator.random() < 0.5 else None
        for t in range(first, last + 1):
            planted[b].tags[t] = f"{'I' if t > first else 'B'}-{new}" if new else "O"
    return planted


def audit() -> None:
    corpus, rows = CORPORA["French-Sequoia"].read("train"), []
    for seed in SEEDS:
        listed = Tagger.audit(with_wrong_tags(corpus, 100, seed))[:100]
        rows.append([seed, sum(x.tag != corpus[x.sentence].tags[x.position] for x in listed)])
    print_table(["French-Sequoia, seed", "Of 100 planted tags, in the first 100"], rows)


def calibration() -> None:
    """Of `audit`. Only undoing a planted error is right, so a corpus's own count against it."""
    brands = read_corpus(data_folder() / "fashion-brands" / "train.jsonl")
    corpora = {
        "French-Sequoia": (CORPORA["French-Sequoia"].read("train"), with_wrong_tags, 20, 100),
        "Fashion brands": ([Sentence(x.words, x.tags) for x in brands], with_wrong_spans, 10, 50),
        "Spanish entities": (SPANISH.read("train"), with_wrong_spans, 20, 500),
    }
    rows = []
    for name, (corpus, plant, few, many) in corpora.items():
        # Other samples and errors than those on which the channel's priors were chosen.
        samples = {n: random.Random(n).sample(corpus, 200) for n in range(20, 25)}
        sizes = [("5 times 200", samples, few), (f"{len(corpus):,}", {20: corpus}, many)]
        for (size, parts, n), is_planted in product(sizes, (False, True)):
            chances, right = np.transpose(
                [
                    (x.probability, x.suggested == part[x.sentence].tags[x.position])
                    for seed, part in parts.items()
                    for x in Tagger.audit(plant(part, n * is_planted, seed))
                ]
            )
            sure = (f"{right[chances >= x].sum():.0f} of {sum(chances >= x)}" for x in (0.5, 0.8))
            totals = (f"{x.sum():.0f}" for x in (chances, right))
            rows.append([name, size, n * is_planted * len(parts), *totals, *sure])
    counts = ["Expected right", "Right", "At 50% or more", "At 80% or more"]
    print_table(["Corpus", "Sentences", "Planted", *counts], rows)


def suggest() -> None:
    train, test, rows = SPANISH.read("train"), list(read_corpus(held_out(SPANISH))), []
    for seed in SEEDS:
        shuffled = random.Random(seed).sample(train, len(train))
        known, pool = shuffled[:500], shuffled[500:]
        first = Tagger.train(known)
        picked = first.suggest(pool, 200)
        n_words = sum(map(len, picked))
        drawn = pool[: sum(total <= n_words for total in accumulate(map(len, pool)))]
        taggers = first, Tagger.train(known + drawn), Tagger.train(known + picked)
        rows.append([seed, f"{n_words:,}", *(percent(x.evaluate(test).f1) for x in taggers)])
    print_table(["Spanish, seed", "Words", "500 sentences", "With random", "With suggested"], rows)


if __name__ == "__main__":
    parts = (fashion, documents, thresholds, columns, million, base, audit, calibration, suggest)
    for part in parts:
        if part.__name__ in sys.argv[1:] or not {*sys.argv[1:]} - {"--dev"}:
            part()
