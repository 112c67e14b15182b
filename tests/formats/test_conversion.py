"""What is written in another format than it was read in."""

import json
import warnings
from pathlib import Path

import pytest

from chaintag import Sentence, read_corpus, write_corpus
from chaintag.cli import applying, judging

CASES = Path(__file__).parents[1] / "cases" / "output"
GOLD = CASES / "gold.conllu"


@pytest.fixture(autouse=True)
def no_warnings():
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        yield


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.conll"])
def test_a_treebank_keeps_its_columns(tmp_path, name):
    write_corpus(read_corpus(GOLD), tmp_path / name)
    (before,), (after,) = read_corpus(GOLD), read_corpus(tmp_path / name)
    assert after == before
    for column in ("lemma", "xpos", "head", "deprel", "misc"):
        values = before.columns[column]
        assert values in (after.columns.values() if "conll" in name else [after.columns[column]])
    if name != "a.conll":
        write_corpus([after], tmp_path / "b.conllu")
        assert (tmp_path / "b.conllu").read_text().splitlines() == GOLD.read_text().splitlines()[2:]


def test_columns_go_to_their_places_in_conllu(write, tmp_path):
    path = write("a.csv", "sentence,word,lemma,ner,upos,note\n1,Cats,cat,O,NOUN,a|b\n")
    with pytest.warns(UserWarning, match="columns: note;"):
        write_corpus(read_corpus(path), tmp_path / "a.conllu")
    assert (tmp_path / "a.conllu").read_text() == "1\tCats\tcat\tNOUN" + "\t_" * 5 + "\tner=O\n\n"


def test_a_warning_names_what_is_left_out(write, tmp_path):
    with pytest.warns(UserWarning, match="columns: lemma, xpos, head, deprel, misc;") as given:
        write_corpus([*read_corpus(GOLD)] * 3, tmp_path / "a.slash")
    assert len(given) == 1
    first, late = '{"tokens": ["a"], "tags": ["X"]}', '{"tokens": ["b"], "tags": ["Y"], "n": [1]}'
    with pytest.warns(UserWarning, match="columns: n;"):
        write_corpus(read_corpus(write("a.jsonl", f"{first}\n{late}\n")), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "sentence,word,tag\n1,a,X\n2,b,Y\n"


def test_the_command_keeps_columns_where_they_have_names(tmp_path):
    applying.tag(str(GOLD), output=str(tmp_path / "a.jsonl"))
    assert json.loads((tmp_path / "a.jsonl").read_text())["deprel"] == ["nsubj", "root", "punct"]
    applying.tag(str(GOLD), to="columns", output=str(tmp_path / "b"))
    assert (tmp_path / "b").read_text().endswith("\n.\tPUNCT\n\n")


@pytest.mark.parametrize("name", ["ud_records.jsonl", "messages.csv", "brat/a.txt"])
def test_conllu_has_no_invented_tree(tmp_path, name):
    applying.tag(str(CASES / name), output=str(path := tmp_path / "a.conllu"))
    for sentence in read_corpus(path):
        assert not any(sentence.columns["head"] + sentence.columns["deprel"])
        assert sentence.columns["SpaceAfter"][-2:] == ["No", "_"]


def test_sentences_that_touch_say_so(write, tmp_path):
    path = write("a.csv", "text\n你好。再见。\nWe agree.\nWe agree.\n")
    applying.tag(str(path), output=str(tmp_path / "a.conllu"))
    ends = [x.columns["misc"][-1] for x in read_corpus(tmp_path / "a.conllu")]
    assert ends == ["SpaceAfter=No", None, None, None]


@pytest.mark.parametrize(
    ("format", "content"),
    [
        ("csv", "word\ttag\tnote\n=1+1\t@X\t=A1\n-3\tY\t-3\n\n"),
        ("csv", "sentence,word,tag,note\n1,=1+1,@X,=A1\n1,-3,Y,-3\n"),
        ("columns", "id\tword\ttag\tnote\n# a = b\t=A1\n1\t=1+1\t@X\t=A1\n2\t-3\tY\t-3\n\n"),
    ],
)
def test_a_tsv_table_runs_no_formula(write, tmp_path, format, content):
    path = write("a", content)
    for name in ("b.tsv", "c.tsv"):
        write_corpus(read_corpus(path, format=format), path := tmp_path / name)
        cells = [x for line in path.read_text().splitlines() for x in line.split("\t")]
        assert [x for x in cells if x.startswith(("=", "@", "-"))] == ["-3"]
        (sentence,) = read_corpus(path, format=format)
        assert sentence == Sentence(["=1+1", "-3"], ["@X", "Y"])
        assert sentence.columns["note"] == ["=A1", "-3"]


def test_other_tabbed_files_are_written_to_the_letter(write, tmp_path):
    write_corpus([[("=", "X")]], tmp_path / "a.tsv")
    assert (tmp_path / "a.tsv").read_text() == "=\tX\n\n"
    path = write("a.conll", content := "word\ttag\n=\tX\n\n")
    write_corpus(read_corpus(path, format="columns"), path)
    assert path.read_text() == content


@pytest.mark.parametrize(
    ("pool", "name", "start"),
    [
        ("ud_records.jsonl", "a.csv", '"text","id"\n'),
        ("ud_records.jsonl", "a.tsv", '"text"\t"id"\n'),
        ("messages.csv", "a.jsonl", '{"id": "1", "text": "Bob'),
        ("brat/a.txt", "a.jsonl", '{"text": "Alice left Oslo."}'),
        ("gold.iob2", "a.csv", "sentence,word,tag\n"),
    ],
)
def test_suggestions_take_the_format_of_their_name(tmp_path, pool, name, start):
    judging.suggest(str(CASES / pool), output=str(tmp_path / name))
    assert (tmp_path / name).read_text().startswith(start)


def test_a_rejected_text_is_not_written_as_one_without_entities(write, tmp_path):
    path = write("a.jsonl", '{"text": "Bob", "spans": [[0, 3, "X"]], "answer": "reject"}\n')
    with pytest.warns(UserWarning, match="rejected"):
        write_corpus([path], tmp_path / "b.jsonl")
    assert not (tmp_path / "b.jsonl").read_text()
