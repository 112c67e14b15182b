"""Files that could pass for something else: each is read as meant, or refused with the cause."""

import csv
import json
import os
from pathlib import Path

import numpy as np
import pytest

from chaintag import CorpusError, Tagger, read_corpus, read_documents, write_corpus
from chaintag.formats import items_of
from chaintag.formats.lines import Live, open_lines
from chaintag.formats.resources.gazetteers import read_names

FILES = Path(__file__).parents[1] / "cases" / "files"
ALICE = ["Alice:B-PER left:O .:O", "Bob:B-PER ran:O"]

pytestmark = pytest.mark.filterwarnings("ignore::chaintag.SpanWarning")


def shown(path, **options):
    sentences = read_corpus(path, **options)
    return [" ".join(w if t is None else f"{w}:{t}" for w, t in x) for x in sentences]


def spans(path):
    return [[(x.text[a:b], label) for a, b, label in x.entities] for x in read_documents(path)]


def lines(*records):
    return "".join(json.dumps(x) + "\n" for x in records)


@pytest.mark.parametrize(
    ("name", "first"),
    [
        ("printed_tags.csv", "Ida:B-PER Moss:I-PER sailed:O to:O Malta:B-LOC .:O"),
        ("offsets_first.tsv", "Alice:B-PER left:O"),
        ("sentence_id_first.tsv", ALICE[0]),
    ],
)
def test_the_cases(name, first):
    assert shown(FILES / name)[0] == first


@pytest.mark.parametrize(
    "printed",
    [
        repr,
        json.dumps,
        lambda tags: repr(tuple(tags)),
        lambda tags: json.dumps(tags, separators=",:"),
        lambda tags: repr(tags).replace(",", ""),
        ", ".join,
        lambda tags: f"[{', '.join(f'np.str_({x!r})' for x in tags)}]",
        lambda tags: f"c({json.dumps(tags)[1:-1]})",
        lambda tags: f"array({tags}, dtype='<U5')",
        lambda tags: f"[{', '.join(tags)}]",
    ],
)
def test_tags_in_a_printed_list(write, printed):
    rows = [("Alice left .", printed(["B-PER", "O", "O"])), ("Bob ran", printed(["B-PER", "O"]))]
    with (path := write("a.csv", "")).open("w", newline="") as file:
        csv.writer(file).writerows([("text", "labels"), *rows])
    assert shown(path) == ALICE
    assert shown(write("a.txt", "".join(f"{x}\t{y}\n" for x, y in rows))) == ALICE
    with pytest.raises(CorpusError, match="a whole sentence and its tags; add a header"):
        shown(write("a.tsv", "".join(f"7\t{x}\t{y}\n" for x, y in rows)))


@pytest.mark.parametrize(
    "printed",
    [
        ",".join,
        lambda tags: f"[{', '.join(tags)}]",
        lambda tags: "{" + ",".join(tags) + "}",
        lambda tags: str(np.array(tags)),
        lambda tags: repr(np.array(tags)),
    ],
)
def test_printed_lists_of_any_length(write, printed):
    tags = [["B-PER", "O"] * 20, ["O"], ["O", ",", "B-LOC"]]
    with (path := write("a.csv", "")).open("w", newline="") as file:
        csv.writer(file).writerows([("text", "tags"), *(("a " * len(x), printed(x)) for x in tags)])
    assert [x.tags for x in read_corpus(path)] == tags


def test_the_tag_of_one_word_may_have_a_comma(write):
    path = write("a.csv", 'text,tags\nwe go,A B\nI go,A B\nus,"Case=Acc,Dat"\n')
    assert shown(path)[2] == "us:Case=Acc,Dat"


def test_a_printed_list_of_class_numbers(write):
    path = write("a.csv", 'words,tags\nAlice left .,"[1, 0, 0]"\nBob ran,[1 0]\n')
    assert shown(path, labels=["O", "B-PER"]) == ALICE


@pytest.mark.parametrize("separator", ["\t", " "])
@pytest.mark.parametrize(
    "before",
    [
        *("{s}", "{n}", "{a} {b}", "{a}-{b}", "{s} {w}", "{w} {a} {b}", "s{s}", "doc1 {s} w{n}"),
        *("0.{r} 1.{r}", "e{r}f"),
    ],
)
def test_numbers_ahead_of_the_words(write, before, separator):
    text, n = "", 0
    for s, sentence in enumerate(ALICE, 1):
        for w, pair in enumerate(sentence.split(), 1):
            n += 1
            numbers = before.format(s=s, w=w, n=n, a=6 * n, b=6 * n + 5, r=7**n % 10)
            text += f"{numbers} {pair.replace(':', ' ')}\n"
        text += "\n"
    assert shown(write("a.conll", text.replace(" ", separator))) == ALICE


@pytest.mark.parametrize("first", ["\uff11", "n/a", "9"])
def test_one_odd_number_does_not_make_them_the_words(write, first):
    path = write("a.tsv", first + (FILES / "sentence_id_first.tsv").read_text()[1:])
    assert shown(path)[0] == ALICE[0]


