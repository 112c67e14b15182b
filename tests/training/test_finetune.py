"""Fine-tuning a base."""

import random
from pathlib import Path

import pytest
import toy
from numpy.testing import assert_allclose, assert_array_equal

from chaintag import Document, Sentence, Tagger
from chaintag.cli.summary import training_summary

GENERATOR = random.Random(0)
WORDS = ["".join(GENERATOR.choices("bdgkaeiou", k=7)) for _ in range(1200)]
WORDS_TO_TAG = ["Mad", "Hatter", "left", "Oslo", "."]


def test_a_fine_tuned_hmm_has_the_counts_of_both():
    first = toy.parts_of_speech(60)
    second = [*toy.parts_of_speech(30, 1), [("Oh", "INTJ"), ("!", "PUNCT")]]
    both = Tagger.train(first + second, kind="hmm")
    continued = Tagger.train(second, base=Tagger.train(first, kind="hmm"))
    assert (continued.kind, continued.tagset) == ("hmm", both.tagset)
    words = ["Oh", "They", "can", "zork"]
    scaled = [x.chain([words]) for x in (continued, both)]
    temperatures = [x.describe()["layers"]["tag"]["temperature"] for x in (continued, both)]
    gaps = [
        t * (x.path_score([0, 1, 2, 3]) - x.viterbi()[1])
        for x, t in zip(scaled, temperatures, strict=True)
    ]
    assert_allclose(*gaps, rtol=1e-3)


@pytest.mark.parametrize("scheme", ["IOB2", "IOBES"])
def test_a_crf_gains_a_type_and_keeps_those_that_the_new_corpus_does_not_mark(tmp_path, scheme):
    base = Tagger.train(toy.entities(scheme=scheme))
    base.save(tmp_path / "base")
    days = ["Monday", "Friday", "Sunday"]
    new = [
        [*((x, "O") for x, _ in s[:-1]), (days[n % 3], "B-DAY")]
        for n, s in enumerate(toy.entities(40, 1))
    ]
    before = base.marginals(WORDS_TO_TAG)
    tagger = Tagger.from_bytes(Tagger.train(new, base=tmp_path / "base").to_bytes())
    found = tagger.entities([*WORDS_TO_TAG[:-1], "Friday"])
    assert [x[:3] for x in found] == [("PER", 0, 2), ("LOC", 3, 4), ("DAY", 4, 5)]
    assert tagger.scheme == scheme
    Tagger.train(new, base=base)
    assert_array_equal(base.marginals(WORDS_TO_TAG), before)


@pytest.mark.parametrize(
    "base", ["en", Path(__file__).parents[1] / "saved" / "v1-crf-xpos.chaintag"]
)
def test_a_first_version_can_be_fine_tuned(base):
    first = Tagger.named(base)
    known = first.tag(["The", "dog", "can", "walk", "."])
    new = [[*known[:2], ("lol", "NEW"), known[-1]], [("lol", "NEW"), *known]] * 10
    tagger = Tagger.from_bytes(Tagger.train(new, base=base).to_bytes())
    assert tagger.layers == first.layers[:1] and tagger.tag(["lol", "The", "cat"])[0][1] == "NEW"
    words = ["They", "see", "a", "garden", "slowly", "!"]
    assert tagger.tag(words) == first.tag(words)


def test_a_base_with_other_tags_lends_only_its_tokenizer():
    tagger = Tagger.train(toy.entities(), base=Tagger.pretrained())
    assert tagger.tagset == Tagger.train(toy.entities()).tagset
    assert tagger.split("They can't go.") == Tagger.pretrained().split("They can't go.")
    assert tagger.describe()["corpus"]["unused_base_layers"] == ["upos"]


def test_what_cannot_be_fine_tuned_says_why():
    corpus = [Sentence(*zip(*x, strict=True)) for x in toy.parts_of_speech()]
    with pytest.raises(ValueError, match="kind hmm cannot fine-tune the crf"):
        Tagger.train(corpus, base="en", kind="hmm")
    columned = [Sentence(x.words, x.tags, columns={"low": x.words}) for x in corpus]
    with pytest.raises(ValueError, match="reads low"):
        Tagger.train(corpus, base=Tagger.train(columned, features="low"))
    with pytest.raises(TypeError, match="no option `gazetteers=`"):
        Tagger.train(corpus, kind="hmm", gazetteers={"X": ["a"]})


def test_a_few_examples_of_a_new_type_do_not_claim_other_names():
    frames = [("met", "B-PER"), ("left", "B-LOC"), ("saw", "B-PER"), ("saw", "B-LOC"), ("saw", "O")]

    def sentences(words):
        return [
            [("we", "O"), (frames[n % 5][0], "O"), (x.title(), frames[n % 5][1])]
            for n, x in enumerate(words)
        ]

    base = Tagger.train(sentences(WORDS[:800]))
    tagger = Tagger.train([[("my", "O"), ("Seat", "B-CAR"), ("runs", "O")]], base=base)
    assert sum("B-CAR" in x for x in tagger.predict(toy.words_of(sentences(WORDS[800:])))) < 20
    facts = [x.describe()["layers"]["tag"] for x in (base, tagger)]
    assert facts[0]["temperature"] == facts[1]["temperature"]


def test_corrections_without_spans_and_types_in_another_case_fine_tune_the_base():
    base = Tagger.train(toy.entities())
    for corrections in ([[("Dinah", "O"), ("left", "O")]] * 9, [Document("Dinah left")] * 9):
        tagger = Tagger.train(corrections, base=base, epochs=40)
        assert tagger.tagset == base.tagset and tagger.entities(["Dinah", "left"]) == []
    assert Tagger.train([[("Bob", "B-per"), ("left", "O")]], base=base).tagset == base.tagset
    bare = [[("Bob", "PER"), ("left", "O")]]
    with pytest.raises(ValueError, match="`scheme=` IO"):
        Tagger.train(bare, base=base)
    assert Tagger.train(bare, base=base, scheme="IO").tagset == base.tagset


def test_names_do_not_start_from_chunks():
    base = Tagger.train([[("He", "B-NP"), ("left", "B-VP"), (".", "O"), ("Bob", "B-NP")]] * 5)
    assert "B-NP" not in Tagger.train(toy.entities(), base=base).tagset


DATES = Path(__file__).parents[1] / "cases" / "dates.jsonl"


def summary_of(tagger):
    return list(training_summary(tagger.describe(), ["jsonl"]))


def test_the_summary_names_the_types_that_are_lost():
    summary = summary_of(Tagger.train(DATES, base="en"))
    assert "Layers of the base that are not in this model: upos, xpos, feats, lemma" in summary
    assert "Types of the base that this model has: DATE" in summary
    (lost,) = (x for x in summary if x.startswith("Types of the base that it does not find: "))
    assert "LOC, MONEY, NORP, ORG, PER" in lost


def test_the_english_model_itself_lends_every_type():
    tagger = Tagger.train(DATES, base=Tagger.pretrained("en", "ner"))
    assert "does not find" not in "".join(summary_of(tagger)) and tagger.describe()["rules"]
    found = tagger.extract("John Baker flew to London on July 17.")
    assert [x.label for x in found] == ["PER", "LOC", "DATE"]
