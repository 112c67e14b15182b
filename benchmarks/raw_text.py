"""Speed from raw text, and its picture against accuracy.

Name parts to run only those. `plot` needs `en_core_web_sm`, so it runs only when named.
"""

import compileall
import csv
import json
import random
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import blingfire
import peers
import spacy
from corpora import CORPORA, EWT, WNUT, messages, paragraphs
from english import Found, as_raw_text, raw_text_scores, tagging_by, tagging_by_spacy
from measure import Work, best_prepared, best_times, print_table, rate

import chaintag
from chaintag import Tagger

PICTURE = Path(__file__).parents[1] / "docs/images/accuracy-speed.png"
COMMAND = [sys.executable, "-m", "chaintag"]
FOUR_LAYERS = "upos", "xpos", "feats", "lemma"
ROUNDS = 5

Job = Callable[[Tagger, list[str], int | None], Any]  # with its texts and threads


@cache
def model_file(*layers: str) -> bytes:
    if not layers:
        return Tagger.train(WNUT.path("train")).to_bytes()
    return Tagger.pretrained("en", layers).to_bytes()


def fresh(*layers: str) -> Tagger:
    """Those of the English model, or else a CRF of WNUT-17, which has met no text yet."""
    return Tagger.from_bytes(model_file(*layers))


def each(results: Iterable[Any]) -> None:
    deque(results, 0)


def columns(tagger: Tagger, texts: list[str], threads: int | None) -> None:
    names = tagger.layers
    for document in tagger.annotate_many(texts, threads=threads):
        _ = document.offsets
        for name in names:
            document.column(name)


def tokens(tagger: Tagger, texts: list[str], threads: int | None) -> None:
    each(map(list, tagger.annotate_many(texts, threads=threads)))


def entities(tagger: Tagger, texts: list[str], threads: int | None) -> None:
    each(tagger.extract_many(texts, threads=threads))


def spans(tagger: Tagger, texts: list[str], threads: int | None) -> None:
    each(map(tagger.split, texts))


def spans_of_one_text(tagger: Tagger, texts: list[str], threads: int | None) -> None:
    tagger.split("\n\n".join(texts), threads=threads)


JOBS: dict[str, tuple[Job, tuple[str, ...]]] = {
    "`annotate_many`, UPOS, `offsets` and `column`": (columns, ("upos",)),
    "The same, building every `Token`": (tokens, ("upos",)),
    "UPOS, XPOS, FEATS and lemmas": (columns, FOUR_LAYERS),
    "`extract_many`, a CRF of WNUT-17": (entities, ()),
    "`split`, a text a call": (spans, ("upos",)),
    "`split`, all as one text": (spans_of_one_text, ("upos",)),
}


def ours(
    job: Job, layers: tuple[str, ...], texts: list[str], threads: int | None, is_warm: bool = False
) -> Work:
    work = partial(job, fresh(*layers), texts, threads)
    if is_warm:
        work()
    return work


def spacy_tokenizer(texts: list[str], is_warm: bool) -> Work:
    tokenizer = spacy.blank("en").tokenizer
    tokenizer.max_cache_size = 200_000  # as large as ours
    if is_warm:
        each(tokenizer.pipe(texts))
    return lambda: each(tokenizer.pipe(texts))


def count_words(texts: list[str]) -> int:
    return sum(len(x.offsets) for x in Tagger.pretrained("en").annotate_many(texts))


def batched(texts: list[str]) -> Iterator[list[str]]:
    n_words, split = count_words(texts), peers.blingfire()
    for name, (job, layers) in JOBS.items():
        mine = partial(ours, job, layers, texts)
        contenders = [partial(mine, 1), partial(mine, 1, True), partial(mine, 2)]
        if job is tokens:
            peer = "spaCy's tokenizer"
            contenders += (partial(spacy_tokenizer, texts, x) for x in (False, True))
        else:
            peer = "BlingFire"
            contenders.append(lambda: lambda: each(map(split, texts)))
        new, warm, threaded, *theirs = best_prepared(*contenders, rounds=ROUNDS)
        yield [
            *(name, rate(n_words, new), rate(n_words, warm), peer, rate(n_words, theirs[0])),
            *(f"{theirs[0] / new:.2f}x", f"{theirs[-1] / warm:.2f}x"),
            "" if job is spans else f"{new / threaded:.2f}x",
        ]
    both, words = best_times(
        *(lambda x=x: each(map(x, texts)) for x in (split, blingfire.text_to_words))
    )
    print(
        f"\n{n_words:,} words in {len(texts):,} texts. BlingFire finds sentences and words at ",
        end="",
    )
    print(f"{rate(n_words, both)}, and words alone at {rate(n_words, words)}.")


