"""What `chaintag extract` reads and writes."""

import csv
import json
from itertools import cycle, islice
from pathlib import Path
from types import SimpleNamespace

import pytest
import toy
from hypothesis import given, settings
from hypothesis import strategies as st

from chaintag import CorpusError, Document, Tagger
from chaintag.cli import applying, options
from chaintag.data import batch
from chaintag.formats.text import pieces

CASES = Path(__file__).parents[1] / "cases" / "output"
FINDER = Tagger.train([Document(*x) for x in toy.marked_texts()])
ENGLISH = Tagger.pretrained("en", ["ner"])


@pytest.fixture
def extract(tmp_path, monkeypatch):
    def extract(path, name="found.jsonl", tagger=FINDER, **settings):
        monkeypatch.setattr(options, "load", lambda *_, **__: tagger)
        applying.extract(str(path), output=str(tmp_path / name), overwrite=True, **settings)
        with (tmp_path / name).open(encoding="utf-8", newline="") as file:
            if name.endswith("jsonl"):
                return list(map(json.loads, file))
            return list(csv.reader(file, delimiter="," if name.endswith("csv") else "\t"))

    return extract


@pytest.mark.parametrize("name", ["found.csv", "found.tsv"])
def test_a_table_has_a_row_for_each_entity(extract, write, name):
    content = 'id,Body,label\n=7,Bob left Oslo.,"a,\nb"\n8,It rained.,\n-9,Bob left.,c\n'
    header, *rows = extract(write("a.csv", content), name, text="body")
    assert header == ["row", "id", "label_2", "start", "end", "label", "text", "probability"]
    assert [row[:-1] for row in rows] == [
        ["0", "'=7", "a,\nb", "0", "3", "PER", "Bob"],
        ["0", "'=7", "a,\nb", "9", "13", "LOC", "Oslo"],
        ["2", "-9", "c", "0", "3", "PER", "Bob"],
    ]
    assert float(rows[0][-1]) == round(FINDER.extract("Bob left Oslo.")[0].probability, 4)


def test_a_table_always_has_its_header(extract, write):
    assert extract(CASES / "messages.csv", "a.csv")[0][:3] == ["row", "id", "start"]
    assert extract(write("a", ""), "a.csv") == [
        ["row", "start", "end", "label", "text", "probability"]
    ]
    with pytest.warns(UserWarning, match="lacks these fields.*: id"):
        extract(write("a", '{"text": "Hi"}\n{"text": "Bob left.", "id": 1}\n'), "a.csv")


@pytest.mark.parametrize("name", ["a.conllu", "a.iob2", "a.xlsx", "a.ann"])
def test_json_lines_get_no_other_formats_name(extract, name):
    with pytest.raises(ValueError, match="names another format"):
        extract(CASES / "messages.csv", name)


def test_bad_lines_are_counted_on_request(extract, write, capsys):
    with pytest.raises(CorpusError, match=r"line 2.*--skip-bad"):
        extract(CASES / "cut_line.jsonl")
    assert len(extract(CASES / "cut_line.jsonl", skip_bad=True)) == 1
    assert "Left out 1 bad record" in capsys.readouterr().err
    path = write("a.jsonl", '{"te\n{"id": 1}\n{"text": "Bob left."}\n')
    assert extract(path, "a.csv", skip_bad=True)[1][0] == "2"
    with pytest.raises(CorpusError, match="no record can be read"):
        extract(write("b.jsonl", '{"body": "Bob left."}\n'), skip_bad=True)
    path = write("a.csv", "id,text\n1,Hi,there\n2,Bob left.\n")
    assert extract(path, "b.csv", skip_bad=True)[1][:2] == ["1", "2"]


def test_an_unclosed_quote_takes_no_good_rows_along(extract, write):
    with pytest.raises(CorpusError, match="line 3: .*no clear end"):
        extract(write("a.csv", 'id,text\n1,Hi\n2,"Ann left\n3,Bob left.\n'), skip_bad=True)
    assert len(extract(write("a.csv", 'id,text\n1,Hi\n2,"Ann left\n'), skip_bad=True)) == 1


