import json

import numpy as np
import pytest
import toy
from hypothesis import given
from hypothesis import strategies as st

from chaintag import read_corpus, score_tags
from chaintag._support.arrays import offsets_from
from chaintag.data.schemes import repaired
from chaintag.data.spans import named_spans
from chaintag.evaluation import Tally
from chaintag.evaluation.alignment import score_files


def span_tag_lists(prefixes):
    tags = st.sampled_from(["O", *(f"{p}-{label}" for p in prefixes for label in ("X", "Y-Z"))])
    pairs = st.lists(st.lists(st.tuples(tags, tags), min_size=1, max_size=8), max_size=5)
    return pairs.map(lambda x: (toy.words_of(x), toy.tags_of(x)))


def scores(gold, predicted, **options):
    report = score_tags([gold.split()], [predicted.split()], **options)
    return report.precision, report.recall, report.f1


def test_word_scores():
    gold = [["NOUN", "VERB", "NOUN"], ["INTJ", None], [], [None]]
    report = score_tags(gold, [["NOUN", "NOUN", "NOUN"], ["INTJ", "X"], [], ["X"]])
    assert (report.n_words, report.n_sentences) == (4, 2)
    assert (report.word_accuracy, report.sentence_accuracy) == (0.75, 0.5)
    assert (report.per_tag["NOUN"].precision, report.per_tag["NOUN"].recall) == (2 / 3, 1)
    assert report.confusions == [("VERB", "NOUN", 1)]
    assert report.f1 is report.unknown_accuracy is None


@pytest.mark.parametrize("tags", ["NOUN VERB", "IN SYM", "INTJ O", "S E L", "B N V", "O O"])
def test_parts_of_speech_are_never_spans(tags):
    assert scores(tags, tags) == (None, None, None)


def test_spans_without_types():
    assert scores("B E B E", "B I I E") == (0, 0, 0)
    tags = [["U", "U", "B", "L", "U"]]
    assert score_tags(tags, tags).per_span[""].correct == 4
    assert score_tags(tags, tags, strict=True).per_span[""].correct == 4


def test_strict_scores_drop_what_breaks_the_scheme():
    assert scores("B-X I-X O B-X", "I-X I-X O B-X") == (1, 1, 1)
    assert scores("B-X I-X O B-X", "I-X I-X O B-X", strict=True)[:2] == (1, 0.5)
    assert scores("B-X E-X S-X", "B-X I-X S-X", strict=True)[:2] == (1, 0.5)
    assert scores("I-X B-X O I-X", "I-X B-X O I-X", strict=True) == (1, 1, 1)  # IOB1


def test_a_foreign_tag_in_the_predictions_is_outside():
    assert scores("B-X O B-X", "B-X PAD PAD")[:2] == (1, 0.5)


@pytest.mark.parametrize(
    ("prefixes", "scheme"), [("BI", "IOB2"), ("BIES", "IOBES"), ("IE", "IOE2")]
)
@pytest.mark.parametrize("strict", [False, True])
@given(st.data())
def test_agreement_with_seqeval(prefixes, scheme, strict, drawn):
    metrics = pytest.importorskip("seqeval.metrics")
    schemes = pytest.importorskip("seqeval.scheme")
    gold, predicted = drawn.draw(span_tag_lists(prefixes))
    anchor = [toy.span_tags("X", 2, scheme)] * 40  # so that the gold tags show their scheme
    gold, predicted = gold + anchor, predicted + anchor
    options = {"mode": "strict", "scheme": getattr(schemes, scheme)} if strict else {}
    report = score_tags(gold, predicted, strict=strict)
    assert report.precision == pytest.approx(metrics.precision_score(gold, predicted, **options))
    assert report.recall == pytest.approx(metrics.recall_score(gold, predicted, **options))
    for average in ("macro", "weighted") * (not strict):
        expected = metrics.f1_score(gold, predicted, average=average, zero_division=0)
        assert getattr(report, f"{average}_f1") == pytest.approx(expected)


@pytest.mark.parametrize(
    ("gold", "predicted", "expected"),
    [
        ("I-X I-X O I-X B-X", "B-X I-X O I-X B-X", (1, 2 / 3)),  # IOB1
        ("I-X E-X O E-X", "I-X I-X O E-X", (1, 1 / 2)),  # IOE2
        ("I-X O E-X I-X O I-X", "E-X O E-X I-X O I-X", (1, 3 / 4)),  # IOE1
    ],
)
def test_strict_scores_in_the_other_schemes(gold, predicted, expected):
    assert scores(gold, predicted) == (1, 1, 1)
    assert scores(gold, predicted, strict=True)[:2] == expected


def test_other_spellings_of_spans():
    assert scores("X-B X-I O Y-B", "X-B X-I O O")[:2] == (1, 0.5)
    assert scores("b-x i-x o b-y", "b-x o o b-y")[:2] == (0.5, 0.5)
    assert scores("PER PER O LOC", "PER O O LOC", scheme="IO")[:2] == (0.5, 0.5)
    assert scores("PER PER O", "PER O O") == scores("B-X O", "B-X O", scheme="none") == (None,) * 3
    assert scores("B B E E", "B B E E") == (None,) * 3


def test_a_stray_gold_tag_is_outside_and_is_named():
    report = score_tags(*[[["[CLS]", "B-PER", "O", "B-LOC", "[SEP]"]]] * 2)
    assert (report.f1, report.stray_tags) == (1, ["[CLS]", "[SEP]"])


def test_the_mean_scores_of_plain_tags_and_the_words_left_out():
    report = score_tags([["A", "A", "A", "B", None]], [["A", "A", "B", "B", "B"]])
    assert report.macro_f1 == pytest.approx((4 / 5 + 2 / 3) / 2)
    assert report.weighted_f1 == pytest.approx((3 * 4 / 5 + 2 / 3) / 4)
    assert report.n_left_out == 1


