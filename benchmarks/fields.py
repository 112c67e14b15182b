"""Fields of references: `extract` on raw text, beside tagging the same tokens as one sequence."""

from bisect import bisect_right
from collections.abc import Iterator
from xml.etree import ElementTree

from measure import data_folder, print_table

from chaintag import Document, Tagger
from chaintag.data.spans import named_spans

Places = list[tuple[int, int]]
Found = set[tuple[int, int, str]]


def references() -> Iterator[Document]:
    """A reference's text is its fields with one space between."""
    for record in ElementTree.parse(data_folder() / "citations/gold.xml").getroot():
        text, spans = "", []
        for field in record:
            if words := " ".join((field.text or "").split()):
                spans.append((len(text), len(text) + len(words), field.tag))
                text += f"{words} "
        yield Document(text.rstrip(), spans)


def at_spaces(text: str) -> Places:
    places, start = [], 0
    for word in text.split(" "):
        places.append((start, start + len(word)))
        start += len(word) + 1
    return places


def as_words(reference: Document) -> list[tuple[str, str]]:
    pairs = []
    for start, end in at_spaces(reference.text):
        span = reference.entities[bisect_right(reference.entities, start, key=lambda x: x.end)]
        pairs.append((reference.text[start:end], f"{'BI'[start > span.start]}-{span.label}"))
    return pairs


def tagged(tagger: Tagger, text: str, places: Places) -> Found:
    (tags,) = tagger.predict([[text[start:end] for start, end in places]])
    return {(places[a][0], places[b][1], label) for a, b, label in named_spans(tags)}


def f1(found: list[Found], gold: list[Document]) -> float:
    n_right = sum(len(x & {*y.entities}) for x, y in zip(found, gold, strict=True))
    return 200 * n_right / (sum(map(len, found)) + sum(len(x.entities) for x in gold))


def scores(from_words: bool, **options: object) -> tuple[float, float]:
    """On the last fifth: of the tokens as one sequence, and of `extract`."""
    corpus = list(references())
    train, test = corpus[: len(corpus) * 4 // 5], corpus[len(corpus) * 4 // 5 :]
    tagger = Tagger.train(list(map(as_words, train)) if from_words else train, **options)

    def places(text: str) -> Places:
        return at_spaces(text) if from_words else [x for own in tagger.split(text) for x in own]

    extracted = tagger.extract_many(test)
    return (
        f1([tagged(tagger, x.text, places(x.text)) for x in test], test),
        f1([{(x.start, x.end, x.label) for x in own} for own in extracted], test),
    )


if __name__ == "__main__":
    rows = [
        [name, repr(sentences), *(f"{x:.1f}" for x in scores(from_words, sentences=sentences))]
        for name, from_words in (("Texts with offsets", False), ("Words with tags", True))
        for sentences in ("auto", True)
    ]
    print_table(["Trained on", "`sentences`", "F1 as one sequence", "F1 of `extract`"], rows)
