"""Whether a sequence is a sentence, or a whole record such as a reference or an address."""

import pickle
import random
import re
from itertools import islice
from pathlib import Path

import pytest
import toy

from chaintag import Document, Tagger, read_corpus, read_documents, write_corpus

REFERENCE = Document("Smith. Fast tagging. A field guide.", [(0, 6, "author"), (7, 35, "title")])
FIELDS = ["Smith.", "Fast tagging. A field guide."]
AS_WORDS = list(zip(REFERENCE.text.split(), ["B-author", "B-title", *["I-title"] * 4], strict=True))
TWO_PARAGRAPHS = "Smith. Fast tagging.\n\nA field guide."


def addresses():
    pick = random.Random(0).choice
    tags = ["B-number", "B-street", "I-street", "B-city", "B-country"]
    choices = ["Alder", "Oak"], ["Rd.,", "Lane,"], ["Leeds,", "York,"], ["UK"]
    return [list(zip([str(n), *map(pick, choices)], tags, strict=True)) for n in range(60)]


def splits_sentences(corpus, **options):
    tagger = Tagger.train(corpus, kind="hmm", **options)
    assert tagger.describe()["sentences"] == (len(tagger.split(TWO_PARAGRAPHS)) > 1)
    return tagger.describe()["sentences"]


def stories(n=60):
    """Texts of two sentences with names."""
    texts = toy.marked_texts(2 * n)
    return [
        Document(f"{a} {b}", [*spans, *((x + len(a) + 1, y + len(a) + 1, z) for x, y, z in later)])
        for (a, spans), (b, later) in zip(texts[::2], texts[1::2], strict=True)
    ]


@pytest.fixture(scope="module")
def parser():
    return Tagger.train([REFERENCE] * 30)


def test_a_title_is_not_cut_at_its_full_stop(parser):
    assert parser.evaluate([REFERENCE]).f1 == 1
    assert parser.mistakes([REFERENCE]) == []
    assert parser.describe()["corpus"]["sentences"] == 30
    for tagger in (parser, pickle.loads(pickle.dumps(parser)), parser.with_abbreviations(["Ab."])):
        assert [x.text for x in tagger.extract(REFERENCE.text)] == FIELDS
        assert len(tagger.split(TWO_PARAGRAPHS)) == len(tagger.annotate(TWO_PARAGRAPHS)) == 1


def test_each_text_of_a_batch_is_its_own_sequence(parser):
    texts = [TWO_PARAGRAPHS, "", REFERENCE.text, " \n", "Jones"]
    found = list(parser.annotate_many(texts))
    assert list(map(len, found)) == [1, 0, 1, 0, 1]
    assert found == list(map(parser.annotate, texts))


def test_texts_with_tokens_of_their_own_are_whole_too():
    tokens = [{"start": x.start(), "end": x.end()} for x in re.finditer(r"\w+|\.", REFERENCE.text)]
    tokens = [x | {"text": REFERENCE.text[x["start"] : x["end"]]} for x in tokens]
    spans = [x._asdict() for x in REFERENCE.entities]
    record = {"text": REFERENCE.text, "tokens": tokens, "spans": spans}
    tagger = Tagger.train([record] * 30)
    assert [x.text for x in tagger.extract(REFERENCE.text)] == FIELDS
    assert len(list(tagger.tag_corpus([record]))) == 1


def test_sentences_that_were_read_from_texts_are_joined_again(parser, tmp_path):
    write_corpus([REFERENCE] * 30, path := tmp_path / "references.jsonl")
    sentences = list(read_corpus(path))
    assert len(sentences) == 60
    assert Tagger.train(sentences).describe()["corpus"]["sentences"] == 30
    report = parser.evaluate(sentences)
    assert (report.f1, report.n_sentences) == (1, 30)


def test_a_dev_set_and_untagged_text_are_cut_into_records():
    other = Document("Jones. Slow work. An old tale.", [(0, 6, "author"), (7, 30, "title")])
    options = {"dev": [other], "untagged": ["Lee. One. Two.", "Wu. Three. Four."]}
    assert not Tagger.train([REFERENCE] * 30, **options).describe()["sentences"]
    teacher = Tagger.train([REFERENCE] * 30)
    options |= {"teacher": teacher, "teacher_words": 8}  # enough for one record, and no more
    assert Tagger.train([REFERENCE] * 30, **options).describe()["corpus"]["taught_words"] == 6


