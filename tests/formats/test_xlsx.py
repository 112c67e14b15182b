"""Workbooks, and the binary files that are no corpus."""

import datetime
import json
import random
import zipfile

import pytest

from chaintag import CorpusError, Sentence, read_corpus, read_documents

openpyxl = pytest.importorskip("openpyxl")
pytest.importorskip("python_calamine")

RULES = "-m", "none", "--rules", "PER=/Bob/"


@pytest.fixture
def save(tmp_path):
    def save(rows, change=lambda book: None, top=1, left=1):
        """A pair is a value with its number format."""
        book = openpyxl.Workbook()
        for row, values in enumerate(rows, top):
            for column, value in enumerate(values, left):
                value, format = value if isinstance(value, tuple) else (value, None)
                cell = book.active.cell(row, column, value)
                cell.number_format = format or cell.number_format
                cell.data_type = "s" if str(value).startswith("=") else cell.data_type
        change(book)
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return save


SHOWN = [
    (42, "42"),
    (123456789012345, "123456789012345"),
    (1e16, "10000000000000000"),
    (0.1 + 0.2, "0.3"),
    (-5, "-5"),
    ("007", "007"),
    ("=1+1", "=1+1"),
    ("'=1", "'=1"),
    ("#N/A", "#N/A"),
    (True, "TRUE"),
    (None, ""),
    (datetime.date(2024, 2, 1), "2024-02-01"),
    (datetime.datetime(2024, 2, 1, 9, 30), "2024-02-01 09:30:00"),
    (datetime.time(9, 30), "09:30:00"),
    (datetime.timedelta(hours=26), "26:00:00"),
    ((42, "00000"), "00042"),
    ((1234567, "00000"), "1234567"),
    ((12345678, r"000\-00\-0000"), "012-34-5678"),
    ((7, '"INV-"0000'), "INV-0007"),
    ((0.155, "0%"), "16%"),
    ((-1234.5, "#,##0.00"), "-1,234.50"),
    ((5, "[$€-407]#,##0.00;[Red]-0"), "€5.00"),
    ((0.5, "0.0#"), "0.5"),
    ((0, "0"), "0"),
    ((12345, "0.00E+00"), "12345"),
    ((12345, "0,"), "12345"),
]


@pytest.mark.parametrize("corner", [(1, 1), (30, 27)])
def test_cells_are_read_as_they_are_shown(save, corner):
    rows = [["id", "text"], *([value, "Bob left."] for value, _ in SHOWN)]
    found = read_documents(save(rows, lambda _: None, *corner))
    assert [x.origin.fields["id"] for x in found] == [shown for _, shown in SHOWN]


def test_every_command_reads_it(run, save, tmp_path):
    path = save([["Messages"], [], ["id", "Body"], [(7, "000"), "Hi,\nBob"], [8, "=Bob"]])
    records = map(json.loads, run("extract", path, "--text", "body", *RULES).splitlines())
    assert [(x["id"], x["entities"][0]["start"]) for x in records] == [("007", 4), ("8", 1)]
    redacted = run("redact", path, "--text", "body", *RULES).replace('"', "")
    assert redacted.endswith("007,Hi,\n[PER]\n8,'=[PER]\n")
    assert ".xlsx cannot be written" in run("redact", path, "-o", "b.xlsx", fails=True)
    path = save([["word", "tag"], ["Bob", "NOUN"], [2024, "NUM"], [], ["left", "VERB"]])
    assert next(read_corpus(path)) == Sentence(["Bob", "2024"], ["NOUN", "NUM"])
    assert "xlsx" in run("train", path, "-o", "m", errors=True)
    assert run("tag", path, "-m", "m").startswith("word,tag\nBob,NOUN\n")
    assert run("suggest", path, "-m", "m", "-n", 1).startswith("word,tag\n")


def test_the_first_visible_sheet_with_cells_is_read(save):
    def change(book):
        book.create_sheet("Empty", 0)
        hidden = book.create_sheet("Hidden", 0)
        hidden["A1"], hidden.sheet_state = "x", "hidden"
        book.create_sheet("Notes")["A1"] = "x"

    with pytest.warns(UserWarning, match="only the sheet 'Sheet' is read, and not 'Notes'$"):
        sentences = list(read_corpus(save([["word", "tag"], [(7, "00"), "NUM"]], change)))
    assert sentences == [Sentence(["07"], ["NUM"])]
    assert not list(read_corpus(save([])))


def test_an_error_names_the_sheets_row(save):
    rows = [["word", "tag", "note"], ["a", "A", "two\nlines"], [None, "B"]]
    with pytest.raises(CorpusError, match="a.xlsx, row 5: the word is empty"):
        list(read_corpus(save(rows, top=3)))


def test_a_damaged_or_vast_workbook_is_refused(save, write, tmp_path):
    content = save([["text"]]).read_bytes()
    with zipfile.ZipFile(tmp_path / "zip.xlsx", "w") as archive:
        archive.writestr("a", "")
    vast = save([["text"]], lambda book: book.active.cell(2**20, 2**14, "x"))
    for path in (write("cut.xlsx", content[:-99]), write("b.xlsx", "a,b"), archive.filename, vast):
        with pytest.raises(CorpusError, match="cannot be read as an .xlsx workbook"):
            list(read_corpus(path))


@pytest.mark.parametrize("encoding", [None, "latin-1"])
@pytest.mark.parametrize(
    "start, kind",
    [(b"", "not text$"), (b"%PDF-1.7\n", "PDF"), (b"PK\3\4", "zip"), (b"\x1f\x8b", r"\.gz")],
)
def test_a_binary_file_is_called_binary(write, start, kind, encoding):
    path = write("a.csv", start + random.Random(0).randbytes(3000))
    with pytest.raises(CorpusError, match=f"a.csv: this is a binary file.*{kind}") as caught:
        list(read_corpus(path, encoding=encoding))
    assert "encoding" not in str(caught.value).partition("a.csv")[2]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "shift-jis", "gbk"])
def test_text_in_another_encoding_is_not(write, encoding):
    with pytest.raises(CorpusError, match="`encoding=`"):
        list(read_corpus(write("a", ("日本 NOUN\n" * 500).encode(encoding))))
