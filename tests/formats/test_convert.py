"""`chaintag convert`, between every two formats that are written."""

import csv
import json
import warnings
from itertools import groupby

import pytest

from chaintag import CorpusError, Document, Tagger, read_corpus, read_documents, write_corpus
from chaintag.cli.converting import convert
from chaintag.formats import registry

pytest.importorskip("pyarrow")

WRITERS = registry.writable()
SUFFIXES = {"columns": "iob2"}
PLAIN = "Ann/B-PER =1/O ,/O left/O\nÅsa/B-PER Berg/I-PER sang/O\n"
TREEBANK = """\
# newdoc
# text = Bob's here.
1-2\tBob's\t_\t_\t_\t_\t_\t_\t_\t_
1\tBob\tBob\tPROPN\tNNP\t_\t3\tnsubj\t_\t_
2\t's\tbe\tAUX\tVBZ\t_\t3\tcop\t_\t_
3\there\there\tADV\tRB\t_\t0\troot\t_\tSpaceAfter=No
4\t.\t.\tPUNCT\t.\t_\t3\tpunct\t_\t_

# text = We left
1\tWe\twe\tPRON\tPRP\t_\t2\tnsubj\t_\t_
2\tleft\tleave\tVERB\tVBD\t_\t0\troot\t_\t_

"""
SPANS = [[0, 12, "ORG"], [8, 12, "LOC"], [28, 31, "PER"]]
RICH = {
    "a.conllu": TREEBANK,
    "a.iob2": "-DOCSTART- -X- O\n\nBob NNP B-PER\nleft VBD O\n\nWe PRP O\nsat VBD O\n\n",
    "a.csv": "doc_id,sentence,word,pos,tag\nd,s7,Bob,NNP,B-PER\nd,s7,ran,VBD,O\nd,s9,So,RB,O\n",
    "words.jsonl": json.dumps(
        {"id": "007", "tokens": ["Bob", "ran"], "pos": ["NNP", "VBD"], "tags": ["B-PER", "O"]}
    ),
    "spans.jsonl": json.dumps(
        {"id": 2**70, "text": "Bank of Oslo  fell. We met\n\nBob.", "entities": SPANS}
    ),
    "flat.jsonl": json.dumps({"text": "Bank of Oslo fell. We met, too.", "entities": SPANS[:1]}),
}


@pytest.fixture
def converted(tmp_path):
    """The new file, and what was said to be dropped."""

    def converted(path, format, **options):
        output = tmp_path / f"{path.name}.{SUFFIXES.get(format, format)}"
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            convert(str(path), str(output), **options)
        return output, " ".join(str(x.message) for x in caught)

    return converted


@pytest.mark.parametrize("first", WRITERS)
@pytest.mark.parametrize("second", WRITERS)
def test_words_and_tags_go_through_every_pair(converted, write, first, second):
    path = write("a.slash", PLAIN)
    start, _ = converted(path, first)
    there, _ = converted(start, second)
    back, _ = converted(there, first)
    for made in (start, there, back):
        assert list(read_corpus(made)) == list(read_corpus(path))
    if "conllu" not in (first, second) and first != "parquet":  # the first adds empty columns
        assert back.read_bytes() == start.read_bytes()


