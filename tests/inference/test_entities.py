"""From annotated texts to the entities of new ones."""

import csv
import itertools
import json
import math
from collections import Counter

import pytest
import toy

from chaintag import Document, Sentence, Tagger, read_documents
from chaintag.data.spans import named_spans

TEXTS = [Document(*x) for x in toy.marked_texts()]
FINDER = Tagger.train(TEXTS)
TEXT = "😀 Cafe\u0301.\r\n\r\nMad\r\nHatter's cat went to New York-bound. It rained.\r\n"
FOUND = [("Mad\r\nHatter", "PER"), ("New York", "LOC")]


def found(entities):
    return [(x.text, x.label) for x in entities if x.text[0] in "MNAOL"]


def test_offsets_are_exact_in_every_kind(train):
    entities = train(TEXTS).extract(TEXT)
    assert found(entities) == FOUND
    assert all(TEXT[x.start : x.end] == x.text and 0 < x.probability <= 1 for x in entities)


def test_many_texts_are_read_lazily_and_give_what_each_does_alone():
    texts = ["", TEXT, " ", *(x.text for x in TEXTS[:5])]
    assert list(FINDER.extract_many(texts)) == [
        [x._replace(probability=pytest.approx(x.probability)) for x in FINDER.extract(text)]
        for text in texts
    ]
    assert found(next(FINDER.extract_many(itertools.repeat(TEXT)))) == FOUND
    with pytest.raises(TypeError, match="one string"):
        FINDER.extract_many(TEXT)
    with pytest.raises(ValueError, match="do not mark spans"):
        Tagger.pretrained("en", "upos").extract_many([])


def test_spacys_pairs_are_a_corpus():
    pairs = [(text, {"entities": spans}) for text, spans in toy.marked_texts()]
    assert Tagger.train(pairs).extract(TEXT) == FINDER.extract(TEXT)


def test_words_are_cut_where_the_spans_ended():
    names = [x + y for x in ("Os", "Li", "Ro", "Ba", "Ki", "Tu") for y in ("lo", "ma", "va", "ri")]
    texts = [Document(f"We slept {x}ssa today.", [(9, 13, "LOC")]) for x in names]
    tagger = Tagger.from_bytes(Tagger.train(texts).to_bytes())
    assert [x.text for x in tagger.extract("We slept Nunassa today.")] == ["Nuna"]


def test_texts_are_scored_by_exact_characters():
    gold = [(0, 3, "PER"), (9, 12, "LOC"), (17, 23, "LOC")]
    report = FINDER.evaluate([Document("Bob left Oslo. It rained.", gold), *TEXTS[:4]])
    assert (report.precision, report.recall) == (9 / 10, 9 / 11)
    assert (report.per_span["PER"].f1, report.texts["spans"]) == (1, 11)


@pytest.mark.parametrize("scheme", ["IOB1", "IOB2", "IOBES", "IOE2"])
@pytest.mark.parametrize("threshold", [0.02, 0.2, 0.6])
def test_a_threshold_takes_the_likeliest_spans_that_do_not_overlap(scheme, threshold):
    tagger, words = Tagger.train(toy.entities(8, scheme=scheme)), ["Zork", "York", "of", "Bob"]
    totals = Counter()
    for tags, log_prob in tagger.nbest(words, 10_000):
        totals.update(dict.fromkeys(toy.spans_in(tags), math.exp(log_prob)))
    expected = []
    for span, probability in totals.most_common():
        if probability >= threshold and all(x[2] <= span[1] or span[2] <= x[1] for x in expected):
            expected.append((*span, pytest.approx(probability, abs=1e-4)))
    expected.sort(key=lambda x: x[1])
    assert list(map(tuple, tagger.entities(words, threshold=threshold))) == expected
    _, tagged = tagger.tag_corpus([Sentence(["Bob"]), Sentence(words)], threshold=threshold)
    assert named_spans(tagged.tags) == [(x[1], x[2] - 1, x[0]) for x in expected]


def test_a_names_other_mentions_count_within_its_document():
    names = ["".join(x).title() for x in itertools.product("bdgk", "aeiou", "lmnr", "ao")]
    corpus = [
        pairs
        for person, place, either in zip(names[::3], names[1::3], names[2::3], strict=False)
        for pairs in (
            [("we", "O"), ("met", "O"), (person, "B-PER")],
            [("we", "O"), ("left", "O"), (place, "B-LOC")],
            [
                ("we", "O"),
                ("like", "O"),
                (either, "B-PER" if sum(map(ord, either)) % 2 else "B-LOC"),
            ],
        )
    ]

    def last(tagger, verb):
        return tagger.extract(f"we {verb} Zux\n\n" * 3 + "we like Zux")[-1].label

    tagger = Tagger.from_bytes(Tagger.train(corpus).to_bytes())
    assert (last(tagger, "met"), last(tagger, "left")) == ("PER", "LOC")
    alone = Tagger.train(corpus, mentions=False)
    assert last(alone, "met") == last(alone, "left")


@pytest.fixture
def extract(run, tmp_path):
    FINDER.save(tmp_path / "m")

    def extract(*arguments, **options):
        output = run("extract", "-m", "m", *arguments, **options)
        return list(map(json.loads, output.rstrip("\n").split("\n")))

    return extract


def spans_of(record, key="entities"):
    return [(record["text"][x["start"] : x["end"]], x["label"]) for x in record[key]][-2:]


def test_the_command_keeps_a_text_to_the_letter(extract, write):
    (record,) = extract(write("a.txt", TEXT))
    assert (record["text"], spans_of(record)) == (TEXT, FOUND)
    last = record["entities"][-1]
    units = TEXT.encode("utf-16-le")[2 * last["start_offset"] : 2 * last["end_offset"]]
    assert units.decode("utf-16-le") == last["text"] == "New York"
    assert [x["text"] for x in extract("--lines", stdin="a\n\nb")] == ["a", "", "b"]


def test_the_command_keeps_each_records_fields(extract, write, tmp_path):
    with (tmp_path / "a.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["id", "body"], ["007", TEXT], ["8", ""]])
    first, second = extract("a.csv", "--column", "body")
    assert (first["id"], first["body"], spans_of(first)) == ("007", TEXT, FOUND)
    assert second["entities"] == []
    gold = {"text": TEXT, "entities": [[0, 1, "X"]], "meta": {"a": None}}
    (record,) = extract(write("a.jsonl", json.dumps(gold)))
    assert record | gold == record and spans_of(record, "entities_2") == FOUND


def test_what_the_command_writes_can_be_trained_on(extract, run, write, tmp_path):
    write("a.jsonl", "".join(json.dumps({"text": x.text}) + "\n" for x in TEXTS))
    for _ in range(2):
        run("extract", "a.jsonl", "-m", "m", "-o", "a.jsonl")
    assert list(read_documents(tmp_path / "a.jsonl")) == TEXTS
    assert "Spans: 240 in 120 texts" in run("train", "a.jsonl", "-o", "n", errors=True)
    assert json.loads(run("evaluate", "a.jsonl", "-m", "n", "--json"))["f1"] == 1
