"""Lists of names, and going on from a model."""

import json
import random
from pathlib import Path

import pytest
import toy
from numpy.testing import assert_allclose, assert_array_equal

from chaintag import CorpusError, Document, Sentence, Tagger
from chaintag.data import Batch
from chaintag.data.batch import Needs
from chaintag.features.gazetteer import Gazetteer, keys_of
from chaintag.models.gazetteers import read_gazetteers

GENERATOR = random.Random(0)
WORDS = ["".join(GENERATOR.choices("bdgkaeiou", k=7)) for _ in range(1200)]
NAMES = WORDS[::2]
WORDS_TO_TAG = ["Mad", "Hatter", "left", "Oslo", "."]


def places(gazetteer, sentence):
    found = gazetteer.places(Batch.of([sentence.split()], 1, Needs()))
    return "".join("?.SBIE"[n] for n in found)


@pytest.mark.parametrize(
    ("names", "sentence", "expected"),
    [
        (
            ["New York", "New York Times", "York"],
            "the NEW york times , New York York New",
            ".BIE.BES.",
        ),
        (["H&M", "Levi’s", "Café 21"], "H & M H&M Levi 's Cafe\u0301 21 Café 22", "BIESBEBE.."),
        (["Into", "東京都"], "in to into 東 京都 東京", "..SBE."),
        (["a " * 50 + "b"], "a " * 51 + "b", "." + "B" + "I" * 49 + "E"),
    ],
)
def test_the_longest_name_matches_however_it_is_split(names, sentence, expected):
    assert places(Gazetteer(keys_of(names)), sentence) == expected


def test_patterns_bring_their_labels(write):
    patterns = [
        {"label": "A", "pattern": [{"LOWER": {"IN": ["x", "y"]}}, {"orth": "z", "OP": "?"}]},
        {"label": "B", "pattern": "p q"},
    ]
    path = write("a.jsonl", "\n".join(map(json.dumps, patterns)))
    lists = read_gazetteers(path)
    assert [places(lists[x], "x y z p q") for x in "AB"] == ["SBE..", "...BE"]
    assert len(read_gazetteers({"B": path})["B"]) == 1
    with pytest.raises(ValueError, match="other labels: A, B"):
        read_gazetteers({"C": path})
    with pytest.raises(CorpusError, match="line 1: .*does not spell a word"):
        read_gazetteers(write("b", '{"label": "A", "pattern": [{"LIKE_NUM": true}]}'))
    with pytest.raises(ValueError, match="is empty"):
        read_gazetteers({"A": [" "]})


def seen(words):
    """Only the list tells the names apart, except after "Mr"."""
    tagged = [[("we", "O"), ("saw", "O"), (x, "B-X" if x in NAMES else "O")] for x in words]
    return tagged + [[("Mr", "O"), (x[::-1], "B-X")] for x in words[:40]]


def test_a_list_is_evidence_and_is_saved(run, write, tmp_path):
    write("names.txt", "\r\n".join(NAMES))
    write("a.conll", "\n".join("".join(f"{x} {y}\n" for x, y in s) for s in seen(WORDS[:400])))
    said = run("train", "a.conll", "-o", "m", "--gazetteer", "X=names.txt", errors=True)
    assert "List X: 600 names, which cover 200 of the words" in said
    (tmp_path / "names.txt").unlink()
    tagger = Tagger.load(tmp_path / "m")
    assert tagger.evaluate(seen(WORDS[400:])).f1 > 0.95
    assert Tagger.train(seen(WORDS[:400])).evaluate(seen(WORDS[400:])).f1 < 0.7
    assert Tagger.train(seen(WORDS[400:440]), base=tagger).evaluate(seen(WORDS[440:])).f1 > 0.95


def test_a_list_of_only_the_corpuss_names_is_not_leant_on():
    corpus = [[("we", "O"), ("saw", "O"), (x.title(), "B-X")] for x in WORDS[:200]]
    corpus += [[("we", "O"), ("saw", "O"), (x.title(), "O")] for x in WORDS[200:260]]
    tagger = Tagger.train(corpus, gazetteers={"X": WORDS[:200]})
    new = [[("we", "O"), ("saw", "O"), (x.title(), "B-X")] for x in WORDS[600:]]
    assert tagger.evaluate(new).recall > 0.8


def test_an_hmm_that_goes_on_has_the_counts_of_both():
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
def test_a_first_version_can_be_gone_on_from(base):
    first = Tagger.named(base)
    known = first.tag(["The", "dog", "can", "walk", "."])
    new = [[*known[:2], ("lol", "NEW"), known[-1]], [("lol", "NEW"), *known]] * 10
    tagger = Tagger.from_bytes(Tagger.train(new, base=base).to_bytes())
    assert tagger.layers == first.layers[:1] and tagger.tag(["lol", "The", "cat"])[0][1] == "NEW"
    words = ["They", "see", "a", "garden", "slowly", "!"]
    assert tagger.tag(words) == first.tag(words)


def test_a_base_with_other_tags_lends_only_its_splitter():
    tagger = Tagger.train(toy.entities(), base=Tagger.pretrained())
    assert tagger.tagset == Tagger.train(toy.entities()).tagset
    assert tagger.split("They can't go.") == Tagger.pretrained().split("They can't go.")
    assert tagger.describe()["corpus"]["unused_base_layers"] == ["upos"]


def test_what_cannot_go_on_says_why():
    corpus = [Sentence(*zip(*x, strict=True)) for x in toy.parts_of_speech()]
    with pytest.raises(ValueError, match="kind hmm cannot go on from the crf"):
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


def test_corrections_without_spans_and_types_in_another_case_go_on_from_the_base():
    base = Tagger.train(toy.entities())
    for corrections in ([[("Dinah", "O"), ("left", "O")]] * 9, [Document("Dinah left")] * 9):
        tagger = Tagger.train(corrections, base=base, epochs=40)
        assert tagger.tagset == base.tagset and tagger.entities(["Dinah", "left"]) == []
    assert Tagger.train([[("Bob", "B-per"), ("left", "O")]], base=base).tagset == base.tagset
    bare = [[("Bob", "PER"), ("left", "O")]]
    with pytest.raises(ValueError, match="`scheme=` IO"):
        Tagger.train(bare, base=base)
    assert Tagger.train(bare, base=base, scheme="IO").tagset == base.tagset


def test_names_do_not_go_on_from_chunks():
    base = Tagger.train([[("He", "B-NP"), ("left", "B-VP"), (".", "O"), ("Bob", "B-NP")]] * 5)
    assert "B-NP" not in Tagger.train(toy.entities(), base=base).tagset


@pytest.mark.parametrize("content", ['"Oslo"\n"Rio, RJ"\n', "Oslo;;\nRio, RJ;;\n", "Oslo\nRio, RJ"])
def test_a_list_as_a_spreadsheet_saves_it(write, content):
    assert places(read_gazetteers(write("a.csv", content))["a"], "Oslo Rio , RJ") == "SBIE"
    with pytest.raises(CorpusError, match="has columns"):
        read_gazetteers(write("a.csv", "Oslo,NO\nRio,BR\n"))
