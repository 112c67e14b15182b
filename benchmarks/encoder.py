"""What the English encoder adds to the CRF and what it costs, and pretraining for Spanish.

Name parts to run only those. `speed` needs `en_core_web_sm`. `curve` and `spanish` fine-tune
transformers, so they run only when named.
"""

import random
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import mean

import numpy as np
import peers
import spacy
from accuracy import overconfidence, percent
from corpora import CORPORA, WNUT, Corpus, messages, paragraphs
from measure import best_prepared, best_times, data_folder, print_table, rate
from raw_text import count_words, each, entities
from scaling import multiply_adds_a_nanosecond
from spacy.tokens import Doc
from spacy.training import Example
from threadpoolctl import threadpool_limits

from chaintag import Document, Sentence, Tagger, WordEncoder, read_documents, score_tags
from chaintag.data import Batch
from chaintag.data.batch import Needs
from chaintag.encoder import builds

SEEDS = 0, 1, 2
SETS = {
    "CrossNER music": Corpus("crossner/music-{}.tsv.gz"),
    "CrossNER AI": Corpus("crossner/ai-{}.tsv.gz"),
    "WNUT-17": WNUT,
    "BC5CDR": Corpus("bc5cdr/{}.tsv"),
    "CoNLL-2000 chunks": CORPORA["CoNLL-2000 chunks"],
}
SIZES = 50, 200, 2000
# The multiply-adds of bytes that a core does in the time of one in float32.
BYTES_PER_FLOAT = {"vnni": 4, "avx2": 2, "baseline": 1}
TRANSFORMER, MULTILINGUAL = "distilbert/distilroberta-base", "FacebookAI/xlm-roberta-base"
KEPT = Path(__file__).parents[1] / "build/bench"


def in_lower_case(sentences: list[Sentence]) -> list[Sentence]:
    return [Sentence([word.lower() for word in x.words], x.tags) for x in sentences]


def tasks() -> Iterator[tuple[str, list, list]]:
    yield from ((name, x.read("train"), x.read("test")) for name, x in SETS.items())
    files = (data_folder() / f"fashion-brands/{x}.jsonl" for x in ("train", "test"))
    train, test = (list(read_documents(x)) for x in files)
    yield "Fashion brands, raw text", [Document(x.text, x.entities) for x in train], test
    music = SETS["CrossNER music"]
    yield "CrossNER music in lower case", *(in_lower_case(music.read(x)) for x in ("train", "test"))


def accuracy() -> None:
    def cells(train: list, test: list, encoder: str | None) -> list[str]:
        started = time.perf_counter()
        taggers = [Tagger.train(train, encoder=encoder, seed=x, threads=1) for x in SEEDS]
        seconds = (time.perf_counter() - started) / len(SEEDS)
        gap = overconfidence(taggers[0], test) if isinstance(test[0], Sentence) else ""
        return [percent(mean(x.evaluate(test).f1 for x in taggers)), f"{seconds:.1f} s", gap]

    rows = ([name, *cells(a, b, None), *cells(a, b, "en")] for name, a, b in tasks())
    own = ["Training", "Confidence less accuracy"]
    print_table(["F1", "Plain", *own, "With the encoder", *own], rows)


def speed() -> None:
    files = [Tagger.train(WNUT.path("train"), encoder=x).to_bytes() for x in ("en", None)]
    ner = peers.english_spacy(enable=["ner"])

    def row(name: str, texts: list[str]) -> list[str]:
        def ours(file: bytes, threads: int, is_warm: bool = False) -> Callable[[], None]:
            work = partial(entities, Tagger.from_bytes(file), texts, threads)
            return (is_warm and work()) or work

        some = texts[::12]  # it is slow
        *times, theirs = best_prepared(
            partial(ours, files[0], 1),
            partial(ours, files[0], 1, True),
            partial(ours, files[0], 2),
            partial(ours, files[1], 1),
            lambda: lambda: each(x.ents for x in ner.pipe(some)),
            rounds=4,
        )
        n_words, n_theirs = count_words(texts), count_words(some)
        ratio = n_words / times[0] / (n_theirs / theirs)
        return [name, *(rate(n_words, x) for x in times), rate(n_theirs, theirs), f"{ratio:.0f}x"]

    header = ["`extract_many`", "New", "Warm", "Two threads", "No encoder", "spaCy's NER", "Ratio"]
    with threadpool_limits(1):
        print_table(header, [row("Paragraphs", paragraphs()), row("Messages", messages())])