def facts(path, has_spans):
    """All that a file holds, each part under the word that reports its loss."""
    options = {"column": "ner"} if has_spans and path.suffix == ".conllu" else {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        sentences = list(read_corpus(path, **options))
        documents = list(read_documents(path, **options))
    records = [getattr(x.source, "fields", None) or {} for x in sentences]
    runs = groupby(sentences, lambda x: x.document or object())
    return {
        "words": [(x.words, x.tags) for x in sentences],
        "columns": {
            tuple(values)
            for x in sentences
            for name, values in x.columns.items()
            if any(values)
            and set(values) != {"_"}
            and name not in ("SpaceAfter", *x.source.numbering())
        },
        "documents": [len(list(run)) for _, run in runs],
        "spacing": [x.text for x in documents] if has_spans or sentences[0].written else None,
        "nested": sum(len(x.entities) for x in documents),
        "fields": [x.get("id") for x in records],
    }


@pytest.mark.parametrize("name", RICH)
@pytest.mark.parametrize("format", WRITERS)
def test_what_does_not_come_back_is_named(converted, write, name, format):
    path, has_spans = write(name, RICH[name]), name in ("spans.jsonl", "flat.jsonl")
    made, said = converted(path, format)
    old, new = facts(path, has_spans), facts(made, has_spans)
    assert old.pop("words") == new["words"]
    assert (old.pop("columns") <= new["columns"]) != ("these columns" in said)
    for what, value in old.items():
        is_kept = value is None or value == new[what]
        assert is_kept or what in said
        if what in ("documents", "nested", "fields"):
            assert not is_kept or what not in said
    if path.suffix == made.suffix:
        assert not said


def test_the_losses_are_listed_once(converted, write):
    said = converted(write("a.conllu", TREEBANK), "jsonl")[1]
    assert said == (
        "writing jsonl drops the spacing of texts, and so their offsets; column names (upos); "
        "comments; multiword tokens and empty nodes; where documents start"
    )
    assert "sentence ids" in converted(write("a.csv", RICH["a.csv"]), "jsonl")[1]
    span = {"start": 0, "end": 3, "label": "PER", "score": 0.5}
    record = {"text": "Bob ran", "spans": [span], "old": [[4, 7, "X"]]}
    said = converted(write("b.jsonl", json.dumps(record)), "jsonl", column="spans")[1]
    assert said == "writing jsonl drops fields of spans (score); fields (old)"


def test_standoff_files_become_records(converted, write):
    write("a.txt", "Bank of Oslo")
    path = write("a.ann", "T1\tORG 0 12\tBank of Oslo\nT2\tLOC 8 12\tOslo\nR1\tIn Arg1:T1 Arg2:T2")
    made, said = converted(path, "parquet")
    assert list(read_documents(made)) == [Document("Bank of Oslo", SPANS[:2])]
    assert "anything in brat but texts and spans" in said


def test_raw_texts_keep_their_rows(converted, write):
    records = [{"id": 10**25, "text": "=Hi,\n you all"}, {"id": -1, "text": "So it is", "x": [1]}]
    path = write("a.jsonl", "\n".join(map(json.dumps, records)))
    table, _ = converted(path, "parquet")
    back, said = converted(table, "jsonl")
    assert list(map(json.loads, back.read_text().splitlines())) == [
        records[0] | {"x": None},
        records[1],
    ]
    sheet, said = converted(table, "csv")
    with sheet.open(newline="") as file:
        rows = list(csv.reader(file))
    assert rows == [
        ["id", "text", "x"],
        [str(10**25), "'=Hi,\n you all", ""],
        ["-1", "So it is", "[1]"],
    ]
    assert [x.text for x in read_documents(sheet)] == [x["text"] for x in records]
    assert said == "writing csv drops column types (id, x)"


def test_it_replaces_neither_its_input_nor_labels(run, write, tmp_path):
    path, gold = write("a.slash", PLAIN), write("gold.conllu", TREEBANK)
    assert "destroy the input" in run("convert", path, "-o", path, fails=True)
    write_corpus(read_corpus(gold), tmp_path / "gold.parquet")
    for other in (gold, "gold.parquet"):
        assert "pass --overwrite" in run("convert", path, "-o", other, fails=True)
    assert (path.read_text("utf-8"), gold.read_text()) == (PLAIN, TREEBANK)
    for _ in range(2):
        assert run("convert", path, "-o", "b.csv", errors=True) == "Read slash, and wrote csv\n"
    assert "pass --overwrite" in run("convert", gold, "-o", "b.csv", fails=True)
    run("convert", path, "-o", path, "--to", "pairs", "--overwrite")
    assert path.read_text("utf-8").startswith("Ann B-PER =1 O")


def test_the_format_must_be_clear(run):
    for output in ([], ["-o", "a.json"]):
        assert "use --to with one of columns" in run("convert", *output, stdin=PLAIN, fails=True)
    numbered = '{"tokens": ["Bob"], "tags": [1]}\n{"tok\n{"tokens": ["So"], "tags": [0]}'
    options = "--to", "slash", "--labels", "O,B-PER", "--skip-bad"
    assert run("convert", *options, stdin=numbered) == "Bob/B-PER\nSo/O\n"


@pytest.mark.parametrize("command", [["train", "-o", "m"], ["evaluate"], ["audit"], ["score", "a"]])
def test_a_file_in_no_known_format_is_told_so(run, write, command):
    path = write("a", "nlu:\n- intent: tell\n  examples: |\n    - [Ida](PER) sailed to it.\n")
    said = run(*command, path, fails=True)
    assert "is in no known format with tags" in said and "--" not in said
    assert all(name in said for name in [*WRITERS, "xlsx", "brat"])
    for call in (Tagger.train, Tagger.audit, lambda x: Tagger.train([x])):
        with pytest.raises(CorpusError, match="is in no known format with tags"):
            call(path)
