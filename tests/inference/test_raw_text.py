"""Markup and stand-ins through every entry point, and batches that run ahead in threads."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from pathlib import Path

import pytest
import toy

from chaintag import Document, Tagger
from chaintag.inference import documents

ENGLISH = Tagger.pretrained("en", ["upos", "lemma", "ner"]).with_types(["PER", "LOC", "ORG"])
LINES = (Path(__file__).parents[1] / "cases/text.jsonl").read_text(encoding="utf-8").splitlines()
CASES = list(map(json.loads, LINES))
TEXTS = [f"<p>{text} It&#39;s in Oslo.</p>" for text, _ in toy.marked_texts(200)]


def found_in(tagger, text, **options):
    return [[x.text, x.label] for x in tagger.extract(text, **options)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["text"])
def test_the_cases(case):
    document = ENGLISH.annotate(case["text"])
    sentences = [document.text[x[0].start : x[-1].end] for x in document]
    assert {*case.get("has_tokens", ())} <= {x.text for tokens in document for x in tokens}
    assert sentences == case.get("sentences", sentences)
    assert "has_lemma" not in case or case["has_lemma"] in document.column("lemma")
    if "entities" in case:
        assert found_in(ENGLISH, case["text"]) == case["entities"]
        assert [[document.text[a:b], x] for a, b, x in document.entities] == case["entities"]


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("We didn´t see Sarah`s ofﬁce at AT&amp;T.", "We didn't see Sarah's office at AT&T."),
        ("Shef&shy;field is in Eng&shy;land.", "Sheffield is in England."),
        ('<p class="a">Tickets go to <x-y z="1">Bob</x-y>.</p>', "Tickets go to Bob."),
    ],
)
def test_words_get_the_tags_of_the_plain_text(written, plain):
    tokens = [x for x in ENGLISH.annotate(written)[0] if x.text[0] != "<"]
    assert [x.columns for x in tokens] == [x.columns for x in ENGLISH.annotate(plain)[0]]
    assert all(x.text == written[x.start : x.end] for x in tokens)


def test_sentences_of_raw_text_are_read_as_the_text_is():
    document = ENGLISH.annotate("<p>Procter &amp; Gamble ﬁled it.</p>")
    (again,) = ENGLISH.tag_corpus(document.sentences)
    assert again.words[2] == "&amp;" and again.columns == document.sentences[0].columns
    assert again.columns["upos"][:3] == ["PUNCT", "PROPN", "CCONJ"]


def test_given_words_are_read_as_they_are():
    lemmas = Tagger.pretrained("en", "lemma").predict([["AT&amp;T", "ofﬁce"]])
    assert "&amp;" in lemmas[0][0] and lemmas[0][1] == "ofﬁce"


def test_training_reads_a_stand_in_as_tagging_does():
    tagger = Tagger.train([Document("Ask B&amp;Q now", [(4, 11, "ORG")])] * 20)
    assert "&" in tagger.commonest_words()["I-ORG"]
    assert found_in(tagger, "Ask B&Q now") == [["B&Q", "ORG"]]


def test_a_reference_to_a_space_shifts_nothing_that_is_learnt():
    text = "Anna Keller went to the shop in Paris. It was shut."
    documents = list(ENGLISH.annotate_many([text.replace(" the", "&nbsp;the")] * 30))
    tagger = Tagger.train(documents, layers="ner")
    assert tagger.split(text) == ENGLISH.split(text)
    assert found_in(tagger, text) == [["Anna Keller", "PER"], ["Paris", "LOC"]]


@pytest.mark.parametrize("threshold", [None, 0.2])
def test_a_tag_is_in_no_entity(threshold):
    found = found_in(ENGLISH, "We met <b>Robert</b> <i>Hale</i> in Paris.", threshold=threshold)
    assert found[-1] == ["Paris", "LOC"] and not any("<" in text for text, _ in found)
    pairs = [("Ann", "B-name"), ("Lee", "I-name"), ("Dogs", "B-title"), ("bark", "I-title")]
    without_outside, text = Tagger.train([pairs] * 20), "Ann Lee <i>Dogs</i> bark"
    expected = [["Ann Lee", "name"], ["Dogs", "title"], ["bark", "title"]]
    assert found_in(without_outside, text, threshold=threshold) == expected
    assert [[text[a:b], x] for a, b, x in without_outside.annotate(text).entities] == expected


def test_an_entity_keeps_its_words_and_its_probability_across_tags():
    (whole,) = ENGLISH.extract("We visited New York City.")
    text = "We visited New <em>York</em> City."
    parts = [(x.text, x.label, x.probability) for x in ENGLISH.extract(text)]
    assert parts == [(word, "LOC", whole.probability) for word in ("New", "York", "City")]
    (tokens,) = Tagger.pretrained("en", "ner").annotate(text)
    assert [x.tag for x in tokens[2:7]] == ["B-LOC", "O", "B-LOC", "O", "B-LOC"]
    assert min(x.confidence for x in tokens) > 0.8


def test_a_model_that_learnt_tags_inside_spans_finds_their_words():
    tagger = Tagger.train([Document("Ask Jo <b>Lee</b> now", [(4, 17, "N")])] * 20)
    assert found_in(tagger, "Ask Jo <b>Lee</b> now") == [["Jo", "N"], ["Lee", "N"]]


@pytest.mark.parametrize(("size", "threads"), [(10**6, 1), (300, 1), (300, 2), (1, 5)])
def test_neither_the_batch_nor_the_threads_change_an_answer(size, threads, monkeypatch):
    monkeypatch.setattr(documents, "_CHARACTERS_AT_A_TIME", size)
    fresh = Tagger.from_bytes(ENGLISH.to_bytes())
    assert list(fresh.annotate_many(TEXTS, threads=threads)) == list(map(ENGLISH.annotate, TEXTS))
    assert list(fresh.extract_many(TEXTS, threads=threads)) == list(map(ENGLISH.extract, TEXTS))


def test_one_tagger_serves_many_threads():
    fresh = Tagger.from_bytes(ENGLISH.to_bytes())
    texts = [" ".join(f"{text} w{n}k{k}" for text in TEXTS[:40]) for n in range(8) for k in (1, 2)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(fresh.annotate, texts)) == list(map(ENGLISH.annotate, texts))


@pytest.mark.parametrize("threads", [1, 3])
def test_a_stream_is_read_only_a_few_batches_ahead(threads, monkeypatch):
    monkeypatch.setattr(documents, "_CHARACTERS_AT_A_TIME", 1)
    numbers = count()
    found = ENGLISH.annotate_many(map(str, numbers), threads=threads)
    assert [x.text for x in islice(found, 3)] == ["0", "1", "2"] and next(
        numbers
    ) <= 3 + 2 * threads


@pytest.mark.parametrize("threads", [1, 3])
def test_the_results_before_a_bad_item_come_first(threads, monkeypatch):
    monkeypatch.setattr(documents, "_CHARACTERS_AT_A_TIME", 1)
    found = ENGLISH.extract_many(["Paris is big."] * 5 + [None], threads=threads)
    assert len(list(islice(found, 5))) == 5
    with pytest.raises(TypeError, match="item 5"):
        next(found)


def test_no_tagging_of_the_chain_has_a_tag_of_html_in_an_entity():
    tagger = Tagger.pretrained("en", "ner")
    sentence = tagger.annotate("Anna <b>Keller</b> left.").sentences[0]
    taggings = [*tagger.sample(sentence, 40, seed=1), *(x for x, _ in tagger.nbest(sentence, 20))]
    assert {(x[1], x[3]) for x in taggings} == {("O", "O")}
    assert tagger.marginals(sentence)[[1, 3], tagger.tagset.index("O")] == pytest.approx(1)
    for tags, log_prob in tagger.nbest(sentence, 3):
        assert tagger.log_prob(sentence, tags) == pytest.approx(log_prob, abs=1e-4)


def test_a_model_with_no_outside_tag_gives_markup_a_legal_tag():
    tagger = Tagger.train([[("Anna", "B-PER"), ("Keller", "I-PER"), ("Oslo", "B-LOC")]] * 5)
    tags = tagger.annotate("Anna <b>Keller</b> Oslo").column("tag")
    assert (tags[0], tags[2], tags[4]) == ("B-PER", "I-PER", "B-LOC") and tags[1].endswith("PER")
