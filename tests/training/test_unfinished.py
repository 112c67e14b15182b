"""Texts that nobody labelled are not learnt as having no entities."""

import json
import random
from itertools import accumulate, chain

import pytest
import toy

from chaintag import CorpusError, Document, Sentence, Tagger, read_corpus, score_tags, write_corpus
from chaintag.training.dataset import Wanted, read_dataset

CORPUS, TEST = toy.rare_names(600, 0), toy.rare_names(300, 1)


def wiped(corpus, is_wiped):
    return [[(x, "O") for x, _ in y] if is_wiped(n) else y for n, y in enumerate(corpus)]


def as_record(pairs):
    words, tags = zip(*pairs, strict=True)
    starts = [0, *accumulate(len(word) + 1 for word in words)]
    spans = [[starts[a], starts[b] - 1, label] for label, a, b in toy.spans_in(tags)]
    return {"text": " ".join(words), "label": spans}


@pytest.mark.parametrize(
    "is_wiped",
    [lambda n: n >= 300, lambda n: n >= 540, lambda n: random.Random(n).random() < 0.3],
    ids=["half", "tenth", "scattered"],
)
@pytest.mark.parametrize("form", ["pairs", "paragraphs", "doccano"])
def test_unfinished_annotation_stops_training(is_wiped, form, write):
    corpus = wiped(CORPUS, is_wiped)
    if form == "paragraphs":
        corpus = wiped(toy.rare_names(1800, 0), lambda n: is_wiped(n // 3))
        corpus = [[*a, *b, *c] for a, b, c in zip(*[iter(corpus)] * 3, strict=True)]
    if form == "doccano":
        corpus = write("a.jsonl", "".join(json.dumps(as_record(x)) + "\n" for x in corpus))
    place = r"a.jsonl, line \d+: this text" if form == "doccano" else r"sentence \d+: this sentence"
    with pytest.raises(CorpusError, match=f"{place} and many others.*`unmarked=` skip"):
        Tagger.train(corpus)


def test_one_sequence_whose_second_half_is_unlabelled_stops_training():
    with pytest.raises(CorpusError, match="nobody had labelled"):
        Tagger.train([[pair for pairs in wiped(CORPUS, lambda n: n >= 300) for pair in pairs]])


def test_a_few_labelled_sentences_ahead_of_many_others_stop_training():
    with pytest.raises(CorpusError, match="nobody had labelled"):
        Tagger.train(wiped(CORPUS, lambda n: n >= 10))


def test_texts_that_were_left_half_done_stop_training():
    corpus = wiped(toy.rare_names(1200, 0), lambda n: n % 10 >= 5)
    texts = [as_record([*chain(*corpus[n : n + 10])]) for n in range(0, 1200, 10)]
    documents = [Document(x["text"].replace(" . ", ".\n\n"), x["label"]) for x in texts]
    with pytest.raises(CorpusError, match="^text [0-9]: this sentence"):
        Tagger.train(documents)
    assert Tagger.train(documents, unmarked="skip").evaluate(TEST).recall > 0.8


def test_each_layer_is_judged_by_itself():
    corpus = [
        Sentence(words, columns={"done": done, "half": half})
        for words, done, half in zip(
            toy.words_of(CORPUS),
            toy.tags_of(CORPUS),
            toy.tags_of(wiped(CORPUS, lambda n: n >= 300)),
            strict=True,
        )
    ]
    with pytest.raises(CorpusError, match="no spans in half"):
        Tagger.train(corpus, layers=["done", "half"])
    tagger = Tagger.train(corpus, layers=["half", "done"], unmarked="skip")
    assert score_tags(toy.tags_of(TEST), tagger.predict(toy.words_of(TEST))).recall > 0.9


def test_the_command_names_the_option(run, tmp_path):
    write_corpus(wiped(CORPUS, lambda n: n >= 300), tmp_path / "a.conll")
    assert "pass --unmarked skip" in run("train", "a.conll", "-o", "m", fails=True)


def test_the_option_settles_it():
    corpus = wiped(CORPUS, lambda n: n % 3)
    skipped, kept = (Tagger.train(corpus, unmarked=x) for x in ("skip", "keep"))
    assert skipped.evaluate(TEST).recall > 0.9 > 0.5 > kept.evaluate(TEST).recall
    n_unmarked = sum(set(tags) == {"O"} for tags in toy.tags_of(corpus))
    assert skipped.describe()["corpus"]["untagged_sentences"] == n_unmarked
    with pytest.raises(ValueError, match="unmarked must be one of auto, skip, keep"):
        Tagger.train(corpus, unmarked=True)


def test_sentences_that_truly_have_no_spans_may_come_in_one_run():
    corpus = sorted(CORPUS, key=lambda pairs: {tag for _, tag in pairs} == {"O"})
    assert Tagger.train(corpus).evaluate(TEST).f1 > 0.9


@pytest.mark.parametrize(
    "name",
    [
        *("bc5cdr/train.tsv", "btc/a.tsv.gz", "conll2002/esp.testa", "fashion-brands/train.jsonl"),
        *("fashion-brands/test.jsonl", "sec-filings/train.tsv.gz", "wnut17/wnut17train.conll"),
    ],
)
def test_finished_corpora_are_not_stopped(data, name):
    read = read_dataset(read_corpus(data / name), Wanted(unmarked="auto"))
    assert read.summary["untagged_sentences"] == 0
