"""A model cuts the words of raw text as its corpus did."""

import pickle
import random

import pytest
import toy

from chaintag import Tagger


def addresses():
    pick = random.Random(0).choice
    tags = ["B-number", "B-street", "I-street", "B-city", "B-country"]
    choices = ["Alder", "Oak"], ["Rd.,", "Lane,"], ["Leeds,", "York,"], ["UK"]
    return [list(zip([str(n), *map(pick, choices)], tags, strict=True)) for n in range(60)]


def words(tagger, text):
    return [[text[start:end] for start, end in spans] for spans in tagger.split(text)]


@pytest.mark.parametrize("base", [None, "en"])
def test_words_keep_their_punctuation_as_in_the_corpus(base):
    tagger = pickle.loads(pickle.dumps(Tagger.train(addresses(), base=base)))
    assert [x[:2] for x in tagger.extract("12 Oak Lane, York, UK")] == [
        *(("12", "number"), ("Oak Lane,", "street"), ("York,", "city"), ("UK", "country"))
    ]
    text = "3-5 (rear) St John's Rd., €9; can't. The end"
    assert words(tagger, text) == [text.split()]
    assert [[x.text for x in own] for own in tagger.annotate(text)] == words(tagger, text)


def test_a_mark_that_the_corpus_sets_apart_stays_apart():
    corpus = [[("#", "B-flat"), ("4,", "I-flat"), *x, (".", "O")] for x in addresses()]
    assert words(Tagger.train(corpus), "#7, Oak Lane, UK.") == [
        ["#", "7,", "Oak", "Lane,", "UK", "."]
    ]


def test_abbreviations_and_slips_keep_no_punctuation():
    flights = [[(x, "X") for x in ("fly", "to", "st.", "louis")]] * 30
    slips = [*toy.parts_of_speech(), *[[("well,", "INTJ")]] * 3]
    for corpus in (flights, slips):
        assert words(Tagger.train(corpus, kind="hmm"), "yes, go") == [["yes", ",", "go"]]


def test_a_corpus_that_sets_its_marks_apart_overrules_its_base():
    base = Tagger.train(addresses())
    tagger = Tagger.train(toy.entities(), base=base, sentences=True)
    assert words(tagger, "Bob left Oslo.") == [["Bob", "left", "Oslo", "."]]
