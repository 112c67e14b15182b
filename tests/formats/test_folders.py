"""A folder is a corpus in any format."""

import warnings

import pytest

from chaintag import CorpusError, Tagger, read_corpus, read_documents
from chaintag.formats import registry

STRAYS = {
    "README": "Words and tags\n",
    "README.md": "# A corpus\n",
    "LICENSE.txt": "Use it.\n",
    ".DS_Store": "\0\0",
    "annotation.conf": "[entities]\nPER\n",
    "empty.conll": "",
    "__MACOSX/._a.ann": "\0\5",
    ".ipynb_checkpoints/a.jsonl": "{",
    "~$a.csv": "\0",
}
CONTENTS = {
    "conll": "{}\tB-PER\nleft\tO\n",
    "txt": "<PER>{}</PER> left\n",
    "xml": "<a><s><PER>{}</PER> left</s></a>",
    "csv": "word,tag\n{},B-PER\nleft,O\n",
    "json": '{{"text": "{} left", "spans": [[0, 3, "PER"]]}}',
    "jsonl": '{{"tokens": ["{}", "left"], "tags": ["B-PER", "O"]}}\n',
}


@pytest.fixture
def folder(tmp_path):
    def make(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content)
        return tmp_path

    return make


def names(path, **options):
    return [word for x in read_corpus(path, **options) for word, tag in x if tag == "B-PER"]


@pytest.mark.parametrize("suffix", CONTENTS)
def test_its_files_are_read_in_order_and_the_usual_strays_in_silence(folder, suffix):
    own = {"a/doc2": "Ada", "a/doc10": "Ben", "b/c/doc1": "Cai", "notes_1": "Dee"}
    files = {f"{x}.{suffix}": CONTENTS[suffix].format(name) for x, name in own.items()}
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert names(folder(files | STRAYS)) == list(own.values())


def test_formats_may_differ_and_other_files_are_named(folder):
    files = {"a.conll": CONTENTS["conll"].format("Ada"), "b.csv": CONTENTS["csv"].format("Ben")}
    path = folder(files | {"info.json": '{"size": 2}', "raw.txt": "It rained.", "x.png": "\0"})
    with pytest.warns(UserWarning, match="left out as not a corpus: info.json, raw.txt, x.png"):
        assert names(path) == ["Ada", "Ben"]


@pytest.mark.parametrize("bad", ["a", "c"])
def test_a_bad_file_among_its_like_is_an_error(folder, bad):
    path = folder({"b.jsonl": CONTENTS["jsonl"].format("Ada"), f"{bad}.jsonl": "{", "x.png": "\0"})
    with pytest.warns(UserWarning), pytest.raises(CorpusError, match=f"{bad}.jsonl, line 1"):
        names(path)


def test_a_file_that_shows_no_format_has_that_of_the_others(folder):
    path = folder({"a.txt": "It rained.\n", "b.txt": CONTENTS["txt"].format("Ada")})
    assert [x.tags for x in read_corpus(path)] == [["O", "O", "O"], ["B-PER", "O"]]


def test_files_that_go_together_are_read_once(folder):
    path = folder({"a/seq.in": "Ada left\n", "a/seq.out": "B-PER O\n"})
    assert names(path) == ["Ada"]


def test_brats_texts_and_strays_are_not_read_as_corpora(folder):
    files = {"x/a.txt": "Ada left", "x/a.ann": "T1\tPER 0 3\tAda\n", "new.txt": "Not yet"}
    assert names(folder(files | STRAYS | {"empty.conll": ""})) == ["Ada"]


def test_raw_texts_are_documents(folder):
    path = folder({"a.txt": "It rained.", "b.txt": "We left.", "README": "Two texts"})
    assert [x.text for x in read_documents(path)] == ["It rained.", "We left."]


def test_splits_are_not_joined_in_silence(folder):
    path = folder({f"{x}.conll": CONTENTS["conll"].format("Ada") for x in ("train", "test")})
    with pytest.warns(UserWarning, match="its test, train files are all read as one"):
        assert Tagger.train(path, kind="hmm").describe()["corpus"]["sentences"] == 2
    assert path / "test.conll" in registry.companions(path)  # so no output replaces it


def test_a_folder_without_a_corpus_says_so(folder):
    with pytest.raises(CorpusError, match="has no file that could be a corpus"):
        names(folder(STRAYS))
