"""The user's tags are taken as they are meant, or refused with the cause."""

import re

import pytest
import toy
from numpy.testing import assert_array_equal

from chaintag import CorpusError, Sentence, Tagger, write_corpus

ENTITIES = toy.entities()
WORDS = ["Mad", "Hatter", "left", "Oslo", "."]


def retagged(corpus, change):
    return [[(word, change(tag)) for word, tag in pairs] for pairs in corpus]


@pytest.mark.parametrize(
    ("stray", "cause"),
    [
        ("S-PER", "is no part of IOB2"),
        ("L-PER", "is no part of IOB2"),
        ("o", "is written 'O' elsewhere"),
        ("b-PER", "is not spelt as"),
        ("PER-B", "is not spelt as"),
        ("0", "is neither O nor a span tag"),
        ("B_", "is neither O nor a span tag"),
    ],
)
def test_a_stray_tag_stops_training_at_its_line(tmp_path, stray, cause):
    corpus = [*ENTITIES[:50], [("the", "O"), ("Bob", stray)], *ENTITIES[50:]]
    write_corpus(corpus, path := tmp_path / "a.conll")
    line = path.read_text().splitlines().index(f"Bob\t{stray}") + 1
    with pytest.raises(CorpusError, match=f"a.conll, line {line}: the tag '{stray}' {cause}"):
        Tagger.train(path)
    with pytest.raises(CorpusError, match="sentence 50: the tag"):
        Tagger.train(corpus)
    plain = Tagger.train(corpus, kind="hmm", scheme="none")
    assert plain.scheme is None and stray in plain.tagset


def test_a_scheme_that_is_asked_for_repairs_the_tags():
    corpus = [*ENTITIES, [("Bob", "S-PER")]]
    tagger = Tagger.train(corpus, kind="hmm", scheme="bio")
    assert tagger.tagset == ["B-LOC", "B-PER", "I-LOC", "I-PER", "O"]
    assert tagger.describe()["corpus"]["layers"]["tag"]["mended_tags"] == 1
    for scheme in ("IOB1", "IOBES", "BILOU"):
        expected = Tagger.train(toy.entities(scheme=scheme), kind="hmm").marginals(WORDS)
        assert_array_equal(
            Tagger.train(ENTITIES, kind="hmm", scheme=scheme).marginals(WORDS), expected
        )


def test_bare_letters_are_spans_only_if_they_obey_a_scheme():
    tagger = Tagger.train([[("a", "B"), ("b", "B"), ("c", "E"), ("d", "E")]] * 9)
    assert (tagger.scheme, tagger.tagset) == (None, ["B", "E"])
    assert Tagger.train([[("a", "B"), ("b", "M"), ("c", "E"), ("d", "S")]] * 9).scheme == "IOBES"


@pytest.mark.parametrize(
    ("change", "scheme"),
    [
        (lambda tag: "-".join(tag.split("-")[::-1]), "auto"),
        (lambda tag: tag[0].lower() + tag[1:], "auto"),
        (lambda tag: tag[2:] or tag, "IO"),
    ],
)
def test_other_spellings_of_spans(change, scheme):
    corpus = retagged(ENTITIES, change)
    tagger = Tagger.from_bytes(Tagger.train(corpus, scheme=scheme).to_bytes())
    assert set(tagger.tagset) == {tag for tags in toy.tags_of(corpus) for tag in tags}
    assert [x[:3] for x in tagger.entities(WORDS)] == [("PER", 0, 2), ("LOC", 3, 4)]
    assert tagger.evaluate(corpus).f1 > 0.99


def test_each_layer_has_its_own_scheme():
    corpus = [
        Sentence(
            words, columns={"ner": [x[2:] or x for x in tags], "first": [x[0] + "x" for x in words]}
        )
        for words, tags in zip(toy.words_of(ENTITIES), toy.tags_of(ENTITIES), strict=True)
    ]
    for scheme in ("IO", {"NER": "IO"}):
        layers = Tagger.train(corpus, layers=["first", "ner"], scheme=scheme).describe()["layers"]
        assert [layer["scheme"] for layer in layers.values()] == [None, "IO"]
    with pytest.raises(ValueError, match="names 'pos', but the layers are ner"):
        Tagger.train(corpus, layers="ner", scheme={"pos": "IO"})
    with pytest.raises(ValueError, match="scheme must be one of"):
        Tagger.train(corpus, scheme="BIEU")


