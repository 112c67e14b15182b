"""The exports of annotation tools, made up in the shapes that those tools write."""

import csv
import io
import json
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chaintag import CorpusError, Document, Tagger, read_corpus, read_documents, write_corpus
from chaintag.formats import sentences_of

FILES = Path(__file__).parents[1] / "cases" / "files"
TEXT = "😀😀 Ada Stone\r\nleft Oslo."
SPANS = [(3, 12, "PER"), (19, 23, "LOC")]
IN_UTF16 = [(start + 2, end + 2, label) for start, end, label in SPANS]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def objects(spans, start="start", end="end"):
    return [{start: first, end: last, "label": label} for first, last, label in spans]


def values(spans):
    return [
        {"start": start, "end": end, "text": TEXT[slice(*true[:2])], "labels": [label]}
        for (start, end, label), true in zip(spans, SPANS, strict=True)
    ]


def annotation(spans, **fields):
    results = [{"value": x, "type": "labels", "from_name": "label"} for x in values(spans)]
    return {"result": [*results, {"type": "choices", "value": {"choices": ["a"]}}], **fields}


def table(*rows, delimiter=","):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue()


def shown(path, **options):
    documents = read_documents(path, **options)
    return [[(x.text[a:b], label) for a, b, label in x.entities] for x in documents]


EXPORTS = {
    "doccano.jsonl": lines({"id": 1, "text": TEXT, "label": IN_UTF16, "Comments": []}),
    "doccano in characters.jsonl": lines({"text": TEXT, "label": SPANS}),
    "old doccano.jsonl": lines({"data": TEXT, "label": IN_UTF16}),
    "doccano relations": lines(
        {"text": TEXT, "entities": objects(IN_UTF16, "start_offset", "end_offset"), "relations": []}
    ),
    "prodigy.jsonl": lines(
        {"text": "No", "spans": objects([(0, 2, "X")]), "answer": "reject"},
        {"text": TEXT, "spans": objects(SPANS), "answer": "accept"},
        {"text": "Skip", "answer": "ignore"},
    ),
    "studio.json": json.dumps(
        [
            {"data": {"ner": TEXT}, "annotations": [annotation(IN_UTF16)], "predictions": []},
            {"data": {"ner": "x"}, "annotations": [{"result": [], "was_cancelled": True}]},
        ],
        indent=1,
    ),
    "studio with one for CRLF.json": json.dumps(
        [{"data": {"text": TEXT}, "annotations": [annotation([SPANS[0], (18, 22, "LOC")])]}]
    ),
    "studio-min.json": json.dumps([{"ner": TEXT, "label": values(SPANS), "annotation_id": 1}]),
    "studio.csv": table(["annotation_id", "label", "text"], [1, json.dumps(values(SPANS)), TEXT]),
    "studio.tsv": table(["text", "label"], [TEXT, json.dumps(values(IN_UTF16))], delimiter="\t"),
    "printed.csv": table(["text", "entities"], [TEXT, repr(SPANS)]),
    "spacy.json": json.dumps({"text": TEXT, "ents": objects(SPANS), "tokens": []}, indent=1),
    "pairs.json": json.dumps([[TEXT, {"entities": SPANS}]]),
    "pairs.jsonl": lines([TEXT, {"entities": SPANS}]),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_each_export_gives_the_same_document(write, name):
    path = write(name, EXPORTS[name])
    assert list(read_documents(path)) == [Document(TEXT, SPANS)]
    assert Tagger.train(path, kind="hmm").tagset == ["B-LOC", "B-PER", "I-PER", "O"]


def test_spacys_own_writers(tmp_path, write):
    spacy = pytest.importorskip("spacy")
    doc = spacy.blank("en")(TEXT)
    doc.ents = [doc.char_span(*span) for span in SPANS]
    doc[0].is_sent_start, doc[1].is_sent_start = True, False
    spacy.tokens.DocBin(docs=[doc]).to_disk(tmp_path / "a.spacy")
    old = spacy.training.docs_to_json([doc])
    tags_only = json.loads(json.dumps(old))
    del tags_only["paragraphs"][0]["entities"]
    written = (doc.to_json(), [old], [tags_only])
    paths = [write(f"{n}.json", json.dumps(x)) for n, x in enumerate(written)]
    for path in (tmp_path / "a.spacy", *paths):
        assert list(read_documents(path)) == [Document(TEXT, SPANS)]
        assert [x.words for x in read_corpus(path)] == [[x.text for x in doc if not x.is_space]]
    with pytest.raises(CorpusError, match="not a sound DocBin"):
        list(read_documents(write("b.spacy", "text")))


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("offsets.jsonl", [("Ada Stone", "PER"), ("Oslo", "LOC")]),
        ("token_objects.jsonl", [("Ada", "PER")]),
        ("standoff.ann", [("Ada Stone", "PER"), ("Oslo", "LOC"), ("Ben Stone", "PER")]),
        ("standoff.txt", [("Ada Stone", "PER"), ("Oslo", "LOC"), ("Ben Stone", "PER")]),
        ("webanno_style.tsv", [("Ada Stone", "PER"), ("Oslo", "LOC"), ("Ben Stone", "PER")]),
    ],
)
def test_the_cases(name, first):
    assert shown(FILES / name)[0][:3] == first
    assert Tagger.train(FILES / name).scheme == "IOB2"


