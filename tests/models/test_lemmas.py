"""Lemmas as a layer."""

import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chaintag import Sentence, Tagger
from chaintag.data.edits import Edit, Edits

GENERATOR = random.Random(0)
STEMS = ["".join(GENERATOR.choices("bdgklmaiou", k=5)) for _ in range(90)]


def sentences(stems):
    """A word in -ing is its own lemma after "the", and a verb's after "is"."""
    for stem in stems:
        for row in (
            [("The", "DET", "the"), (stem + "ing", "NOUN", stem + "ing"), ("went", "VERB", "go")],
            [("Ada", "PROPN", "Ada"), ("is", "AUX", "be"), (stem + "ing", "VERB", stem)],
            [(stem + "ies", "NOUN", stem + "y"), ("ge" + stem + "t", "VERB", stem + "en")],
        ):
            words, tags, lemmas = zip(*row, strict=True)
            yield Sentence(words, columns={"upos": tags, "lemma": lemmas})


SEEN, UNSEEN = list(sentences(STEMS[:70])), list(sentences(STEMS[70:]))
TAGGER = Tagger.train(SEEN, layers=["lemma", "upos"])
TEXT = st.text(st.sampled_from("abAB >\\$^ßİ"), min_size=1, max_size=6).filter(
    lambda x: x == x.strip()
)


@given(TEXT, TEXT)
def test_an_edit_makes_its_lemma_and_no_other_tag_does(word, lemma):
    edit = Edit.between(word, lemma)
    assert Edit.of_tag(edit.tag()) == edit
    lemmas = list(Edits(sorted({"same", "lower", edit.tag()}), {}).lemmas(word).values())
    assert lemmas.count(lemma) == 1 == lemmas.count(word)


def test_any_kind_has_lemmas_for_new_words(train):
    tagger = Tagger.from_bytes(train(SEEN, layers=["upos", "lemma"]).to_bytes())
    reports = tagger.evaluate(UNSEEN).layers
    assert reports["lemma"].word_accuracy >= min(reports["upos"].word_accuracy, 0.99)
    assert tagger.annotate("Ada went")[0][1].columns["lemma"] == "go"


@pytest.mark.parametrize("layers", ["lemma", ["lemma", "upos"]])
def test_lemmas_alone_or_loaded_alone(layers):
    whole = Tagger.train(SEEN, layers=layers)
    alone = Tagger.from_bytes(Tagger.from_bytes(whole.to_bytes(), "lemma").to_bytes())
    assert alone.layers == ["lemma"]
    assert alone.predict(UNSEEN) == [x.column("lemma") for x in UNSEEN]


def test_every_answer_is_a_lemma_and_no_misfit_is_ever_chosen():
    words = ["The", "s", "ies", "", "😀", "x" * 200, "Flies"]
    for decoder in ("viterbi", "max-marginal", "gibbs", "gibbs-sample", "naive"):
        found = TAGGER.predict([words], decoder=decoder)[0]
        assert found[1] == "s" and found[3:6] == words[3:6]
    taggings = TAGGER.nbest(["Flies"], 99)
    assert {x for (x,), _ in taggings} == {"Flies", "flies", "fly"}
    assert sum(math.exp(x) for _, x in taggings) == pytest.approx(1, abs=1e-5)
    assert TAGGER.log_prob(["Flies"], taggings[1][0]) == pytest.approx(taggings[1][1], abs=1e-5)
    assert TAGGER.log_prob(["Flies"], ["cat"]) == -np.inf
    assert TAGGER.tag(["went"]) == [("went", "go")]
    assert {x for (x,) in TAGGER.sample(["Flies"], 20, seed=0)} <= {"Flies", "flies", "fly"}


def test_scores_and_mistakes_compare_lemmas():
    gold = [
        Sentence(
            ["Ada", "went", "is"],
            columns={"lemma": ["Ada", "wend", None], "upos": ["PROPN", "VERB", "AUX"]},
        )
    ]
    report, (mistake,) = TAGGER.evaluate(gold), TAGGER.mistakes(gold)
    assert (report.word_accuracy, report.n_left_out) == (0.5, 1)
    assert (mistake.gold.label, mistake.predicted.label) == ("wend", "go")


def test_more_lemmas_than_the_limit_of_tags():
    words = [f"w{n}" for n in range(5000)]
    lemmas = ["".join(GENERATOR.choices("abcdefgh", k=9)) for _ in words]
    corpus = [Sentence(words[n::500], columns={"lemma": lemmas[n::500]}) for n in range(500)]
    assert Tagger.train(corpus, layers="lemma").evaluate(corpus).word_accuracy > 0.99


def test_lemmas_are_fine_tuned():
    new = [Sentence(["mice", "went"], columns={"upos": ["NOUN", "VERB"], "lemma": ["mouse", "go"]})]
    tagger = Tagger.train(new * 3, layers=["lemma", "upos"], base=TAGGER)
    assert tagger.evaluate(UNSEEN + new).word_accuracy == 1


def test_the_commands_fill_the_lemma_column(run, tmp_path):
    TAGGER.save(tmp_path / "m")
    assert "2\twent\tgo\tVERB\t" in run("tag", "-m", "m", "--to", "conllu", stdin="Ada went")
    assert " go " in run("explain", "-m", "m", "Ada went", "--html", "page.html")


def with_clitics(stems):
    """The tags of 's are the same for both of its lemmas."""
    for stem in stems:
        for lemma, after in (("have", [("the", "DET"), (stem, "NOUN")]), ("be", [("in", "ADP")])):
            rows = [("It", "PRON"), ("'s", "AUX"), (stem + "en", "VERB"), *after]
            words, tags = zip(*rows, strict=True)
            yield Sentence(words, columns={"upos": tags, "lemma": ["it", lemma, *words[2:]]})


def test_context_settles_a_lemma_that_the_tags_leave_open():
    tagger = Tagger.train([*SEEN, *with_clitics(STEMS[:40])], layers=["upos", "lemma"])
    fine_tuned = Tagger.train(SEEN, layers=["upos", "lemma"], base=tagger)
    test = list(with_clitics(STEMS[70:]))
    for own in (tagger, fine_tuned):
        found = Tagger.from_bytes(own.to_bytes(), "lemma").predict(test)
        assert [x[1] for x in found] == [x.column("lemma")[1] for x in test]
