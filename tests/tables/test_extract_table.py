"""`extract_table` gives what `extract` does, in the kind of table that it was given."""

import datetime
import re
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pytest
import toy

from chaintag import Tagger

pa, pd, pl, datasets = map(pytest.importorskip, ("pyarrow", "pandas", "polars", "datasets"))

TAGGER = Tagger.train(toy.entities()).with_rules({"MARK": re.compile("😀é+|Tromsø")})
TEXTS = ["Alice left Oslo.", None, "", "😀éé Bob left Tromsø\r\n\r\nand New  York.", " ", "Lima"]
IDS = [2**60 + n for n in range(len(TEXTS))]
NAMES = ["row", "start", "end", "label", "text", "probability"]
KINDS = {
    "pandas": pd.DataFrame,
    "polars": pl.DataFrame,
    "table": pa.table,
    "batch": pa.record_batch,
    "reader": lambda x: pa.table(x).to_reader(2),
    "dataset": datasets.Dataset.from_dict,
}
COLUMNS = {
    "objects": pd.Series(TEXTS, [5, 5, 4, 3, 2, 1], object),
    "nan": pd.Series([np.nan if x is None else x for x in TEXTS], dtype=object),
    "pandas strings": pd.Series(TEXTS, dtype="string"),
    "pandas categories": pd.Series(TEXTS, dtype="category"),
    "pandas arrow": pd.Series(TEXTS, dtype=pd.ArrowDtype(pa.string())),
    "polars": pl.Series(TEXTS),
    "polars categories": pl.Series(TEXTS, dtype=pl.Categorical),
    "array": pa.array(TEXTS),
    "sliced": pa.array(["Bob", *TEXTS], pa.large_string())[1:],
    "views": pa.array(TEXTS, pa.string_view()),
    "dictionary": pa.array(TEXTS).dictionary_encode(),
    "chunks": pa.chunked_array([TEXTS[:1], [], TEXTS[1:]], pa.string()),
    "numpy": np.array(TEXTS, object),
    "dataset": datasets.Dataset.from_dict({"text": TEXTS})["text"],
}


def expected(texts, **options):
    found = (TAGGER.extract(text or "", **options) for text in texts)
    return [
        pytest.approx({"row": row, **entity._asdict()})
        for row, entities in enumerate(found)
        for entity in entities
    ]


def as_arrow(table):
    return table.with_format("arrow")[:] if isinstance(table, datasets.Dataset) else pa.table(table)


@pytest.mark.parametrize("kind", KINDS)
def test_the_same_kind_comes_back(kind):
    given = KINDS[kind]({"id": IDS, "body": TEXTS, "other": TEXTS})
    found = TAGGER.extract_table(given, text="body", keep=["body", "id"])
    assert type(found) is type(given)
    found = as_arrow(found)
    assert found.column_names == ["row", "body", "id", *NAMES[1:]]
    assert found.select(NAMES).to_pylist() == expected(TEXTS)
    assert {"😀éé", "Tromsø", "New  York"} <= {*found["text"].to_pylist()}
    assert found["id"].to_pylist() == [IDS[row] for row in found["row"].to_pylist()]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("texts", [[], [None], ["", "."]])
def test_no_entities_give_the_same_columns(kind, texts):
    found = as_arrow(TAGGER.extract_table(KINDS[kind]({"text": texts, "id": texts}), keep="id"))
    assert (len(found), found.column_names) == (0, ["row", "id", *NAMES[1:]])
    assert (found["start"].type, found["probability"].type) == (pa.int64(), pa.float64())


@pytest.mark.parametrize("name", COLUMNS)
def test_any_column_of_strings(name):
    column, texts = COLUMNS[name], [x or "" for x in TEXTS]
    assert list(TAGGER.extract_many(column)) == list(TAGGER.extract_many(texts))
    assert [x.text for x in TAGGER.annotate_many(column)] == texts
    assert list(TAGGER.redact_many(column)) == [x and TAGGER.redact(x) for x in TEXTS]
    if name != "dataset":
        is_series = hasattr(column, "to_frame")
        table = column.to_frame("text") if is_series else pa.table({"text": column})
        assert as_arrow(TAGGER.extract_table(table)).to_pylist() == expected(TEXTS)


@pytest.mark.parametrize("options", [{"types": "LOC"}, {"threshold": 0.01}, {"threshold": 1}])
def test_options(options):
    found = TAGGER.extract_table(pa.table({"text": TEXTS}), **options)
    assert found.to_pylist() == expected(TEXTS, **options) != expected(TEXTS)


@pytest.mark.parametrize("threads", [1, 3])
def test_rows_are_numbered_across_batches(threads):
    texts = [text and text + " " * 200 for text in TEXTS] * 700
    table = pa.table({"text": texts, "id": range(len(texts))})
    many = TAGGER.extract_many(table["text"])
    wanted = [(n, n, x.start, x.end, x.label, x.text) for n, own in enumerate(many) for x in own]
    for given in (table, table.to_reader(1500), table.to_batches()[0]):
        found = as_arrow(TAGGER.extract_table(given, keep="id", threads=threads))
        assert [tuple(x.values())[:-1] for x in found.to_pylist()] == wanted


def test_long_texts_among_short_ones():
    texts = ["Lima", "Alice left Oslo. " * 9000, None, "Bob left." + " " * 200_000, "Oslo"]
    assert TAGGER.extract_table(pa.table({"text": texts})).to_pylist() == [
        {"row": row, **x._asdict()}
        for row, own in enumerate(texts)
        for x in TAGGER.extract(own or "")
    ]


