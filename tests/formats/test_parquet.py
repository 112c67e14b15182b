"""Parquet, in every command that reads or writes it."""

import datetime
import gzip
import json
import subprocess
import sys
import uuid
from decimal import Decimal

import pytest
import toy
from hypothesis import given, settings
from hypothesis import strategies as st

from chaintag import CorpusError, Document, Sentence, Tagger, read_corpus, write_corpus
from chaintag.formats.common.json_values import line_of
from chaintag.formats.opening import open_file
from chaintag.formats.parquet import PARQUET

pa, pq = map(pytest.importorskip, ("pyarrow", "pyarrow.parquet"))

RULES = "-m", "none", "--rules", r"PER=/Bob|\wsa/"
TEXTS = ["Bob met Åsa.", None, "It rained.", "😀 Bob"]
NOON = datetime.datetime(2020, 2, 29, 12)
PLAIN = {
    "id": pa.array([2**63 + 1, 0, 1, None], pa.uint64()),
    "zip": pa.array(["007", "", None, "=1"]),
    "small": pa.array([1, 2, 3, 4], pa.int8()),
    "price": pa.array([Decimal("1.10"), None, 0, Decimal("12345678901234567890.01")]),
    "score": pa.array([0.1, float("inf"), None, 2], pa.float32()),
    "sent": pa.array([1, None, 2, 10**18 + 1], pa.timestamp("ns", "Europe/Oslo")),
    "day": pa.array([NOON.date()] * 4),
    "clock": pa.array([1, None, 0, 86_399_999_999_999], pa.time64("ns")),
    "wait": pa.array([1, None, 0, -5], pa.duration("ms")),
    "key": pa.array([uuid.UUID(int=n).bytes for n in range(4)], pa.uuid()),
    "blob": pa.array([b"\xff\x00", b"", None, b"\xed\xa0\x80"]),
    "kind": pa.array(["a", "b", None, "a"]).dictionary_encode(),
    "none": pa.nulls(4),
}
NESTED = {
    "times": pa.array([[NOON, None], [], None, [NOON]]),
    "meta": pa.array([{"at": NOON, "cost": Decimal("0.5")}, None, {"at": None}, {}]),
    "pairs": pa.array([[("a", NOON)], [], None, []], pa.map_(pa.string(), pa.timestamp("us"))),
    "vector": pa.array([[0.1, 0.2]] * 4, pa.list_(pa.float32(), 2)),
}


@pytest.fixture
def save(tmp_path):
    def save(columns, name="a.parquet", metadata=None, **options):
        pq.write_table(pa.table(columns, metadata=metadata), tmp_path / name, **options)
        return tmp_path / name

    return save


def assert_same(new, old):
    """In the columns of the old one. A dictionary's entries may come in another order."""
    for field in old.schema:
        own, given = new[field.name], old[field.name]
        assert own.type == field.type
        assert own.equals(given) or own.to_pylist() == given.to_pylist()


def test_entities_keep_the_plain_columns_with_their_types(run, save, tmp_path):
    columns = {"label": [1, 2, 3, 4], **PLAIN, "body": TEXTS, "content": TEXTS, **NESTED}
    path = save(columns, row_group_size=1)
    run("extract", path, "--text", "Body", *RULES, "-o", "b.parquet")
    found = pq.read_table(tmp_path / "b.parquet")
    entity = ["start", "end", "label", "text", "probability"]
    assert found.column_names == ["row", "label_2", *PLAIN, *entity]
    assert_same(found, pq.read_table(path, columns=[*PLAIN]).take([0, 0, 3]))
    assert found.select(["row", "start", "text"]).to_pydict() == {
        "row": [0, 0, 3],
        "start": [0, 8, 2],
        "text": ["Bob", "Åsa", "Bob"],
    }
    run("extract", path, "--text", "Body", *RULES, "-o", "b.parquet")  # its own output
    assert "destroy the input" in run(
        "extract", path, "--text", "body", *RULES, "-o", path, fails=True
    )


@pytest.mark.parametrize(
    "texts",
    [
        pa.array(TEXTS, pa.large_string()),
        pa.array(TEXTS).dictionary_encode(),
        pa.array(TEXTS).cast(pa.binary()),
    ],
)
@pytest.mark.parametrize("name", ["text", "post.body"])
def test_every_output_has_the_same_entities(run, save, tmp_path, texts, name):
    own = (
        {name: texts} if name == "text" else {"post": pa.StructArray.from_arrays([texts], ["body"])}
    )
    path = save({"id": [2**60 + n for n in range(4)], **own})
    run("convert", path, "-o", "a.jsonl")
    for source, output in [(path, "b.parquet"), ("a.jsonl", "c.parquet"), (path, "d.csv")]:
        run("extract", source, "--text", name, *RULES, "-o", output)
    found = pq.read_table(tmp_path / "b.parquet")
    assert found.equals(pq.read_table(tmp_path / "c.parquet"))
    assert found["id"].to_pylist() == [2**60, 2**60, 2**60 + 3]
    assert f"3,{2**60 + 3},2,5,PER,Bob," in (tmp_path / "d.csv").read_text("utf-8")
    records = run("extract", path, "--text", name, *RULES).splitlines()
    assert records[0].count(TEXTS[0]) == 1 and len(records) == 4


