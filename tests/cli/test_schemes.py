"""What the commands make of span tags, and what they say of the corpus."""

import json
from pathlib import Path

import pytest

from chaintag import Tagger

FILES = Path(__file__).parents[1] / "cases" / "files"


@pytest.mark.parametrize(
    ("name", "options"), [("suffix_tags.conll", []), ("io_tags.conll", ["--scheme", "IO"])]
)
def test_other_schemes_give_spans(run, name, options):
    run("train", FILES / name, "-o", "model", *options)
    report = json.loads(run("evaluate", FILES / name, "-m", "model", "--json"))
    assert report["f1"] == 1 and set(report["per_span"]) == {"PER", "LOC"}
    assert json.loads(run("score", FILES / name, FILES / name, "--json", *options))["f1"] == 1


@pytest.mark.parametrize("name", ["blank_for_outside.csv", "underscore_for_outside.tsv"])
def test_blanks_among_span_tags_are_outside(name):
    assert "O" in Tagger.train(FILES / name).tagset


def test_a_stray_tag_stops_training_at_its_line(run):
    message = run("train", FILES / "one_stray_tag.conll", "-o", "model", fails=True)
    assert "line 45" in message and "'o'" in message and "--scheme" in message


def test_scoring_names_stray_tags_and_counts_what_it_left_out(run, write):
    table = run("score", FILES / "pad_in_gold.txt")
    assert "counted as outside: [CLS] [SEP]" in table and "macro 100.00%" in table
    partial = write("partial.txt", "a X X\nb _ X\nc _ Y\n")
    assert "no gold tag: 2" in run("score", partial)


def test_train_says_what_it_read(run, write):
    first = "Ada NNP B-PER\nleft VBD O\nfor IN _\nOslo NNP B-LOC\n\n"
    corpus = write("corpus.txt", first + "Ben NNP B-PER\nsaw VBD O\nLima NNP I-LOC\n\nwho WP _\n")
    assert run("train", corpus, "-o", "model", "--scheme", "IOB2", errors=True).splitlines() == [
        "Read 8 words in 3 sentences, as columns",
        "Sentences left out for having no tags: 1",
        "Layer tag, from column 3",
        "  Tags: 3 (B-LOC B-PER O)",
        "  Unlabelled words: 2",
        "  Span scheme: IOB2",
        "  Tags repaired to fit it: 1",
        "Unused columns: 2",
        "Tokenizer: splits at white space and punctuation",
        "Saved model: crf",
    ]
