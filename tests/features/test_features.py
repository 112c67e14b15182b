"""Templates and attributes, and the models' fast scorers against plain sums, on every build."""

import itertools
import random

import numpy as np
import pytest
import toy
from numpy.testing import assert_allclose

from chaintag import CorpusError, Sentence, Tagger, read_corpus
from chaintag.data import Batch
from chaintag.features.attributes import attributes_in
from chaintag.features.lookup import Lookup
from chaintag.features.spelling import spell
from chaintag.features.templates import Templates
from chaintag.features.word_types import ATTRIBUTES, WordTypes, class_keys
from chaintag.models.crf import ambiguity

FAR_AND_WIDE = [
    *("plain[-4]", "suffix1[+3] case[+3]", "form[-70]", "form[+9] plain", "document_case"),
    " ".join(f"length[{offset:+}]" for offset in range(-3, 4)),
    "casing[-1] document_case[+1] $kind[-5]",
    *(f"{name}[{offset:+}]" for name in ATTRIBUTES for offset in (-3, -1, 0, 1, 2)),
]


def ideograms(n_tags, n_sentences, seed=0):
    generator = random.Random(seed)
    lengths = [generator.choice([1, 2, 6, 6, 6, 90]) for _ in range(n_sentences)]
    sentences = []
    for number, length in enumerate(lengths):
        numbers = [generator.randrange(n_tags) for _ in range(length)]
        words = [generator.choice("aA") + chr(0x4E00 + n) + "ab"[n % 2] for n in numbers]
        kinds = [generator.choice(["x", "y", None]) for _ in numbers]
        sentences.append(Sentence(words, [f"T{n}" for n in numbers], columns={"kind": kinds}))
        sentences[-1].document = number // 4
    return sentences


def keys_of(templates, batch, types, columns=()):
    of_types = types.attributes(spell(list(itertools.chain(*batch.words))))
    context = attributes_in(templates, columns, {})
    in_context = [
        x.find(batch, *(of_types[ATTRIBUTES.index(name)] for name in x.reads))
        for x in context.values()
    ]
    return Templates(templates, (*ATTRIBUTES, *context)).keys(
        [*of_types, *in_context], batch.offsets
    )


@pytest.mark.usefixtures("every_build")
@pytest.mark.parametrize(("n_tags", "more"), [(7, []), (40, []), (300, []), (17, FAR_AND_WIDE)])
def test_the_crfs_fast_scores_are_the_sum_of_its_features(n_tags, more):
    corpus = ideograms(n_tags, 200)
    tagger = Tagger.train(corpus, templates=more, features=["kind"] if more else [])
    assert tagger.evaluate(corpus).word_accuracy > 0.99

    model, (templates, columns, classes, weights, *_) = tagger._first, tagger._first._own
    unseen = Sentence(["Zork-12", "NEW"], columns={"kind": ["z", "x"]})
    test = [unseen, Sentence([]), *corpus[:3], *ideograms(n_tags, 9, seed=1)]
    types = ambiguity.word_types(class_keys(model.lexicon.words), classes, None)
    keys = keys_of(templates, Batch.of(test, n_tags, model.needs), types, columns)
    values, n_tags = weights.values / np.float32(model.state.temperature), len(tagger.tagset)
    entry_keys = weights.entry_keys()
    expected = [np.bincount(weights.tags, values * np.isin(entry_keys, x), n_tags) for x in keys]
    assert_allclose(tagger.chain(test).emissions, expected, atol=1e-4)


@pytest.mark.usefixtures("every_build")
@pytest.mark.parametrize("n_tags", [3, 17, 130])
def test_the_hmms_fast_scores_are_its_interpolated_counts(n_tags):
    tagger = Tagger.train(ideograms(n_tags, 100), kind="hmm")
    levels, strengths, tag_counts, log_totals, counts = tagger._first._estimates
    words = ["Zork", "a丁b", "A丁b", "x丁b", "a七b"]
    keys = keys_of(levels, Batch.of([words], 1, tagger._first.needs), WordTypes())
    expected, entry_keys = [], counts.entry_keys()
    for own in keys:
        estimate = tag_counts / tag_counts.sum()
        for key, strength in zip(own, strengths, strict=True):
            seen = np.bincount(counts.tags, counts.values * (entry_keys == key), len(tag_counts))
            estimate = (seen + strength * estimate) / (seen.sum() + strength)
        expected.append(np.log(estimate * (seen.sum() + strength)) - log_totals)
    assert_allclose(
        tagger.chain([words]).emissions * tagger._first.state.temperature, expected, atol=1e-4
    )