def test_blanks_for_outside_in_either_corpus(tmp_path):
    write_corpus(retagged(ENTITIES, lambda x: None if x == "O" else x), path := tmp_path / "a.csv")
    with_o, with_blanks = Tagger.train(ENTITIES), Tagger.train(path)
    assert_array_equal(with_blanks.marginals(WORDS), with_o.marginals(WORDS))
    for tagger in (with_o, with_blanks):
        assert tagger.evaluate(path).per_tag == with_o.evaluate(ENTITIES).per_tag


def test_a_corpus_with_other_tags_is_refused():
    parts_of_speech = toy.parts_of_speech()
    with pytest.raises(ValueError, match=r"dev corpus's tags \(.*VERB.*\(B-LOC, B-PER"):
        Tagger.train(ENTITIES, dev=parts_of_speech)
    tagger = Tagger.train(ENTITIES, kind="hmm")
    for corpus in (
        parts_of_speech,
        retagged(ENTITIES, lambda x: "B-DRUG" if x == "B-PER" else "O"),
    ):
        with pytest.raises(ValueError, match="are mostly not those of the model"):
            tagger.evaluate(corpus)
    assert tagger.evaluate(toy.entities(scheme="BILOU")).f1 > 0.95


def test_bare_types_between_blanks_need_a_scheme(tmp_path):
    corpus = retagged(toy.named(200, 0), lambda tag: tag[2:] or None)
    write_corpus(corpus, path := tmp_path / "a.csv")
    with pytest.raises(CorpusError, match="commonest hardly ever do.*`scheme=` IO"):
        Tagger.train(path)
    assert Tagger.train(path, scheme="IO").tagset == ["O", "X"]
    assert Tagger.train(path, scheme="none").tagset == Tagger.train(corpus).tagset == ["X"]


def test_sentences_that_nobody_labelled_are_not_taken_as_outside(tmp_path):
    labelled = retagged(ENTITIES[:50], lambda tag: None if tag == "O" else tag)
    write_corpus(labelled + retagged(ENTITIES[50:], lambda _: None), path := tmp_path / "a.conll")
    line = sum(map(len, labelled)) + 51
    with pytest.raises(CorpusError, match=r"line \d+: this sentence and many others") as raised:
        Tagger.train(path)
    assert int(re.search(r"line (\d+)", str(raised.value))[1]) >= line
    with pytest.warns(UserWarning, match="nobody had labelled"):
        assert Tagger.train(path, scheme="IOB2").describe()["corpus"]["sentences"] == len(ENTITIES)


ADA = [("Ada", "B-PER"), ("Stone", "I-PER"), ("saw", "O"), ("Oslo", "B-LOC"), (".", "O")]


def ada_retagged(change):
    return [(word, change(tag)) for word, tag in ADA]


@pytest.mark.parametrize("scheme", ["IOBES", "BILOU", "IOB1", "IOE", "IO"])
def test_gold_in_another_scheme_scores_as_the_models_own(scheme):
    report = Tagger.train([ADA] * 5, scheme=scheme).evaluate([ADA, []], strict=True)
    assert (report.f1, report.word_accuracy, report.n_impossible_gold) == (1, 1, 0)


def test_gold_in_another_spelling_scores_as_the_models_own():
    gold = ada_retagged(lambda tag: tag[0].lower() + tag[1:])
    assert Tagger.train([ADA] * 5).evaluate([gold]).word_accuracy == 1


def test_bare_types_are_not_a_span_models_tags():
    with pytest.raises(ValueError, match="mostly not those"):
        Tagger.train([ADA] * 5).evaluate([ada_retagged(lambda tag: tag[2:] or tag)])


@pytest.mark.parametrize("extra", [[], [[("so", "O")]]])
def test_spans_with_next_to_no_outside_are_refused(extra):
    sentence = [("Ada", "B-PER"), ("ran", None), ("home", None)]
    with pytest.raises(CorpusError, match="could not learn what lies outside"):
        Tagger.train([sentence] * 40 + extra)


@pytest.mark.parametrize("stray", ["I", "B", "B_PER"])
def test_a_tag_spelt_otherwise_stops_training(stray):
    with pytest.raises(CorpusError, match="not spelt as"):
        Tagger.train([ADA] * 20 + [[("Ben", stray)]])


def test_another_name_for_outside_stops_training():
    with pytest.raises(CorpusError, match="'0' is neither O"):
        Tagger.train([ADA[:2] + [("so", "0")] * 5] * 5)


def test_a_mix_of_iob1_and_iob2_keeps_the_tags_of_both():
    tagger = Tagger.train([ADA] * 10 + [ada_retagged(lambda tag: tag.replace("B-", "I-"))] * 30)
    assert tagger.scheme == "IOB2" and tagger.tag([word for word, _ in ADA]) == ADA
