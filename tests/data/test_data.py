"""Sentences with columns, and documents."""

import copy
import pickle

import pytest
import toy

from chaintag import (
    CorpusError,
    Document,
    Sentence,
    Tagger,
    read_corpus,
    read_documents,
    write_corpus,
)

CONLLU = (
    "# newdoc\n# text = Ada’s du  Pont\n"
    "1\tAda\tAda\tPROPN\t_\tNumber=Sing\t_\t_\t_\tNER=B-PER|SpaceAfter=No\n"
    "2\t’s\t's\tPART\t_\t_\t_\t_\t_\t_\n"
    "3-4\tdu\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "3\tde\tde\tADP\t_\t_\t_\t_\t_\tNER=B-LOC\n"
    "4\tle\tle\tDET\t_\t_\t_\t_\t_\tNER=I-LOC\n"
    "5\tPont\tpont\tNOUN\t_\t_\t_\t_\t_\tNER=I-LOC\n\n"
    "# newpar\n# text = Bo\n1\tBo\t_\tPROPN\t_\t_\t_\t_\t_\tNER=B-PER\n\n"
    "# newdoc\n1\tEnd\t_\tNOUN\t_\t_\t_\t_\t_\t_\n\n"
)


def test_a_sentence_has_the_columns_that_it_was_given():
    sentence = Sentence(["a", "b"], ["X", None], columns={"pos": iter(["D", None])})
    assert sentence.columns == {"pos": ["D", None]} and sentence.tags == ["X", None]
    assert sentence.with_tags(None).columns == sentence.columns
    assert eval(repr(sentence)).columns == sentence.columns
    assert Sentence(["a"]).columns == {}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Sentence(["a"], columns={"pos": []}), "1 words was given 0 values for 'pos'"),
        (lambda: Sentence(["a"], columns={"pos": "N"}), "not the string"),
        (lambda: Sentence(["a"], columns={"pos": [1]}), "must be a string"),
        (lambda: Sentence(["a"], columns=[["N"]]), "must map names"),
        (lambda: Document(b"a"), "must be a string"),
        (lambda: Document("abc", [(0, 4, "X")]), "no part of a text of 3"),
        (lambda: Document("abc", [(2, 2, "X")]), "no part of a text"),
        (lambda: Document("abc", [(-1, 2, "X")]), "0 or more"),
        (lambda: Document("abc", [(0, 2)]), r"\(start, end, label\)"),
        (lambda: Document("abc", [(0, 3, "")]), "has no label"),
        (lambda: Tagger.train([Document("abc")]), "its texts have no spans"),
    ],
)
def test_bad_data_names_its_cause(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_conllu_has_its_columns_and_the_keys_of_misc(write):
    first, _, last = read_corpus(path := write("a.conllu", CONLLU))
    assert first.tags is first.columns["upos"] and first.columns["xpos"] == [None] * 5
    assert first.columns["feats"] == ["Number=Sing", "_", "_", "_", "_"]
    assert first.columns["NER"] == ["B-PER", "_", "B-LOC", "I-LOC", "I-LOC"]
    assert (last.columns["NER"], last.columns["SpaceAfter"]) == (["_"], ["_"])
    assert next(read_corpus(path, column="ner")).tags == first.columns["NER"]
    with pytest.raises(CorpusError, match="no column is named 'NRE'.*NER"):
        list(read_corpus(path, column="NRE"))
    for same in (pickle.loads(pickle.dumps(first)), copy.deepcopy(first)):
        assert same.columns == first.columns


def test_a_key_that_first_comes_up_late(write):
    late = "1\ta\t_\tX\t_\t_\t_\t_\t_\t_\n\n" * 600 + CONLLU
    assert [x.tags for x in read_corpus(write("a.conllu", late), column="NER")][-2] == ["B-PER"]


@pytest.mark.parametrize(
    ("name", "content", "columns"),
    [
        ("a", "a D O\nb _ B-X\n", {"2": ["D", None], "3": ["O", "B-X"]}),
        ("a", "word pos ner\na D O\n", {"pos": ["D"], "ner": ["O"]}),
        ("a.csv", "sent,word,pos,ner\n1,a,D,\n", {"sent": ["1"], "pos": ["D"], "ner": [None]}),
        (
            "a.jsonl",
            '{"words": ["a"], "pos": ["D"], "n": [3], "x": []}',
            {"pos": ["D"], "n": ["3"]},
        ),
        ("a.pairs", "a D", {"2": ["D"]}),
    ],
)
def test_every_reader_fills_the_columns(write, name, content, columns):
    assert next(read_corpus(write(name, content))).columns == columns


@pytest.mark.parametrize(
    ("name", "column", "template"),
    [
        ("a.conllu", "lemma", "1\ta\t{}\tX\t_\t_\t_\t_\t_\tA=b|C\n\n"),
        ("a.conllu", "A", "1\ta\t_\tX\t_\t_\t_\t_\t_\tA={}|C\n\n"),
        ("a.conll", "2", "a {} O\n\n"),
        ("a.csv", "pos", "word,pos,ner,n\na,{},O,-3\n\n"),
        ("a.jsonl", "pos", '{{"tokens": ["a"], "pos": ["{}"], "ner": [0]}}\n'),
    ],
)
def test_a_changed_column_is_written_and_the_others_stay(write, name, column, template):
    (sentence,) = read_corpus(path := write(name, template.format("OLD")))
    sentence.columns[column][0] = "NEW"
    write_corpus([sentence], path)
    assert path.read_text() == template.format("NEW")
    sentence.columns["extra"] = ["MORE"]
    write_corpus([sentence], path)
    assert ["MORE"] in next(
        read_corpus(path, format="columns" if column == "2" else None)
    ).columns.values()


def test_looking_at_columns_changes_nothing_that_is_written(write, tmp_path):
    sentences = list(read_corpus(write("a.conllu", CONLLU)))
    write_corpus(sentences, tmp_path / "before.conll")
    assert all(sentence.columns for sentence in sentences)
    for name, text in [
        ("b.conllu", CONLLU),
        ("b.conll", (tmp_path / "before.conll").read_text("utf-8")),
    ]:
        write_corpus(sentences, tmp_path / name)
        assert (tmp_path / name).read_text(encoding="utf-8").startswith(text)


def test_a_table_refuses_a_column_that_its_first_sentence_lacks(tmp_path):
    sentences = [Sentence(["a"], ["X"]), Sentence(["b"], ["Y"], columns={"pos": ["N"]})]
    with pytest.raises(CorpusError, match="first sentence, which has no 'pos'"):
        write_corpus(sentences, tmp_path / "a.csv")


def test_documents_have_their_text_and_their_spans(write):
    documents = list(read_documents(write("a.conllu", CONLLU), column="NER"))
    spans = [(0, 3, "PER"), (6, 14, "LOC"), (16, 18, "PER")]
    assert documents == [Document("Ada’s du  Pont\n\nBo", spans), Document("End")]
    assert [len(document.sentences) for document in documents] == [2, 1]
    assert next(read_documents(write("a.conllu", CONLLU))).entities == []


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a", "-DOCSTART- O\n\na O\n\nb O\nc O\n-DOCSTART- O\nd O\n", ["a\n\nb c", "d"]),
        ("a", "a O\n\nb O\nc O\n", ["a", "b c"]),
        ("a.csv", "doc,sent,word\nx,1,a\n,2,b\ny,1,c\n", ["a\n\nb", "c"]),
        ("a.txt", "Some text.\n\nAnd  more.\n", ["Some text.\n\nAnd  more.\n"]),
    ],
)
def test_where_documents_start(write, name, content, texts):
    assert [document.text for document in read_documents(write(name, content))] == texts


def test_a_corpus_may_be_documents_or_several_paths(tmp_path):
    paths = [tmp_path / "a.jsonl", tmp_path / "b.conll"]
    write_corpus(toy.entities()[:90], paths[0])
    write_corpus(toy.entities()[90:], paths[1])
    expected = Tagger.train(toy.entities(), kind="hmm").evaluate(toy.entities())
    documents = [document for path in paths for document in read_documents(path)]
    for corpus in (paths, documents):
        assert Tagger.train(corpus, kind="hmm").evaluate(corpus).per_span == expected.per_span
