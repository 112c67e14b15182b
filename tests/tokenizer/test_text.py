import itertools
import pickle
import unicodedata

import numpy as np
import pytest
import toy
from hypothesis import given
from hypothesis import strategies as st

from chaintag import Document, Tagger, read_corpus
from chaintag._support.unicode import normalized
from chaintag.data.segmentation import words_at
from chaintag.formats import text as raw_text
from chaintag.formats.format import ReadOptions
from chaintag.formats.lines import open_lines
from chaintag.tokenizer.letters import letters_of

ENGLISH = Tagger.pretrained("en")
INVISIBLE = {0xFEFF: None, 0x200B: None}
BY_RULE = Tagger.train(toy.parts_of_speech(), kind="hmm")


def split(tagger, text):
    return [[token.text for token in sentence] for sentence in tagger.annotate(text)]


@pytest.mark.parametrize("tagger", [ENGLISH, BY_RULE])
@given(
    st.text(st.characters() | st.sampled_from(" \n\r.a-A1😀\u0301\u200d\ufeff\ud800"), max_size=60)
)
def test_tokens_cover_the_text_exactly(tagger, text):
    position = 0
    for sentence in tagger.annotate(text):
        assert sentence
        for token in sentence:
            assert not text[position : token.start].translate(INVISIBLE).strip()
            assert position <= token.start < token.end
            assert token.text == text[token.start : token.end] == token.text.strip()
            assert 0 < token.confidence <= 1
            position = token.end
    assert not text[position:].translate(INVISIBLE).strip()


@pytest.mark.parametrize("tagger", [ENGLISH, BY_RULE])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_only_a_blank_line_must_end_a_sentence(tagger, newline):
    text = "we saw the|dog and| |a cat".replace("|", newline)
    assert split(tagger, text) == [["we", "saw", "the", "dog", "and"], ["a", "cat"]]


@pytest.mark.parametrize("tagger", [ENGLISH, BY_RULE])
def test_decomposed_text_splits_alike(tagger):
    text = "The café is naïve. Émile said 한국어 and हिन्दी, too."
    decomposed = split(tagger, unicodedata.normalize("NFD", text))
    assert [[unicodedata.normalize("NFC", x) for x in s] for s in decomposed] == split(tagger, text)


def test_splitting_by_rule():
    assert split(BY_RULE, 'It\'s 3.5 km, e.g. here... "Why?" हिन्दी 👩\u200d🔬') == [
        ["It's", "3.5", "km", ",", "e.g.", "here", "..."],
        ['"', "Why", "?", '"'],
        ["हिन्दी", "👩\u200d🔬"],
    ]


@pytest.mark.parametrize("apostrophe", ["'", "’"])
def test_the_english_model(apostrophe):
    first, second = ENGLISH.annotate(f"They can{apostrophe}t fish here. Mr. Smith paid $3.50!")
    assert [token.tag for token in first] == ["PRON", "AUX", "PART", "VERB", "ADV", "PUNCT"]
    assert [token.text for token in second] == ["Mr.", "Smith", "paid", "$", "3.50", "!"]


def test_boundaries_are_learnt_and_saved(write):
    corpus = write("toy.conllu", toy.treebank(toy.parts_of_speech()))
    Tagger.train(corpus, kind="hmm").save(path := corpus.with_suffix(".model"))
    expected = [["We", "ca", "n't", "walk", "."], ["They", "see", "!"]]
    assert split(Tagger.load(path), "We can't walk. They see!") == expected


def test_words_that_hold_spaces_are_learnt(write):
    corpus = [
        [(w.replace("garden", "rose garden"), t) for w, t in s] for s in toy.parts_of_speech()
    ]
    tagger = Tagger.train(write("toy.conllu", toy.treebank(corpus)))
    assert split(tagger, "We see a rose\ngarden.") == [["We", "see", "a", "rose\ngarden", "."]]