@pytest.mark.parametrize("cut", ['{"text": "Ann le', '{"te', 'ft."}'])
def test_the_first_line_of_a_nameless_file_may_be_cut(extract, write, capsys, cut):
    assert len(extract(write("a", cut + '\n{"text": "Bob left."}\n'), skip_bad=True)) == 1
    assert "line 1" in (note := capsys.readouterr().err) and "at at" not in note


def test_a_lone_surrogate_is_escaped_or_placed(extract, write):
    path = write("a.jsonl", '{"text": "Bob left Oslo. \\ud83d", "id": "\\ud83d"}\n')
    assert extract(path, "a.csv")[1][1] == "\\ud83d"
    with pytest.raises(CorpusError, match="line 1: .*UTF-8"):
        applying.tag(str(path), output=str(path.with_name("b.csv")))


def test_each_line_is_one_sequence(extract, write):
    line = "Bob left. Oslo is far. Lima!"
    words = [line[start:end] for spans in FINDER.split(line) for start, end in spans]
    first, blank, _ = extract(write("a", f"{line}\n\nHi\n"), lines=True)
    expected = [round(x.probability, 4) for x in FINDER.entities(words)]
    assert expected != [round(x.probability, 4) for x in FINDER.extract(line)]
    assert [x["probability"] for x in first["entities"]] == expected and not blank["entities"]


PHRASES = [
    "Jordan Blick met Dr. Vex in Oslo.",
    "We like Blick.",
    "Vex",
    "the U.S. Army left",
    "Go!",
]
GAPS = [" ", " ", "\n", "\r\n", "\n\n", "\r\n\r\n", "\n \n\n"]


@settings(max_examples=15)
@given(
    parts=st.lists(st.tuples(st.sampled_from(PHRASES), st.sampled_from(GAPS)), min_size=1),
    tagger=st.sampled_from([ENGLISH, FINDER]),
)
def test_a_long_text_has_the_entities_that_python_finds(extract, write, monkeypatch, parts, tagger):
    for name, size in (("_LONG_TEXT", 400), ("_LONGEST_TEXT", 800), ("_CONTEXT", 300)):
        monkeypatch.setattr(pieces, name, size)
    monkeypatch.setattr(batch, "_MOST_DOCUMENT_WORDS", 500)
    text = "".join(map("".join, islice(cycle([*parts, ("It is. So it is.", " ")]), 300)))
    records = extract(write("a.txt", text), tagger=tagger, format="text")
    assert len(records) > 1 and "".join(x["text"] for x in records) == text
    found = [
        (x.get("offset", 0) + y["start"], y["text"], y["label"], y["probability"])
        for x in records
        for y in x["entities"]
    ]
    assert found == [
        (x.start, x.text, x.label, pytest.approx(x.probability, abs=2e-4))
        for x in tagger.extract(text)
    ]


def test_a_model_of_whole_texts_gets_the_text_whole(extract, write, monkeypatch):
    monkeypatch.setattr(pieces, "_LONG_TEXT", 400)
    monkeypatch.setattr(pieces, "_LONGEST_TEXT", 800)
    tagger = Tagger.train([Document(*x) for x in toy.marked_texts()], sentences=False)
    text = "Bob left. Oslo is far.\n\n" * 200
    (record,) = extract(write("a.txt", text), tagger=tagger)
    assert [(x["start"], x["probability"]) for x in record["entities"]] == [
        (x.start, round(x.probability, 4)) for x in tagger.extract(text)
    ]


@pytest.mark.parametrize("line", ["Bob left.\n", "\n", "Bob left.\n\n"])
def test_an_endless_stream_comes_in_bounded_pieces(monkeypatch, line):
    monkeypatch.setattr(pieces, "_LONG_TEXT", 1000)
    monkeypatch.setattr(pieces, "_LONGEST_TEXT", 3000)
    lines = SimpleNamespace(verbatim=lambda: cycle([line]))
    assert max(map(len, islice(pieces.pieces(lines, FINDER.models.tokenizer.split), 9))) < 4000
