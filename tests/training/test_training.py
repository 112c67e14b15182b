"""Training takes the user's tags as they are, or says why not, and is not misled by copies."""

import random
import re

import numpy as np
import pytest
import toy
from numpy.testing import assert_array_equal

from chaintag import CorpusError, Sentence, Tagger, write_corpus
from chaintag.data.copies import families, folds
from chaintag.data.pieces import hold_back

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


def test_a_scheme_that_is_asked_for_mends_the_tags():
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


def with_copies(n=600):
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


def test_near_copies_stay_together():
    words, offsets, origins = with_copies()
    family = families(words, offsets)
    assert (family == origins).mean() > 0.99
    parts = folds(family, offsets, 10)
    assert sorted(np.concatenate(parts)) == list(range(len(family))) and len(parts) == 10
    assert sum(len(set(family[part])) for part in parts) == len(set(family))
    held, rest = hold_back(np.column_stack([offsets[:-1], offsets[1:]]), offsets, family)
    assert 0.03 < np.diff(held).sum() / len(words) < 0.07
    of_held, of_rest = (set(family[np.searchsorted(offsets, x[:, 0])]) for x in (held, rest))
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


def named(n, seed):
    """Most names come once. Some capitalised words are no names, and they come once too."""
    generator = random.Random(seed)
    weights = [1 / rank for rank in range(1, 301)]

    def new_word():
        return "".join(generator.choices("bdgkaeiou", k=7))

    def sentence():
        pairs = [(x, "O") for x in generator.choices(common, weights, k=6)]
        pairs += [(new_word(), "O") for _ in range(3)]
        name = new_word().title(), generator.choice(["B-X", "B-X", "B-X", "O"])
        pairs.insert(generator.randrange(9), name)
        return pairs

    common = [new_word() for _ in weights]
    return [sentence() for _ in range(n)]


def test_names_swapped_between_sentences_do_not_become_known():
    corpus, choose = named(600, 0), random.Random(0).choice
    names = [pair for pairs in corpus for pair in pairs if pair[1] != "O"]
    swapped = [[x if x[1] == "O" else choose(names) for x in pairs] for pairs in corpus * 3]
    assert Tagger.train(corpus + swapped).evaluate(named(300, 1)).recall > 0.8


def test_bare_types_between_blanks_need_a_scheme(tmp_path):
    corpus = retagged(named(200, 0), lambda tag: tag[2:] or None)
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
