"""However a file counts its offsets, its spans are read as meant or it is refused."""

import csv
import io
import json
import tracemalloc
import warnings
from itertools import accumulate, cycle, islice
from pathlib import Path

import pytest

from chaintag import CorpusError, Document, Tagger, read_corpus, read_documents, write_corpus
from chaintag.data.adjustments import SpanWarning
from chaintag.formats import items_of

FILES = Path(__file__).parents[1] / "cases" / "files"
ANNOTATED = [
    "😀 [Zoë Müller] left\r\n[Oslo] on Monday",
    "Rain fell on [Leeds] all day",
    "We thanked 😀\r\n[Omar] in [São Paulo] for it",
    "[Иван Петров] жил в [Москве]",
    "वह [दिल्ली] में रहता है",
]
SIZES = {
    "characters": len,
    "utf-16": lambda text: len(text.encode("utf-16-le")) // 2,
    "bytes": lambda text: len(text.encode()),
    "crlf as one": lambda text: len(text.replace("\r\n", "\n")),
    "bytes, crlf as one": lambda text: len(text.replace("\r\n", "\n").encode()),
}

pytestmark = pytest.mark.filterwarnings("ignore::chaintag.SpanWarning")


def record(annotated, size=len, inclusive=False):
    pieces = annotated.replace("]", "[").split("[")
    ends = list(accumulate(map(size, pieces)))
    spans = [[a, b - inclusive, "X"] for a, b in zip(ends[::2], ends[1::2], strict=False)]
    return {"text": "".join(pieces), "entities": spans}


def meant(annotated):
    return [x for text in annotated for x in text.replace("]", "[").split("[")[1::2]]


def found(documents):
    return [x.text[start:end] for x in documents for start, end, _ in x.entities]


def lines(records):
    return "".join(json.dumps(x) + "\n" for x in records)


@pytest.fixture
def read(write):
    return lambda records: found(read_documents(write("a.jsonl", lines(records))))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("inclusive.jsonl", ["Ida Moss", "Malta", "Leeds", "Omar"]),
        ("token_offsets.jsonl", ["Ida Moss", "Malta", "Leeds", "Omar"]),
        ("byte_offsets.jsonl", ["Zoë Müller", "Oslo"]),
    ],
)
def test_the_cases(name, expected):
    assert found(read_documents(FILES / name)) == expected


@pytest.mark.parametrize("inclusive", [False, True])
@pytest.mark.parametrize("unit", SIZES)
def test_each_convention_in_each_format(write, tmp_path, unit, inclusive):
    records = [record(x, SIZES[unit], inclusive) for x in ANNOTATED]
    rows = [("text", "entities"), *((x["text"], repr(x["entities"])) for x in records)]
    csv.writer(table := io.StringIO()).writerows(rows)
    (tmp_path / "brat").mkdir()
    for n, x in enumerate(records):
        write(f"brat/{n}.txt", x["text"])
        write(f"brat/{n}.ann", "".join(f"T{a}\tX {a} {b}\n" for a, b, _ in x["entities"]))
    for corpus in (
        write("a.jsonl", lines(records)),
        write("a.json", json.dumps(records)),
        write("a.csv", table.getvalue()),
        tmp_path / "brat",
        records,
        [(x["text"], {"entities": x["entities"]}) for x in records],
    ):
        assert found(items_of(corpus)) == meant(ANNOTATED)


def test_line_breaks_that_were_counted_as_crlf(read):
    annotated = ["Dear\n\n[Omar],\nsee [Leeds] soon"]
    assert read([record(annotated[0], lambda x: len(x) + x.count("\n"))]) == meant(annotated)


@pytest.mark.parametrize(
    ("unit", "inclusive", "silent", "telling"),
    [
        ("utf-16", False, "😀我到[北京]了吗", "😀😀 Go to [Oslo]"),
        ("bytes", False, "é [1] 2 3", "Zoë Müller left [Oslo] today"),
        ("characters", True, "我到[北京]了吗", "[Ida] and [Omar] 到[北]了"),
    ],
)
def test_a_text_that_comes_last_counts_for_all(read, unit, inclusive, silent, telling):
    annotated = [silent] * (30 if inclusive else 3000) + [telling]
    assert read(record(x, SIZES[unit], inclusive) for x in annotated) == meant(annotated)


def test_one_text_does_not_outvote_its_file(read):
    annotated = ["😀 Go to [Oslo] now"] * 5 + ["😀 To R[ome ]now"]
    assert read(map(record, annotated)) == meant(annotated)


def test_a_tool_may_count_its_own_spans_otherwise_than_imported_ones(read):
    annotated = ["😀 Go to [Oslo] now"] * 9
    sizes = cycle([len, len, SIZES["utf-16"]])
    assert read(map(record, annotated, sizes)) == meant(annotated)


def test_files_that_were_joined_are_refused(read):
    records = [record(ANNOTATED[1], inclusive=n >= 70) for n in range(100)]
    with pytest.raises(CorpusError, match=r"line 1, but .*inclusive ends from .*line 71"):
        read(records)


@pytest.mark.parametrize("n_in_ten", [2, 5, 8])
def test_interleaved_conventions_are_refused(read, n_in_ten):
    annotated = [f"Go to [Lon{x}] now" for x in "abcdefg" * 15]
    with pytest.raises(CorpusError, match="inclusive ends from"):
        read(record(x, inclusive=n % 10 < n_in_ten) for n, x in enumerate(annotated))


