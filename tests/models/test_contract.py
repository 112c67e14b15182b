"""What every kind of model must do."""

import itertools
import math
import multiprocessing
import pickle
import unicodedata
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import toy
from numpy.testing import assert_allclose, assert_array_equal

from chaintag import Sentence, Tagger, score_tags, write_corpus
from chaintag.inference.decoding import DECODERS

TEST = toy.parts_of_speech(40, seed=1)
WORDS = ["They", "can", "fish", "the", "can", "."]
ODD = ["Zork", "blip", "of"]


@pytest.mark.parametrize("decoder", DECODERS)
def test_every_decoder_tags_well(tagger, decoder):
    report = tagger.evaluate(TEST, decoder=decoder)
    assert report.word_accuracy > (0.8 if decoder == "naive" else 0.95)
    predicted = tagger.predict(toy.words_of(TEST), decoder=decoder)
    assert score_tags(toy.tags_of(TEST), predicted).per_tag == report.per_tag


def test_context_and_spelling_decide(tagger):
    tags = ["PRON", "AUX", "VERB", "DET", "NOUN", "PUNCT"]
    assert tagger.tag(WORDS) == list(zip(WORDS, tags, strict=True))
    report = tagger.evaluate([[("We", "PRON"), ("see", "VERB"), ("sadly", "ADV"), (".", "PUNCT")]])
    assert (report.n_unknown, report.unknown_accuracy) == (1, 1.0)


def test_probabilities_agree_with_each_other(tagger):
    taggings = list(itertools.product(tagger.tagset, repeat=len(ODD)))
    p = np.exp([tagger.log_prob(ODD, tags) for tags in taggings])
    assert p.sum() == pytest.approx(1, abs=1e-4)
    first_word = p.reshape(len(tagger.tagset), -1).sum(axis=1)
    assert_allclose(tagger.marginals(ODD)[0], first_word, atol=1e-4)
    partial = tagger.log_prob(ODD, [tagger.tagset[2], None, None])
    assert math.exp(partial) == pytest.approx(first_word[2], abs=1e-4)
    assert tagger.log_prob(ODD, ["NOUN", "NOUN", "no such tag"]) == -math.inf
    best = tagger.nbest(ODD, 4)
    assert_allclose(np.exp([log_prob for _, log_prob in best]), np.sort(p)[::-1][:4], atol=1e-4)
    assert best[0][0] == tagger.predict([ODD])[0]


@pytest.mark.parametrize("method", ["exact", "gibbs"])
def test_samples_follow_the_model(tagger, method):
    options = {"method": method, "seed": 3, "sweeps": 100_000}
    samples = tagger.sample(ODD, 4000, **options)
    assert samples == tagger.sample(ODD, 4000, **options)
    best, log_prob = tagger.nbest(ODD, 1)[0]
    assert Counter(map(tuple, samples))[tuple(best)] / 4000 == pytest.approx(
        math.exp(log_prob), abs=0.05
    )


def test_the_report_has_log_probabilities(tagger):
    unseen_tag = [("They", "no such tag")]
    report = tagger.evaluate([*TEST, unseen_tag, [("We", None)], []])
    gold = [tagger.log_prob(*zip(*pairs, strict=True)) for pairs in TEST]
    assert report.gold_log_prob == pytest.approx(np.mean(gold), abs=1e-4)
    assert (report.n_sentences, report.n_impossible_gold) == (len(TEST) + 1, 1)
    assert report.per_tag["no such tag"].recall == 0


def test_a_sentence_scores_the_same_alone_and_in_a_batch(tagger):
    sentences = [[], ["Zork" * 50], *toy.words_of(TEST), [], ODD]
    alone = np.concatenate([tagger.chain([words]).emissions for words in sentences])
    assert_allclose(tagger.chain(sentences).emissions, alone, atol=1e-4)


def test_any_iterable_and_any_string_will_do(tagger):
    expected = tagger.predict([WORDS])
    for sentence in (tuple(WORDS), iter(WORDS), np.array(WORDS), Sentence(WORDS)):
        assert tagger.predict(iter([sentence])) == expected
    assert tagger.predict([]) == tagger.tag([]) == []
    assert tagger.predict([[]], decoder="gibbs") == tagger.sample([], 1) == [[]]
    assert tagger.nbest([], 3) == [([], 0.0)]
    strange = ["", " ", "\0", "\ud800", "😀", "İ", "-", "a-", "한국어", "x" * 100_000]
    assert np.isfinite(tagger.chain([strange]).emissions).all()


def test_a_long_sentence(tagger):
    tags = tagger.predict([WORDS * 2000])[0]
    assert len(tags) == 12_000
    assert (set(tags[::6]), set(tags[5::6])) == ({"PRON"}, {"PUNCT"})
    if tagger.kind != "transformer":  # which knows a word's place in its window
        assert tags[6:12] * 1998 == tags[6:-6]