def speed() -> None:
    for name, texts in ("Paragraphs", paragraphs()), ("Messages", messages()):
        header = [name, "New", "Met before", "Beside", "Theirs", "New", "Met before", "Two threads"]
        print_table(header, batched(texts))


def calls() -> None:
    def annotate(tagger: Tagger, texts: list[str], threads: int | None) -> None:
        each((x.offsets, x.column("upos")) for x in map(tagger.annotate, texts))

    def extract(tagger: Tagger, texts: list[str], threads: int | None) -> None:
        each(map(tagger.extract, texts))

    texts, rows = messages(), []
    for *jobs, layer in (annotate, columns, "upos"), (extract, entities, "ner"):
        row = [f"`{jobs[0].__name__}`"]
        for is_warm in False, True:
            contenders = (partial(ours, job, (layer,), texts, 1, is_warm) for job in jobs)
            alone, together = best_prepared(*contenders, rounds=ROUNDS)
            row += [f"{alone / len(texts) * 1e6:.0f} µs", f"{together / alone:.2f}x"]
        rows.append(row)
    print_table(
        ["A message a call", "New", "Beside the batch", "Met before", "Beside the batch"], rows
    )


def files_of(texts: list[str], folder: Path) -> dict[str, Path]:
    paths = {name: folder / f"texts.{name}" for name in ("jsonl", "csv")}
    lines = (json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts))
    paths["jsonl"].write_text("".join(lines), "utf-8")
    with paths["csv"].open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
    return paths


def commands() -> None:
    """The whole process, beside the call alone. Both have the default threads."""
    compileall.compile_dir(Path(chaintag.__file__).parent, quiet=1)  # as pip does
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for kind, texts in ("paragraphs", paragraphs(1)), ("messages", messages(1)):
            n_words = count_words(texts)
            for suffix, path in files_of(texts, Path(folder)).items():
                for name, job, layer in ("extract", entities, "ner"), ("tag", columns, "upos"):
                    line = [*COMMAND, name, path, "-o", f"{folder}/out.{suffix}", "--overwrite"]
                    run = partial(subprocess.check_call, line)
                    call = partial(ours, job, (layer,), texts, None)
                    whole, alone = best_prepared(lambda run=run: run, call, rounds=3)
                    title = f"`{name}` on {n_words / 1e6:.1f} M words of {kind}, .{suffix}"
                    rows.append([title, rate(n_words, whole), f"{alone / whole:.2f}x"])
    run = partial(subprocess.run, input=b"The dog barks.", capture_output=True, check=True)
    lines = [*COMMAND, "tag"], [sys.executable, "-c", "import numpy"]
    mine, theirs = best_times(*(partial(run, x) for x in lines), rounds=20)
    beside = f"{mine / theirs:.1f} times as long as importing NumPy"
    print_table(
        ["Command", "Ours", "Beside the call"],
        [*rows, ["`tag` on one sentence", f"{mine:.2f} s", beside]],
    )