def test_bytes_with_inclusive_ends_are_no_mixture(read):
    annotated = [y for x in "abcdefg" * 5 for y in (f"Go to [Lon{x}] now", f"Go to [Lén{x}] now")]
    assert read(record(x, SIZES["bytes"], True) for x in annotated) == meant(annotated)


def by_tokens(text, *spans, joint=" "):
    tokens = text.split()
    return {"text": joint.join(tokens), "tokens": tokens, "spans": [[*x, "X"] for x in spans]}


@pytest.mark.parametrize("less", [0, 1])
def test_token_numbers(read, less):
    records = [
        by_tokens("Ida Moss sailed to Malta today", (0, 2 - less), (4, 5 - less)),
        by_tokens("Thanks to Omar Reed for it", (2, 4 - less)),
    ]
    assert read(records) == ["Ida Moss", "Malta", "Omar Reed"]
    unspaced = [by_tokens("我们 去过 北京 和 上海", (1, 3 - less), (4, 5 - less), joint="")] * 3
    assert read(unspaced)[:2] == ["去过北京", "上海"]


def test_token_numbers_that_two_readings_fit_are_refused(read):
    with pytest.raises(CorpusError, match="inclusive or not"):
        read([by_tokens("please play some smooth jazz now", (3, 4))] * 2)


@pytest.mark.parametrize(
    "annotated",
    [
        ["我到[北京]了。", "[東京]へ行きます", "ฉันไป[กรุงเทพ]วันนี้", "他用 [iPhone]拍照"],
        ["나는 [서울]에 간다", "[철수]가 [부산]을 좋아한다", "[삼성]은 크다", "[LG]는 크다"],
        ["ذهبت ل[مصر] أمس", "גרתי ב[חיפה] שנה", "هو و[أحمد] هنا"],
        ["Take [500][ml] daily", "Add [5]g now", "An [Oslo]-bound train", "See [Ankara]'da"],
        ["[Oslo]s gator är", "[Lund]s torg är", "Till [Umeå] nu", "Från [Ystad] nu", "I [Mora] nu"],
        [f"Olin [{x}]{y} eilen" for x in ("Oslo", "Oulu", "Pori", "Lima") for y in ("ssa", "sta")],
        ["[ACGT]TTGA", "TT[GACA]GG", "[Haus]tür"],
    ],
)
def test_spans_inside_words_stay_where_a_language_has_them(read, annotated):
    assert read(map(record, annotated * 10)) == meant(annotated * 10)
    assert found(items_of(Document(**record(x)) for x in annotated)) == meant(annotated)


def test_inclusive_ends_in_korean(read):
    annotated = ["나는 [서울]에 간다", "[철수]가 [광주] 좋아한다", "[삼성]은 크다"]
    assert read(record(x, inclusive=True) for x in annotated) == meant(annotated)


SHIFTED = ["Id[a Moss sai]led to Ma[lta to]day", "Rain fell on Le[eds al]l day"]


def test_spans_that_mostly_cut_words_are_neither_learnt_nor_scored(write):
    tagger, records = Tagger.train([record(ANNOTATED[1])], kind="hmm"), list(map(record, SHIFTED))
    path = write("a.jsonl", lines(records))
    for use in (Tagger.train, tagger.evaluate):
        for corpus in (path, records, [Document(**x) for x in records]):
            with pytest.raises(CorpusError, match=r"most spans cut words \(3 of 3.*'a Moss sai'"):
                use(corpus)
    with pytest.raises(CorpusError, match="most spans cut words"):
        list(read_corpus(path, skip_bad=True))


def test_the_same_wrong_cut_in_many_texts_is_no_affix(read):
    with pytest.raises(CorpusError, match="most spans cut words"):
        read(record(f"[{x} li]ves here") for x in ("Ada", "Ben", "Eve", "Ida", "Omar"))


def test_a_span_with_its_own_text_may_cut_a_word(read):
    spans = [{"start": 0, "end": 2, "label": "X", "text": "un"}]
    assert read([{"text": "unhappy days", "spans": spans}] * 3) == ["un"] * 3


def test_documents_are_not_recounted():
    with pytest.raises(CorpusError, match="seem to count characters, with inclusive ends"):
        Tagger.train([Document(**record(x, inclusive=True)) for x in ANNOTATED])


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr("chaintag._support.spool._BATCHES_IN_MEMORY", 1)


def test_waiting_texts_take_flat_memory(little_memory):
    def peak(n):
        tracemalloc.start()
        records = (record(ANNOTATED[1] + " and on" * 300) for _ in range(n))
        assert sum(1 for _ in items_of(records)) == n
        return tracemalloc.get_traced_memory()[1], tracemalloc.stop()

    assert peak(3000)[0] < 2 * peak(600)[0]


def test_a_record_may_hold_anything(little_memory):
    records = [record(ANNOTATED[1]) | {"maker": lambda: 0}] * 2000
    assert found(islice(items_of(records), 2001)) == ["Leeds"] * 2000


def test_python_callers_hear_of_changed_spans_once(tmp_path):
    path = FILES / "inclusive.jsonl"
    for call in (
        lambda: Tagger.train(path, kind="hmm"),
        lambda: list(read_corpus(path)),
        lambda: list(read_documents(path)),
        lambda: write_corpus([path], tmp_path / "a.conll"),
    ):
        with pytest.warns(SpanWarning, match="offsets were corrected: 4") as heard:
            call()
        assert len(heard) == 1


def test_sound_spans_give_no_warning():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        Tagger.train(map(record, ANNOTATED), kind="hmm").evaluate(map(record, ANNOTATED))
