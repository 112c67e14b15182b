"""The English model's entities beside those of spaCy's en_core_web_sm.

Name parts to run only those. The held-back parts of corpora are those of scripts/english_model.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path

from corpora import UNER, WNUT, messages, paragraphs
from measure import best_prepared, data_folder, print_table, rate
from peers import english_spacy
from raw_text import count_words, each, entities
from spacy.tokens import Doc
from threadpoolctl import threadpool_limits

from chaintag import Sentence, Tagger

sys.path.insert(0, str(Path(__file__).parents[1] / "scripts"))
from english_model.corpora import English
from english_model.guidelines import TYPES
from english_model.scheme import Span, spans_of

THREE = ("PER", "LOC", "ORG")
OF_SPACY = {"PERSON": "PER", "GPE": "LOC", "FAC": "LOC"}
OF_WNUT = {"person": "PER", "location": "LOC", "group": "ORG", "corporation": "ORG"}
LEAD = re.compile(r"(?i)(?:(?:the|about|around|nearly|over|almost|up to) )?[$£€]?")
Finder = Callable[[list[list[str]]], Iterable[list[Span]]]


@cache
def ner() -> Callable:
    return english_spacy(enable=["ner"])


def ours(sentences: list[list[str]]) -> Iterable[list[Span]]:
    return map(spans_of, Tagger.pretrained("en", "ner").predict(sentences))


def spacys(sentences: list[list[str]]) -> Iterable[list[Span]]:
    docs = ner().pipe(Doc(ner().vocab, words) for words in sentences)
    return ([(x.start, x.end, x.label_) for x in doc.ents] for doc in docs)


@cache
def held_back(name: str) -> list[Sentence]:
    return English(data_folder()).parts(name)[1]


def comparable(words: list[str], spans: list[Span], names: dict[str, str]) -> Iterator[Span]:
    """Without @ names, a leading "the" or a final "'s", on which the corpora differ."""
    for first, end, label in spans:
        if words[first][0] != "@" and words[first - 1 : first] != ["@"]:
            start = first + (words[first].lower() == "the" and end - first > 1)
            last = end - (words[end - 1].lower() in ("'s", "’s") and end - start > 1)
            yield start, last, (OF_SPACY | OF_WNUT | names).get(label, label)


def f1(gold: Iterable, found: Iterable) -> str:
    wanted, given = {*gold}, {*found}
    return f"{200 * len(wanted & given) / (len(wanted) + len(given)):.1f}"


def score(find: Finder, corpus: list[Sentence], casing: Callable = str, **names: str) -> str:
    sentences = [list(map(casing, x.words)) for x in corpus]

    def items(spans: Iterable[list[Span]]) -> Iterator[tuple]:
        for n, (words, own) in enumerate(zip(sentences, spans, strict=True)):
            yield from ((n, *x) for x in comparable(words, own, names) if x[2] in THREE)

    return f1(items(spans_of(x.tags) for x in corpus), items(find(sentences)))


def three() -> None:
    edited = held_back("redocred") + held_back("wikigold")
    sets = {
        "Wikipedia: Re-DocRED, held back": (held_back("redocred"), {}),
        "The same with `NORP` as `LOC`, as it has them": (held_back("redocred"), {"NORP": "LOC"}),
        "Wikipedia: WikiGold, held back": (held_back("wikigold"), {}),
        "Tweets: BTC, held back": (held_back("btc"), {}),
        "Social media: WNUT-17 test": (WNUT.read("test"), {}),
        "Web text: Universal NER EWT test": (UNER.read("test"), {}),
        "Both Wikipedia sets": (edited, {}),
        "The same in lower case": (edited, {"casing": str.lower}),
        "The same in upper case": (edited, {"casing": str.upper}),
    }
    rows = (
        [name, *(score(f, x, **how) for f in (ours, spacys))] for name, (x, how) in sets.items()
    )
    print_table(["F1 of `PER`, `LOC` and `ORG`", "chaintag", "`en_core_web_sm`"], rows)


def recall() -> None:
    """In the corpora that mark only some entities, or with other edges."""
    sets = {
        "Re-DocRED's `TIME`": ("redocred", "TIME", "DATE TIME"),
        "Few-NERD's products": ("few-nerd-36 few-nerd-13 few-nerd-17", "product-", "PRODUCT"),
        "Few-NERD's events": ("few-nerd-36 few-nerd-13 few-nerd-17", "event-", "EVENT"),
        "Few-NERD's works of art": ("few-nerd-36 few-nerd-13 few-nerd-17", "art-", "WORK_OF_ART"),
    }

    def row(names: str, prefix: str, types: str) -> list[object]:
        corpus, cells = [x for name in names.split() for x in held_back(name)], []
        for find in ours, spacys:
            hits = [
                any(x < end and first < y and label in types.split() for x, y, label in found)
                for sentence, found in zip(corpus, find([x.words for x in corpus]), strict=True)
                for first, end, own in spans_of(sentence.tags)
                if own.startswith(prefix)
            ]
            cells.append(f"{sum(hits) / len(hits):.1%}")
        return [len(hits), *cells]

    header = ["Held back, and overlapped by a span of the type", "Spans", "chaintag", "spaCy"]
    print_table(header, ([name, *row(*how)] for name, how in sets.items()))


def types() -> None:
    """From raw text, by exact offsets but for what spaCy counts otherwise at the start."""
    path = Path(__file__).with_name("data") / "types-test.jsonl"
    records = list(map(json.loads, path.read_text("utf-8").splitlines()))
    texts = [x["text"] for x in records]
    sides = (
        ([(y["start"], y["end"], y["label"]) for y in x["spans"]] for x in records),
        ([(x.start, x.end, x.label) for x in y] for y in Tagger.pretrained().extract_many(texts)),
        ([(x.start_char, x.end_char, x.label_) for x in y.ents] for y in ner().pipe(texts)),
    )

    def items(side: Iterable[list[Span]]) -> Iterator[tuple]:
        for n, (record, spans) in enumerate(zip(records, side, strict=True)):
            for start, end, label in spans:
                lead = LEAD.match(record["text"], start)
                if (own := OF_SPACY.get(label, label)) in TYPES:
                    yield record["genre"], own, n, lead.end() if lead else start, end

    gold, *found = (list(items(side)) for side in sides)
    for place, name in (1, "Type"), (0, "Genre"):
        counts = Counter(x[place] for x in gold)
        rows = [
            [key, n, *(f1(*((x for x in z if x[place] == key) for z in (gold, y))) for y in found)]
            for key, n in sorted(counts.items())
        ]
        rows.append(["All", len(gold), *(f1(gold, x) for x in found)])
        print_table([name, "Spans", "chaintag", "`en_core_web_sm`"], rows)


def speed() -> None:
    """With every type, on text that the tagger has not met."""
    file = Tagger.pretrained("en", "ner").to_bytes()

    def row(name: str, texts: list[str]) -> list[str]:
        some = texts[::12]  # spaCy is slow
        *times, theirs = best_prepared(
            lambda: partial(entities, Tagger.from_bytes(file), texts, 1),
            lambda: partial(entities, Tagger.from_bytes(file), texts, 2),
            lambda: lambda: each(x.ents for x in ner().pipe(some)),
            rounds=4,
        )
        n_words, n_theirs = count_words(texts), count_words(some)
        ratio = n_words / times[0] / (n_theirs / theirs)
        return [name, *(rate(n_words, x) for x in times), rate(n_theirs, theirs), f"{ratio:.0f}x"]

    with threadpool_limits(1):
        header = ["`extract_many`", "One thread", "Two threads", "spaCy's NER", "Ratio, one thread"]
        print_table(header, [row("Paragraphs", paragraphs()), row("Messages", messages())])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (three, recall, types, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()