def chinese() -> None:
    """Made-up words of one to three characters, with the frequencies of Zipf's law."""
    generator, letters = random.Random(0), list(map(chr, range(0x4E00, 0x4E00 + 3000)))
    words = [
        "".join(generator.choices(letters, k=generator.choice([1, 2, 2, 3]))) for _ in range(20_000)
    ]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    drawn = iter(generator.choices(words, weights, k=300_000))
    sentences = [[*own, "。"] for own in zip(*[drawn] * 20, strict=True)]
    model = Tagger.train([[(x, str(len(x))) for x in own] for own in sentences[:3000]]).to_bytes()
    texts = ["".join(map("".join, sentences[n : n + 4])) for n in range(3000, len(sentences), 4)]
    (seconds,) = best_prepared(
        lambda: partial(columns, Tagger.from_bytes(model), texts, 1), rounds=ROUNDS
    )
    print_table(
        ["Work", "Characters"],
        [["`annotate_many` on Chinese", rate(sum(map(len, texts)), seconds)]],
    )


def tagging_by_nltk() -> Callable[[str], Found]:
    """Its sentence splitter and its tagger are trained on EWT."""
    from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer

    punkt = PunktSentenceTokenizer(as_raw_text(EWT.path("train"), "xpos")[0])
    tokenizer, perceptron = (
        NLTKWordTokenizer(),
        peers.nltk_perceptron(CORPORA["EWT XPOS"].read("train")),
    )

    def tag(text: str) -> Found:
        start = 0
        for paragraph in text.split("\n\n"):
            for first, end in punkt.span_tokenize(paragraph):
                sentence, shift = paragraph[first:end], start + first
                spans = list(tokenizer.span_tokenize(sentence))
                pairs = zip(spans, perceptron([sentence[a:b] for a, b in spans]), strict=True)
                yield [(shift + a, shift + b, own) for (a, b), (_, own) in pairs]
            start += len(paragraph) + 2

    return tag


def plot() -> None:
    """Penn tags from EWT's test text, which no tagger has met before."""
    from matplotlib.figure import Figure

    train = partial(Tagger.train, EWT.path("train"), layers=["xpos"])
    models = {
        "chaintag HMM": train(kind="hmm"),
        "chaintag CRF": train(),
        "chaintag English": Tagger.pretrained("en", "xpos"),
    }
    taggers = {name: tagging_by(x) for name, x in models.items()} | {
        "en_core_web_sm, tagger alone": tagging_by_spacy(
            peers.english_spacy(enable=["tok2vec", "tagger"])
        ),
        "NLTK": tagging_by_nltk(),
    }
    text, gold = as_raw_text(EWT.path("test"), "xpos")
    warm = as_raw_text(EWT.path("dev"), "xpos")[0][:20_000]
    figure, rows = Figure((7, 4), layout="constrained"), []
    axes, n_words = figure.subplots(), sum(map(len, gold))
    for name, tag in taggers.items():
        found = list(tag(warm))[:0]
        (seconds,) = best_times(lambda tag=tag, found=found: found.extend(tag(text)), rounds=1)
        f1 = raw_text_scores(lambda _, found=found: found, EWT.path("test"), "xpos")[2]
        rows.append([name, f1, rate(n_words, seconds)])
        place = n_words / seconds, float(f1)
        axes.scatter(*place, color="#e8710a" if "chaintag" in name else "#566373", zorder=2)
        side, shift = ("left", 7) if "_sm" in name else ("right", -7)
        axes.annotate(name, place, (shift, 0), textcoords="offset points", ha=side, va="center")
    split = peers.blingfire()
    (seconds,) = best_times(partial(split, text), rounds=3)
    rows.append(["BlingFire, which tags nothing", "", rate(n_words, seconds)])
    axes.axvline(n_words / seconds, color="#566373", linestyle="dashed", linewidth=1)
    place, how = (n_words / seconds, 0.02), {"xycoords": ("data", "axes fraction"), "ha": "right"}
    axes.annotate(
        "BlingFire, which tags nothing", place, (-5, 0), textcoords="offset points", **how
    )
    axes.set(
        xscale="log", xlabel="Words a second, from raw text", ylabel="F1 of words with Penn tags"
    )
    axes.margins(0.2, 0.1)
    axes.grid(color="#e3e7ed")
    figure.savefig(PICTURE, dpi=110)
    print_table(["From EWT's raw text", "F1", "Words"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, calls, commands, chinese, plot)}
    for name in sys.argv[1:] or [*parts][:-1]:
        parts[name]()