def test_decomposed_accents_tag_alike(tagger):
    composed = ["The", "café", "détournez", "한국"]
    decomposed = [unicodedata.normalize("NFD", word) for word in composed]
    assert_array_equal(tagger.marginals(decomposed), tagger.marginals(composed))
    assert [word for word, _ in tagger.tag(decomposed)] == decomposed


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: t.tag("They fish"), "list of words"),
        (lambda t: t.predict(WORDS), "list of words"),
        (lambda t: t.predict("They fish"), "one string"),
        (lambda t: t.tag(["a", None]), "must be a string"),
        (lambda t: t.tag([("a", "DET")]), "must be a string"),
        (lambda t: t.tag(["a"] * 1_000_001), "limit"),
        (lambda t: t.predict([WORDS], decoder="best"), "decoder must be one of"),
        (lambda t: t.predict([WORDS], decoder="gibbs", sweeps=0), "sweeps"),
        (lambda t: t.sample(WORDS, method="beam"), "exact or gibbs"),
        (lambda t: t.log_prob(WORDS, ["DET"]), "6 words was given 1 tags"),
        (lambda t: t.entities(WORDS), "do not mark spans"),
        (lambda t: t.annotate(WORDS), "must be a string"),
        (lambda t: t.evaluate([Sentence(WORDS)]), "no tagged words"),
    ],
)
def test_bad_input_names_its_cause(tagger, call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(tagger)


@pytest.mark.parametrize(
    ("corpus", "options", "message"),
    [
        ([], {}, "no tagged words"),
        ([Sentence(WORDS)], {}, "`format=`"),
        ([["an", "ox"]], {}, r"\(word, tag\) pairs"),
        ([("an", "ox")], {}, r"\(word, tag\) pairs"),
        ([[("a", 1)]], {}, "a tag must be a string"),
        ([[(str(n), str(n))] for n in range(5000)], {}, "4,096 different tags"),
        (TEST, {"speed": 11}, "no option `speed=`"),
        (TEST, {"seed": -1}, "seed"),
    ],
)
def test_bad_training_input_names_its_cause(train, corpus, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        train(corpus, **options)


def test_saving_and_pickling_change_nothing(tagger, tmp_path):
    tagger.save(tmp_path / "model")
    for copy in (Tagger.load(tmp_path / "model"), pickle.loads(pickle.dumps(tagger))):
        assert (copy.kind, copy.tagset) == (tagger.kind, tagger.tagset)
        assert_array_equal(copy.marginals(WORDS + ODD), tagger.marginals(WORDS + ODD))


def test_one_seed_gives_one_model_from_any_source(train, tagger, tmp_path):
    write_corpus(toy.parts_of_speech(), tmp_path / "corpus")
    assert_array_equal(train(tmp_path / "corpus", threads=1).marginals(ODD), tagger.marginals(ODD))


def test_threads_change_nothing(tagger):
    sentences = [ODD, WORDS] * 2500
    options = {"decoder": "gibbs-sample", "sweeps": 4}
    expected = tagger.predict(sentences, threads=1, **options)
    with ThreadPoolExecutor(3) as pool:
        results = [pool.submit(tagger.predict, sentences, threads=n, **options) for n in (2, 3, 4)]
    assert all(result.result() == expected for result in results)
    if tagger.kind in ("crf", "hmm"):  # a network's rounding depends on the batch
        assert [x.tags for x in tagger.tag_corpus(map(Sentence, sentences), **options)] == expected


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_child_can_tag(tagger):
    sentences = [WORDS] * 5000
    expected = tagger.predict(sentences, threads=2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(tagger.predict, [sentences], {"threads": 2}).get(60) == expected


def test_unlabelled_words_are_not_a_tag(train):
    corpus = [
        [(word, None if (n + t) % 3 == 0 else tag) for t, (word, tag) in enumerate(pairs)]
        for n, pairs in enumerate(toy.parts_of_speech(300))
    ]
    partial = train([*corpus, [("We", None)], []])
    assert None not in partial.tagset
    assert partial.evaluate(TEST).word_accuracy > 0.93


def test_the_smallest_corpus(train):
    assert train([[("a", "X")]]).tag(["b", "c"]) == [("b", "X"), ("c", "X")]


@pytest.mark.parametrize("scheme", ["IOB1", "IOB2", "IOBES", "BILOU"])
def test_spans(train, scheme):
    tagger = train(toy.entities(scheme=scheme))
    assert tagger.scheme == scheme
    assert tagger.evaluate(toy.entities(30, 1, scheme), strict=True).f1 > 0.9
    found = tagger.entities(["Mad", "Hatter", "left", "Oslo", "."])
    assert [entity[:3] for entity in found] == [("PER", 0, 2), ("LOC", 3, 4)]

    scrambled = [["Hearts", "York", "de", "Zork", "New"], ["York"], ["Rio"], ["of", "Norway"]]
    for decoder in DECODERS:
        for words, tags in zip(scrambled, tagger.predict(scrambled, decoder=decoder), strict=True):
            assert toy.is_legal(tags, scheme), (decoder, words, tags)

    words = ["Zork", "York", "Norway", "Bob"]
    every = tagger.nbest(words, 10_000)
    assert all(toy.is_legal(tags, scheme) for tags, _ in every)
    for label, start, end, probability in tagger.entities(words):
        shares = [math.exp(p) for tags, p in every if (label, start, end) in toy.spans_in(tags)]
        assert probability == pytest.approx(sum(shares), abs=1e-4)