@pytest.mark.usefixtures("every_build")
def test_the_tokenizers_scores_are_the_sum_of_its_features():
    english = Tagger.from_bytes(Tagger.pretrained().to_bytes())
    gaps = english._set.tokenizer.gaps._model
    weights = gaps._weights
    lookup = Lookup(weights.keys, weights.laid_out(gaps._moves))
    keys = np.random.default_rng(0).choice(
        np.append(weights.keys[:500], np.uint64([0, 1, 2**63])), (150, 9)
    )
    matrix = np.zeros((len(weights.keys), 3))
    matrix[np.repeat(np.arange(len(matrix)), weights.counts), weights.tags] = weights.values
    expected = (keys[:, :, None] == weights.keys[:500]).sum(axis=1) @ matrix[:500]
    assert_allclose(lookup.emissions(keys), expected, atol=1e-4)


def test_a_key_depends_on_what_its_terms_see_and_on_nothing_else():
    columns = np.random.default_rng(0).integers(0, 3, (40, 300)).astype(np.uint64)
    offsets = np.array([0, 0, 1, 3, 70, 70, 200, 300])
    terms = [[(0, -1)], [(39, 100)], [(1, -66), (2, 0)], [(n, n - 2) for n in range(5)], []]
    texts = [" ".join(f"a{name}[{offset:+}]" for name, offset in own) for own in terms]
    keys = Templates(texts, tuple(f"a{n}" for n in range(40))).keys(columns, offsets)
    pairs = set()
    for first, end in itertools.pairwise(offsets):
        for t, (n, own) in itertools.product(range(first, end), enumerate(terms)):
            seen = [columns[a, t + x] if first <= t + x < end else "edge" for a, x in own]
            assert (keys[t, n] == 0) == (0 in seen)
            pairs.add((keys[t, n], None if 0 in seen else (n, *seen)))
    assert len(pairs) == len({key for key, _ in pairs}) == len({seen for _, seen in pairs}) > 20


def test_a_template_reaches_as_far_as_it_is_told():
    generator = random.Random(0)

    def sentence():
        cue = generator.choice(["north", "south"])
        return [(cue, "CUE"), *[("and", "FILL")] * 11, ("end", cue.upper())]

    corpus, test = [sentence() for _ in range(200)], [sentence() for _ in range(50)]
    assert Tagger.train(corpus).evaluate(test).sentence_accuracy < 0.8
    assert Tagger.train(corpus, templates=["plain[-12]"]).evaluate(test).sentence_accuracy == 1


def documents(n, seed):
    """Whether the first word is a name shows only in the next sentence."""
    generator, lines = random.Random(seed), []
    for _ in range(n):
        word = "".join(generator.choices("bdgkaeiou", k=7))
        tag, later = generator.choice([("NAME", word.title()), ("NOUN", word)])
        lines += ["-DOCSTART- X\n", f"{word.title()} {tag}\nfell V\n", f"see V\n{later} {tag}\n"]
    return "\n".join(lines)


def test_an_attribute_of_a_document(write):
    corpus, test = write("train", documents(200, 0)), write("test", documents(3000, 1))
    assert Tagger.train(corpus).evaluate(test).word_accuracy < 0.9
    tagger = Tagger.from_bytes(Tagger.train(corpus, templates=["document_case"]).to_bytes())
    assert tagger.evaluate(test).word_accuracy == 1  # so no batch cuts a document
    sentences = list(read_corpus(test)) * 4
    assert tagger.predict(sentences, threads=2) == [sentence.tags for sentence in sentences]
    for text, tag in [("Zog fell\n\nsee Zog", "NAME"), ("Zog fell\n\nsee zog", "NOUN")]:
        assert tagger.annotate(text)[0][0].tag == tag


def with_hints(n, seed):
    generator = random.Random(seed)
    rows = [generator.choices("AB", k=4) for _ in range(n)]
    return [Sentence(["w"] * 4, tags, columns={"a hint": tags[1:] + tags[:1]}) for tags in rows]


def test_an_attribute_of_a_token():
    tagger = Tagger.train(with_hints(200, 0), features="a hint", templates=["$a_hint[+3]"])
    tagger, test = Tagger.from_bytes(tagger.to_bytes()), with_hints(20, 1)
    assert tagger.describe()["features"] == ["a hint"]
    assert tagger.predict(test) == [sentence.tags for sentence in test]
    assert tagger.tag_sents(test)[0] == tagger.tag(test[0]) == list(test[0])
    for call in (lambda: tagger.tag(["w"]), lambda: tagger.annotate("w")):
        with pytest.raises(CorpusError, match="no column named 'a hint'"):
            call()
    with pytest.raises(CorpusError, match="'a hint', which is empty"):
        tagger.tag(Sentence(["w"], columns={"a hint": [None]}))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"templates": ["colour"]}, "'colour' is not an attribute.*document_case"),
        ({"templates": ["$pos"]}, r"'\$pos' is not an attribute"),
        ({"templates": ["plain[x]"]}, "not a feature template"),
        ({"templates": ["plain " * 70_000]}, "limit"),
        ({"templates": [3]}, "list of strings"),
        ({"features": ["pos"]}, "no column named 'pos'"),
        ({"features": ["pos"], "kind": "hmm"}, "no option `features=`"),
    ],
)
def test_bad_features_name_their_cause(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Tagger.train(toy.parts_of_speech(5), **options)
