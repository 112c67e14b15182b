"""`--text` names the field that holds the text, in every command."""

import csv
import json

import pytest
import toy

from chaintag import Document, Tagger, read_documents

MARKED = [(text, [list(x) for x in spans]) for text, spans in toy.marked_texts()][:60]
DECOY = "Not this one, but the other."


def saved(folder, shape, name):
    rows = [(n, text, spans) for n, (text, spans) in enumerate(MARKED)]
    with (path := folder / f"{name}.{shape}").open("w", encoding="utf-8", newline="") as file:
        if shape == "csv":
            header = ["id", name, "spans", "word" if name == "text" else "text"]
            rows = [(n, text, json.dumps(spans), DECOY) for n, text, spans in rows]
            csv.writer(file).writerows(x[: 3 + (name != "text")] for x in [header, *rows])
            return path
        for n, text, spans in rows:
            own = {"post": {"body": text}} if "." in name else {name: text}
            print(json.dumps({"id": n, "text": DECOY, "spans": spans} | own), file=file)
    return path


@pytest.mark.parametrize(
    "shape, name", [("jsonl", "body"), ("jsonl", "post.body"), ("csv", "body")]
)
def test_each_command_gives_what_it_does_for_text(run, tmp_path, shape, name):
    usual, other = saved(tmp_path, shape, "text"), saved(tmp_path, shape, name)
    assert list(read_documents(other, text=name.upper())) == [Document(*x) for x in MARKED]

    def results(path, *named):
        def ran(*words):
            return run(*words, path, *named)

        ran("train", "-o", "m")
        ran("induce", "-o", "classes", "--classes", 3)
        found = map(json.loads, ran("extract", "-m", "m").splitlines())
        picked = ran("suggest", "-m", "m", "-n", 1)
        return [
            Tagger.load(tmp_path / "m").extract(MARKED[0][0]),
            (tmp_path / "classes").read_bytes(),
            ran("evaluate", "-m", "m"),
            ran("score", path),
            ran("sample", "-m", "m", "--seed", 0),
            ran("tag", "-m", "m", "--to", "columns"),
            ran("convert", "--to", "slash"),
            len(ran("audit").splitlines()),
            [x["entities"] for x in found],
            [text in picked for text, _ in MARKED],
            ran("redact", "-m", "m").count("[PER]"),
        ]

    assert results(other, "--text", name) == results(usual)
    for command in (["train", "-o", "m"], ["tag", "-m", "m"], ["extract", "-m", "m"]):
        assert "'nothing'" in run(*command, other, "--text", "nothing", fails=True)


@pytest.mark.parametrize(
    "record, name",
    [
        ({"body": "Bob left."}, "body"),
        ({"post": {"body": "Bob left."}}, "post.body"),
        ({"content": "Bob left."}, None),
        ({"id": 1, "data": {"text": "Bob left."}}, None),
    ],
)
def test_the_text_is_written_once_and_found_again(run, write, record, name):
    rules, named = ("-m", "none", "--rules", "PER=/Bob/"), ["--text", name] * bool(name)
    written = run("extract", *rules, *named, stdin=json.dumps(record))
    path = write("found.jsonl", written)
    assert list(read_documents(path)) == [Document("Bob left.", [(0, 3, "PER")])]
    assert run("extract", path, *rules) == written
    assert run("tag", path, *rules, "--to", "slash") == "Bob/B-PER left/O ./O\n"
    for output in (written, run("convert", path, "--to", "jsonl")):
        assert output.count("Bob left.") == 1
    assert "Bob left." not in run("tag", path, *rules, "--to", "csv")
    assert run("redact", path, *rules) == written.replace("Bob left.", "[PER] left.")


@pytest.mark.parametrize(
    "name, content",
    [
        ("a.jsonl", '{"Body": "Bob", "text": "Bob", "tags": ["x"], "text_field": "body"}\n'),
        ("a.jsonl", '{"text_field": "a", "a": null}\n{"text": "Bob", "text_field": null}\n'),
        ("a.csv", "body,text,text_field\nBob left.,Not Bob,body\nNobody,Bob,\n"),
        ("a.csv", "body,text_field\nBob left.,body\n"),
    ],
)
def test_redact_follows_text_field(run, write, name, content):
    rules = "-m", "none", "--rules", "PER=/Bob/"
    assert run("redact", write(name, content), *rules) == content.replace("Bob", "[PER]")
    wrong = write("b.jsonl", '{"text": "Bob", "text_field": "body"}')
    assert "as text_field says" in run("redact", wrong, *rules, fails=True)


def test_a_format_without_fields_says_so(run, write):
    path = write("a.slash", "Bob/B-PER left/O\n")
    assert "slash has no fields to choose from (--text)" in run(
        "convert", path, "--text", "body", "--to", "csv", fails=True
    )


def test_extracts_column_also_copies_the_text(run):
    rules = "-m", "none", "--rules", "PER=/Ann/", "--column", "body"
    for record, added in (
        ({"body": "Bob left."}, {"text": "Bob left."}),
        ({"body": "Bob left.", "text": DECOY}, {"text_field": "body"}),
    ):
        written = run("extract", *rules, stdin=json.dumps(record))
        assert json.loads(written) == record | added | {"entities": []}
    assert "give one of them" in run("extract", *rules, "--text", "id", stdin="{}", fails=True)


@pytest.mark.parametrize("texts", [["", ""], ["", "Hi", ""], [""] * 1200 + ["Bob left."]])
@pytest.mark.parametrize("other", ["id", "label"])
def test_a_column_of_mostly_empty_texts_holds_no_words(run, write, texts, other):
    path = write("a.csv", f"{other},body\n" + "".join(f"{n},{x}\n" for n, x in enumerate(texts)))
    written = run("convert", path, "--text", "body", "--to", "jsonl").splitlines()
    assert list(map(json.loads, written)) == [
        {other: str(n), "text": x} for n, x in enumerate(texts)
    ]
