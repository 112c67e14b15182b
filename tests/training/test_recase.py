"""Recased copies teach a model other cases, and leave the rest of training as it is."""

import re

import numpy as np
import pytest
import toy

from chaintag import Sentence, Tagger
from chaintag.data.batch import MATCHES
from chaintag.training.dataset import Wanted, read_dataset
from chaintag.training.recase import with_recased_copies
from chaintag.training.rule_reading import read_rules
from chaintag.training.rules import with_matches

NAMES = toy.entities()


def in_case(casing, corpus):
    return [[(casing(word), tag) for word, tag in pairs] for pairs in corpus]


def read(corpus, **wanted):
    sentences = (x if isinstance(x, Sentence) else Sentence(*zip(*x, strict=True)) for x in corpus)
    return read_dataset(sentences, Wanted(**wanted)).corpus


def test_any_kind_learns_other_cases_and_keeps_only_the_words_as_written(train):
    plain, recased = (train(NAMES, recase=x) for x in (False, True))
    assert recased._set.summary == plain._set.summary
    own, other = (Tagger.from_bytes(x.to_bytes())._set.main for x in (recased, plain))
    assert own.lexicon.words == other.lexicon.words
    for ours, theirs in zip(own.state.counts, other.state.counts, strict=True):
        assert all(map(np.array_equal, ours, theirs))
    for casing in (str.lower, str.upper):
        test = in_case(casing, toy.entities(seed=1))
        assert recased.evaluate(test).f1 >= min(plain.evaluate(test).f1, 0.9)


def test_context_finds_new_names_in_lower_case():
    def named(pairs):
        name = next(word for word, _ in pairs if word.istitle())
        others = [(word, "O") for word, _ in pairs if word != name]
        return [*others[:4], ("dear", "O"), (name, "B-X"), *others[4:]]

    corpus = list(map(named, toy.named(400, 0)))
    corpus, test = corpus[:300], in_case(str.lower, corpus[300:])
    plain, recased = (Tagger.train(corpus, recase=x).evaluate(test).f1 for x in (False, True))
    assert recased > plain + 0.2


def test_the_seed_decides_the_copies():
    first, again = (Tagger.train(NAMES, recase=True).to_bytes() for _ in range(2))
    assert first == again
    own, other = (with_recased_copies(read(NAMES), seed, None) for seed in (0, 1))
    assert not np.array_equal(own.copied.sources, other.copied.sources)


def test_a_script_without_case_is_left_alone():
    corpus = in_case(lambda word: "".join(chr(0x4E00 + ord(x)) for x in word), NAMES)
    assert toy.learnt(Tagger.train(corpus, recase=True)) == toy.learnt(Tagger.train(corpus))


def test_copies_keep_their_labels_columns_documents_and_folds():
    sentences = []
    for n, pairs in enumerate(NAMES):
        words, tags = zip(*pairs, strict=True)
        sentences.append(Sentence(words, [*tags[:-1], None], columns={"word": words}))
        sentences[-1].document = n // 10
    written = read(sentences, columns=["word"])
    corpus = with_recased_copies(written, 0, None)
    sources = corpus.copied.sources
    assert 1.1 < len(corpus.words) / len(written.words) < 1.4
    assert np.array_equal(corpus.labels[0].tags, written.labels[0].tags[written.words_of(sources)])
    words = [corpus.vocabulary[n].lower() for n in corpus.words]
    assert words == [x.lower() for x in corpus.columns["word"]]
    assert corpus.documents[-1] == len(sources)
    assert all(len({*x // 10}) == 1 for x in np.split(sources, corpus.documents[1:-1]))
    assert sum(len({*sources[x]}) for x in corpus.folds(5)) == len(written.offsets) - 1


def test_rules_are_matched_again_in_the_copies():
    rules = read_rules({"PER": re.compile("Alice")})
    sentences = with_matches((Sentence(*zip(*x, strict=True)) for x in NAMES), rules)
    corpus = with_recased_copies(read(sentences, columns=[MATCHES]), 0, rules)
    pairs = zip(corpus.words, corpus.columns[MATCHES], strict=True)
    assert {corpus.vocabulary[n] for n, match in pairs if match} == {"Alice"}
    assert "alice" in corpus.vocabulary


def test_a_recased_word_keeps_its_lemma():
    rows = [("Ada", "PROPN", "Ada"), ("walks", "VERB", "walk"), ("talks", "VERB", "talk")]
    words, tags, lemmas = zip(*rows, ("NASA", "PROPN", "NASA"), strict=True)
    sentences = [Sentence(words, columns={"upos": tags, "lemma": lemmas})] * 40
    corpus = with_recased_copies(read(sentences, layers=["lemma"]), 0, None)
    layer, tags, _ = corpus.labels[0]
    for n, tag in zip(corpus.words.tolist(), tags.tolist(), strict=True):
        assert tag < 0 or layer.edits.lemmas(corpus.vocabulary[n])[tag] in lemmas
    tagger = Tagger.train(sentences, layers=["lemma", "upos"], recase=True)
    assert tagger.predict([[x.upper() for x in words]])[0][1:] == list(lemmas[1:])


@pytest.mark.parametrize("kind", ["crf", "hmm"])
def test_with_a_base_a_teacher_and_dev(kind):
    base, text = Tagger.train(NAMES, kind=kind), toy.words_of(toy.entities(seed=2))
    more = toy.entities(seed=3)
    for given in ({"base": base}, {"teacher": base, "untagged": text}, {"dev": NAMES}):
        tagger = Tagger.from_bytes(Tagger.train(more, kind=kind, recase=True, **given).to_bytes())
        assert "alice" not in tagger._set.main.lexicon.words
        assert tagger.evaluate(in_case(str.upper, NAMES)).f1 > 0.9


def test_copies_of_pseudo_labelled_text_are_pseudo_labelled():
    corpus = with_recased_copies(read(NAMES).before(read(NAMES)), 0, None)
    assert np.array_equal(corpus.is_pseudo_labelled, corpus.copied.sources < len(NAMES))


def test_with_an_encoder_a_gazetteer_and_rules():
    given = {"gazetteers": {"LOC": ["Oslo"]}, "rules": {"PER": ["Alice"]}, "encoder": toy.encoder()}
    assert Tagger.train(NAMES, recase=True, **given).evaluate(in_case(str.lower, NAMES)).f1 > 0.9


def test_the_flag(run, tmp_path):
    (tmp_path / "a.conll").write_text("\n\n".join("\n".join(map(" ".join, x)) for x in NAMES))
    run("train", "a.conll", "-o", "a.chaintag", "--recase")
    expected = Tagger.train(tmp_path / "a.conll", recase=True)
    assert Tagger.load(tmp_path / "a.chaintag").to_bytes() == expected.to_bytes()


def test_only_true_or_false():
    with pytest.raises(ValueError, match="recase must be"):
        Tagger.train(NAMES, recase="lower")
