"""What `chaintag tag` writes holds all that it read."""

import csv
import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chaintag import Tagger, read_corpus
from chaintag.cli import applying
from chaintag.formats import registry

CASES = Path(__file__).parents[1] / "cases"
UPOS = set(Tagger.pretrained().tagset)


@pytest.fixture
def tag(tmp_path):
    def tag(path, **options):
        (tmp_path / "tagged").unlink(missing_ok=True)
        applying.tag(str(path), output=str(tmp_path / "tagged"), **options)
        return (tmp_path / "tagged").read_text(encoding="utf-8")

    return tag


def letters_of_words(output):
    rows = [line.split("\t") for line in output.split("\n") if line]
    assert all(len(row) == 2 and row[1] in UPOS for row in rows)
    return "".join("".join(word for word, _ in rows).split())


@pytest.mark.parametrize("name", ["transcript.txt", "towns.txt", "two_words.txt", "capitals.txt"])
def test_raw_text_comes_out_whole(tag, name):
    path = CASES / "tagging" / name
    assert letters_of_words(tag(path)) == "".join(path.read_text().split())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "Ada\tI went home.\n"),
        ("a.tsv", "Ada\tI went home.\nBen\tWe stayed.\n"),
        ("a.txt", "Malcolm X\nPlan X\nRoute X\n\nSpace X\nProject X\nFactor X\n"),
        ("a.txt", "".join(f"Town{n}, {['TX', 'OR'][n % 2]}\n" for n in range(60))),
        ("a.txt", "an E-mail\na U-turn\n"),
        ("a.txt", "Paris,TX\nSalem,OR\n"),
    ],
)
def test_text_that_resembles_a_table_is_raw(tag, write, name, text):
    assert letters_of_words(tag(write(name, text))) == "".join(text.split())


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("I NOUN\nagree ADJ\n", "I PRON\nagree VERB\n\n"),
        ("I _\nagree _\n", "I PRON\nagree VERB\n\n"),
        ("I B-PER\nagree O\n", "I B-PER PRON\nagree O VERB\n\n"),
        ("I/NOUN agree/ADJ\n", "I/PRON agree/VERB\n"),
        ("id,text\n7,I agree\n", "id,word,sentence,tag\n7,I,1,PRON\n7,agree,1,VERB\n"),
    ],
)
def test_contents_can_leave_no_doubt(tag, write, before, after):
    assert tag(write("a.txt", before)) == after


def test_a_rows_cells_stay_with_the_words_of_its_text(tag):
    rows = list(csv.DictReader(tag(CASES / "tagging/reviews.csv").splitlines()))
    assert " ".join(x["word"] for x in rows) == (
        "It broke after a day . I love this phone . It is fast ."
    )
    assert Counter((x["id"], x["stars"], x["sentence"]) for x in rows) == {
        ("1", "1", "1"): 6,
        ("2", "5", "2"): 5,
        ("2", "5", "3"): 4,
    }
    assert [x["tag"] for x in rows[:2]] == ["PRON", "VERB"]


def test_an_object_gains_the_words_of_its_text(tag):
    item = json.loads(tag(CASES / "tagging/documents.jsonl", confidence=True))
    assert (item["id"], item["text"]) == (1, "Ada Stone left Oslo. She was late.")
    assert " ".join(item["tokens"]) == "Ada Stone left Oslo . She was late ."
    assert item["sentences"] == [[0, 5], [5, 9]]
    assert item["tags"][5] == "PRON" and len(item["confidence"]) == 9


@pytest.mark.parametrize("name", ["offsets.jsonl", "token_objects.jsonl", "../tagging/heads.jsonl"])
def test_an_object_keeps_every_field(tag, name):
    path = CASES / "files" / name
    before, after = json.loads(path.read_text()), json.loads(tag(path, confidence=True))
    assert after | before == after
    assert set(after.get("upos") or after["tags"]) <= UPOS


@pytest.mark.parametrize(("name", "joint"), [("speakers.csv", ","), ("gold_entities.conll", " ")])
def test_a_table_gains_a_column(tag, name, joint):
    path = CASES / "tagging" / name
    kept = [line.rpartition(joint)[0] for line in tag(path).splitlines()]
    assert kept == path.read_text().splitlines()


