"""The files in tests/saved stand for users' models. Add to them, but never replace one."""

import json
import pickle
import runpy
from pathlib import Path

import pytest
from numpy.testing import assert_allclose, assert_array_equal

from chaintag import Sentence, Tagger, WordEncoder
from chaintag.models import KINDS
from chaintag.storage import modelfile

SAVED = Path(__file__).parent.parent / "saved"
FILES = {path.stem: path for path in sorted(SAVED.glob("*.chaintag"))}
PINNED = runpy.run_path(str(Path(__file__).with_name("pinned.py")))


def load(name):
    if "bilstm" in name or "transformer" in name:
        pytest.importorskip("transformers" if "transformer" in name else "torch")
    return Tagger.load(FILES[name])


def assert_gives(tagger, sentence, expected):
    assert tagger.tagset == expected["tagset"]
    assert tagger.predict([sentence]) == [expected["tags"]]
    assert_allclose(tagger.chain([sentence]).emissions, expected["emissions"], atol=2e-3)
    assert_allclose(tagger.marginals(sentence), expected["marginals"], atol=2e-4)


@pytest.mark.parametrize("name", FILES)
def test_saved_models_give_the_results_they_always_did(name):
    expected = json.loads((SAVED / f"{name}.json").read_text(encoding="utf-8"))
    sentence = Sentence(expected["words"], columns=expected.get("columns"))
    loaded = load(name)
    saved_again = Tagger.from_bytes(loaded.to_bytes())
    assert saved_again.describe() == loaded.describe()
    assert_array_equal(saved_again.marginals(sentence), loaded.marginals(sentence))
    for tagger in (loaded, saved_again):
        assert_gives(tagger, sentence, expected)
        tokens = [[expected["text"][a:b] for a, b in x] for x in tagger.split(expected["text"])]
        assert tokens == expected["tokens"]
        if "columns of tokens" in expected:
            found = [[x.text, x.columns] for own in tagger.annotate(expected["text"]) for x in own]
            assert found == expected["columns of tokens"]
        if "entities" in expected:
            assert [list(x) for x in tagger.extract(expected["text"])] == [
                [*x[:4], pytest.approx(x[4], abs=2e-4)] for x in expected["entities"]
            ]
    for layer, own in expected.get("layers", {}).items():
        assert_gives(Tagger.load(FILES[name], layer), sentence, own)


# The texts in which a model met a tokenizer fault that the changelog lists: Markdown's marks
# stuck to words.
MENDED = {(name, 6) for name in ("v2-lemmas", "v3-hmm", "v3-transformer")}


@pytest.mark.parametrize("name", FILES)
def test_saved_models_read_varied_text_as_they_always_did(name):
    lines = (SAVED / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    pairs = zip(PINNED["results"](load(name)), map(json.loads, lines), strict=True)
    for number, (found, pinned) in enumerate(pairs):
        if (name, number) in MENDED:
            assert found["tokens"] != pinned["tokens"]
            continue
        assert found["tokens"] == pinned["tokens"]
        for now, (tag, confidence) in zip(found["tags"], pinned["tags"], strict=True):
            assert confidence < PINNED["SURE"] or now == [tag, pytest.approx(confidence, abs=3e-3)]
        for *span, probability in (x for x in pinned["entities"] if x[-1] >= PINNED["SURE"]):
            assert [*span, pytest.approx(probability, abs=3e-3)] in found["entities"]


@pytest.mark.parametrize("name", ["v1-crf", "v1-hmm", "v2-crf", "v2-hmm"])
def test_earlier_versions_split_sentences_and_part_punctuation(name):
    facts = Tagger.load(FILES[name]).describe()
    assert facts["sentences"] and not facts["keeps_punctuation"]


def test_each_kind_has_a_file_of_the_current_version():
    for kind in KINDS:
        start = FILES[f"v{modelfile.VERSION}-{kind}"].read_bytes()[: modelfile._START.size]
        assert modelfile._START.unpack(start)[1] == modelfile.VERSION


def test_a_saved_encoder_is_that_of_the_model_which_was_trained_with_it():
    encoder = WordEncoder.load(SAVED / "v4.encoder")
    assert encoder.is_like(WordEncoder.load(FILES["v4-encoder"]))
    assert encoder.credit == load("v4-encoder").describe()["credit"] == "Made-up sentences; MIT"


def test_a_first_version_keeps_its_column_and_its_credit():
    assert Tagger.load(FILES["v1-crf-xpos"]).layers == ["xpos"]
    assert Tagger.load(FILES["v1-hmm"]).layers == ["tag"]
    assert "CC BY-SA" in Tagger.load(FILES["v1-en"], ["upos"]).describe()["credit"]


def test_a_pickled_tagger_of_the_first_release():
    tagger = pickle.loads((SAVED / "v1-tagger.pickle").read_bytes())
    assert tagger.predict([["We", "walk", "."]]) == [["PRON", "VERB", "PUNCT"]]


@pytest.mark.filterwarnings("ignore:Trying to unpickle")
def test_a_pickled_estimator_of_the_first_release():
    pytest.importorskip("sklearn")
    pytest.importorskip("numpy", "2.0")  # which made the pickle
    model = pickle.loads((SAVED / "v1-estimator.pickle").read_bytes())
    expected = json.loads((SAVED / "v1-estimator.json").read_text(encoding="utf-8"))
    for found, own in zip(
        model.predict_marginals_single(expected["items"]), expected["marginals"], strict=True
    ):
        assert found == pytest.approx(own)
