import pickle
import re
from itertools import combinations

import nested_toy
import numpy as np
import pytest
import toy
from hypothesis import given
from hypothesis import strategies as st
from nested_toy import parsed

from chaintag import Document, Sentence, Tagger, review
from chaintag.data.spans import Spans
from chaintag.explain import errors_page, explain_text, html_page
from chaintag.inference import DecodingOptions

TEXTS, OTHERS = nested_toy.texts(), nested_toy.texts(24, 1)
DEEP = "It sued the Friends of the Bank of Oslo again ."
FRIENDS, BANK = ("Friends of the Bank of Oslo", "ORG"), ("Bank of Oslo", "ORG")
WORDS = sorted({word for x in TEXTS for word in x.text.split()} | {"<b>", "</b>", "\n\n", "Zed"})


@pytest.fixture(scope="module")
def nested():
    return Tagger.train(TEXTS)


@pytest.fixture(scope="module")
def ruled(nested):
    return nested.with_rules({"PAIR": ["of the", "Lima today"], "loc": ["Zed"]})


def named(entities):
    return [x[:2] for x in entities]


def test_every_call_gives_them_outermost_first(nested):
    for gold, found in zip(OTHERS, nested.extract_many(OTHERS), strict=True):
        assert [(x.start, x.end, x.label) for x in found] == gold.entities
        assert found == nested.extract(gold.text)
        assert nested.annotate(gold.text).entities == gold.entities
    assert [x[:3] for x in nested.entities(DEEP.split())] == [
        ("ORG", 3, 9),
        ("ORG", 6, 9),
        ("LOC", 8, 9),
    ]
    assert nested.extract("") == nested.extract("We called today .") == nested.entities([]) == []
    assert {x.tag for x in nested.annotate(DEEP)[0]} == {"O", "B-ORG", "I-ORG"}


def test_batches_and_threads_change_nothing(nested):
    texts = [x.text for x in OTHERS]
    found = list(nested.extract_many(texts * 300, threads=2))
    assert list(map(named, found)) == list(map(named, map(nested.extract, texts))) * 300


@given(st.lists(st.sampled_from(WORDS), max_size=14), st.sampled_from([None, 0.01, 0.4]))
def test_spans_nest_and_redaction_covers_them(nested, ruled, words, threshold):
    text = " ".join(words)
    for tagger in (nested, ruled):
        found = tagger.extract(text, threshold=threshold)
        assert all((threshold or 0) <= x.probability <= 1 for x in found)
        for a, b in combinations(found, 2):
            assert a[1:4] != b[1:4] and (a.end <= b.start or a.start <= b.start < b.end <= a.end)
        places = [x for x in found if x.label == "LOC"]
        assert tagger.extract(text, threshold=threshold, types="loc") == places
    masked = nested.redact(text, types="LOC", style="mask", threshold=0.2)
    for x in nested.extract(text, types="LOC"):
        assert x.probability < 0.2 or {*masked[x.start : x.end]} == {"*"}
    assert named(ruled.extract(text)).count(("Zed", "LOC")) == words.count("Zed")


@given(st.lists(st.integers(0, 12), unique=True), st.integers(0, 12), st.integers(0, 5))
def test_crossing(edges, first, size):
    flat = list(zip(sorted(edges)[::2], sorted(edges)[1::2], strict=False))
    others = Spans(*np.array([(a, b, 0) for a, b in flat], np.int64).reshape(-1, 3).T)
    last = first + size
    expected = any(a < first <= b < last or first < a <= last < b for a, b in flat)
    assert Spans(*np.array([[first], [last], [0]])).cross(others).tolist() == [expected]


def test_a_hidden_type_still_holds_its_inner_spans(nested):
    assert named(nested.extract("We saw Dr Dinah there .", types="title")) == [("Dr", "TITLE")]
    places = Tagger.from_bytes(nested.with_types("LOC").to_bytes())
    assert named(places.extract(DEEP)) == [("Oslo", "LOC")]
    assert {x.tag for x in places.annotate(DEEP)[0]} == {"O"}
    assert nested.evaluate(OTHERS, types="LOC").f1 == 1


def test_a_match_may_be_an_inner_span(nested):
    tagger = Tagger.from_bytes(nested.with_rules({"WORD": ["Bank"]}).to_bytes())
    assert named(tagger.extract(DEEP)) == [FRIENDS, BANK, ("Bank", "WORD"), ("Oslo", "LOC")]
    crossing = nested.with_rules({"WORD": ["the Bank"]})
    assert named(crossing.extract(DEEP)) == [FRIENDS, ("the Bank", "WORD"), ("Oslo", "LOC")]