def test_brat_keeps_line_breaks_and_takes_a_folder(write, tmp_path):
    write("a.txt", TEXT)
    write(
        "a.ann",
        "T1\tX 7 12;14 18\tStone left\r\nR1\tNear Arg1:T1 Arg2:T2\r\nT2\tY 3 6;19 23\tAda Oslo",
    )
    write("b.txt", "Nothing")
    write("b.ann", "")
    assert shown(tmp_path) == [[("Ada", "Y"), ("Stone\r\nleft", "X"), ("Oslo", "Y")], []]


WEBANNO = (
    "#FORMAT=WebAnno TSV 3.3\n#T_SP=a.POS|PosValue\n#T_SP=a.NamedEntity|identifier|value\n"
    "#T_RL=a.Link|kind|BT_a.NamedEntity\n\n\n#Text=😀 Bank of\n#Text=Peru\\_x Oslobound\n"
    "1-1\t0-2\t😀\tSYM\t_\t_\t_\t_\t\n1-2\t3-7\tBank\tN\t*[1]\tORG[1]\t_\t_\t\n"
    "1-3\t8-10\tof\tP\t*[1]\tORG[1]\t_\t_\t\n"
    "1-4\t11-17\tPeru\\_x\tN\t*[1]|Q419[2]\tORG[1]|A\\_B[2]\tin\t1-2[1_2]\t\n"
    "1-5\t18-27\tOslobound\tN\t_\t_\t_\t_\t\n1-5.1\t19-22\tslo\t_\t*\tLOC\t_\t_\t\n"
)


def test_webanno_has_stacked_spans_parts_of_tokens_and_other_layers(write):
    path = write("a.tsv", WEBANNO)
    assert shown(path) == [[("Bank of\nPeru_x", "ORG"), ("Peru_x", "A_B"), ("slo", "LOC")]]
    assert shown(path, column="pos")[0][:2] == [("😀", "SYM"), ("Bank", "N")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", lines({"text": "Ada", "label": [[0, 9, "X"]]}), "line 1: .*no part of a text"),
        ("a.jsonl", lines({"text": "Ada", "spans": [{"start": 0}]}), "needs a start, an end and"),
        ("a.json", json.dumps([{"text": "Bob", "label": values(SPANS)}]), "item 1: .*text changed"),
        ("a.jsonl", lines({"text": TEXT, "label": SPANS, "ents": SPANS[:1]}), "`column=`"),
        ("a.json", '[{"text": "a"},\n{"text": ]', "line 2: not JSON"),
        ("a.ann", "T1\tX 0 1\ta\n", "need their text beside them"),
        ("a.tsv", WEBANNO.replace("\tBank", "\tBonk"), "line 10: 'Bonk' is not in its #Text"),
    ],
)
def test_a_fault_is_named(write, name, content, message):
    with pytest.raises(CorpusError, match=message):
        list(read_documents(write(name, content)))


def test_every_change_to_the_spans_is_counted(write):
    spans = [[0, 13, "ORG"], [8, 12, "LOC"], [0, 12, "ORG"], [5, 15, "X"], [15, 16, "X"]]
    path = write(
        "a.jsonl",
        lines(
            {"text": "Bank of Peru is Oslobound. It is", "label": [*spans, [16, 20, "LOC"]]},
            {"text": "In Go! Now", "label": [[3, 10, "X"]]},
            {"text": "Not done"},
            {"text": "No", "label": [], "answer": "reject"},
        ),
    )
    assert Tagger.train(path, nested=False).describe()["corpus"]["texts"] == {
        **{"texts": 2, "spans": 3, "unlabelled_texts": 1, "rejected_texts": 1, "trimmed": 1},
        **{"nested": 1, "repeated": 1, "crossing": 1, "blank": 1},
        **{"cut_words": 1, "joined_sentences": 1},
    }


def test_an_answer_about_one_span_says_nothing_of_the_other_words(write):
    record = {"text": "Ada met Ben", "spans": objects([(0, 3, "PER")]), "answer": "accept"}
    (sentence,) = read_corpus(write("a.jsonl", lines(record | {"_view_id": "ner"})))
    assert sentence.tags == ["B-PER", None, None]