def test_the_user_decides(parser):
    assert splits_sentences([REFERENCE] * 30, sentences=True)
    assert splits_sentences(stories())
    assert not splits_sentences(stories(), sentences=False)
    assert not splits_sentences(toy.parts_of_speech(), sentences=False)
    with pytest.raises(ValueError, match="sentences must be"):
        Tagger.train(stories(), sentences="no")


def test_a_base_hands_its_choice_on(parser):
    plain = [Document("Jones. Slow parsing", [(0, 6, "author")])] * 10
    assert not Tagger.train(plain, base=parser).describe()["sentences"]
    assert len(Tagger.train(plain, base=parser, sentences=True).split(REFERENCE.text)) == 3
    from_english = Tagger.train([REFERENCE] * 30, base="en")
    assert [x.text for x in from_english.extract(REFERENCE.text)] == FIELDS


def test_a_few_stray_crossings_change_nothing():
    stray = Document("We saw Mamma Mia! Here We Go Again.", [(7, 34, "FILM")])
    assert splits_sentences(stories(20) + [stray] * 4)


def test_one_type_that_mostly_crosses_is_enough():
    quote = Document("She said it is late. We must go.", [(9, 32, "QUOTE")])
    assert not splits_sentences(stories(300) + [quote] * 12)


@pytest.mark.parametrize(
    "record",
    [
        AS_WORDS,
        [(word, tag[2:]) for word, tag in AS_WORDS],
        [("Smith", "B-author"), (".", "O"), ("Tagging", "B-title"), (".", "O"), ("1999", "B-date")],
    ],
    ids=["spans", "plain tags", "cut only between fields"],
)
def test_records_given_as_words_are_not_cut(record):
    assert not splits_sentences([record] * 30)


@pytest.mark.parametrize("make", [toy.parts_of_speech, toy.entities])
def test_paragraphs_given_as_words_are_still_cut(make):
    sentences = make()
    assert splits_sentences([a + b for a, b in zip(sentences[::2], sentences[1::2], strict=True)])


def test_the_commands(run, tmp_path):
    write_corpus([REFERENCE] * 30, tmp_path / "references.jsonl")
    write_corpus(stories(), tmp_path / "stories.jsonl")
    for options in (["stories.jsonl", "--no-sentences"], ["references.jsonl"]):
        assert "each text is one sequence" in run("train", *options, "-o", "m", errors=True)
    assert FIELDS[1] in run("extract", "-m", "m", stdin=REFERENCE.text)
    for options, n_sequences in (([], 1), (["--lines"], 2)):
        text = f"{REFERENCE.text}\n" * 2
        tagged = run("tag", "-m", "m", "--to", "columns", *options, stdin=text)
        assert len(tagged.strip().split("\n\n")) == n_sequences


def test_the_spacy_component_tags_what_the_model_would(parser):
    nlp = pytest.importorskip("spacy").blank("en")
    nlp.add_pipe("sentencizer")
    component = nlp.add_pipe("chaintag")
    for tagger, text in (
        (parser, REFERENCE.text),
        (Tagger.train(addresses()), "12 Oak Lane, York, UK"),
    ):
        component.tagger = tagger
        assert [(x.text, x.label_) for x in nlp(text).ents] == [x[:2] for x in tagger.extract(text)]


@pytest.mark.parametrize(
    "name",
    [
        "fashion-brands/test.jsonl",
        "litbank/pride_and_prejudice.ann",
        "uner-ewt/en_ewt-ud-dev.iob2",
        "conll2002/esp.testa",
        "conll2000/test.txt",
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_ordinary_corpora_keep_their_sentences(data, name):
    assert splits_sentences(list(islice(read_corpus(data / name), 1000)))
    texts = islice(read_documents(data / name), 500)
    assert splits_sentences([Document(x.text, x.entities) for x in texts])


@pytest.mark.parametrize("from_words", [False, True])
def test_extract_loses_nothing_on_real_references(data, monkeypatch, from_words):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    from fields import scores

    as_one_sequence, extracted = scores(from_words)
    assert extracted >= as_one_sequence - 0.5 > 85


def test_addresses_are_records_even_if_none_has_a_sentence_end():
    assert not splits_sentences(addresses())
    assert splits_sentences([[("the", "DET"), ("dog", "NOUN"), ("runs", "VERB")]] * 30)
