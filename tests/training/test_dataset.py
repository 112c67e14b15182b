"""What is read from a corpus, and what the summary says of it."""

import pytest
import toy
from numpy.testing import assert_array_equal

from chaintag import CorpusError, Sentence, Tagger, write_corpus

WORDS = ["Mad", "Hatter", "left", "Oslo", "."]


def test_untagged_sentences_change_nothing(train, tagger):
    untagged = [Sentence(["Zork", "blip", "the", "dog"])] * 300
    mixed = train([*untagged[:100], *toy.parts_of_speech(), *untagged[100:]])
    assert_array_equal(mixed.marginals(WORDS), tagger.marginals(WORDS))
    assert mixed.evaluate([[("Zork", "NOUN")]]).n_unknown == 1
    assert mixed.describe()["corpus"]["untagged_sentences"] == 300


def test_partial_labels_that_no_path_allows(tmp_path):
    corpus = [*toy.entities(9, scheme="IOBES"), [("a", "B-PER"), ("b", None), ("c", "E-LOC")]]
    write_corpus(corpus, path := tmp_path / "a.conll")
    line = path.read_text().splitlines().index("a\tB-PER") + 1
    with pytest.raises(CorpusError, match=f"line {line}: no tags for the unlabelled words"):
        Tagger.train(path)


@pytest.mark.parametrize("kind_of", [tuple, list])
@pytest.mark.parametrize("inner", [tuple, list])
def test_words_and_then_tags_are_not_two_pairs(kind_of, inner):
    with pytest.raises(TypeError, match=r"Sentence\(words, tags\)"):
        Tagger.train([kind_of([inner(["New", "York"]), inner(["B-LOC", "I-LOC"])])])
    assert Tagger.train([[inner(["New", "B-LOC"]), inner(["O", "I-LOC"])]]).scheme == "IOB2"


def test_the_summary_says_what_was_read(write):
    path = write(
        "a.csv",
        "sentence,word,pos,tag,note\n1,a,D,I-X,\n1,b,N,,\n2,c,N,B-X,\n2,d,N,O,\n3,e,N,B-X,\n",
    )
    assert Tagger.train(path).describe()["corpus"] == {
        "sentences": 3,
        "untagged_sentences": 0,
        "words": 5,
        "unused_columns": ["pos"],
        "layers": {"tag": {"column": "tag", "unlabelled_words": 1, "mended_tags": 1}},
    }


ADA = [("Ada", "B-PER"), ("Stone", "I-PER"), ("saw", "O"), ("Oslo", "B-LOC"), (".", "O")]


def test_a_corpus_of_nothing_but_blanks_has_no_tagged_words(write):
    tagger = Tagger.train(write("a.tsv", "Ada\tB-PER\nran\t_\n\n" * 3))
    with pytest.raises(ValueError, match="no tagged words"):
        tagger.evaluate(write("b.tsv", "Ada\t_\nran\t_\n\n" * 3))


def test_very_many_tags_are_scored_without_log_probabilities(monkeypatch):
    monkeypatch.setattr("chaintag.evaluation.decoders._MOST_TAGS_TO_SUM", 3)
    report = Tagger.train([ADA] * 5).evaluate([ADA])
    assert (report.f1, report.mean_log_prob, report.gold_log_prob) == (1, None, None)
