"""Rules beside spaCy's EntityRuler, and redaction beside Presidio.

Name parts to run only those. With --dev, nothing is scored on a test set. `personal` and
`redaction` need `en_core_web_sm`, which Presidio runs on.
"""

import gzip
import json
import os
import random
import re
import sys
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path
from statistics import mean

import numpy as np
import spacy
from accuracy import percent
from measure import best_prepared, data_folder, print_table, rate
from raw_text import count_words, each

from chaintag import Document, Tagger, read_documents
from chaintag.rules.built_in import NAMES

IS_DEV = "--dev" in sys.argv
FASHION = data_folder() / "fashion-brands"
OF_PRESIDIO = {
    "EMAIL_ADDRESS": "EMAIL",
    "URL": "URL",
    "DOMAIN_NAME": "URL",
    "IP_ADDRESS": "IP",
    "PHONE_NUMBER": "PHONE",
    "CREDIT_CARD": "CARD",
    "IBAN_CODE": "IBAN",
    "US_SSN": "SSN",
}
Span = tuple[int, int, str]


def fashion_texts() -> tuple[list[Document], list[Document]]:
    train, test = (
        [Document(x.text, x.entities) for x in read_documents(FASHION / f"{name}.jsonl")]
        for name in ("train", "test")
    )
    return (train[:600], train[600:]) if IS_DEV else (train, test)


def counts(gold: Iterable[Iterable[Span]], found: Iterable[Iterable[Span]]) -> tuple[int, int, int]:
    """Of the right, the gold and the found spans."""
    wanted, given = ({(n, *x) for n, own in enumerate(y) for x in own} for y in (gold, found))
    return len(wanted & given), len(wanted), len(given)


def ours(tagger: Tagger, texts: list[str]) -> list[list[Span]]:
    found = tagger.extract_many(texts, threads=1)
    return [[(x.start, x.end, x.label) for x in own] for own in found]


def terms() -> None:
    train, test = fashion_texts()
    path, texts = FASHION / "patterns.jsonl", [x.text for x in train + test]
    file = Tagger.from_rules(path).to_bytes()

    def entity_ruler() -> Callable[[list[str]], list[list[Span]]]:
        nlp = spacy.blank("en")
        nlp.add_pipe("entity_ruler").add_patterns(list(map(json.loads, path.open())))
        return lambda own: [
            [(x.start_char, x.end_char, x.label_) for x in y.ents] for y in nlp.pipe(own)
        ]

    finders = {
        "`from_rules`": lambda: partial(ours, Tagger.from_bytes(file)),
        "EntityRuler": entity_ruler,
    }
    times = best_prepared(*(lambda x=x: partial(x(), texts) for x in finders.values()), rounds=5)
    rows = []
    for (name, new), seconds in zip(finders.items(), times, strict=True):
        right, *sizes = counts((x.entities for x in test), new()([x.text for x in test]))
        speed = rate(count_words(texts), seconds), f"{times[1] / seconds:.1f}x"
        rows.append([name, percent(2 * right / sum(sizes)), *speed])
    print_table(["Fashion brands' list", "F1", "Speed", "Ratio"], rows)


def few_labels() -> None:
    train, test = fashion_texts()
    path, sizes = FASHION / "patterns.jsonl", (50, 200)
    runs = {
        "The encoder": {"encoder": "en"},
        "The list as a gazetteer, and the encoder": {"gazetteers": path, "encoder": "en"},
        "The list as rules": {"rules": path},
        "The list as rules, and the encoder": {"rules": path, "encoder": "en"},
    }

    def cell(size: int, options: dict) -> str:
        samples = (random.Random(n).sample(train, size) for n in range(5))
        scores = [Tagger.train(x, unmarked="keep", **options).evaluate(test).f1 for x in samples]
        return f"{percent(mean(scores))} ({100 * min(scores):.1f} to {100 * max(scores):.1f})"

    rows = ([name, *(cell(n, options) for n in sizes)] for name, options in runs.items())
    print_table(["F1 of five samples", *(f"{n} texts" for n in sizes)], rows)


def personal_data() -> list[dict]:
    path = Path(__file__).with_name("data") / f"personal-{'dev' if IS_DEV else 'test'}.jsonl"
    return list(map(json.loads, path.read_text("utf-8").splitlines()))