@given(st.text("ab .!\r\n\u0301😀東-\ufeff", min_size=1, max_size=30), st.data())
def test_each_span_becomes_just_its_own_words(text, drawn):
    edges = sorted(drawn.draw(st.sets(st.integers(0, len(text)))))
    spans = [(start, end, "X") for start, end in zip(edges[::2], edges[1::2], strict=False)]
    sentences = list(sentences_of([Document(text, spans)]))
    again = Document.from_sentences(sentences)

    def letters(piece):
        return "".join(piece.replace("\ufeff", "").split())

    assert letters("".join(word for x in sentences for word in x.words)) == letters(text)
    expected = list(filter(None, (letters(text[start:end]) for start, end, _ in spans)))
    assert [letters(again.text[start:end]) for start, end, _ in again.entities] == expected


def test_documents_are_written_as_texts_or_as_words(write, tmp_path):
    path = write("a.jsonl", EXPORTS["doccano.jsonl"])
    write_corpus(read_documents(path), tmp_path / "b.jsonl")
    assert list(read_documents(tmp_path / "b.jsonl")) == [Document(TEXT, SPANS)]
    assert json.loads((tmp_path / "b.jsonl").read_text("utf-8"))["id"] == 1
    write_corpus([path], tmp_path / "b.conll")
    assert shown(tmp_path / "b.conll") == [[("Ada Stone", "PER"), ("Oslo", "LOC")]]


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (["😀好，在北京工作。", {"entities": [[4, 6, "X"]]}], "北京"),
        ({"text": "Hi\r\n我到北京了。", "spans": objects([(6, 8, "X")])}, "北京"),
        ({"text": "😀😀😀 나는 서울에 간다", "spans": objects([(7, 9, "X")])}, "서울"),
        ({"text": "😀我到北京了。", "label": [[4, 6, "X"]], "log": [{"start_date": 1}]}, "北京"),
    ],
)
def test_offsets_that_fit_are_not_moved(write, record, expected):
    assert shown(write("a.jsonl", lines(record))) == [[(expected, "X")]]


def test_label_studio_names_its_text_and_its_controls(write):
    def result(control):
        return {
            "from_name": control,
            "to_name": "b",
            "value": {"start": 0, "end": 1, "labels": [control]},
        }

    done = {
        "data": {"a": "A longer one", "b": "B c"},
        "annotations": [{"result": list(map(result, "XY"))}],
    }
    empty = {"data": {"url": "https://example.org/long", "b": "D"}, "annotations": [{"result": []}]}
    path = write("a.json", json.dumps([done, empty]))
    with pytest.raises(CorpusError, match="both 'X' and 'Y' hold spans"):
        shown(path)
    assert list(read_documents(path, column="Y")) == [Document("B c", [(0, 1, "Y")]), Document("D")]
    rows = ([1, n, "Ann", json.dumps(objects([(0, 3, x)]))] for n, x in enumerate("XY", 1))
    assert shown(write("a.csv", table(["id", "annotation_id", "text", "label"], *rows))) == [
        [("Ann", "X")]
    ]


def test_each_bare_layer_of_webanno_is_a_type(write):
    header = "#FORMAT=WebAnno TSV 3.3\n#T_SP=a.Person|\n#T_SP=a.Place|\n\n#Text=Ada Oslo\n"
    path = write("a.tsv", header + "1-1\t0-3\tAda\t*\t_\n1-2\t4-8\tOslo\t_\t*\n")
    assert shown(path) == [[("Ada", "Person"), ("Oslo", "Place")]]


def test_only_spans_that_overlap_a_kept_one_are_left_out():
    spans = [(0, 5, "A"), (3, 11, "B"), (9, 20, "C")]
    assert [x.label for x in Document("x" * 20, spans).flat_entities(Counter())] == ["A", "C"]


def test_a_column_of_spans_chooses_the_text(write):
    records = [("Hi", []), ("Ada", [[0, 3, "PER"]])]
    lines = (json.dumps({"text": x, "tokens": [x], "ner": ["O"], "e": y}) for x, y in records)
    path = write("a.jsonl", "\n".join(lines))
    assert list(read_documents(path, column="e")) == [Document(*x) for x in records]
    assert [x.tags for x in read_corpus(path, column="ner")] == [["O"], ["O"]]


def test_class_numbers_are_not_the_labels_of_spans(write):
    path = write("a.jsonl", '{"text": "Ada left", "entities": [[0, 3, 1]]}')
    with pytest.raises(CorpusError, match="`labels=` names the tags of words"):
        list(read_corpus(path, labels=["O", "PER"]))
