"""Nested spans: F1 over all of them, and the recall of the inner ones. `dev` uses the dev data."""

import sys
import time
import warnings
from collections.abc import Iterator

from measure import data_folder, print_table

from chaintag import Document, SpanWarning, Tagger, read_corpus, read_documents
from chaintag.data.depths import Depths

SETTINGS = {"`nested=False`": {"nested": False}, "Default": {}}
IN_ENGLISH = {
    '`nested=False, encoder="en"`': {"nested": False, "encoder": "en"},
    '`encoder="en"`': {"encoder": "en"},
}


def litbank(is_dev: bool) -> tuple[list[Document], list[Document]]:
    """Its last fifth is the test data, and the one before is the dev data."""
    texts = list(read_documents(data_folder() / "litbank-nested/all.jsonl.gz"))
    first, end = (len(texts) * n // 5 for n in ((3, 4) if is_dev else (4, 5)))
    return texts[:first], texts[first:end]


def danplus(part: str) -> list[Document]:
    """As texts, so that a flat model is scored on the inner spans too."""
    sentences = Depths().read(read_corpus(data_folder() / f"danplus-nested/{part}.tsv.gz"))
    documents = (Document.from_sentences([x]) for x in sentences)
    return [Document(x.text, x.entities) for x in documents]


def rows(is_dev: bool) -> Iterator[list[str]]:
    corpora = {
        "LitBank": (*litbank(is_dev), SETTINGS | IN_ENGLISH),
        "DaN+": (danplus("train"), danplus("dev" if is_dev else "test"), SETTINGS),
    }
    for corpus, (train, test, settings) in corpora.items():
        for name, options in settings.items():
            tagger = Tagger.train(train, **options)
            report = tagger.evaluate(test)
            rates = report.precision, report.recall, report.f1, report.inner_recall
            speed = report.n_words / min(seconds_for(tagger, test) for _ in range(7))
            yield [corpus, name, *(f"{100 * x:.1f}" for x in rates), f"{round(speed, -4):,.0f}"]


def seconds_for(tagger: Tagger, texts: list[Document]) -> float:
    start = time.process_time()
    list(tagger.extract_many(texts, threads=1))
    return time.process_time() - start


if __name__ == "__main__":
    warnings.simplefilter("ignore", SpanWarning)
    header = ["Corpus", "Settings", "Precision", "Recall", "F1", "Inner recall", "Words a second"]
    print_table(header, list(rows(sys.argv[1:] == ["dev"])))
