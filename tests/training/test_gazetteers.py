"""Gazetteers are read in any form, matched, and used as features."""

import json
import random

import pytest

from chaintag import CorpusError, Tagger
from chaintag.data import Batch
from chaintag.data.batch import Needs
from chaintag.features.gazetteer import Gazetteer, keys_of
from chaintag.training.gazetteers import read_gazetteers

GENERATOR = random.Random(0)
WORDS = ["".join(GENERATOR.choices("bdgkaeiou", k=7)) for _ in range(1200)]
NAMES = WORDS[::2]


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


def test_a_gazetteer_is_a_feature_and_is_saved(run, write, tmp_path):
    write("names.txt", "\r\n".join(NAMES))
    write("a.conll", "\n".join("".join(f"{x} {y}\n" for x, y in s) for s in seen(WORDS[:400])))
    said = run("train", "a.conll", "-o", "m", "--gazetteer", "X=names.txt", errors=True)
    assert "X: 600 names, which cover 200 of the words" in said
    (tmp_path / "names.txt").unlink()
    tagger = Tagger.load(tmp_path / "m")
    assert tagger.evaluate(seen(WORDS[400:])).f1 > 0.95
    assert Tagger.train(seen(WORDS[:400])).evaluate(seen(WORDS[400:])).f1 < 0.7
    assert Tagger.train(seen(WORDS[400:440]), base=tagger).evaluate(seen(WORDS[440:])).f1 > 0.95


def test_a_gazetteer_of_only_the_corpuss_names_is_not_leant_on():
    corpus = [[("we", "O"), ("saw", "O"), (x.title(), "B-X")] for x in WORDS[:200]]
    corpus += [[("we", "O"), ("saw", "O"), (x.title(), "O")] for x in WORDS[200:260]]
    tagger = Tagger.train(corpus, gazetteers={"X": WORDS[:200]})
    new = [[("we", "O"), ("saw", "O"), (x.title(), "B-X")] for x in WORDS[600:]]
    assert tagger.evaluate(new).recall > 0.8


@pytest.mark.parametrize("content", ['"Oslo"\n"Rio, RJ"\n', "Oslo;;\nRio, RJ;;\n", "Oslo\nRio, RJ"])
def test_a_gazetteer_as_a_spreadsheet_saves_it(write, content):
    assert places(read_gazetteers(write("a.csv", content))["a"], "Oslo Rio , RJ") == "SBIE"
    with pytest.raises(CorpusError, match="has columns"):
        read_gazetteers(write("a.csv", "Oslo,NO\nRio,BR\n"))
