"""The same text gives the same tokens, whatever the cache, the batch, the order or the encoding."""

import random
import re
from dataclasses import replace
from unicodedata import normalize

import pytest
import toy

from chaintag import Tagger
from chaintag.tokenizer import shapes

PIECES = [
    *".,;:!?()[]\"'-/@#$%&*_=<>+~^`|\\…—–“”‘’«»€°•😀é≠한がñ。東",
    *"\u00ad\u200d\u200b\u2028\t\u0958\u212b\u2000\u0316",
    *" " * 8,
    *("\n", "\n", "\n\n", ". ", ". ", ", ", "- ", "# ", "1.", "To: ", "he said", "the dog"),
    *("www.", "NASA", "GOV", ".com", ".org", "http://", ".txt", "ann", "Mars", "The", "I", "I."),
    *("Mr.", "No.", "et al.", "e.g.", "in.", "cm.", "doin'", "'em", "n't", "'s", "café", "a", "B"),
    *("1", "12", "2020", "3.5", "km", "v1", "xD", ":)", "commit-", "tee"),
    *("<b>", "</b>", "<br />", '<a href="x y">', "<!--", "-->", "&amp;", "&#39;", "´", "ﬁ", "**"),
]


def made_up(n, seed):
    generator = random.Random(seed)
    return ["".join(generator.choices(PIECES, k=generator.randint(1, 14))) for _ in range(n)]


@pytest.fixture(scope="module", params=["english", "learnt", "rules", "white space"])
def model(request, tmp_path_factory):
    if request.param == "english":
        return Tagger.pretrained("en", ["upos", "ner"])
    corpus = toy.parts_of_speech()
    if request.param == "learnt":
        corpus = tmp_path_factory.mktemp("corpus") / "toy.conllu"
        corpus.write_text(toy.treebank(toy.parts_of_speech()), "utf-8")
    if request.param == "white space":
        corpus = [[("Well,", "INTJ"), *pairs] for pairs in corpus]
    return Tagger.train(corpus, kind="hmm")


def fresh(tagger):
    """The same model with an empty cache."""
    return Tagger(replace(tagger.models, tokenizer=replace(tagger.models.tokenizer)))


def places(sentences):
    return [[(token.start, token.end) for token in tokens] for tokens in sentences]


def test_an_address_in_capitals_is_whole_alone_and_in_a_batch(model):
    text = "Go to www.NASA.GOV/Mars today."
    alone = fresh(model).annotate(text)
    assert "www.NASA.GOV/Mars" in [token.text for token in alone[0]]
    _, in_batch = fresh(model).annotate_many(["Mail ann@example.org.", text])
    assert places(in_batch) == places(alone)


def test_neither_the_cache_nor_the_batch_nor_the_order_has_a_say(model):
    texts, one_by_one = made_up(600, seed=0), fresh(model)
    expected = [one_by_one.split(text) for text in texts]
    warm = fresh(model)
    assert list(map(places, warm.annotate_many(texts[::-1]))) == expected[::-1]
    assert [warm.split(text) for text in texts] == expected
    assert [fresh(model).split(text) for text in texts[:40]] == expected[:40]


@pytest.mark.parametrize(
    ("before", "text"),
    [
        ("He said 'so", "I was doin' it"),
        ("See (", "ab. 12 of them"),
        ("queen", "Al I. Smith went"),
        ("a commit-\ntee", "a commit- \t\ntee"),
        ("The end", "Say no.\u200b"),
    ],
)
def test_a_text_has_no_say_in_its_neighbours(model, before, text):
    assert places(list(model.annotate_many([before, text, "12 more"]))[1]) == model.split(text)


def test_the_signs_of_a_shape_miss_none():
    pretokens = {x for text in made_up(3000, seed=1) for x in text.split()}
    for kind, _, signs, shape in (x for x in shapes.SHAPES if x.pattern):
        for pretoken in filter(shape.search, pretokens):
            shown = pretoken.rstrip(".,:")
            assert all(re.search(f"[{as_set(sign)}]", shown) for sign in signs), (kind, pretoken)


def as_set(sign):
    return re.sub(r"[][\\|~]", r"\\\g<0>", sign)


@pytest.mark.parametrize(
    "encoded",
    [
        lambda text: normalize("NFD", text),
        lambda text: normalize("NFC", text),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: normalize("NFD", text).replace("\n", "\r"),
    ],
    ids=["NFD", "NFC", "CRLF", "NFD and CR"],
)
def test_the_encoding_has_no_say(model, encoded):
    def tagged(texts):
        for sentences in model.annotate_many(texts):
            yield [
                [(normalize("NFC", "\n".join(x.text.splitlines())), x.columns) for x in tokens]
                for tokens in sentences
            ]

    texts = made_up(1000, seed=2)
    assert list(tagged(map(encoded, texts))) == list(tagged(texts))