def test_streaming_splits_as_the_whole_text_does(write, monkeypatch):
    text = "\n".join(" ".join(words) for words in toy.words_of(toy.parts_of_speech(300)))
    path = write("text", text)
    monkeypatch.setattr(raw_text, "_BLOCK_CHARACTERS", 200)
    monkeypatch.setattr(raw_text, "_CONTEXT_CHARACTERS", 400)
    with open_lines(path, None) as lines:
        assert [
            x.words
            for x in raw_text.TEXT.read(lines, ReadOptions(split=ENGLISH.models.tokenizer.split))
        ] == split(ENGLISH, text)
    assert [x.line for x in read_corpus(path, format="text")] == list(range(1, 301))


def test_an_endless_word_costs_the_tokenizer_one_letter():
    word = "ab.é" * 20_000
    assert len(letters_of(f"We saw {word} there")[0]) == len("Wesaw") + 1 + len("there")
    assert word in [token for tokens in split(ENGLISH, f"We saw {word} there") for token in tokens]
    assert len(letters_of("你好。" * 30_000)[0]) == 90_000


def test_only_an_endless_word_is_normalized_in_pieces():
    marks = "\u0301\u0316"
    assert normalized("NFC", "e" + marks * 100) == unicodedata.normalize("NFC", "e" + marks * 100)
    in_pieces = normalized("NFD", marks * 20_000)
    assert sorted(in_pieces) == sorted(marks * 20_000) and "\u0301" in in_pieces[:1024]


@pytest.mark.parametrize(
    ("corpus", "expected"),
    [
        ("Iraq 's well - known Gen. does n't @ me", "Iraq 's far - off Gen. is n't @ home , l'eau"),
        ("Iraq's well-known l' air does @me now", "Iraq's far-off Gen . isn't @home , l' eau"),
    ],
)
def test_rules_follow_the_corpus(corpus, expected):
    tagger = Tagger.train([[(word, "X") for word in corpus.split()]] * 3, kind="hmm")
    found = split(Tagger.from_bytes(tagger.to_bytes()), "Iraq's far-off Gen. isn't @home, l'eau")
    assert found == [expected.split()]


def test_rules_know_addresses_initials_and_scripts_without_spaces():
    assert split(BY_RULE, "Mr. J. Doe (a.b@c.org) saw https://x.org/a?b=1. 東京へ") == [
        ["Mr.", "J.", "Doe", "(", "a.b@c.org", ")", "saw", "https://x.org/a?b=1", "."],
        ["東", "京", "へ"],
    ]


@pytest.mark.parametrize("tagger", [ENGLISH, BY_RULE])
@given(
    st.lists(
        st.lists(st.sampled_from([*'\n\r .!"-2B😀', "No.", " I", "The ", "Mr."]), max_size=9).map(
            "".join
        ),
        max_size=5,
    )
)
def test_many_texts_give_what_each_does_alone(tagger, texts):
    assert list(tagger.annotate_many(texts)) == list(map(tagger.annotate, texts))


def test_many_texts_are_read_lazily_and_their_tokens_pickle():
    found = next(ENGLISH.annotate_many(itertools.repeat("We walk.")))
    ((token, *_),) = pickle.loads(pickle.dumps(found))
    assert (token[:4], token.columns) == (("We", 0, 2, "PRON"), {"upos": "PRON"})


@pytest.mark.parametrize("tagger", [ENGLISH, BY_RULE])
def test_a_subclass_of_str_is_text(tagger):
    text = "Alice isn't in New York."
    assert tagger.split(np.str_(text)) == tagger.split(text)
    assert tagger.annotate(np.str_(text)) == tagger.annotate(text)
    finder = Tagger.train([Document(np.str_(text), [(0, 5, np.str_("PER"))])] * 30)
    assert [x.text for x in finder.extract(np.str_(text))] == ["Alice"]


def test_an_unseen_character_leaves_no_space_at_the_edge_of_a_word():
    assert words_at("nhà \u00ad ở", [(0, 5), (6, 7)]) == ["nhà", "ở"]
