"""Raw texts in CSV, TSV and JSON Lines, as other programs write them."""

import csv
import io
import json
import tracemalloc

import numpy as np
import pytest

from chaintag.data.column import Column
from chaintag.formats._rows import Table

BROKEN = ["We left.\nIt rained in Oslo.", "One.\n\n\nTwo in Oslo.", 'He said "so"\nin Oslo.']


def table_of(rows, **options):
    csv.writer(text := io.StringIO(), **options).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("n_before", [1, 3000])
@pytest.mark.parametrize("order", [1, -1])
def test_a_tsv_may_quote_a_text_with_line_breaks(run, write, n_before, order):
    texts = [*["We saw Oslo."] * n_before, *BROKEN, "We saw Oslo again."]
    rows = [["id", "text"], *([str(n), x] for n, x in enumerate(texts))]
    path = write("a.tsv", table_of([x[::order] for x in rows], delimiter="\t"))
    records = list(map(json.loads, run("extract", path).splitlines()))
    assert [[x["id"], x["text"]] for x in records] == rows[1:]
    tagged = csv.DictReader(io.StringIO(run("tag", path)), delimiter="\t")
    assert [x["id"] for x in tagged if x["word"] == "Oslo"] == [x[0] for x in rows[1:]]


def test_a_tsv_without_quoting_may_start_a_text_with_a_quote(run, write):
    texts = ["We saw Oslo.", '"We left', 'It rained."', '"So it goes']
    path = write("a.tsv", "id\ttext\n" + "".join(f"{n}\t{x}\n\n" for n, x in enumerate(texts)))
    records = map(json.loads, run("extract", path).splitlines())
    assert [x["text"] for x in records] == texts


def test_an_empty_text_keeps_its_row_in_a_single_column(run, write):
    texts = ["We saw Oslo.", "", "We saw Paris."]
    path = write("a.csv", table_of([["text"], *zip(texts)]) + "\r\n")
    records = map(json.loads, run("extract", path).splitlines())
    assert [x["text"] for x in records] == texts
    numbers = [x["sentence"] for x in csv.DictReader(io.StringIO(run("tag", path)))]
    assert numbers == [*"1111", "2", *"3333"]


def test_tags_in_a_table_keep_the_fields_of_their_records(run):
    records = [{"id": 7, "text": "In Oslo", "word": "=1"}, {"id": None, "text": "So", "word": "b"}]
    written = run("tag", "--to", "csv", stdin="\n".join(map(json.dumps, records)))
    rows = [(x["word"], x["id"], x["word_2"]) for x in csv.DictReader(io.StringIO(written))]
    assert rows == [("In", "7", "'=1"), ("Oslo", "7", "'=1"), ("So", "", "b")]


def test_a_wide_cell_in_many_rows_is_written_in_parts():
    wide = Column(["x" * 10_000], np.zeros(5000, np.int32))
    tracemalloc.start()
    sizes = list(map(len, Table([wide, "y"], np.arange(0, 5001, 10), ",").parts()))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sum(sizes) == 5000 * 10_003 and peak < sum(sizes) / 8
