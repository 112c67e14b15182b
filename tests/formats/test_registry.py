"""A format that is listed is known everywhere."""

import gzip
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from arrows import ARROWS

from chaintag import CorpusError, Document, Sentence, Tagger, read_corpus, write_corpus
from chaintag.cli import applying, judging
from chaintag.data.batch import PAUSE
from chaintag.formats import registry
from chaintag.formats.common.json_values import line_of, value_of
from chaintag.formats.lines import Live, open_lines
from chaintag.formats.tagging import open_for_model
from chaintag.formats.untagged import untagged_sentences
from chaintag.tokenizer import split_by_rule

TEXT = "I -> PRON\nagree -> VERB\n\nWe -> PRON\nleft -> VERB\n\n"
CORPUS = [Sentence(["I", "agree"], ["PRON", "VERB"]), Sentence(["We", "left"], ["PRON", "VERB"])]
IN_TEXT = [*(x.name for x in registry.FORMATS if x.write and not x.pack), "arrows"]


@pytest.fixture(autouse=True)
def listed():
    registry.FORMATS.append(ARROWS)
    yield
    registry.FORMATS.remove(ARROWS)


def test_it_is_read_by_its_name_its_suffix_or_its_lines(write):
    assert list(read_corpus(write("a.csv", TEXT), format="arrows")) == CORPUS
    assert list(read_corpus(write("a.arrows.gz", gzip.compress(TEXT.encode())))) == CORPUS
    assert list(read_corpus(write("a", TEXT.encode("utf-16")), encoding="utf-16")) == CORPUS


def test_its_errors_have_their_place_and_can_be_skipped(write):
    path, errors = write("a.arrows", TEXT + "oops\n"), []
    with pytest.raises(CorpusError, match="a.arrows, line 7: expected word -> TAG"):
        list(read_corpus(path))
    assert list(read_corpus(path, skip_bad=errors.append)) == CORPUS and len(errors) == 1
    with pytest.raises(CorpusError, match="arrows has no columns"):
        list(read_corpus(path, column=2))


@pytest.mark.parametrize("name", IN_TEXT)
def test_each_written_format_is_detected_and_tagged(tmp_path, name):
    write_corpus(CORPUS * 20, tmp_path / "a", format=name)
    applying.tag(str(tmp_path / "a"), output=str(tmp_path / "b"), format=name)
    assert (tmp_path / "b").read_text() == (tmp_path / "a").read_text()
    assert list(read_corpus(tmp_path / "b")) == CORPUS * 20


def test_tag_writes_it_when_asked(write, tmp_path):
    raw = str(write("raw.txt", "I agree\n\nWe left"))
    applying.tag(raw, output=str(tmp_path / "a"), to="arrows")
    applying.tag(raw, output=str(tmp_path / "a.arrows"))
    assert (tmp_path / "a").read_text() == (tmp_path / "a.arrows").read_text() == TEXT
    with pytest.raises(CorpusError, match="arrows has no place for confidence"):
        applying.tag(raw, output=str(tmp_path / "b.arrows"), confidence=True)


def test_tag_keeps_its_labels(write):
    path = str(write("a", "I -> MINE\n"))
    with pytest.raises(ValueError, match="would destroy the input"):
        applying.tag(path, output=path, to="arrows")


def test_it_is_a_pool_and_untagged_text(write, tmp_path):
    path = write("a", TEXT)
    judging.suggest(str(path), n=1, output=str(tmp_path / "b"))
    assert (tmp_path / "b").read_text() in (TEXT[:25], TEXT[25:])
    assert list(untagged_sentences(path, split_by_rule)) == [x.words for x in CORPUS]
    assert Tagger.train(path).evaluate(path).n_words == 4


@pytest.mark.parametrize("name", IN_TEXT)
def test_a_pipe_is_answered_at_each_pause(monkeypatch, tmp_path, name):
    write_corpus(CORPUS, tmp_path / "a", format=name)
    reading, writing = os.pipe()
    os.write(writing, (tmp_path / "a").read_bytes())
    os.close(writing)
    monkeypatch.setattr(Live, "pauses", lambda *_: True)
    with os.fdopen(reading) as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        with open_for_model("-", name, None, None, (), split_by_rule, Live(0, int)) as (_, items):
            found = list(items)
    assert [x for x in found if x is not PAUSE] == CORPUS
    assert any(x is PAUSE for x in found[found.index(CORPUS[0]) :])


def test_the_help_names_it():
    program = (
        "import arrows; from chaintag.formats import registry; "
        "registry.FORMATS.append(arrows.ARROWS); from chaintag.cli import main; main()"
    )
    command = [sys.executable, "-c", program, "tag", "--help"]
    shown = subprocess.check_output(command, cwd=Path(__file__).parents[1], text=True)
    assert shown.count("arrows") == 2  # under --to and --format


def test_a_number_keeps_its_digits_at_any_depth():
    line = '{"a": [{"b": 0.10000000000000000001, "é": "1e400"}, null], "c": 1e400}\n'
    assert line_of(value_of(line)) == line
    with pytest.raises(TypeError):
        line_of({"a": [object()]})


def test_a_lone_return_ends_a_line_wherever_a_read_ends(monkeypatch, write):
    monkeypatch.setattr("chaintag.formats.lines._READ_BYTES", 2)
    with open_lines(write("a", "a\rbc\r\nd\re"), None) as lines:
        assert list(lines.verbatim()) == ["a\r", "bc\r\n", "d\r", "e"]


def test_a_type_says_whether_a_string_is_a_path(monkeypatch, write):
    monkeypatch.chdir(write("notes", "inside").parent)

    def words(source):
        return list(untagged_sentences(source, split_by_rule))

    assert words(Path("notes")) == words(["notes"]) == [["inside"]]
    for texts in (np.array(["notes"], object), [{"text": "notes"}], Document("notes")):
        assert words(texts) == [["notes"]]
