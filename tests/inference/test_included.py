"""A model of the included one's shape: only its layer of spans has the encoder, and rules."""

import copy
import io
import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
import toy

from chaintag import Document, Sentence, Tagger, storage
from chaintag.encoder.word_encoder import included_encoder
from chaintag.storage import included, modelfile

TEXT = "Bob left Oslo. We fish slowly.\n\nDinah went to <b>Lima</b>."
LANGUAGES = (f"toy{n}" for n in count())


def sentences():
    for pairs in toy.parts_of_speech(100):
        words, tags = map(list, zip(*pairs, strict=True))
        lemmas, outside = [x.lower() for x in words], ["O"] * len(words)
        yield Sentence(words, columns={"upos": tags, "lemma": lemmas, "ner": outside})
    for pairs in toy.entities(100):
        words, tags = map(list, zip(*pairs, strict=True))
        upos = ["VERB" if x == "O" else "NOUN" for x in tags]
        yield Sentence(words, columns={"upos": upos, "lemma": words, "ner": tags})


@pytest.fixture(scope="module")
def mixed():
    corpus, rules = list(sentences()), ["EMAIL", {"ID": re.compile(r"\d{4}")}]
    contents = Tagger.train(corpus, layers=["upos", "lemma", "ner"]).models.contents()
    own = Tagger.train(corpus, layers="ner", encoder=toy.encoder()).with_rules(rules)
    own = own.models.contents()
    contents.layers["ner"] = own.layers["ner"] | {"unredacted": ["LOC"]}
    storage.write(file := io.BytesIO(), contents._replace(encoder=own.encoder))
    return file.getvalue()


@pytest.fixture
def language(mixed, tmp_path, monkeypatch):
    """A new one for each test, so that nothing of it is loaded yet."""
    monkeypatch.setattr(included, "FOLDER", tmp_path)
    (tmp_path / f"{(name := next(LANGUAGES))}.chaintag").write_bytes(mixed)
    return name


@pytest.fixture
def reads(monkeypatch):
    """The layers, and the encoder, as they are read."""
    found, layers, part = [], modelfile._read_layers, modelfile._read_part
    monkeypatch.setattr(
        modelfile, "_read_layers", lambda *x: found.extend(x[2] or ()) or layers(*x)
    )
    monkeypatch.setattr(modelfile, "_read_part", lambda *x: found.append("encoder") or part(*x))
    return found


def test_only_a_layer_that_uses_the_encoder_reads_or_saves_it(mixed, reads):
    plain = Tagger.from_bytes(mixed, ["upos", "lemma"])
    assert reads == ["upos", "lemma"] and plain.describe()["encoder"] is None
    with pytest.raises(ValueError, match="no encoder"):
        storage.read_encoder(io.BytesIO(plain.to_bytes()))
    whole = Tagger.from_bytes(mixed)
    for tagger in whole, pickle.loads(pickle.dumps(whole)):
        facts = tagger.describe()
        assert [x["uses_encoder"] for x in facts["layers"].values()] == [False, False, True]
        assert facts["encoder"]["width"] == 32 and tagger.extract(TEXT) == whole.extract(TEXT)


def test_the_layer_of_spans_is_read_once_on_first_need(language, reads):
    tagger = Tagger.pretrained(language)
    assert tagger.annotate(TEXT)[0][0].columns == {"upos": "NOUN"} and reads == ["upos"]
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(tagger.extract, [TEXT] * 8))
    names = Tagger.pretrained(language, "ner")
    assert [x.text for x in found[0]] == ["Bob", "Oslo", "Dinah", "Lima"]
    assert found == [names.extract(TEXT)] * 8 and tagger.layers == ["upos"]
    assert names.models.encoder is included_encoder(language)
    assert reads == ["upos", "ner", "encoder"]


def test_everything_that_needs_spans_loads_them(language):
    default, names = Tagger.pretrained(language), Tagger.pretrained(language, "ner")
    words, corpus = ["Bob", "left", "a@b.org"], toy.entities(9, seed=3)
    texts = [Document(*x) for x in toy.marked_texts(9)]
    for tagger in default, pickle.loads(pickle.dumps(default)), default.with_abbreviations(["Z."]):
        assert tagger.entities(words) == names.entities(words) != []
        assert list(tagger.extract_many([TEXT], types="LOC")) == [names.extract(TEXT, types="LOC")]
        assert tagger.redact("Bob left Oslo.") == "[PER] left Oslo."
        for gold in corpus, texts:
            assert tagger.evaluate(gold) == names.evaluate(gold)
            assert tagger.mistakes(gold) == names.mistakes(gold)
        assert tagger.suggest(texts, 4) == names.suggest(texts, 4)
        assert list(tagger.evaluate(toy.parts_of_speech(9)).layers) == ["upos"]
        (tagged,) = tagger.tag_corpus([Sentence(words)], threshold=0.5)
        assert tagged.columns["ner"][::2] == ["B-PER", "B-EMAIL"] and tagged.tags[0] == "NOUN"
        assert tagger.with_types("PER").layers == ["upos", "ner"]
        assert tagger.with_rules("EMAIL").extract(TEXT) == names.extract(TEXT)