def test_rows_are_numbered_across_batches(run, save, tmp_path):
    path = save({"text": ["No"] * 20_000 + ["Bob"]}, row_group_size=7000)
    run("extract", path, *RULES, "-o", "b.parquet")
    assert pq.read_table(tmp_path / "b.parquet")["row"].to_pylist() == [20_000]


def test_no_entities_still_give_their_columns(run, save, write, tmp_path):
    for n, path in enumerate([save({"text": pa.array([], pa.string())}), write("a.txt", "No")]):
        run("extract", path, *RULES, "-o", f"{n}.parquet")
        found = pq.read_table(tmp_path / f"{n}.parquet")
        assert not found and found.schema.field("start").type == pa.int64()


def test_a_missing_text_is_named(run, save):
    for output in ("b.parquet", "b.csv"):
        said = run("extract", save({"id": [1], "body": ["Hi"]}), *RULES, "-o", output, fails=True)
        assert "among id, body; name the text with --text" in said


def test_redact_changes_only_the_text(run, save, tmp_path):
    path = save({**PLAIN, "text": TEXTS, **NESTED}, metadata={"mine": "1"})
    run("redact", path, *RULES, "-o", "b.parquet")
    old, new = pq.read_table(path), pq.read_table(tmp_path / "b.parquet")
    assert new["text"].to_pylist() == ["[PER] met [PER].", None, "It rained.", "😀 [PER]"]
    assert_same(new, old.drop_columns("text"))
    assert new.schema.metadata[b"mine"] == b"1"
    assert "Bob" not in run("redact", path, *RULES, "--lines")


def test_tag_suggest_and_convert_keep_the_types(run, save, tmp_path):
    path = save({**PLAIN, "text": ["Bob left.", "We sat.", "It rained.", "So"], **NESTED})
    Tagger.train([Document(*x) for x in toy.marked_texts()]).save(tmp_path / "m")
    old = pq.read_table(path)
    for command in (["tag", "-m", "m"], ["tag", "-m", "m", "--confidence"], ["convert"]):
        run(*command, path, "-o", "b.parquet", "--overwrite")
        new = pq.read_table(tmp_path / "b.parquet")
        assert_same(new, old)
        assert command == ["convert"] or new["tags"][0].as_py() == ["B-PER", "O", "O"]
    run("suggest", path, "-m", "m", "-o", "c.parquet")
    new = pq.read_table(tmp_path / "c.parquet").sort_by("small")
    assert_same(new, old)
    assert new["spans"][0][0]["text"].as_py() == "Bob"
    said = run("convert", path, "-o", "a.jsonl", errors=True)
    assert "column types (price, sent, day, clock, wait, key, blob, times, meta, pairs)" in said
    first = json.loads((tmp_path / "a.jsonl").read_text().splitlines()[0])
    assert (first["score"], first["day"], first["id"]) == (0.1, "2020-02-29", 2**63 + 1)


@pytest.mark.parametrize("wrapped", [lambda x: {"feature": x, "_type": "List"}, lambda x: [x]])
def test_hugging_faces_metadata_names_the_classes(run, save, tmp_path, wrapped):
    features = {"ner_tags": wrapped({"names": ["O", "B-PER"], "_type": "ClassLabel"})}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    columns = {"tokens": [["Bob", "left"], ["So", "Bob"]] * 9, "ner_tags": [[1, 0], [-1, 1]] * 9}
    path = save(columns, metadata=metadata)
    assert [x.tags for x in read_corpus(path)][:2] == [["B-PER", "O"], [None, "B-PER"]]
    assert "parquet" in run("train", path, "-o", "m", errors=True)
    assert Tagger.load(tmp_path / "m").tag(["Bob", "left"])[0] == ("Bob", "B-PER")
    assert "F1" in run("evaluate", path, "-m", "m")
    run("tag", path, "-m", "m", "-o", "b.parquet")
    assert pq.read_table(tmp_path / "b.parquet")["ner_tags"][0].as_py() == [1, 0]