@pytest.mark.parametrize("row", ["{0}\t{0}\t{2}\t{1}\n", "{0}\t{0}\t{1}\t{2}\n"])
def test_numbers_are_not_the_words_where_another_column_has_those(write, row):
    pairs = [(n % 2, *x.split(":")) for n, x in enumerate(" ".join(ALICE).split())]
    with pytest.raises(CorpusError, match="add a header"):
        shown(write("a.tsv", "".join(row.format(*x) for x in pairs)))


def test_numbers_may_be_the_words(write):
    path = write("a.tsv", "12\tCD\tB-X\n7\tCD\tO\n\n30\tCD\tO\n45\tCD\tB-X\n")
    assert shown(path) == ["12:B-X 7:O", "30:O 45:B-X"]


def test_sentence_numbers_without_blank_lines_need_a_header(write):
    with pytest.raises(CorpusError, match="seems to count sentences.*add a header"):
        shown(write("a.tsv", "1\tAlice\tB-PER\n1\tleft\tO\n2\tBob\tB-PER\n2\tran\tO\n"))


@pytest.mark.parametrize("outside", ["OTHER", "WORD"])
def test_bare_types_need_to_know_what_is_outside(write, outside):
    path = write("a.csv", (FILES / "outside.csv").read_text().replace("OTHER", outside))
    with pytest.raises(CorpusError, match=f"which lies outside.*`scheme=` IO:{outside}"):
        Tagger.train(path, scheme="IO")
    Tagger.train(path, scheme=f"IO:{outside}", kind="hmm").save(path.with_name("model"))
    tagger = Tagger.load(path.with_name("model"))
    assert (tagger.tagset, tagger.evaluate(path).f1) == (["LOC", "O", "PER"], 1)
    assert outside in Tagger.train(path, scheme="IO:O", kind="hmm").tagset


def test_fields_may_leave_nothing_outside():
    record = [("12", "NUMBER"), ("Old", "STREET"), ("Mill", "STREET"), ("Lane", "STREET")]
    assert Tagger.train([record], scheme="IO", kind="hmm").tagset == ["NUMBER", "STREET"]


def test_class_numbers_point_to_their_names(write):
    path = FILES / "ner_numbers.jsonl"
    with pytest.raises(CorpusError, match="line 1: .*class numbers.*`labels=`"):
        Tagger.train(path)
    assert Tagger.train(path, scheme="none", kind="hmm").tagset == ["0", "1", "2"]
    with pytest.warns(UserWarning, match="`labels=`"):
        Tagger.train(write("a.jsonl", path.read_text().replace("ner_", "")), kind="hmm")


def test_a_label_takes_its_commonest_spelling(write):
    labels = [x for own in spans(FILES / "label_spellings.jsonl") for _, x in own]
    assert labels == ["PER", "LOC"] * 2
    records = ({"text": "Oslo", "label": [[0, 4, x]]} for x in ("loc", "LOC ", "LOC"))
    assert spans(write("a.jsonl", lines(*records))) == [[("Oslo", "LOC")]] * 3


def test_span_tags_take_it_too_but_plain_tags_do_not():
    corpus = [[("Oslo", tag), ("won", "O")] for tag in ("B-loc", "B-LOC", "B-LOC ")]
    with pytest.warns(UserWarning, match="respelt.*: 2"):
        tagger = Tagger.train(corpus, kind="hmm")
    assert (tagger.tagset, tagger.evaluate(corpus).f1) == (["B-LOC", "O"], 1)
    assert Tagger.train([[("a", "Nc"), ("b", "NC")]], kind="hmm").tagset == ["NC", "Nc"]


def test_prodigys_passes_merge():
    assert spans(FILES / "prodigy_passes.jsonl") == [
        [("Ida Moss", "PERSON"), ("Malta", "LOC")],
        [("Omar", "PERSON"), ("Leeds", "LOC")],
    ]


def test_passes_merge_across_files(write):
    records = (FILES / "prodigy_passes.jsonl").read_text().splitlines()
    paths = [write(f"{n}.jsonl", x) for n, x in enumerate(records)]
    documents = [x for path in paths for x in read_documents(path)]
    for corpus in (paths, documents, documents):
        assert list(items_of(corpus)) == list(read_documents(FILES / "prodigy_passes.jsonl"))
    assert Tagger.train(paths, kind="hmm").describe()["corpus"]["texts"]["texts"] == 2


def test_only_accepted_passes_over_the_same_text_merge(write):
    def asked(start, answer="accept", text="Ada met Ben", view="ner"):
        own = [{"start": start, "end": start + 3, "label": "X"}]
        return {"text": text, "spans": own, "answer": answer, "_input_hash": 0, "_view_id": view}

    records = asked(4, "reject"), asked(0), asked(0, text="Eve ran"), asked(8), asked(0)
    assert shown(write("a.jsonl", lines(*records))) == ["Ada:B-X met Ben:B-X", "Eve:B-X ran"]
    path = write("a.jsonl", lines(asked(0), asked(8, view="ner_manual")))
    assert shown(path) == ["Ada:B-X met:O Ben:B-X"]


