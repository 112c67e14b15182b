"""HTML, Markdown, stand-ins for characters, and stops that a missing space or a title hides."""

import html
import json
from pathlib import Path

import pytest
import toy

from chaintag import Tagger

LINES = (Path(__file__).parents[1] / "cases/text.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [x for x in map(json.loads, LINES) if "has_tokens" in x or "sentences" in x]
ENGLISH = Tagger.pretrained("en")


@pytest.fixture(scope="module", params=["english", "rules", "learnt"])
def model(request, tmp_path_factory):
    corpus = toy.parts_of_speech()
    if request.param == "learnt":
        corpus = tmp_path_factory.mktemp("corpus") / "toy.conllu"
        corpus.write_text(toy.treebank(toy.parts_of_speech()), "utf-8")
    return ENGLISH if request.param == "english" else Tagger.train(corpus, kind="hmm")


def split(tagger, text):
    return ["|".join(text[a:b] for a, b in spans) for spans in tagger.split(text)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["text"])
def test_the_cases(case):
    text, sentences = case["text"], ENGLISH.split(case["text"])
    assert {text[a:b] for spans in sentences for a, b in spans} >= {*case.get("has_tokens", ())}
    if "sentences" in case:
        assert [text[spans[0][0] : spans[-1][1]] for spans in sentences] == case["sentences"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the dog<br /><br />the cat", ["the|dog|<br />|<br />", "the|cat"]),
        ("<P>the dog</P><p class=x>the cat</p>", ["<P>|the|dog|</P>", "<p class=x>|the|cat|</p>"]),
        ('the<a href="x > y">dog</a>barks', ['the|<a href="x > y">|dog|</a>|barks']),
        ("<br>the <!-- <b>old</b> --> dog", ["<br>|the|<!-- <b>old</b> -->|dog"]),
        ("the dog\n\n<hr>\n\n</i>the cat <b>", ["the|dog", "<hr>", "</i>|the|cat|<b>"]),
        ("<td nowrap>the<o:p>dog</o:p>", ["<td nowrap>|the|<o:p>|dog|</o:p>"]),
        ('<a href="x"class="y">dog', ['<a href="x"class="y">|dog']),
        ("<td></td>", ["<td>|</td>"]),
        ("the&nbsp;dog&#32;barks", ["the|dog|barks"]),
        ("the _big dog_ and ~~the~~ __cat__", ["the|_|big|dog|_|and|~~|the|~~|__|cat|__"]),
        ("*[dog](https://example.org/d)*", ["*|[|dog|]|(|https://example.org/d|)|*"]),
        (">the |dog|cat|", [">|the|||dog|||cat||"]),
        ("the dog?The cat", ["the|dog|?", "The|cat"]),
    ],
)
def test_every_model_parts_markup_from_words(model, text, expected):
    assert split(model, text) == expected


@pytest.mark.parametrize(
    "text", ["if a<b and c>d", "to <Ann Lee>", "for i<n and j=0 do x>1", "see <ann@example.org>"]
)
def test_other_angle_brackets_are_no_tags(text):
    tokens = split(ENGLISH, text)[0].split("|")
    assert not [x for x in tokens if " " in x or (x[0], x[-1]) == ("<", ">")]


def test_an_inline_tag_has_no_say_in_where_a_sentence_ends():
    assert split(ENGLISH, "<b>It rained.</b> <i>We left</i>, said Dr.<b> Lee</b>.") == [
        "<b>|It|rained|.|</b>",
        "<i>|We|left|</i>|,|said|Dr.|<b>|Lee|</b>|.",
    ]


@pytest.mark.parametrize("quote", ["&#39;", "&#x27;", "&apos;", "&rsquo;", "´", "`", "ʼ"])
def test_a_stand_in_is_split_as_its_character(model, quote):
    plain = "We didn't see \"AT&T\" at Sarah's. It was < 5 m away."
    text = html.escape(plain).replace("&#x27;", quote)
    found = [html.unescape(x.replace(quote, "'")) for x in split(model, text)]
    expected = split(model, plain.replace("'", "’") if quote == "&rsquo;" else plain)
    assert found == [x.replace("’", "'") for x in expected]


@pytest.mark.parametrize(
    "text",
    [
        "At 5 a.m. Mrs. Lee left.",
        "It says so in Gen. 1:3 and in Rom. 12:9 too.",
        "The rule (see Sec. 4) is old.",
        "Open Yahoo!Mail or example.org/a?Name=b now.",
    ],
)
def test_these_are_one_sentence(text):
    assert len(ENGLISH.split(text)) == 1


def test_a_shape_takes_in_its_vowel_signs(model):
    assert split(model, "https://example.org/हिन्दी") == ["https://example.org/हिन्दी"]


@pytest.mark.parametrize(
    "text", ["I asked Matt. 5:30 pm is fine.", "(I love Paris. 5 stars.)", "To Italy. 3:1 it was."]
)
def test_a_name_before_a_number_is_no_abbreviation(text):
    assert "|".join(split(ENGLISH, text)).split("|").count(".") == 2


@pytest.mark.parametrize("word", ["._.", "*_*", "obj.__dict__"])
def test_other_stars_and_underscores_are_no_markdown(word):
    assert split(ENGLISH, word) == [word]


def test_words_that_keep_their_punctuation_lose_their_emphasis():
    pairs = [("Well,", "A"), ("the", "B"), ("dog", "A"), ("barks!", "B")]
    tagger = Tagger.train([pairs] * 30, kind="hmm", sentences=True)
    assert split(tagger, "Well, **the dog** barks!The end") == [
        "Well,|**|the|dog|**|barks!",
        "The|end",
    ]
