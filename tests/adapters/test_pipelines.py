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