def arithmetic() -> None:
    """The encoder alone, on word types that it has met, beside BLAS on its products alone."""
    encoder, sentences = WordEncoder.named("en"), [x.words for x in SETS["BC5CDR"].read("test")]
    batch = Batch.of(sentences[:800], 1, Needs())
    size, width, facts = len(batch.types), encoder.width, encoder.describe()
    inputs, weights = (
        np.ones((size, 3 * width), np.float32),
        np.ones((3 * width, width), np.float32),
    )
    with threadpool_limits(1):
        ours, blas = best_times(
            lambda: encoder.codes(Batch(batch.types, batch.offsets)),
            lambda: [inputs @ weights for _ in range(facts["depth"] - 1)],
            rounds=30,
        )
    build = builds.load().__name__.rpartition(".")[2].partition("_")[0]
    limit = BYTES_PER_FLOAT[build] * multiply_adds_a_nanosecond()
    reached = size * facts["multiply_adds"] / ours / 1e9
    times = (f"{x / size * 1e9:,.0f} ns" for x in (ours, blas))
    print_table(
        ["Build", "A word", "With BLAS", "Multiply-adds a nanosecond", "Limit", "Share"],
        [[build, *times, f"{reached:.0f}", f"{limit:.0f}", f"{reached / limit:.0%}"]],
    )


def spacy_f1(train: list[Sentence], test: list[Sentence]) -> float:
    """Its default NER, with no vectors, for 20 passes or 300,000 words."""
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    ner = nlp.add_pipe("ner")
    examples = [
        Example(Doc(nlp.vocab, x.words), Doc(nlp.vocab, x.words, ents=x.tags)) for x in train
    ]
    optimiser = nlp.initialize(lambda: examples)
    for _ in range(min(20, 300_000 // sum(map(len, train)))):
        random.shuffle(examples)
        for batch in spacy.util.minibatch(examples, 8):
            nlp.update(batch, drop=0.1, sgd=optimiser)
    found = ner.pipe(Doc(nlp.vocab, x.words) for x in test)
    tags = [[f"{x.ent_iob_}-{x.ent_type_}" if x.ent_type_ else "O" for x in own] for own in found]
    return score_tags([x.tags for x in test], tags).f1


def curve() -> None:
    """On WNUT-17, with one seed."""
    whole, test = WNUT.read("train"), WNUT.read("test")
    random.Random(0).shuffle(whole)

    def ours(train: list[Sentence], **options: object) -> float:
        return Tagger.train(train, **options).evaluate(test).f1

    def transformer(train: list[Sentence], _: object) -> float:
        epochs = min(12, 150_000 // sum(map(len, train)))
        return ours(train, kind="transformer", encoder=TRANSFORMER, epochs=epochs)

    models = {
        "CRF": lambda train, _: ours(train),
        "CRF with the encoder": lambda train, _: ours(train, encoder="en"),
        "spaCy's NER": spacy_f1,
        "Transformer": transformer,
    }
    rows = ([x, *(percent(f1(whole[:n], test)) for n in SIZES)] for x, f1 in models.items())
    print_table(["Sentences", *(f"{n:,}" for n in SIZES)], rows)


def spanish() -> None:
    """The encoder learns from the same 200 sentences, and from the others' words."""
    corpus = CORPORA["Spanish entities"]
    whole, test = corpus.read("train"), corpus.read("test")
    few, text = whole[:: len(whole) // 200][:200], [x.words for x in whole]

    def row(name: str, **options: object) -> list[str]:
        taggers = (Tagger.train(few, seed=x, **options) for x in SEEDS)
        return [name, percent(mean(x.evaluate(test).f1 for x in taggers))]

    def rows() -> Iterator[list[str]]:
        yield row("Plain")
        yield row("With word clusters", untagged=text)
        for teacher in MULTILINGUAL, None:
            encoder = Tagger.pretrain(
                [few], untagged=text, teacher=teacher, checkpoints=KEPT / "es"
            )
            yield row(f"With an encoder, taught by {teacher or 'no teacher'}", encoder=encoder)

    print_table(["Spanish, 200 sentences", "F1"], rows())


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, speed, arithmetic, curve, spanish)}
    for name in sys.argv[1:] or ["accuracy", "arithmetic"]:
        parts[name]()
