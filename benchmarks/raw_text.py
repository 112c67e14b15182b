"""Speed from raw text, and its picture against accuracy.

Name parts to run only those. `plot` needs the teacher of `untagged.py`, so it runs only when named.
"""

import compileall
import gzip
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import peers
import spacy
from corpora import CORPORA, EWT
from english import Found, as_raw_text, raw_text_scores, tagging_by, tagging_by_spacy
from measure import Work, best_prepared, best_times, print_table, rate, versus
from untagged import texts

import chaintag
from chaintag import Tagger

PICTURE = Path(__file__).parents[1] / "docs/images/accuracy-speed.png"
CACHE_SIZES = 10_000, 200_000  # of pre-tokens: spaCy's default, and our own
TAG = [sys.executable, "-m", "chaintag", "tag"]


def whole_text() -> str:
    return "\n\n".join(gzip.decompress(x.read_bytes()).decode() for x in texts())


def english() -> Tagger:
    """A copy, which has met no text yet."""
    return Tagger.from_bytes(Tagger.pretrained("en").to_bytes())


def paragraphs() -> Iterator[list[str]]:
    given = whole_text().split("\n\n")[::8]
    n_words = sum(len(x) for own in english().annotate_many(given) for x in own)

    def ours(threads: int | None) -> Work:
        tagger = english()
        return lambda: deque(map(list, tagger.annotate_many(given, threads=threads)), 0)

    def theirs(cache_size: int) -> Work:
        tokenizer = spacy.blank("en").tokenizer
        tokenizer.max_cache_size = cache_size
        return lambda: deque(tokenizer.pipe(given), 0)

    makers = partial(ours, None), partial(ours, 1), *(partial(theirs, n) for n in CACHE_SIZES)
    passes = {
        "new": best_prepared(*makers, rounds=4),
        "already met": best_times(*(make() for make in makers), rounds=5),
    }
    for name, (default, single, *peers_times) in passes.items():
        for size, seconds in zip(CACHE_SIZES, peers_times, strict=True):
            peer = f"spaCy's tokenizer alone, cache of {size:,}"
            yield [f"`annotate_many`, text {name}", peer, *versus(n_words, default, seconds)]
        yield ["The same on one thread", peer, *versus(n_words, single, seconds)]


def command(folder: Path) -> list[str]:
    (folder / "text").write_text(text := whole_text(), "utf-8")
    words = [[text[a:b] for a, b in spans] for spans in english().split(text)]
    run = partial(subprocess.check_call, [*TAG, folder / "text", "-o", folder / "tagged"])
    times = best_prepared(
        lambda: run, lambda: partial(english().predict, words, threads=1), rounds=2
    )
    size = sum(map(len, words))
    return [
        f"`chaintag tag`, {size / 1e6:.1f} M words",
        "Our `predict`, one thread",
        *(rate(size, x) for x in times),
        f"{times[1] / times[0]:.2f}x",
    ]


def start() -> list[str]:
    compileall.compile_dir(Path(chaintag.__file__).parent, quiet=1)  # as pip does
    run = partial(subprocess.run, input=b"The dog barks.", capture_output=True, check=True)
    commands = TAG, [sys.executable, "-c", "import numpy"]
    ours, theirs = best_times(*(partial(run, x) for x in commands), rounds=15)
    times = (f"{x:.2f} s" for x in (ours, theirs))
    return [
        "`chaintag tag`, one sentence",
        "Importing NumPy",
        *times,
        f"{ours / theirs:.1f} times as long",
    ]


def speed() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = [*paragraphs(), command(Path(folder)), start()]
    print_table(["Work", "Beside", "Ours", "Theirs", "Ratio"], rows)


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
    ours = {
        "chaintag HMM": train(kind="hmm"),
        "chaintag CRF": train(),
        "chaintag English": Tagger.pretrained("en", "xpos"),
    }
    taggers = {name: tagging_by(x) for name, x in ours.items()} | {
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
    axes.set(
        xscale="log", xlabel="Words a second, from raw text", ylabel="F1 of words with Penn tags"
    )
    axes.margins(0.2, 0.1)
    axes.grid(color="#e3e7ed")
    figure.savefig(PICTURE, dpi=110)
    print_table(["From EWT's raw text", "F1", "Words"], rows)


if __name__ == "__main__":
    for name in sys.argv[1:] or ["speed"]:
        {"speed": speed, "plot": plot}[name]()
