import contextlib
import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chaintag import CorpusError, Sentence, read_corpus, write_corpus
from chaintag.formats import registry

TRICKY = [
    "#",
    "# a = b",
    "_",
    '"',
    "'=",
    "=1",
    "-DOCSTART-",
    "word",
    "tag",
    "1",
    "0.5",
    "/",
    "\ufeff",
]
FIELDS = st.sampled_from(TRICKY) | st.text("ab#_\"',;=/-1. \t\n\xa0\u2028\x85\x1cé", max_size=4)
TAGS = st.none() | st.sampled_from(["X", "B-Y", "-LRB-"]) | FIELDS
CORPORA = st.lists(st.lists(st.tuples(FIELDS, TAGS), min_size=1, max_size=4), max_size=3)


@pytest.mark.parametrize("format", registry.writable())
@given(corpus=CORPORA)
def test_what_is_written_reads_back_or_is_refused(tmp_path, format, corpus):
    path = tmp_path / "corpus"
    try:
        write_corpus(corpus, path, format=format)
    except CorpusError as error:
        assert "cannot hold" in str(error) and format != "jsonl"
    else:
        assert [list(sentence) for sentence in read_corpus(path, format=format)] == corpus


@pytest.mark.parametrize(
    "format", [None, *(x.name for x in registry.FORMATS if not x.opens_itself)]
)
@given(
    st.lists(FIELDS | st.sampled_from(["\n", "\t", ",", "\t_" * 8, '{"tokens":', "X"]), max_size=20)
)
def test_any_text_is_read_or_refused(write, format, pieces):
    with contextlib.suppress(CorpusError):
        for sentence in read_corpus(write("corpus", "".join(pieces)), format=format):
            assert len(sentence.words) == len(sentence.tags)
            assert all(sentence.words)


@pytest.mark.parametrize(
    ("name", "column", "template"),
    [
        (
            "a.conllu",
            "xpos",
            "# lone\n\n# c\n1-2\tab" + "\t_" * 8 + "\n1\ta\tl\tU\t{}\tf\t0\tr\t_\tM\n\n# end\n\n",
        ),
        ("a.conll", 2, "-DOCSTART- -X- O\n\n# id = 1\na {} O\n\n"),
        ("a.iob2", 3, "1\ta\t{}\t-\tme\n2\tb\t{}\t-\tme\n\n"),
        ("a.csv", "pos", "Title\nword;pos;note\na;{};-3\n\n"),
        ("a.jsonl", "pos", '{{"id": 7, "tokens": ["é"], "pos": ["{}"], "ner": [0]}}\n'),
    ],
)
def test_tagging_changes_one_column_and_nothing_else(write, name, column, template):
    path = write(name, template.format("OLD", "OLD"))
    write_corpus((x.with_tags(["NEW"] * len(x)) for x in read_corpus(path, column=column)), path)
    assert path.read_text(encoding="utf-8") == template.format("NEW", "NEW")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.conll", "a\nb\n\nc\n"),
        ("a.csv", "word\na\nb\n\nc\n"),
        ("a.csv", "sent,word\n1,a\n1,b\n2,c"),
    ],
)
def test_an_untagged_file_gains_columns(write, name, content):
    path = write(name, content)
    write_corpus((x.with_tags(["X"] * len(x), [0.5] * len(x)) for x in read_corpus(path)), path)
    assert list(read_corpus(path)) == [Sentence(["a", "b"], ["X", "X"]), Sentence(["c"], ["X"])]


@pytest.mark.parametrize("name", ["out.csv", "out.conll", "out.conllu.gz"])
def test_sentences_from_many_files_make_one(write, tmp_path, name):
    table = write("a.csv", "pos,sentence,word\nX,1,a\n")
    sources = [table, table, write("b", "b POS Y\n"), write("c", "c\tZ\n")]
    for order in (sources, sources[::-1], sources[2:] + sources[:2]):
        sentences = [sentence for path in order for sentence in read_corpus(path)]
        write_corpus(sentences, tmp_path / name)
        assert list(read_corpus(tmp_path / name)) == sentences


def test_a_spreadsheet_runs_no_formula(tmp_path):
    words = ["=1+1", "+A1", "-2", "@SUM(A1)", "'=1", "'s"]
    write_corpus([Sentence(words, words)], tmp_path / "a.csv")
    with (tmp_path / "a.csv").open() as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell[0] in "=+-@"]
    assert list(read_corpus(tmp_path / "a.csv")) == [Sentence(words, words)]


def test_a_refusal_leaves_the_old_file(write):
    path = write("a.pairs", "old X\n")
    with pytest.raises(CorpusError, match="pairs cannot hold the word 'New York'"):
        write_corpus([[("a", "X")], [("New York", "X")]], path)
    assert path.read_text() == "old X\n"
