"""Near-duplicates mislead neither training nor calibration."""

import random

import numpy as np
import pytest
import toy

from chaintag import Sentence, Tagger
from chaintag.data.duplicates import folds, originals
from chaintag.data.pieces import hold_back
from chaintag.training.dataset import Wanted, read_dataset, read_dev_set


def with_duplicates(n=600):
    """Sentences of word numbers, and the one that each was copied from, with a word added."""
    generator = random.Random(0)
    weights = [1 / rank for rank in range(1, 3001)]
    sentences = [
        generator.choices(range(3000), weights, k=generator.randint(8, 25)) for _ in range(n)
    ]
    origins = [*range(n), *generator.choices(range(n), k=n)]
    for origin in origins[n:]:
        sentences.append(list(sentences[origin]))
        sentences[-1].insert(generator.randrange(8), generator.randrange(3000))
    return np.concatenate(sentences), np.cumsum([0, *map(len, sentences)]), np.array(origins)


def test_near_duplicates_stay_together():
    words, offsets, origins = with_duplicates()
    original = originals(words, offsets)
    assert (original == origins).mean() > 0.99
    parts = folds(original, offsets, 10)
    assert sorted(np.concatenate(parts)) == list(range(len(original))) and len(parts) == 10
    assert sum(len(set(original[part])) for part in parts) == len(set(original))
    held, rest = hold_back(np.column_stack([offsets[:-1], offsets[1:]]), offsets, original)
    assert 0.03 < np.diff(held).sum() / len(words) < 0.07
    of_held, of_rest = (set(original[np.searchsorted(offsets, x[:, 0])]) for x in (held, rest))
    assert not of_held & of_rest


def noisy(n, seed):
    """A third of the words are new, and a coin decides their tag."""
    generator = random.Random(seed)

    def pair(word, tag):
        if generator.random() < 2 / 3:
            return word, tag
        return "".join(generator.choices("bdgkaeiou", k=6)), generator.choice(["NOUN", "VERB"])

    return [[pair(*x) for x in pairs] for pairs in toy.parts_of_speech(n, seed)]


@pytest.mark.parametrize("copies", [1, 3])
def test_confidence_matches_accuracy_on_a_short_corpus(train, copies):
    tagger, test = train(noisy(80, 0) * copies), noisy(500, 1)
    tagged = tagger.tag_corpus(test, confidence=True)
    confidence = np.concatenate([sentence.confidences for sentence in tagged]).mean()
    assert confidence == pytest.approx(tagger.evaluate(test).word_accuracy, abs=0.05)


def test_names_swapped_between_sentences_do_not_become_known():
    corpus, choose = toy.named(600, 0), random.Random(0).choice
    names = [pair for pairs in corpus for pair in pairs if pair[1] != "O"]
    swapped = [[x if x[1] == "O" else choose(names) for x in pairs] for pairs in corpus * 3]
    assert Tagger.train(corpus + swapped).evaluate(toy.named(300, 1)).recall > 0.8


def numbered(numbers):
    return [Sentence([f"w{n}{x}" for x in "abcd"], list("WXYZ")) for n in numbers]


def test_a_sentence_in_capitals_is_a_duplicate():
    plain = numbered(range(40))
    capitals = [Sentence([word.upper() for word in x.words], x.tags) for x in plain]
    corpus = read_dataset(plain + capitals, Wanted()).corpus
    np.testing.assert_array_equal(corpus.originals, [*range(40)] * 2)


def test_dev_loses_its_duplicates_of_training_sentences():
    corpus = read_dataset(numbered(range(40)), Wanted()).corpus
    rest = read_dev_set(numbered(range(30, 45)), corpus, True, "auto").corpus.apart_from(corpus)
    assert rest.vocabulary == [word for x in numbered(range(40, 45)) for word in x.words]


def test_the_training_corpus_as_dev_changes_nothing():
    corpus = toy.parts_of_speech()
    tagger = Tagger.train(corpus, dev=corpus)
    assert toy.learnt(tagger) == toy.learnt(Tagger.train(corpus))
    assert tagger.describe()["corpus"]["dev_copies"] == len(corpus)