def test_named_layers_load_no_others(language):
    tagger = Tagger.pretrained(language, "upos")
    with pytest.raises(ValueError, match="do not mark spans"):
        tagger.extract(TEXT)
    with pytest.raises(KeyError, match="only upos"):
        tagger.annotate(TEXT).column("lemma")


def test_a_document_gains_the_column_that_is_asked_for(language):
    tagger, texts = Tagger.pretrained(language), ["", TEXT, "They walk. Bob left a@b.org"]
    expected = list(Tagger.pretrained(language, ["upos", "lemma", "ner"]).annotate_many(texts))
    batch = list(tagger.annotate_many(texts))
    copies = pickle.loads(pickle.dumps(batch)), map(copy.copy, batch)
    for documents in *copies, batch, map(tagger.annotate, texts):
        for document, own in zip(documents, expected, strict=True):
            assert document.column("lemma") == own.column("lemma")
            assert document.column("NER") == own.column("ner")
    assert batch[2].column("lemma")[0] == "they" and batch[2][0][0].columns == {"upos": "PRON"}
    with pytest.raises(KeyError, match="only upos, xpos"):
        batch[0].column("deprel")


def test_a_documents_entities_load_the_layer_of_spans(language, reads):
    tagger, texts = Tagger.pretrained(language), ["", TEXT, "They walk. Bob left a@b.org"]
    batch = list(tagger.annotate_many(texts))
    copies = pickle.loads(pickle.dumps(batch))
    assert Tagger.train(batch).layers == ["upos"] and reads == ["upos"]
    expected = [[(x.start, x.end, x.label) for x in tagger.extract(text)] for text in texts]
    assert list(map(len, expected)) == [0, 4, 2]
    for documents in batch, copies, map(tagger.annotate, texts):
        assert [x.entities for x in documents] == expected
    assert batch[1][0][0].columns == {"upos": "NOUN"}
    assert Tagger.pretrained(language, "upos").annotate(TEXT).entities == []


def test_entities_that_were_loaded_on_need_can_be_corrected(language):
    document = Tagger.pretrained(language).annotate("Bob left Oslo.")
    del document.entities[0]
    assert document.column("ner") == ["O", "O", "B-LOC", "O"]
    assert document[0][2].columns == {"upos": "NOUN", "ner": "B-LOC"}


def test_a_later_column_has_a_value_for_each_token_as_it_is(language):
    document = Tagger.pretrained(language).annotate("Bob left X1234")
    assert len(Tagger.pretrained(language, "ner").annotate(document.text).offsets) == 4
    assert document.column("ner") == ["B-PER", "O", "B-ID"]
    document.entities = [(10, 14, "CODE")]
    assert document.column("ner") == ["O", "O", "O", "B-CODE"]
    assert len(document.column("lemma")) == 4


def test_a_base_lends_its_encoder_and_rules_only_where_they_serve(mixed):
    def lent(corpus, **options):
        facts = Tagger.train(corpus, base=Tagger.from_bytes(mixed), **options).describe()
        assert bool(facts["encoder"]) == any(x["uses_encoder"] for x in facts["layers"].values())
        return [x["uses_encoder"] for x in facts["layers"].values()], list(facts["rules"])

    assert lent(toy.parts_of_speech(20)) == ([False], [])
    assert lent(toy.parts_of_speech(20), encoder=toy.encoder(seed=1)) == ([True], [])
    assert lent(list(sentences()), layers=["upos", "ner"]) == ([False, True], ["ID", "EMAIL"])
    assert lent([[(x, y.lower() + "!") for x, y in s] for s in toy.parts_of_speech(20)])[0] == [
        True
    ]


def test_redact_keeps_the_types_that_the_layer_says(mixed, run, write):
    tagger, text = Tagger.from_bytes(mixed, "ner"), "Bob left Oslo. Bob left Lima. Bob left a@b.org"
    assert tagger.redact(text) == "[PER] left Oslo. [PER] left Lima. [PER] left [EMAIL]"
    assert tagger.redact(text, types="LOC").startswith("Bob left [LOC]. Bob left [LOC].")
    assert "Oslo. [PER] left [LOC]." in tagger.with_rules({"LOC": ["Lima"]}).redact(text)
    assert "left Oslo" in Tagger.train(toy.entities(20), base=tagger).redact(text)
    assert tagger.describe()["layers"]["ner"]["unredacted"] == ["LOC"]
    assert "redact keeps LOC; uses the encoder" in " ".join(run("info", write("m", mixed)).split())
    with pytest.raises(ValueError, match="keeps all of its types"):
        tagger.with_types("LOC").redact(text)


def test_a_fine_tuned_layer_hides_what_its_base_did_unless_the_corpus_marks_it(mixed):
    base, text = (
        Tagger.from_bytes(mixed, "ner").with_types("PER"),
        "Bob left Oslo. Bob left a@b.org",
    )
    people = [[(x, y if "PER" in y else "O") for x, y in s] for s in toy.entities(400)]
    tuned = Tagger.train(people[:200], base=base, dev=people[200:])
    assert [(x.label, x.probability > 0.9) for x in tuned.extract(text)] == [("PER", True)] * 2
    assert tuned.describe()["rules"] == {} and tuned.evaluate(people).f1 == 1
    assert Tagger.train(toy.entities(20), base=base).extract(text)[1].label == "LOC"
