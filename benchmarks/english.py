"""The English model beside spaCy's en_core_web_sm, and French from raw text.

With --dev, EWT and French are scored on development data.
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from accuracy import headline, percent
from corpora import CORPORA, EWT, GUM, UNER, Corpus
from measure import data_folder, print_table
from peers import english_spacy
from spacy.tokens import Doc

from chaintag import Tagger, read_corpus

SPLIT = "dev" if "--dev" in sys.argv else "test"
Found = Iterable[list[tuple[int, int, str]]]  # sentences of (start, end, tag)


def held_out(corpus: Corpus) -> Path:
    return data_folder() / corpus.pattern.format(SPLIT)


def as_raw_text(path: Path, column: str) -> tuple[str, list[list[tuple[int, int, str]]]]:
    """With paragraphs set apart by blank lines."""
    text, gold = "", []
    for sentence in read_corpus(path):
        written = sentence.written
        text += "\n\n" if written.starts_paragraph else " "
        first, text = len(text), text + written.text
        words = zip(written.spans(), sentence.column(column), strict=True)
        gold.append([(first + start, first + end, own) for (start, end), own in words])
    return text, gold


def raw_text_scores(tag: Callable[[str], Found], path: Path, column: str) -> list[str]:
    """F1 of words, of sentences and of tagged words."""
    text, gold = as_raw_text(path, column)

    def items(sentences: Found) -> list[Counter]:
        words = [word for sentence in sentences for word in sentence]
        ends = Counter((x[0][0], x[-1][1]) for x in sentences)
        return [Counter(x[:2] for x in words), ends, Counter(words)]

    pairs = zip(items(gold), items(list(tag(text))), strict=True)
    return [percent(2 * (x & y).total() / (x + y).total()) for x, y in pairs]


def tagging_by(tagger: Tagger) -> Callable[[str], Found]:
    return lambda text: ([(x.start, x.end, x.tag) for x in own] for own in tagger.annotate(text))


def tagging_by_spacy(nlp: Any) -> Callable[[str], Found]:
    def tag(text: str) -> Found:
        start = 0
        for doc in nlp.pipe(text.split("\n\n")):
            for span in doc.sents if doc.has_annotation("SENT_START") else [doc]:
                if words := [x for x in span if not x.is_space]:
                    yield [(start + x.idx, start + x.idx + len(x), x.tag_) for x in words]
            start += len(doc.text) + 2

    return tag


def calibration_error(tagger: Tagger) -> float:
    """The gap between confidence and accuracy, averaged over 15 bins by their share of words."""
    test = list(read_corpus(held_out(EWT)))
    tagged = list(tagger.tag_corpus(test, confidence=True))
    confidence = np.concatenate([sentence.confidences for sentence in tagged])
    right = np.concatenate([x.tags for x in tagged]) == np.concatenate([x.tags for x in test])
    gaps = np.bincount(np.minimum(confidence * 15, 14).astype(int), confidence - right)
    return np.abs(gaps).sum() / len(right)


def layers() -> None:
    names = ["upos", "xpos", "feats", "lemma"]
    reports = Tagger.pretrained("en", names).evaluate(held_out(EWT)).layers
    entities = Tagger.pretrained("en", "ner").evaluate(held_out(UNER), types=["PER", "LOC", "ORG"])
    error = calibration_error(Tagger.pretrained("en"))
    row = [*(headline(reports[name]) for name in names), headline(entities), f"{error:.3f}"]
    print_table([*names, "ner", "Calibration error for upos"], [row])


def raw_text() -> None:
    ours, nlp, rows = Tagger.pretrained("en", "xpos"), english_spacy(), []

    for name, path in ((f"EWT {SPLIT}", held_out(EWT)), ("GUM dev", GUM.path("test"))):
        gold = list(read_corpus(path, column="xpos"))
        rows.append(
            [
                name,
                "chaintag",
                *raw_text_scores(tagging_by(ours), path, "xpos"),
                headline(ours.evaluate(gold)),
            ]
        )
        docs = nlp.pipe(Doc(nlp.vocab, x.words) for x in gold)
        right = [
            x.tag_ == tag
            for doc, own in zip(docs, gold, strict=True)
            for x, tag in zip(doc, own.tags, strict=True)
        ]
        rows.append(
            [
                "",
                "en_core_web_sm",
                *raw_text_scores(tagging_by_spacy(nlp), path, "xpos"),
                percent(np.mean(right)),
            ]
        )
    header = ["Raw text", "Model", "Word F1", "Sentence F1", "F1 of words with Penn tags"]
    print_table([*header, "Penn tags from gold words"], rows)


def french() -> None:
    corpus, names = CORPORA["French-Sequoia"], ["upos", "feats", "lemma"]
    tagger = Tagger.train(corpus.path("train"), layers=names)
    reports = tagger.evaluate(held_out(corpus)).layers
    row = raw_text_scores(tagging_by(tagger), held_out(corpus), "upos")
    header = ["French-Sequoia: word F1", "Sentence F1", "F1 of words with UPOS"]
    print_table([*header, *names], [[*row, *(headline(reports[name]) for name in names)]])


if __name__ == "__main__":
    for part in (layers, raw_text, french):
        if part.__name__ in sys.argv[1:] or not {*sys.argv[1:]} - {"--dev"}:
            part()