def test_a_model_uses_the_column_of_its_name(tag):
    path = CASES / "files/two_layers.conllup"
    assert tag(path) == path.read_text()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("transcript.txt", {}),
        ("reviews.csv", {}),
        ("gold_entities.conll", {"to": "slash"}),
        ("speakers.csv", {"to": "jsonl"}),
    ],
)
def test_the_input_is_not_replaced_by_less(tmp_path, name, options):
    path = shutil.copy(CASES / "tagging" / name, tmp_path)
    with pytest.raises(ValueError, match="would destroy the input"):
        applying.tag(path, output=path, **options)
    assert Path(path).read_bytes() == (CASES / "tagging" / name).read_bytes()


def test_a_file_without_words_is_not_emptied(write):
    path = write("a.conllu", "# To do\n")
    with pytest.raises(ValueError, match="has no words"):
        applying.tag(str(path), output=str(path))
    assert path.read_text() == "# To do\n"


def test_the_input_is_closed_before_it_is_replaced(write, monkeypatch):
    path, opened, were_closed = write("a.conll", "I\nagree\n"), [], []
    real_open, real_replace = Path.open, Path.replace

    def spy_open(self, *arguments):
        opened.append(real_open(self, *arguments))
        return opened[-1]

    def spy_replace(self, target):
        were_closed.extend(file.closed for file in opened)
        return real_replace(self, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", spy_open)
        patch.setattr(Path, "replace", spy_replace)
        applying.tag(str(path), output=str(path))
    assert were_closed and all(were_closed)
    assert next(read_corpus(path)).tags == ["PRON", "VERB"]


def test_lines_are_sentences(tag, write):
    output = tag(write("a", "Go. Now.\n\nwe saw\nit\n"), lines=True, to="jsonl")
    assert [json.loads(line)["tokens"] for line in output.splitlines()] == [
        *(["Go", ".", "Now", "."], [], ["we", "saw"], ["it"])
    ]


WORDS = st.sampled_from(["the", "dog", "Ada", "I", "OK", "TX", "runs", "é", "7", ".", "US", "a"])
CELLS = st.sampled_from(["NN", "VBD", "B-PER", "O", "TX", "5", "good"])
SENTENCES = st.lists(st.lists(st.tuples(WORDS, CELLS, CELLS), min_size=1, max_size=5), min_size=1)


def by_word(row, header="", between="\n"):
    def text(sentences):
        blocks = (
            "".join(row.format(*cells, n=n, s=s) + "\n" for n, cells in enumerate(x, 1))
            for s, x in enumerate(sentences, 1)
        )
        return header + between.join(blocks)

    return text


def by_sentence(line, header=""):
    def text(sentences):
        return header + "".join(line(*map(list, zip(*x, strict=True))) + "\n" for x in sentences)

    return text


def joined(item):
    return by_sentence(lambda *columns: " ".join(map(item.format, *columns)))


SHAPES = [
    ("conllu", ".conllu", by_word("{n}\t{0}\t{2}\t_\t{1}\t_\t0\tdep\t_\tNote={2}")),
    ("columns", ".conll", by_word("{0} {1} {2}")),
    ("columns", ".tsv", by_word("{0}\t{1}")),
    ("columns", ".iob2", by_word("{n}\t{0}\t{1}\t{2}")),
    ("pairs", ".pairs", joined("{} {}")),
    ("slash", ".slash", joined("{}/{}")),
    ("underscore", ".txt", joined("{}_{}")),
    ("pipes", ".txt", joined("{}|{}|{}")),
    ("parallel", ".txt", by_sentence(lambda w, a, _: " ".join(w) + "\t" + " ".join(a))),
    ("jsonl", ".jsonl", by_sentence(lambda w, a, b: json.dumps({"tokens": w, "tags": a, "x": b}))),
    ("jsonl", ".jsonl", by_sentence(lambda w, a, _: json.dumps({"text": " ".join(w[1:]), "x": a}))),
    ("csv", ".csv", by_word("{s},{0},{1},{2}", "sentence,word,tag,note\n", "")),
    ("csv", ".csv", by_sentence(lambda w, a, _: f"{' '.join(w[1:])} a b,{a[0]}", "text,stars\n")),
    ("csv", ".csv", by_sentence(lambda w, a, _: f"a {' '.join(w)},O {' '.join(a)}", "text,tags\n")),
    ("tokens", ".txt", joined("{}")),
    ("text", ".txt", joined("{} {}")),
]


def characters(text):
    """The tokenizer may cut a word anywhere, and quoting and separators may change."""
    return Counter(x for x in text.replace("\\u00e9", "é") if x.isalnum() or x in ".-")


def test_every_format_is_generated():
    """One that can be written is tried on its own output, in test_registry.py."""
    taggable = {x.plain.name for x in registry.FORMATS if x.streams and not x.is_standoff}
    assert {format for format, _, _ in SHAPES} | {*registry.writable()} >= taggable


@pytest.mark.parametrize(("format", "suffix", "as_text"), SHAPES)
@given(sentences=SENTENCES, told=st.sampled_from(["format", "name", "nothing"]))
def test_the_output_holds_every_word_and_cell(tag, write, format, suffix, as_text, sentences, told):
    text = as_text(sentences)
    path = write("input" + suffix * (told == "name"), text)
    try:
        output = tag(path, format=format if told == "format" else None)
    except ValueError as error:
        assert told != "format" and str(error).startswith(str(path))
        return
    for name in UPOS - {"X"}:  # so that new tags cannot stand in for lost letters
        output = output.replace(name, "")
    assert not characters(text.replace("text,", "word,")) - characters(
        output.replace("text,", "word,")
    )


def test_a_row_without_text_keeps_its_cells(tag, write):
    path = write("a.csv", 'id,text\n1,\n2,"I\nagree"\n3,\n')
    rows = list(csv.reader(tag(path, confidence=True).splitlines()))
    assert [row[:2] for row in rows[1:]] == [["1", ""], ["2", "I"], ["2", "agree"], ["3", ""]]
    assert rows[0][3:] == ["tag", "confidence"] and {len(row) for row in rows} == {5}


def test_one_foreign_tag_keeps_a_column(tag, write):
    before = "I\tPRON\nagree\tVERB\n\n" * 19 + "Acme\tORG\n\n"
    assert tag(write("a.tsv", before)).endswith("Acme\tORG\tPROPN\n\n")


def test_a_column_that_turns_to_other_tags_is_not_replaced(tag, write):
    path = write("a.tsv", "I\tPRON\nran\tVERB\n\n" * 30_000 + "Ada\tB-PER\nran\tO\n\n" * 10_000)
    with pytest.raises(ValueError, match="starts with this model's tags"):
        tag(path)


@pytest.mark.parametrize(
    ("name", "before", "kept"),
    [
        ("a.jsonl", '{"words": ["I", "ran"], "confidence": [0.41, 0.73]}\n', "[0.41, 0.73]"),
        ("a.conllu", "1\tI" + "\t_" * 7 + "\tConfidence=high\n", "Confidence=high|"),
    ],
)
def test_the_users_own_confidences_stay(tag, write, name, before, kept):
    assert kept in tag(write(name, before), confidence=True)


@pytest.mark.parametrize(
    ("name", "before"),
    [
        ("a.tsv", "Great food here.\tpos\nBad service today.\tneg\n"),
        ("a.tsv", "id\treview\tstars\n1\tGreat food here.\t5\n2\tBad service today.\t1\n"),
        ("a.txt", "# Great food here\nmilk\neggs\n\n# Bad service\nkeys\nwallet\n"),
        ("a.csv", "id,text,tokens\n1,Great food here.,4\n2,So did I.,4\n"),
        ("a.tsv", 'id\ttext\tlabel\n1\t"Will return.\nGreat food"\tpos\n2\tBad day\tneg\n'),
        ("a.csv", "sentence_id,text\n1,Yes\n2,Okay\n3,Great food here.\n4,Why did you go?\n"),
        ("a.csv", "id,text,tags\n1,Great food here,food review\n2,Bad day,my complaint\n"),
    ],
)
def test_running_text_in_a_table_is_split_into_words(tag, write, name, before):
    assert "food/NOUN" in tag(write(name, before), to="slash").split()