def of_files(write, gold, predicted, name="a.conll"):
    paths = write(f"gold-{name}", gold), write(name, predicted)
    return score_files(*map(read_corpus, paths), ("gold", name), strict=False)


def test_a_boundary_row_ends_a_span_and_is_no_word(write):
    report = of_files(write, "a B-X\n-X- O\nb I-X\n", "a B-X\n-X- I-X\nb I-X\n")
    assert (report.n_words, report.n_sentences, report.per_span["X"].correct) == (2, 2, 2)


def test_blanks_are_outside_unless_some_word_is_o(write):
    report = of_files(write, "a B-X\nb _\nc _\n", "a B-X\nb B-X\nc O\n")
    assert (report.precision, report.word_accuracy, report.n_left_out) == (0.5, 2 / 3, 0)
    report = of_files(write, "a B-X\nb _\nc O\n", "a B-X\nb B-X\nc O\n")
    assert (report.precision, report.word_accuracy, report.n_left_out) == (1, 1, 1)


def test_gold_tags_are_not_scored_against_their_own_copy(write):
    gold = '{"tokens": ["a"], "tags": ["B-X"]}'
    with pytest.raises(ValueError, match="gold ones throughout, but it differs in tags_2"):
        of_files(write, gold, gold[:-1] + ', "tags_2": ["O"]}', "a.jsonl")
    assert of_files(write, gold, gold, "a.jsonl").f1 == 1


@given(span_tag_lists("BILU"), st.booleans())
def test_batches_change_nothing(lists, strict):
    tally = Tally(strict=strict)
    for gold, predicted in zip(*lists, strict=True):
        tally.add([gold], [predicted])
    assert tally.report() == score_tags(*lists, strict=strict)


@pytest.mark.parametrize(
    ("prefixes", "scheme"), [("BI", "IOB1"), ("BI", "IOB2"), ("BIES", "IOBES"), ("BILU", "BILOU")]
)
@given(st.data())
def test_mending_keeps_the_spans_and_makes_them_legal(prefixes, scheme, drawn):
    sentences = [*drawn.draw(span_tag_lists(prefixes))[0], ["O"]]
    tagset = sorted({tag for tags in sentences for tag in tags})
    numbers = np.array([tagset.index(tag) for tags in sentences for tag in tags])
    offsets = offsets_from(list(map(len, sentences)))
    names, new = repaired(tagset, numbers, offsets, scheme)
    for before, row in zip(sentences, np.split(new, offsets[1:-1]), strict=True):
        after = [names[n] for n in row]
        assert toy.is_legal(after, scheme)
        assert [(x, a, b + 1) for a, b, x in named_spans(after)] == toy.spans_in(before)


@pytest.mark.parametrize(
    ("gold", "predicted", "message"),
    [
        ([["A"], ["A", "B"]], [["A"], ["A"]], "sentence 1 has 2 gold tags but 1"),
        ([["A"], ["A"]], [["A"]], "2 gold sentences but 1"),
        (["A", "B"], ["A", "B"], "list of tag lists"),
        ([[1]], [[1]], "must be a string"),
    ],
)
def test_bad_input_names_its_cause(gold, predicted, message):
    with pytest.raises((TypeError, ValueError), match=message):
        score_tags(gold, predicted)


def test_one_o_among_many_blanks_is_a_doubt(write):
    with pytest.raises(ValueError, match="most gold words are blank and few are O"):
        of_files(
            write, "a B-X\nb _\nc _\n\n" * 30 + "d O\n", "a B-X\nb B-X\nc O\n\n" * 30 + "d O\n"
        )


def test_strict_scores_refuse_two_schemes():
    gold, predicted = (toy.tags_of(toy.entities(scheme=x)) for x in ("IOB2", "IOBES"))
    assert score_tags(gold, predicted).f1 == 1
    with pytest.raises(ValueError, match="follow IOB2 and the predicted ones IOBES"):
        score_tags(gold, predicted, strict=True)


def test_a_scheme_of_ends_is_the_one_named():
    assert scores(*["I-X I-X O I-Y"] * 2, strict=True, scheme="IOE2")[2] == 0
    assert scores(*["I-X I-X O I-Y"] * 2, strict=True, scheme="IOE1")[2] == 1


def test_bare_types_between_blanks_are_a_doubt(write):
    with pytest.raises(ValueError, match="`scheme=` IO"):
        of_files(write, "a PER\nb _\nc _\nd _\n", "a PER\nb PER\nc _\nd _\n")


def test_a_named_outside_tag_marks_no_span():
    report = score_tags([["PER", "OTHER", "LOC"]], [["PER", "OTHER", "OTHER"]], scheme="IO:OTHER")
    assert (list(report.per_span), report.precision, report.recall) == (["LOC", "PER"], 1, 0.5)


def test_two_files_of_texts_are_scored_by_their_offsets(run, write):
    text = "The Bank of Norway's chief"
    outer, inner = [4, 18, "ORG"], [12, 18, "LOC"]
    write("gold.jsonl", json.dumps({"text": text, "entities": [outer, inner]}))
    write("found.jsonl", json.dumps({"text": text, "entities": [outer]}))
    write("other.jsonl", json.dumps({"text": text + "s", "entities": [outer]}))
    report = json.loads(run("score", "gold.jsonl", "found.jsonl", "--json"))
    assert (report["precision"], report["recall"]) == (1, 0.5)
    assert "different texts at gold.jsonl, line 1" in run(
        "score", "gold.jsonl", "other.jsonl", fails=True
    )
