from pathlib import Path

from chaintag import Tagger
from chaintag.cli.summary import training_summary

DATES = Path(__file__).parents[1] / "cases" / "dates.jsonl"


def summary_of(tagger):
    return list(training_summary(tagger.describe(), ["jsonl"]))


def test_the_summary_names_the_types_that_are_lost():
    summary = summary_of(Tagger.train(DATES, base="en"))
    assert "Layers of the base that are not in this model: upos, xpos, feats, lemma, ner" in summary
    assert "Types of the base that this model has: none" in summary
    assert "Types of the base that it does not find: LOC, ORG, PER" in summary


def test_a_type_is_added_and_the_others_are_kept():
    tagger = Tagger.train(DATES, base=Tagger.pretrained("en", "ner"))
    assert "Types of the base that this model has: LOC, ORG, PER" in summary_of(tagger)
    found = tagger.extract("John Baker flew to London on July 17.")
    assert [x.label for x in found] == ["PER", "LOC", "DATE"]
