"""Corpora that would mislead training or scoring: other schemes, blanks, copies."""

import numpy as np
import pytest
import toy

from chaintag import CorpusError, Sentence, Tagger
from chaintag.training.dataset import Wanted, read_dev_set, read_training_set

ADA = [("Ada", "B-PER"), ("Stone", "I-PER"), ("saw", "O"), ("Oslo", "B-LOC"), (".", "O")]


def retagged(change):
    return [(word, change(tag)) for word, tag in ADA]


@pytest.mark.parametrize("scheme", ["IOBES", "BILOU", "IOB1", "IOE", "IO"])
def test_gold_in_another_scheme_scores_as_the_models_own(scheme):
    report = Tagger.train([ADA] * 5, scheme=scheme).evaluate([ADA, []], strict=True)
    assert (report.f1, report.word_accuracy, report.n_impossible_gold) == (1, 1, 0)


def test_gold_in_another_spelling_scores_as_the_models_own():
    gold = retagged(lambda tag: tag[0].lower() + tag[1:])
    assert Tagger.train([ADA] * 5).evaluate([gold]).word_accuracy == 1


def test_bare_types_are_not_a_span_models_tags():
    with pytest.raises(ValueError, match="mostly not those"):
        Tagger.train([ADA] * 5).evaluate([retagged(lambda tag: tag[2:] or tag)])


def test_a_corpus_of_nothing_but_blanks_has_no_tagged_words(write):
    tagger = Tagger.train(write("a.tsv", "Ada\tB-PER\nran\t_\n\n" * 3))
    with pytest.raises(ValueError, match="no tagged words"):
        tagger.evaluate(write("b.tsv", "Ada\t_\nran\t_\n\n" * 3))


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


def numbered(numbers):
    return [Sentence([f"w{n}{x}" for x in "abcd"], list("WXYZ")) for n in numbers]


def test_a_copy_in_capitals_is_of_the_same_family():
    plain = numbered(range(40))
    capitals = [Sentence([word.upper() for word in x.words], x.tags) for x in plain]
    corpus = read_training_set(plain + capitals, Wanted(None, []))
    np.testing.assert_array_equal(corpus.families, [*range(40)] * 2)


def test_dev_loses_its_copies_of_training_sentences():
    corpus = read_training_set(numbered(range(40)), Wanted(None, []))
    rest = read_dev_set(numbered(range(30, 45)), corpus).apart_from(corpus)
    assert rest.vocabulary == [word for x in numbered(range(40, 45)) for word in x.words]


def test_the_training_corpus_as_dev_changes_nothing():
    corpus = toy.parts_of_speech()
    tagger = Tagger.train(corpus, dev=corpus)
    assert tagger.to_bytes() == Tagger.train(corpus).to_bytes()
    assert tagger.describe()["corpus"]["dev_copies"] == len(corpus)


def test_very_many_tags_are_scored_without_log_probabilities(monkeypatch):
    monkeypatch.setattr("chaintag.evaluation.decoders._MOST_TAGS_TO_SUM", 3)
    report = Tagger.train([ADA] * 5).evaluate([ADA])
    assert (report.f1, report.mean_log_prob, report.gold_log_prob) == (1, None, None)


def test_a_mix_of_iob1_and_iob2_keeps_the_tags_of_both():
    tagger = Tagger.train([ADA] * 10 + [retagged(lambda tag: tag.replace("B-", "I-"))] * 30)
    assert tagger.scheme == "IOB2" and tagger.tag([word for word, _ in ADA]) == ADA