@pytest.mark.parametrize("other", ["text", "title"])
@pytest.mark.parametrize("step", [1, -1])
def test_label_studio_has_one_field_for_the_text(write, step, other):
    tasks = json.loads((FILES / "labelstudio_silent.json").read_text())[::step]
    for task in tasks:
        task["data"][other] = task["data"].pop("text")
    texts = [x.text for x in read_documents(write("a.json", json.dumps(tasks)))]
    assert texts == ["Alice met Bob.", "It rained all day."][::step]


@pytest.mark.parametrize(
    ("name", "cause"), [("path", "address of a file.*valueType"), ("html", "in HTML.*HyperText")]
)
def test_label_studio_without_plain_text_is_refused(write, name, cause):
    path = FILES / f"labelstudio_{name}.json"
    (task,) = json.loads(path.read_text())
    values = [x["value"] for x in task["annotations"][0]["result"]]
    flat = write("a.json", json.dumps([task["data"] | {"label": values, "annotation_id": 1}]))
    short = write("b.json", path.read_text().replace("/data/upload/4/9f3a11c2-letter", "s3://a/"))
    for export in (path, flat, short):
        with pytest.raises(CorpusError, match=f"item 1: .*{cause}"):
            spans(export)


@pytest.mark.parametrize("name", ["spacy2_missing.json", "one_missing.spacy"])
def test_a_missing_tag_of_spacys_unlabels_one_word(name, tmp_path):
    if name.endswith(".spacy"):
        pytest.importorskip("spacy")
    tags = [tag for sentence in read_corpus(FILES / name) for tag in sentence.tags]
    assert (tags.count(None), "O" in tags) == (1, True)
    write_corpus(read_documents(FILES / name), tmp_path / "a.jsonl")
    assert [tag for sentence in read_corpus(tmp_path / "a.jsonl") for tag in sentence.tags] == tags


def test_a_title_does_not_hide_the_columns_of_a_list(write):
    with pytest.raises(CorpusError, match="line 2: .*has columns"):
        list(read_names(FILES / "names_under_title.csv"))
    with pytest.raises(CorpusError, match="line 4: .*has columns"):
        list(read_names(write("a.csv", "Cities\nof 2024\nby me\nOslo,NO\nRome,IT\n")))
    for names in (
        ["Acetone", "1,2-diol", "2,4-D"],
        ["Oslo", "Paris, Texas", "Rome, Ohio"],
        ["N,N-dimethylformamide", "2',3'-dideoxyinosine", "benzo[a,h]pyrene"],
    ):
        assert [x for _, x in read_names(write("a.txt", "\n".join(names)))] == names


@pytest.mark.parametrize(
    ("name", "format", "cause"),
    [
        ("inline.xml", "slash", "So many cannot be read"),
        ("inclusive.jsonl", "slash", "So many cannot be read"),
    ],
)
def test_skipping_never_makes_a_wrong_format_pass(name, format, cause):
    with pytest.raises(ValueError, match=cause):
        Tagger.train(read_corpus(FILES / name, format=format, skip_bad=lambda _: None))


def test_the_even_lines_of_prose_are_no_pairs(write):
    path = write("a.txt", "It rained all day\nWe stayed in\n" * 10)
    with pytest.raises(CorpusError, match=r"10 of 20"):
        shown(path, format="pairs", skip_bad=lambda _: None)


def test_a_cell_may_be_as_long_as_a_line(write):
    limit, text = csv.field_size_limit(), "Ada " + "and on, " * 30_000 + "Ben"
    path = write("a.csv", f'text,label\n"{text}","[[0, 3, \'PER\']]"\n')
    assert [x.text for x in read_documents(path)] == [text]
    path = write("b.csv", f'word,tag,note\nAda,X,"{text}"\n')
    assert next(read_corpus(path)).columns["note"] == [text]
    assert csv.field_size_limit() == limit < len(text)


@pytest.mark.parametrize("given", [None, "latin-1"])
@pytest.mark.parametrize("encoding", ["UTF-16-LE", "UTF-16-BE", "UTF-32-LE"])
def test_a_byte_order_mark_is_named(write, encoding, given):
    path = write("a.conll", "\ufeffAda\tX\n".encode(encoding))
    with pytest.raises(CorpusError, match=f"{encoding[:6]} byte-order mark.*`encoding=`"):
        shown(path, encoding=given)


def test_a_pipe_streams_even_if_it_claims_to_be_seekable(monkeypatch):
    reading, writing = os.pipe()
    os.write(writing, b"One line\n")
    with os.fdopen(reading) as stdin, os.fdopen(writing, "wb") as writer:
        stdin.buffer.seekable = lambda: True
        monkeypatch.setattr("sys.stdin", stdin)
        monkeypatch.setattr(Live, "pauses", lambda *_: True)
        writer.close()
        with open_lines("-", None, Live(0, lambda: None)) as opened:
            assert None in list(opened.with_pauses())