def test_a_file_that_datasets_wrote_is_read(tmp_path):
    datasets = pytest.importorskip("datasets")
    tags = datasets.Sequence(datasets.ClassLabel(names=["O", "B-PER"]))
    features = datasets.Features(tokens=datasets.Sequence(datasets.Value("string")), ner_tags=tags)
    made = datasets.Dataset.from_dict({"tokens": [["Bob", "ran"]], "ner_tags": [[1, 0]]}, features)
    made.to_parquet(tmp_path / "a.parquet")
    assert next(read_corpus(tmp_path / "a.parquet")).tags == ["B-PER", "O"]


def test_a_table_without_lists_is_read_as_a_sheet(run, save, tmp_path):
    expected = [Sentence(["I", "=1"], ["A", "B"]), Sentence(["'=x"], ["A"])]
    by_word = save({"sentence": [1, 1, 2], "word": ["I", "=1", "'=x"], "tag": ["A", "B", "A"]})
    assert list(read_corpus(by_word)) == expected
    run("convert", by_word, "-o", "a.jsonl")
    assert list(read_corpus(tmp_path / "a.jsonl")) == expected
    by_sentence = save({"text": ["I =1", "We go"], "tags": ["A B", "A B"]})
    assert next(read_corpus(by_sentence)) == expected[0]
    with pytest.raises(CorpusError, match="row 3: the word is empty"):
        list(read_corpus(save({"word": ["a", "b", None], "tag": ["A"] * 3, "note": ["\n"] * 3})))


def test_it_is_known_by_its_bytes_and_read_from_anywhere(runner, write, tmp_path):
    corpus = [Sentence(["I", "agree"], ["PRON", "VERB"])]
    write_corpus(corpus, tmp_path / "part-0", format="parquet")
    content = (tmp_path / "part-0").read_bytes()
    for path in ("part-0", write("a.parquet.gz", gzip.compress(content)), write("a.gz", content)):
        assert list(read_corpus(tmp_path / path)) == corpus
    command = ["convert", "--to", "slash"]
    assert b"use --format parquet" in runner(command, content, str(tmp_path))[2]
    piped = runner([*command, "--format", "parquet"], content, str(tmp_path))
    assert piped[1] == b"I/PRON agree/VERB\n"
    assert next(read_corpus(write("b", "PAR1 is a gene"))).words[0] == "PAR1"


def test_a_damaged_file_is_refused_or_read(save, write):
    content = save({"tokens": [["Bob", "é"]], "tags": [["A", "B"]]}, compression=None).read_bytes()
    with pytest.raises(CorpusError, match="b.parquet: cannot be read as Parquet"):
        list(read_corpus(write("b.parquet", content[:-9])))
    with pytest.raises(CorpusError, match="cannot be read as Parquet"):
        list(read_corpus(write("b.parquet", content.replace("é".encode(), b"\xff\xff"))))
    twice = pa.Table.from_arrays([pa.array(["a"])] * 2, ["text", "text"])
    with pytest.raises(CorpusError, match="two columns have the same name"):
        list(read_corpus(save(twice)))


def without_nulls(value):
    """A table has no way to leave a field out."""
    if isinstance(value, dict):
        return {name: without_nulls(x) for name, x in value.items() if x is not None}
    return list(map(without_nulls, value)) if isinstance(value, list) else value


NAMES = st.sampled_from("abc")
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner),
    max_leaves=6,
)


@settings(max_examples=300)
@given(st.lists(st.dictionaries(NAMES, VALUES, min_size=1), max_size=4))
def test_any_records_come_back(tmp_path_factory, records):
    path = tmp_path_factory.getbasetemp() / "any.parquet"
    path.write_bytes(b"".join(PARQUET.packed(map(line_of, records))))
    with open_file(path, None, None) as (_, lines):
        assert without_nulls(list(map(json.loads, lines))) == without_nulls(records)


def test_late_records_have_a_say_in_the_types(tmp_path):
    records = [{"id": 1, "spans": [], "text": "x" * 100}] * 6000
    records += [{"id": 10**30, "spans": [{"start": 0}], "text": "", "late": True}]
    (tmp_path / "a").write_bytes(b"".join(PARQUET.packed(map(line_of, records))))
    assert pq.read_table(tmp_path / "a").slice(6000).to_pylist() == records[-1:]
    with pytest.raises(CorpusError, match="parquet cannot hold the character"):
        list(PARQUET.packed([line_of({"text": "\ud800"})]))