def test_a_reader_is_read_lazily():
    batches = iter(pa.table({"text": TEXTS}).to_batches(1))
    reader = pa.RecordBatchReader.from_batches(pa.schema({"text": pa.string()}), batches)
    assert next(TAGGER.extract_table(reader))["text"].to_pylist() == ["Alice", "Oslo"]
    assert len(list(batches)) == len(TEXTS) - 1


def test_kept_columns_of_pandas_keep_their_types():
    given = pd.DataFrame({"text": ["", "Alice left Oslo.", "Lima"]}, index=["c", "a", "a"])
    given["count"] = pd.array([1, None, 2**62 + 1], "Int64")
    given["kind"] = pd.Categorical(["x", "y", "y"], ["z", "y", "x"], ordered=True)
    given["when"] = pd.date_range("2020", periods=3, tz="Europe/Oslo")
    given[0] = [1, "a", object]
    before, keep = given.copy(), list(given.columns[1:])
    found = TAGGER.extract_table(given, keep=keep)
    wanted = given[keep].iloc[[1, 1, 2]].reset_index(drop=True)
    pd.testing.assert_frame_equal(found[keep], wanted)
    pd.testing.assert_frame_equal(given, before)


def test_kept_columns_of_polars_keep_their_types():
    kept = {"kind": pl.Series(["y", "x"], dtype=pl.Enum(["x", "y"])), "more": [{"a": [1]}, None]}
    given = pl.DataFrame({"text": ["Alice left Oslo.", "Lima"], **kept})
    found = TAGGER.extract_table(given, keep=kept).select(*kept)
    assert found.equals(given.select(*kept)[[0, 0, 1]]) and found["kind"].dtype == pl.Enum


@pytest.mark.parametrize("make", [pa.table, pa.record_batch])
@pytest.mark.parametrize("texts", [["", "Alice left Oslo."], ["", ""]])
def test_kept_columns_of_arrow_keep_their_types(make, texts):
    kept = {
        "view": pa.array([None, "longer than twelve bytes"], pa.string_view()),
        "views": pa.array([[], ["a"]], pa.list_(pa.string_view())),
        "kind": pa.array(["x", "y"]).dictionary_encode(),
        "price": [Decimal("1.10"), Decimal("2.25")],
        "day": [None, datetime.date(2020, 1, 1)],
    }
    found = TAGGER.extract_table(make({"text": texts, **kept}), keep=kept).select(list(kept))
    assert found.schema == make(kept).schema
    assert found.to_pylist() == make(kept).to_pylist()[1:] * 2 * bool(texts[1])


def test_a_dataset_keeps_its_order_and_its_class_names():
    given = datasets.Dataset.from_dict({"text": ["Lima", "Alice left Oslo."], "mood": [0, 1]})
    given = given.cast_column("mood", datasets.ClassLabel(names=["sad", "glad"])).select([1, 0])
    found = TAGGER.extract_table(given.with_format("numpy"), keep="mood")
    assert (found[:]["row"], found[:]["mood"]) == ([0, 0, 1], [1, 1, 0])
    assert found.features["mood"].names == ["sad", "glad"]


def test_half_a_surrogate_pair_moves_no_offset():
    given = pd.DataFrame({"text": pd.Series(["\ud83d", "Alice left Oslo."], dtype=object)})
    assert TAGGER.extract_table(given).query("row == 1")["text"].tolist() == ["Alice", "Oslo"]


@pytest.mark.parametrize("kind", KINDS)
def test_errors_name_the_column(kind):
    table = KINDS[kind]({"body": ["Oslo"], "label": [1]})
    with pytest.raises(ValueError, match="no column is named 'text'.*the names are body, label"):
        TAGGER.extract_table(table)
    with pytest.raises(ValueError, match=r"no column is named 'id' \(`keep=`\)"):
        TAGGER.extract_table(table, text="body", keep="id")
    with pytest.raises(ValueError, match="a column 'label' of their own"):
        TAGGER.extract_table(table, text="body", keep="label")
    with pytest.raises((TypeError, pa.ArrowInvalid), match="must be a string, not int"):
        as_arrow(TAGGER.extract_table(table, text="label"))


def test_what_is_no_table_is_refused():
    dataset = datasets.Dataset.from_dict({"text": TEXTS})
    lazy = pl.LazyFrame({"text": TEXTS}), dataset.to_iterable_dataset()
    for given in (TEXTS, {"text": TEXTS}, pd.Series(TEXTS), datasets.DatasetDict(a=dataset), *lazy):
        with pytest.raises(TypeError, match=f"but got a {type(given).__name__};"):
            TAGGER.extract_table(given)


@pytest.mark.parametrize("missing", ["pyarrow", "narwhals"])
def test_a_missing_extra_is_named(missing):
    program = f"""
import sys
sys.modules[{missing!r}] = None
from chaintag import Tagger
tagger = Tagger.train([[("Oslo", "B-LOC"), (".", "O")]])
assert list(tagger.extract_many(["Oslo."])) and not sys.modules.get("pyarrow")
tagger.extract_table(None)
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert f"needs {missing}, which is not installed. Install chaintag[tables]" in ended.stderr


def test_one_numbered_column_is_kept():
    tagger = Tagger.from_rules({"LOC": ["Oslo"]})
    found = tagger.extract_table(pd.DataFrame([["Hi", 6], ["To Oslo", 7]]), text=0, keep=1)
    assert found[[1, "text"]].to_numpy().tolist() == [[7, "Oslo"]]
