"""What scripts/english_model/lemmas.py gives the English model to learn from."""

import importlib
from pathlib import Path

import pytest

from chaintag import Tagger, read_corpus

WORDS = {
    "noun": "box fireman fire specimen crisis lens glass glasses datum data",
    "verb": "hop hope travel swim",
    "adj": "ripe(a)",
    "adv": "Oslo",
}
EXCEPTIONS = {
    "noun": "data datum",
    "verb": "hopped hop\nhopping hop\ntravelled travel\nswimming swim",
    "adj": "",
}


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "scripts")
    return importlib.import_module("english_model.lemmas")


@pytest.fixture
def wordnet(tmp_path):
    """A few words in the layout of WordNet's files."""
    for part, words in WORDS.items():
        lines = (f"00000000 00 x 01 {word} 0 000 | gloss" for word in words.split())
        (tmp_path / f"data.{part}").write_text("\n".join(["  1 licence", *lines]))
    for part, text in EXCEPTIONS.items():
        (tmp_path / f"{part}.exc").write_text(text)
    (tmp_path / "cntlist.rev").write_text("ripe%3:00:00:: 1 2")
    return tmp_path


def test_the_list_has_prefixed_forms_and_one_lemma_for_a_word_with_its_tag(script):
    forms = {*script.irregular_forms()}
    assert {("overtook", "VBD", "overtake"), ("firemen", "NNS", "fireman")} <= forms
    assert len({(x.word, x.tag) for x in forms}) == len(forms)


def test_wordnet_is_inflected(script, wordnet):
    found = {x.word: x.lemma for x in script.WordNet(wordnet).forms()}
    pairs = "hopped:hop hoped:hope hoping:hope travelled:travel traveled:travel boxes:box"
    pairs += " firemen:fireman specimen:specimen crises:crisis lenses:lens glasses:glass riper:ripe"
    assert dict(x.split(":") for x in pairs.split()).items() <= found.items()
    assert not {"data", "swimed"} & found.keys()


def test_a_model_learns_the_list(script, wordnet, data):
    treebank = list(read_corpus(data / "ewt/en_ewt-ud-dev.conllu"))
    corpus = treebank + script.inflection_examples(treebank)
    tagger = script.with_lemmas(Tagger.train(corpus, layers=["upos", "xpos"]), treebank, wordnet)
    document = Tagger.from_bytes(tagger.to_bytes()).annotate("The geese swam and THE OXEN FROZE")
    assert {"goose", "swim", "ox", "freeze"} <= {*document.column("lemma")}
