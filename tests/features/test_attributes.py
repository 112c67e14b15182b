"""Adding an attribute as docs/architecture.md says: a function, and a line in one list."""

import random
import unicodedata

import pytest

from chaintag import Tagger
from chaintag.features import attributes


def corpus(tag_of, seed):
    generator = random.Random(seed)
    sentences = [
        ["".join(generator.choices("abcdefgé", k=15)) for _ in range(generator.randrange(5, 12))]
        for _ in range(100)
    ]
    return [[(word, str(tag_of(words, n))) for n, word in enumerate(words)] for words in sentences]


def middle(word):
    return word[7] if len(word) > 7 else None


def halves(words):
    return [2 * n < len(words) for n in range(len(words))]


@pytest.mark.parametrize(
    ("attribute", "tag_of"),
    [
        (attributes.of_word(middle), lambda words, n: middle(words[n]) in "abé"),
        (attributes.of_sentence(halves), lambda words, n: halves(words)[n]),
    ],
    ids=["word type", "token"],
)
def test_a_listed_attribute_is_learnt_saved_and_explained(monkeypatch, attribute, tag_of):
    monkeypatch.setitem(attributes._BUILT_IN, "new", attribute)
    train, test = corpus(tag_of, 0), corpus(tag_of, 1)
    tagger = Tagger.from_bytes(Tagger.train(train, templates=["new", "new[-1] case"]).to_bytes())
    assert tagger.accuracy(test) > 0.99 > Tagger.train(train).accuracy(test)
    words = [word for word, _ in test[0]]
    decomposed = [unicodedata.normalize("NFD", word) for word in words]
    assert tagger.predict([decomposed, [], ["a"]])[0] == [tag for _, tag in test[0]]
    assert tagger._first.reasons(tagger._batch([words]))["new"].any()


def test_a_value_too_few_is_an_error(monkeypatch):
    monkeypatch.setitem(attributes._BUILT_IN, "new", attributes.of_sentence(lambda x: x[1:]))
    with pytest.raises(ValueError, match="shorter"):
        Tagger.train(corpus(lambda words, n: n % 2 == 0, 0), templates=["new"])
