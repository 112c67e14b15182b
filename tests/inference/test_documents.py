"""What `annotate` returns, and that every way through the pipeline agrees."""

import copy
import pickle
from itertools import chain

import pytest
import toy

from chaintag import Document, Tagger, Token, read_corpus, read_documents, write_corpus
from chaintag.data import batch
from chaintag.inference import DecodingOptions, decoding, documents

ENGLISH = Tagger.pretrained("en", ["upos", "lemma", "ner"])
TEXT = "Alice Lane can't fly to Paris.\n\nThe children flew home."
TEXTS = [text for text, _ in toy.marked_texts(60)]


def test_it_reads_as_sentences_of_tokens():
    document = ENGLISH.annotate(TEXT)
    assert type(document) is Document and document.text == TEXT and len(document) == 2
    assert type(document[0][0]) is Token and document[-1][1].text == "children"
    assert document == list(document) == document[:] != document[:1]
    assert repr(document) == repr(list(document))
    assert ENGLISH.annotate(" ") == [] and not ENGLISH.annotate(" ") and Document("")


def test_its_columns_are_those_of_its_tokens():
    document = list(ENGLISH.annotate_many(["Hello.", "", TEXT, "Bye."]))[2]
    tokens = list(chain(*document))
    assert document.offsets.tolist() == [[x.start, x.end] for x in tokens]
    assert [TEXT[start:end] for start, end in document.offsets][:4] == [
        "Alice",
        "Lane",
        "ca",
        "n't",
    ]
    assert document.column("lemma")[-4:] == ["child", "fly", "home", "."]
    assert document.column("UPOS") == [x.tag for x in tokens]
    assert document.entities == [(0, 10, "PER"), (24, 29, "LOC")]
    assert ENGLISH.annotate("").offsets.shape == (0, 2)
    with pytest.raises(KeyError, match="only upos, lemma, ner"):
        document.column("xpos")
    with pytest.raises(TypeError, match="has no tokens"):
        Document(TEXT).column("upos")


def test_probabilities_are_found_only_when_asked_for(monkeypatch):
    calls, confidences = [], decoding.confidences_of
    monkeypatch.setattr(decoding, "confidences_of", lambda *x: calls.append(1) or confidences(*x))
    document = ENGLISH.annotate(TEXT)
    assert document.column("upos") and len(document.offsets) and document.entities and not calls
    assert 0.5 < document[0][0].confidence <= 1 and len(calls) == 1


def test_it_can_be_copied_once_its_sentences_have_lemmas():
    document = ENGLISH.annotate(TEXT)
    lemmas = document.sentences[1].columns["lemma"]
    for again in (pickle.loads(pickle.dumps(document)), copy.deepcopy(document)):
        assert again.sentences[1].columns["lemma"] == lemmas == ["the", "child", "fly", "home", "."]


def test_a_pickle_holds_its_own_text_alone():
    document = list(ENGLISH.annotate_many([*TEXTS, TEXT, *TEXTS]))[len(TEXTS)]
    content = pickle.dumps(document)
    assert len(content) < 3000 and b"Hatter" not in content
    for again in (pickle.loads(content), copy.deepcopy(document)):
        assert again == document and again[1][1].columns == document[1][1].columns
        assert again.sentences == document.sentences
        assert again.offsets.tolist() == document.offsets.tolist()


@pytest.mark.parametrize("name", ["a.conllu", "a.jsonl", "a.csv"])
def test_it_is_written_as_it_is(name, tmp_path):
    annotated = list(ENGLISH.annotate_many([TEXT, "Bob left Oslo."]))
    write_corpus(annotated, tmp_path / name)
    for layer in ENGLISH.layers:
        read = [tag or "O" for x in read_corpus(tmp_path / name, column=layer) for tag in x.tags]
        assert read == annotated[0].column(layer) + annotated[1].column(layer)
    if name == "a.jsonl":
        assert list(read_documents(tmp_path / name, column="entities")) == annotated