def test_markup_parts_spans_at_every_depth(nested):
    found = nested.extract("We called the Bank of <b>New York</b> today .")
    assert named(found) == [("Bank of", "ORG"), ("New York", "ORG"), ("New York", "LOC")]


def test_redaction_reaches_into_a_span_that_is_kept(nested):
    text = "They like the Bob Stone Foundation . We saw Dr Dinah there ."
    assert (
        nested.redact(text, types="PER") == "They like the [PER] Foundation . We saw [PER] there ."
    )
    assert nested.redact(text, types="TITLE") == text.replace("Dr", "[TITLE]")
    assert nested.redact(text) == "They like the [ORG] . We saw [PER] there ."
    assert nested.with_types("LOC").redact(DEEP) == DEEP.replace("Oslo", "[LOC]")


def test_an_annotated_document_keeps_them(nested):
    documents = [pickle.loads(pickle.dumps(x)) for x in nested.annotate_many(TEXTS)]
    assert [x.entities for x in documents] == [x.entities for x in TEXTS]
    documents[1].entities = [*documents[1].entities, (0, 2, "PER")]
    assert documents[1][0][0].tag == "B-PER" and len(documents[1].entities) == 3
    assert Tagger.train(documents).evaluate(OTHERS).inner_recall == 1


def test_errors_show_the_spans_around_them(nested):
    gold = [parsed("We called the [ORG [X Bank] of Oslo] today .")]
    report, judgement = nested.evaluate(gold), review.judge(nested.models, gold, DecodingOptions())
    assert (report.precision, report.recall, report.inner_recall) == (0.5, 0.5, 0)
    assert [x.kind for x in judgement.mistakes] == ["missed", "spurious"]
    page = re.sub(r"</?bdi>| <small>.*?</small>", "", errors_page(judgement, report, "gold"))
    assert '<mark class="other"><mark class="gold">Bank</mark> of Oslo</mark>' in page
    assert '<mark class="other">Bank of <mark class="found">Oslo</mark></mark>' in page


def test_the_page_of_an_explanation(nested):
    page = html_page(explain_text(nested, DEEP))
    marked = re.sub(r'</?bdi>| <small>.*?</small>| class="found"', "", page)
    assert "<mark>Friends of the <mark>Bank of <mark>Oslo</mark></mark></mark> again" in marked


def test_spacy_has_them_in_a_span_group(nested):
    nlp = pytest.importorskip("spacy").blank("en")
    from chaintag.spacy import Component

    component = Component()
    component.tagger = nested
    doc, empty = component.pipe([nlp(DEEP), nlp("We called today .")])
    assert [(x.text, x.label_) for x in doc.ents] == [FRIENDS]
    assert [(x.text, x.label_) for x in doc.spans["sc"]] == [FRIENDS, BANK, ("Oslo", "LOC")]
    assert list(empty.spans["sc"]) == [] and "TITLE" in component.labels


def test_every_layer_of_spans_is_extracted():
    def sentence(pairs):
        words, tags = zip(*pairs, strict=True)
        big = ["B-BIG" if x in ("New", "Oslo") else "O" for x in words]
        return Sentence(words, columns={"size": big, "ner": tags, "copy": tags})

    tagger = Tagger.train(map(sentence, toy.entities()), layers=["size", "ner", "copy"])
    text = "Alice went to New York."
    assert named(tagger.extract(text)) == [("Alice", "PER"), ("New York", "LOC"), ("New", "BIG")]
    assert [x.label for x in tagger.entities(["Bob", "left", "Oslo"])] == ["PER", "BIG", "LOC"]
    assert named(tagger.extract(text, types="per")) == [("Alice", "PER")]
    assert tagger.redact(text, types="PER") == "[PER] went to New York."
    assert tagger.redact(text) == "[PER] went to [LOC]."
    gold = [Document(text, [(0, 5, "PER"), (14, 22, "LOC"), (14, 17, "BIG")])]
    report = tagger.evaluate(gold)
    assert (report.f1, report.inner_recall, list(report.layers)) == (1, 1, ["size+ner+copy"])
    assert not tagger.mistakes(gold)
    for name in "per", "BIG":
        report = tagger.evaluate(gold, types=name)
        assert (report.f1, list(report.per_span)) == (1, [name.upper()])
    report = tagger.evaluate([Document(text, [(0, 5, "PER")])])
    assert (report.recall, report.precision) == (1, 1 / 3)
    assert {"BIG", "LOC"} <= {*report.absent_types}