@pytest.mark.parametrize(
    "words, extra",
    [
        (["convert", "a.parquet", "-o", "b.jsonl"], "parquet"),
        (["convert", "a.jsonl", "-o", "b.parquet"], "parquet"),
        (["extract", "a.jsonl", "-o", "b.parquet"], "parquet"),
        (["convert", "a.xlsx", "-o", "b.jsonl"], "xlsx"),
    ],
)
def test_a_missing_extra_is_named(write, tmp_path, words, extra):
    write(words[1], '{"text": "Hi"}')
    program = (
        "import sys; sys.modules.update(pyarrow=None, python_calamine=None); "
        "from chaintag.cli import main; main()"
    )
    command = [sys.executable, "-c", program, *words]
    said = subprocess.run(command, cwd=tmp_path, text=True, capture_output=True).stderr
    assert f"chaintag[{extra}]" in said and "Traceback" not in said


@pytest.fixture
def folder(tmp_path, save):
    """As Spark leaves it, with a later file that has a wider id and one more column."""
    parts = {
        "year=2023/zip=007": {"id": pa.array([1, 2], pa.int32()), "text": TEXTS[:2]},
        "year=2024/zip=a%2Fb": {"text": TEXTS[2:3], "id": [3]},
        "year=2024/zip=__HIVE_DEFAULT_PARTITION__": {
            "id": [2**40],
            "text": TEXTS[3:],
            "at": [NOON],
        },
        "_temporary/0": {"id": [0], "text": ["Bob"]},
    }
    for name, columns in parts.items():
        (tmp_path / "all" / name).mkdir(parents=True)
        save(columns, f"all/{name}/part-0.snappy.parquet")
    for name in ("_SUCCESS", "_committed_12", "_metadata", "._SUCCESS.crc"):
        (tmp_path / "all" / name).write_text("{}")
    whole = {"id": [1, 2, 2**40, 3], "text": [*TEXTS[:2], TEXTS[3], TEXTS[2]]}
    whole |= {"at": [None, None, NOON, None], "year": [2023, 2023, 2024, 2024]}
    return tmp_path / "all", save(whole | {"zip": ["007", "007", None, "a/b"]})


@pytest.mark.parametrize("command", ["extract", "tag", "redact", "suggest", "convert"])
def test_a_folder_is_read_as_one_file_would_be(run, folder, tmp_path, command):
    options = RULES * (command != "convert")
    for n, path in enumerate(folder):
        for suffix in ("parquet", "csv" if command in ("extract", "convert") else "jsonl"):
            run(command, path, *options, "-o", f"{n}.{suffix}")
    first, second = (pq.read_table(tmp_path / f"{n}.parquet") for n in range(2))
    assert first == second and "007" in first["zip"].to_pylist()
    assert (tmp_path / f"0.{suffix}").read_bytes() == (tmp_path / f"1.{suffix}").read_bytes()
    part = next(folder[0].glob("year=2023/*/*"))
    assert "an input" in run(command, folder[0], *options, "-o", part, "--overwrite", fails=True)


def test_a_folder_that_is_no_plain_table_is_refused(run, folder):
    (folder[0] / "notes.csv").write_text("text\nBob\n")
    assert "not one of Parquet files alone" in run("extract", folder[0], *RULES, fails=True)
    (folder[0] / "_delta_log").mkdir()
    assert "export the table as plain Parquet" in run("extract", folder[0], *RULES, fails=True)


def test_class_numbers_of_different_files_are_not_mixed(run, save, tmp_path):
    (tmp_path / "all").mkdir()
    for name in "ab":
        features = {"kind": {"names": [name], "_type": "ClassLabel"}}
        metadata = {"huggingface": json.dumps({"info": {"features": features}})}
        save({"text": ["Bob"], "kind": [0]}, f"all/{name}.parquet", metadata)
    assert "differ in their features" in run("extract", "all", *RULES, fails=True)


def test_rows_that_name_different_texts_are_not_misread(run, save):
    path = save({"text": ["Nobody", "Bob"], "body": ["Bob", ""], "text_field": ["body", None]})
    assert "differ in text_field" in run("extract", path, *RULES, "-o", "b.parquet", fails=True)


def test_batches_are_small_wherever_the_long_texts_are(tmp_path):
    long, path = "Bob left. " * 10_000, tmp_path / "a.parquet"
    tables = [
        pa.table({"text": x})
        for x in ([long] * 200, ["Hi"] * 5000, [f"{n}{long}" for n in range(200)], ["Hi"] * 5000)
    ]
    with pq.ParquetWriter(path, tables[0].schema) as writer:
        for table in tables:
            writer.write_table(table)
    with open_file(path, None, None) as (found, _):
        batches = list(found.table.batches(2**14))
    assert pa.Table.from_batches(batches) == pa.concat_tables(tables)
    assert max(x.nbytes for x in batches) < 2**23 and len(batches) < 200