def test_it_is_trained_on_as_it_is():
    annotated = list(ENGLISH.annotate_many(TEXTS))
    student = Tagger.train(annotated, layers=["upos", "ner"])
    assert student.split(TEXTS[0]) == ENGLISH.split(TEXTS[0])
    assert student.evaluate(annotated).f1 > 0.9
    assert Tagger.train(annotated[0]).layers == ["upos"]


def test_the_tags_follow_corrected_entities():
    document = ENGLISH.annotate(TEXT)
    document.entities.reverse()
    assert document == list(ENGLISH.annotate(TEXT))
    document.entities = [(0, 5, "WHO"), (27, 35, "ODD")]  # from inside Paris to the next sentence
    assert [[x.text for x in own] for own in document] == [
        [
            "Alice",
            "Lane",
            "ca",
            "n't",
            "fly",
            "to",
            "Par",
            "is",
            ".",
            "The",
            "children",
            "flew",
            "home",
            ".",
        ]
    ]
    assert document.column("ner")[:10] == ["B-WHO", *"OOOOOO", "B-ODD", "I-ODD", "I-ODD"]
    assert document.sentences[0].columns["upos"][5:9] == ["ADP", "PROPN", "PROPN", "PUNCT"]
    plain = Tagger.pretrained("en").annotate(TEXT)
    plain.entities.append((0, 10, "PER"))
    assert plain.column("ner")[:3] == ["B-PER", "I-PER", "O"]


@pytest.mark.parametrize("scheme", ["IOB1", "IOBES", "BILOU"])
def test_corrections_are_in_the_layers_own_scheme(scheme):
    tagger = Tagger.train(toy.entities(scheme=scheme))
    document = pickle.loads(pickle.dumps(tagger.annotate("Mad Hatter left Oslo.")))
    document.entities[:] = [(0, 15, "PER")]
    assert document.column("tag") == [*toy.span_tags("PER", 3, scheme), "O", "O"]


def test_corrected_and_other_documents_are_learnt_alike():
    annotated = list(ENGLISH.annotate_many(TEXTS))
    for document, (_, spans) in zip(annotated[1:], toy.marked_texts(60)[1:], strict=True):
        document.entities[:] = [(start, end, f"my{label}") for start, end, label in spans]
    assert not any("-" in tag for tag in Tagger.train(annotated).tagset)
    finder = Tagger.train(annotated, layers=["ner"])
    assert {x.label for x in finder.extract(TEXTS[1])} == {"myPER", "myLOC"}


@pytest.mark.parametrize("layers", [["ner"], ["upos"], ["upos", "ner"]])
def test_blank_texts_do_not_spoil_a_file(layers, tmp_path):
    annotated = list(Tagger.pretrained("en", layers).annotate_many([TEXT, "", TEXT]))
    write_corpus(annotated, path := tmp_path / "a.jsonl")
    if layers == ["ner"]:
        assert list(read_documents(path)) == annotated
    else:
        assert [len(x) for x in read_corpus(path, column="upos" if layers[1:] else None)] == [
            13,
            0,
            13,
        ]
    write_corpus(annotated, path := tmp_path / "a.conllu")
    assert [x.text for x in read_documents(path)] == [TEXT, TEXT]


@pytest.mark.parametrize("batch_size", [30, 400, 10**6])
def test_the_pieces_of_a_long_text_get_the_answers_of_the_whole(batch_size, monkeypatch):
    monkeypatch.setattr(batch, "_MOST_DOCUMENT_WORDS", 90)
    pieces = [f"{text}\n\n" for text in TEXTS]
    whole = ENGLISH.extract("".join(pieces))
    sentences = ENGLISH.models.sentences_in("".join(pieces))
    by_sentence = [tag for x in ENGLISH.tag_corpus(sentences) for tag in x.columns["ner"]]
    monkeypatch.setattr(documents, "_CHARACTERS_AT_A_TIME", batch_size)
    found = ENGLISH.models.extract(pieces, DecodingOptions(), one_document=True)
    found = [x for entities in found for x in entities]
    assert [x.text for x in found] == [x.text for x in whole]
    assert [x.probability for x in found] == pytest.approx([x.probability for x in whole])
    annotated = ENGLISH.models.annotate(pieces, one_document=True)
    assert [tag for x in annotated for tag in x.column("ner")] == by_sentence
