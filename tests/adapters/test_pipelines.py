"""spaCy and NLTK. The Dask recipe runs with the rest of the docs."""

import pickle
import subprocess
import sys

import pytest
import toy

from chaintag import Tagger


@pytest.fixture
def pipeline(tmp_path):
    spacy = pytest.importorskip("spacy")

    def pipeline(corpus, **config):
        Tagger.train(corpus).save(tmp_path / "model")
        nlp = spacy.blank("en")
        nlp.add_pipe("chaintag", config={"model": str(tmp_path / "model"), **config})
        return nlp

    return pipeline


def test_spacy_finds_the_component_and_loads_it_late():
    pytest.importorskip("spacy")
    program = """
import sys, spacy
nlp = spacy.blank("en")
assert "chaintag.chain" not in sys.modules
nlp.add_pipe("chaintag")
print(*(token.pos_ for token in nlp("They can't\\nfish here. We know.")))
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output == "PRON AUX PART SPACE VERB ADV PUNCT PRON VERB PUNCT\n"


def test_other_tags_go_to_tag(pipeline):
    corpus = [[(word, tag.lower()) for word, tag in pairs] for pairs in toy.parts_of_speech()]
    docs = pipeline(corpus).pipe(["We walk.", "", "The dog can fish."], batch_size=2)
    tags = [" ".join(token.tag_ + token.pos_ for token in doc) for doc in docs]
    assert tags == ["pron verb punct", "", "det noun aux verb punct"]
    with pytest.raises(ValueError, match="cannot set pos"):
        pipeline(corpus, attribute="pos")("We walk.")


def test_entities_join_those_already_found(pipeline):
    nlp = pipeline(toy.entities())
    nlp.add_pipe("sentencizer", first=True)
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "CAT", "pattern": "Dinah"}])
    found = [(x.text, x.label_) for x in nlp("Dinah left New  York. Bob left Lima.").ents]
    assert found == [("Dinah", "CAT"), ("New  York", "LOC"), ("Bob", "PER"), ("Lima", "LOC")]


def test_a_saved_pipeline_holds_its_model(pipeline, tmp_path):
    nlp = pipeline(toy.entities())
    nlp.to_disk(tmp_path / "pipeline")
    (tmp_path / "model").unlink()
    spacy = sys.modules["spacy"]
    from_bytes = spacy.blank("en")
    from_bytes.add_pipe("chaintag")
    from_bytes.from_bytes(nlp.to_bytes())
    for copy in (spacy.load(tmp_path / "pipeline"), from_bytes, pickle.loads(pickle.dumps(nlp))):
        assert [x.label_ for x in copy("Alice left Oslo.").ents] == ["PER", "LOC"]


def test_nltk_corpora_and_the_brill_trainer(write, monkeypatch):
    nltk = pytest.importorskip("nltk")
    text = "\n".join(" ".join(map("/".join, pairs)) for pairs in toy.parts_of_speech())
    folder = write("toy.pos", text).parent
    monkeypatch.setattr(nltk.data, "path", [str(folder)])
    sentences = nltk.corpus.reader.TaggedCorpusReader(str(folder), ["toy.pos"]).tagged_sents()
    tagger = Tagger.train(sentences)
    renamed = [[(w, "PLACE" if w == "here" else t) for w, t in pairs] for pairs in sentences]
    templates = [nltk.tbl.Template(nltk.tag.brill.Word([0]))]
    brill = nltk.BrillTaggerTrainer(tagger, templates).train(renamed)
    assert brill.tag(["We", "walk", "here", "."])[1:3] == [("walk", "VERB"), ("here", "PLACE")]


def test_every_layer_is_set_and_scored():
    spacy = pytest.importorskip("spacy")
    from spacy.training import Example

    nlp = spacy.blank("en")
    component = nlp.add_pipe("chaintag")
    doc = nlp("The children flew to Paris.")
    assert (doc[1].pos_, doc[1].tag_, str(doc[1].morph), doc[1].lemma_) == (
        "NOUN",
        "NNS",
        "Number=Plur",
        "child",
    )
    assert [(x.text, x.label_) for x in doc.ents] == [("Paris", "LOC")]
    assert {"NOUN", "NNS", "LOC"} <= {*component.labels} and "doc.ents" in nlp.get_pipe_meta(
        "chaintag"
    ).assigns
    doc[1].lemma_ = "children"
    scores = nlp.evaluate([Example(nlp.make_doc(doc.text), doc)])
    assert [scores[x] for x in ("pos_acc", "tag_acc", "morph_acc", "ents_f")] == [1] * 4
    assert 0.8 < scores["lemma_acc"] < 1


def test_a_model_that_is_named_at_load_is_used(pipeline, tmp_path):
    pipeline(toy.entities()).to_disk(tmp_path / "pipeline")
    Tagger.train(toy.parts_of_speech()).save(tmp_path / "other")
    config = {"components.chaintag.model": str(tmp_path / "other")}
    doc = sys.modules["spacy"].load(tmp_path / "pipeline", config=config)("We left Oslo.")
    assert doc[0].pos_ == "PRON" and not doc.ents


def test_as_nltks_backoff():
    nltk = pytest.importorskip("nltk")
    corpus = toy.parts_of_speech()
    tagger = Tagger.train(corpus)
    first = nltk.UnigramTagger([[("here", "PLACE"), ("We", "PRON")]], backoff=tagger)
    second = pickle.loads(pickle.dumps(nltk.BigramTagger([[("Go", "VERB")]], backoff=first)))
    assert [tag for _, tag in second.tag(["We", "can", "fish", "here"])] == [
        "PRON",
        "AUX",
        "VERB",
        "PLACE",
    ]
    assert tagger.accuracy(corpus) == nltk.tag.TaggerI.accuracy(tagger, corpus) > 0.99


def test_spacy_keeps_blocked_tokens_and_a_chosen_attribute():
    nlp = pytest.importorskip("spacy").blank("en")
    component = nlp.add_pipe("chaintag", config={"attribute": "tag"})
    assert [x.text for x in nlp("We flew from London to Paris.").ents] == ["London", "Paris"]
    doc = nlp.make_doc("We flew from London to Paris.")
    doc.set_ents([], blocked=[doc[3:4]], default="unmodified")
    assert [x.text for x in component(doc).ents] == ["Paris"]
    assert (doc[3].ent_iob_, doc[3].tag_) == ("B", "PROPN")