@cache
def presidio() -> Callable[..., list]:
    """With its defaults, but for the small spaCy model and no download of domain suffixes."""
    import tldextract
    from presidio_analyzer import AnalyzerEngine, BatchAnalyzerEngine
    from presidio_analyzer.nlp_engine import SpacyNlpEngine

    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=())
    model = os.environ.get("SPACY_MODEL", "en_core_web_sm")
    engine = AnalyzerEngine(nlp_engine=SpacyNlpEngine([{"lang_code": "en", "model_name": model}]))
    return partial(BatchAnalyzerEngine(engine).analyze_iterator, language="en", batch_size=64)


def personal() -> None:
    """The seven built-in types, by their exact offsets."""
    with gzip.open(data_folder() / "pii-presidio/synth.jsonl.gz") as file:
        synthetic = list(map(json.loads, file))
    sets = {"Tickets, e-mails, forms and chat": personal_data()}
    sets["Presidio's sentences, dev templates"] = [x for x in synthetic if x["template"] % 5]
    if not IS_DEV:
        sets["Presidio's sentences, the others"] = [x for x in synthetic if not x["template"] % 5]
    tagger, rows = Tagger.from_rules(NAMES), []

    def theirs(texts: list[str]) -> list[list[Span]]:
        found = presidio()(texts, entities=[*OF_PRESIDIO.keys() - {"DOMAIN_NAME"}])
        every = ([(x.start, x.end, OF_PRESIDIO[x.entity_type]) for x in own] for own in found)
        return [[x for x in own if not any(is_inside(x, y) for y in own)] for own in every]

    for name, records in sets.items():
        spans = [
            [(y["start"], y["end"], OF_PRESIDIO.get(y["label"], y["label"])) for y in x["spans"]]
            for x in records
        ]
        gold, texts = (
            [[x for x in own if x[2] in NAMES] for own in spans],
            [x["text"] for x in records],
        )
        cells = []
        for found in ours(tagger, texts), theirs(texts):
            right, n_gold, n_found = counts(gold, found)
            cells += percent(right / n_gold), percent(right / n_found)
        rows.append([name, n_gold, *cells])
    print_table(["Set", "Items", "Recall", "Precision", "Presidio's recall", "Its precision"], rows)


def is_inside(span: Span, other: Span) -> bool:
    """As the domain of an e-mail address is. That is not counted against Presidio."""
    return other[0] <= span[0] and span[1] <= other[1] and span[:2] != other[:2]


def left_and_lost(records: list[dict], masked: Iterable[str]) -> list[str]:
    """The items of which some letter or digit is left, and the other words that are touched."""
    items, words = list[bool](), list[bool]()
    for record, text in zip(records, masked, strict=True):
        is_item = np.zeros(len(text), bool)
        for span in record["spans"]:
            is_item[span["start"] : span["end"]] = True
            items.append(any(map(str.isalnum, text[span["start"] : span["end"]])))
        others = (
            x for x in re.finditer(r"\w+", record["text"]) if not is_item[slice(*x.span())].any()
        )
        words += (text[slice(*x.span())] != x[0] for x in others)
    return [f"{sum(items)} of {len(items)}", f"{mean(words):.1%}"]


def redaction() -> None:
    records = personal_data()
    texts = [x["text"] for x in records]
    file = Tagger.pretrained("en", "ner").to_bytes()

    def mine(threshold: float | None) -> Callable[[], list[str]]:
        tagger = Tagger.from_bytes(file)
        return lambda: list(tagger.redact_many(texts, style="mask", threshold=threshold, threads=1))

    def theirs() -> list[str]:
        masked = [list(text) for text in texts]
        for letters, found in zip(masked, presidio()(texts), strict=True):
            for x in found:
                letters[x.start : x.end] = "*" * (x.end - x.start)
        return list(map("".join, masked))

    runs = {f"`threshold={x}`": partial(mine, x) for x in (0.5, 0.3, 0.1, 0.02)}
    runs["Presidio"] = lambda: theirs
    each(presidio()(texts[:1]))
    times = best_prepared(*runs.values(), rounds=3)
    rows = (
        [name, *left_and_lost(records, new()()), rate(count_words(texts), seconds)]
        for (name, new), seconds in zip(runs.items(), times, strict=True)
    )
    print_table(["Redaction", "Items left", "Other words removed", "Speed"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (terms, few_labels, personal, redaction)}
    for name in [x for x in sys.argv[1:] if x != "--dev"] or ["terms", "few_labels"]:
        parts[name]()
