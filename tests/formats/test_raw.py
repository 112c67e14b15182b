"""Raw texts that are written from a batch's columns come out as their Sentences would."""

import csv
import io
import json

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from chaintag import CorpusError, Tagger
from chaintag.cli import applying
from chaintag.data.column import Column
from chaintag.formats import registry
from chaintag.formats._json import lines_with, tagged_lines
from chaintag.formats._rows import Table
from chaintag.formats.common.json_values import line_of, values_of
from chaintag.formats.spreadsheet.writer import rows_as_text

PIECES = [
    *("don't", "cannot", "Hi", '"so"', "=1+1", "-5", "'=x", ",", ";", "#", "_", ".", "Dr.", "\\"),
    *("room!My", "New York", "é", "e\u0301", "😀", "<b>", "<br>", "&amp;", "&nbsp;", "co-\nop"),
    *(" ", " ", " ", "\n", "\n\n", "\r\n", "\t", "\u200b", "\xa0", "\u2029", "\x07"),
]
TEXTS = st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=6)
FIELDS = [{}, {"tags": [1, None]}, {"tokens": 3}, {"Sentences": {}}, {"tokens": ["a"]}]
STRINGS = st.text(st.characters(exclude_categories=()), max_size=8)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | STRINGS
    | st.floats(0, 1).map(lambda x: round(x, 4)),
    lambda x: st.lists(x, max_size=3) | st.dictionaries(STRINGS | st.integers(), x, max_size=3),
)  # fmt: skip


def as_jsonl(texts):
    return "".join(json.dumps({"text": x} | y) + "\n" for x, y in zip(texts, FIELDS, strict=False))


def as_csv(texts):
    file = io.StringIO()
    csv.writer(file).writerows([["id", "text", "note"], [0, "A text of words.", "=b"]])
    csv.writer(file).writerows([n, x, x[:3]] for n, x in enumerate(texts))
    return file.getvalue()


def tagged(path, **options):
    output = path.with_name("tagged")
    try:
        applying.tag(str(path), output=str(output), overwrite=True, **options)
    except CorpusError as error:
        return str(error)
    return output.read_bytes().decode()


@pytest.mark.parametrize("layers", ["upos", "ner,lemma"])
@pytest.mark.parametrize(
    ("spell", "options"),
    [
        (as_jsonl, {"format": "jsonl"}),
        (as_csv, {"format": "csv"}),
        (" ".join, {"format": "text"}),
        (" ".join, {"format": "text", "to": "conllu"}),
        ("\n".join, {"lines": True}),
        ("\n".join, {"lines": True, "to": "conllu"}),
    ],
)
@settings(max_examples=25, deadline=None, suppress_health_check=list(HealthCheck))
@given(TEXTS)
def test_the_output_is_that_of_sentences(tmp_path, layers, spell, options, texts):
    (path := tmp_path / "texts").write_bytes(spell(texts).encode())
    direct = tagged(path, layers=layers, **options)
    with pytest.MonkeyPatch.context() as patch:
        for format in registry.FORMATS:
            patch.setitem(vars(format), "raw_from", None)
        assert direct == tagged(path, layers=layers, **options)


def test_sentences_are_numbered_across_batches(tmp_path):
    (path := tmp_path / "a.csv").write_text(as_csv(["It rains. It pours."] * 8000))
    assert tagged(path).endswith("7999,.,It,16001,PUNCT\n")


def test_a_reference_between_tokens_is_a_space(tmp_path):
    (path := tmp_path / "a.txt").write_text("Hi&nbsp;there, you all.")
    for confidence in (False, True):
        assert "# text = Hi there, you all.\n" in tagged(path, to="conllu", confidence=confidence)


def test_each_text_of_several_has_its_own_raw_sentences():
    models, texts = Tagger.pretrained().models, ["One. Two &amp; three.", "", "Four"]
    found = models.sentences_in_each(texts)
    assert found == list(map(models.sentences_in, texts))
    assert [len(x) for x in found] == [2, 1, 1] and found[0][1].is_raw


@given(VALUES)
def test_a_line_is_what_json_writes(value):
    expected = json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
    assert line_of(value) == expected + "\n"
    assert lines_with([{}], ["a"], [value]) == f'{{"a": {expected}}}\n'.encode()


def test_a_value_that_holds_itself_is_an_error():
    (loop := []).append(loop)
    with pytest.raises(RecursionError):
        line_of(loop)


@pytest.mark.parametrize(
    "lines", [["1", ""], ["1, 2"], ['{"a": [{}', "{}]}", "{}, {}"], ['"a', '"']]
)
def test_lines_are_read_together_only_if_each_is_a_value(lines):
    assert values_of(lines) is None
    assert values_of(["1", ' {"a": 2} ']) == [1, {"a": 2}]


@given(st.lists(st.tuples(*[st.text('a,;|"\n\r\té', max_size=3)] * 2), min_size=1, max_size=4))
def test_a_table_is_quoted_as_its_rows_are(rows):
    columns = [Column(x, np.arange(len(rows))) for x in zip(*rows, strict=True)]
    (written,) = Table(columns, np.array([0, len(rows)]), "|").parts()
    assert written.decode() == rows_as_text(rows, "|")


@pytest.mark.parametrize("offsets", [[0, 2], [1, 0], [-1, 1], []])
def test_offsets_outside_a_column_are_refused(offsets):
    column, offsets = Column(["a"], np.zeros(1, int)), np.array(offsets, np.int64)
    with pytest.raises(ValueError):
        Table([column], offsets).groups()
    with pytest.raises(ValueError):
        tagged_lines([{}], lambda _: ["a", "b"], [column], offsets, np.array([0, 1]))
