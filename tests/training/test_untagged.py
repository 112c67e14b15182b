"""Learning from untagged text: word classes, vectors and a teacher."""

import itertools
import math
import random
from collections import Counter

import numpy as np
import pytest
import toy
from numpy.testing import assert_allclose, assert_array_equal

from chaintag import CorpusError, Sentence, Tagger, write_corpus
from chaintag.formats.untagged import untagged_sentences
from chaintag.tokenizer import split_by_rule
from chaintag.training import pseudo_labels
from chaintag.training.clusters import bigrams, sampling
from chaintag.training.clusters._sampler import Sampler
from chaintag.training.clusters.bigrams import Bigrams

GENERATOR = random.Random(0)
WORDS = ["".join(GENERATOR.choices("bdgkaeiou", k=7)) for _ in range(400)]
TAGS = {word: "AB"[n % 2] for n, word in enumerate(WORDS)}
# Only the untagged text shows which kind a word is.
TEXT = [[{"A": "the", "B": "to"}[TAGS[x]], x, "."] for x in WORDS for _ in range(30)]
SEEN, UNSEEN = ([[("so", "X"), (x, TAGS[x])] for x in part] for part in (WORDS[:100], WORDS[100:]))


def log_joint(sentences, classes, spellings, n_classes):
    """The model of _sampler.pyx, written out as one probability."""

    def dirichlet(counts, prior, size):
        rises = sum(math.lgamma(n + prior) - math.lgamma(prior) for n in counts)
        return rises + math.lgamma(prior * size) - math.lgamma(prior * size + sum(counts))

    moves = Counter(
        x for s in sentences for x in itertools.pairwise([-1, *(classes[w] for w in s), -1])
    )
    total = sum(
        dirichlet([n for (first, _), n in moves.items() if first == k], 0.1, n_classes + 1)
        for k in range(-1, n_classes)
    )
    for k in range(n_classes):
        own = [word for word, other in enumerate(classes) if other == k]
        counts = [sum(s.count(word) for s in sentences) for word in own]
        total += dirichlet(counts, 1, len(own) + 1)
        total += dirichlet(Counter(spellings[word] for word in own).values(), 0.1, 2)
    return total


def test_the_sampler_draws_from_the_posterior():
    sentences, spellings = [[0, 1, 1, 2], [0, 3], [1, 0, 0, 1]], [0, 0, 1, 1]
    pairs = Counter(x for s in sentences for x in itertools.pairwise([4, *s, 4]))
    arrays = (*np.array(list(pairs), np.int32).T, np.array(list(pairs.values()), np.int64))
    sampler = Sampler(*arrays, np.array(spellings, np.int32)[:, None], np.zeros(4, int), 2, 0)
    seen = Counter()
    for _ in range(60_000):
        sampler.sweep(1.0)
        seen[tuple(sampler.classes ^ sampler.classes[0])] += 1
    states = [(0, *x) for x in itertools.product(range(2), repeat=3)]
    exact = np.exp([log_joint(sentences, x, spellings, 2) for x in states])
    assert_allclose([seen[x] / 60_000 for x in states], exact / exact.sum(), atol=0.015)


def test_the_loss_of_a_merge_is_the_fall_in_likelihood():
    def likelihood(moves):
        return (moves * np.log(moves)).sum() - 2 * (moves.sum(1) * np.log(moves.sum(1))).sum()

    moves = np.random.default_rng(0).integers(1, 50, (5, 5)).astype(float)
    join = np.eye(4)[[0, 1, 0, 2, 3]]
    fall = likelihood(moves) - likelihood(join.T @ moves @ join)
    assert sampling._losses(moves)[0, 2] == pytest.approx(fall)


def test_bigrams_do_not_depend_on_how_the_stream_is_cut(monkeypatch):
    sentences = [["a", "b", "e\u0301"], [], ["b", "é"], ["b"]] * 5
    whole = Bigrams.of(sentences)
    monkeypatch.setattr(bigrams, "_WORDS_AT_A_TIME", 3)
    for found in (whole, Bigrams.of(iter(sentences))):
        names = [*found.words, "|"]
        pairs = {names[a] + names[b]: n for a, b, n in zip(*found[1:], strict=True)}
        assert pairs == {"|a": 5, "ab": 5, "bé": 10, "é|": 10, "|b": 10, "b|": 5}


def test_induced_classes_are_a_tagger(run, write, tmp_path):
    write("a.txt", "\n\n".join(f"{x} {y}." for x, y, _ in TEXT))
    shown = run("induce", "a.txt", "-o", "m", "--classes", 5)
    tagger = Tagger.load(tmp_path / "m")
    assert tagger.kind == "hmm" and shown.startswith("C1 .\n")
    pairs = {(TAGS[x[1]], tags[1]) for x, tags in zip(TEXT, tagger.predict(TEXT), strict=True)}
    assert len(pairs) == len({tag for _, tag in pairs}) == 2
    assert tagger.commonest_words(1) == Tagger.induce(TEXT, 5).commonest_words(1)
    with pytest.raises(ValueError, match="2 different words, too few"):
        Tagger.induce("a b a b")
    with pytest.raises(FileNotFoundError):
        Tagger.induce("mistyped.txt")


def test_word_classes_are_saved_and_are_lent_by_a_base():
    assert Tagger.train(SEEN).evaluate(UNSEEN).word_accuracy < 0.85
    tagger = Tagger.from_bytes(Tagger.train(SEEN, untagged=iter(TEXT)).to_bytes())
    assert tagger.evaluate(UNSEEN).word_accuracy > 0.99
    seen, unseen = ([[(x, y.lower()) for x, y in s] for s in part] for part in (SEEN, UNSEEN))
    assert Tagger.train(seen, base=tagger).evaluate(unseen).word_accuracy > 0.99


def test_text_that_adds_nothing_changes_nothing():
    corpus, words = toy.parts_of_speech(6000), ["We", "zork", "."]
    expected = Tagger.train(corpus, epochs=2).marginals(words)
    for text in (toy.words_of(corpus), ["Too short."]):
        assert_array_equal(Tagger.train(corpus, epochs=2, untagged=text).marginals(words), expected)


def test_vectors_are_clustered_for_the_crf(write):
    noise = np.random.default_rng(0).normal(0, 0.2, (len(WORDS), 2))
    rows = (
        f"{x} {(TAGS[x] == 'A') + a:.3f} {b / 9:.3f}\n"
        for x, (a, b) in zip(WORDS, noise / 2, strict=True)
    )
    tagger = Tagger.train(SEEN, vectors=write("vectors.txt", "".join(rows)))
    assert Tagger.from_bytes(tagger.to_bytes()).evaluate(UNSEEN).word_accuracy > 0.9


TEACHER = Tagger.train(SEEN + UNSEEN)
POOL = [["so", x] for x in WORDS] + [["so", "so", x] for x in WORDS]


def test_a_student_of_any_kind_learns_what_only_its_teacher_knew(train):
    student = train(SEEN, untagged=POOL, teacher=TEACHER)
    report = student.evaluate(UNSEEN)
    assert report.n_unknown == 0 and report.word_accuracy > 0.8


def test_a_teachers_spans_are_put_in_the_corpuss_terms():
    teacher = Tagger.train(toy.entities(scheme="BILOU"))
    corpus = [[("Bob", "B-PER"), ("left", "O")], [("Mad", "B-PER"), ("Hatter", "I-PER")]] * 3
    student = Tagger.train(corpus, untagged=toy.words_of(toy.entities()), teacher=teacher)
    words = ["Queen", "of", "Hearts", "left", "Oslo"]
    assert student.predict([words]) == [["B-PER", "I-PER", "I-PER", "O", "O"]]
    with pytest.raises(ValueError, match="of `teacher=` lacks"):
        Tagger.train(SEEN, untagged=POOL, teacher=teacher)
    with pytest.raises(ValueError, match="needs `untagged=`"):
        Tagger.train(corpus, teacher=teacher)


def test_an_interrupted_run_keeps_the_teachers_work(tmp_path, monkeypatch, write):
    monkeypatch.setattr(pseudo_labels, "_WORDS_AT_A_TIME", 100)
    options = {"untagged": POOL, "teacher": TEACHER, "teacher_labels": tmp_path / "work"}
    counts = []

    def progress(task, done, total):
        if task.startswith("The teacher"):
            counts.append(done)
            if len(counts) == 5:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Tagger.train(SEEN, progress=progress, **options)
    with (tmp_path / "work").open("a") as file:
        file.write('{"teach')
    resumed = Tagger.train(SEEN, progress=progress, **options)
    assert counts == sorted(set(counts))
    whole = Tagger.train(SEEN, untagged=POOL, teacher=TEACHER)
    assert_array_equal(resumed.marginals(POOL[0]), whole.marginals(POOL[0]))
    for changed in ({"teacher": Tagger.train(SEEN)}, {"teacher_labels": write("notes", "keep")}):
        with pytest.raises(CorpusError, match="not this teacher's labels"):
            Tagger.train(SEEN, **options | changed)
    assert (tmp_path / "notes").read_text() == "keep"


def test_the_command_bounds_the_teachers_words_and_leaves_no_draft(run, tmp_path):
    TEACHER.save(tmp_path / "teacher")
    write_corpus(SEEN, tmp_path / "a.conll")
    write_corpus(map(Sentence, POOL), tmp_path / "pool.jsonl")
    options = ["--untagged", "pool.jsonl", "--teacher", "teacher", "--teacher-words", "301"]
    said = run("train", "a.conll", "-o", "m", *options, errors=True)
    assert 299 <= int(said.split("teacher: ")[1].split()[0]) <= 301
    assert {x.name for x in tmp_path.iterdir()} == {"teacher", "a.conll", "pool.jsonl", "m"}


def test_a_teacher_may_not_unteach_a_type():
    names = [[(x, y if y.endswith("PER") else "O") for x, y in s] for s in toy.entities()]
    options = {"untagged": POOL, "teacher": Tagger.train(names)}
    with pytest.raises(ValueError, match="lacks LOC"):
        Tagger.train(toy.entities(), kind="hmm", **options)
    assert Tagger.train(toy.entities(), **options).evaluate(toy.entities()).f1 > 0.95


def test_a_student_of_bare_types_learns_from_any_scheme():
    corpus, teacher = [[("Bob", "PER"), ("left", "O")]] * 3, Tagger.train(toy.entities())
    text = toy.words_of(toy.entities())
    student = Tagger.train(corpus, scheme="IO", untagged=text, teacher=teacher)
    assert student.predict([["Queen", "of", "Hearts", "left"]]) == [["PER", "PER", "PER", "O"]]


def test_only_the_corpus_judges_a_students_confidence():
    corpus = [[("so", "X"), (x, GENERATOR.choice("AB"))] for x in WORDS]
    pool = [["so", x + y] for x in WORDS for y in "wxyz"]
    stubborn = Tagger.train([[("so", "X"), (x, "A")] for x in WORDS] + [[("!", "B")]])
    student = Tagger.train(corpus, kind="hmm", untagged=pool, teacher=stubborn)
    assert np.mean([student.marginals(["so", x[::-1]])[1].max() for x in WORDS]) < 0.7


def test_a_bad_option_shows_before_the_teacher_works(tmp_path):
    with pytest.raises(ValueError, match="epochs"):
        Tagger.train(SEEN, untagged=POOL, teacher=TEACHER, teacher_labels=tmp_path / "x", epochs=0)
    assert not (tmp_path / "x").exists()


def test_every_source_gives_its_words(tmp_path, monkeypatch):
    files = {"my dir/a.txt": "one", "my dir/a.ann": "T1\tX 0 3\tone", "my dir/in/b.txt": "two"}
    files |= {"my dir/.git/config": "no", "b/c.json": '[{"text": "three"}]', "b/d.json": '["four"]'}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)

    def words(source):
        return [word for words in untagged_sentences(source, split_by_rule) for word in words]

    assert words(["my dir", "b", {"text": "five"}, "b"]) == [
        "one",
        "two",
        "three",
        "four",
        "five",
        "b",
    ]
    assert words(Sentence(["six"])) == ["six"]
    with pytest.raises(FileNotFoundError):
        words(["b", "data/texts"])
    with pytest.raises(TypeError, match="item 1 .* is nan"):
        words(["Some text.", math.nan])


def test_a_teacher_labels_endless_sentences_in_pieces():
    student = Tagger.train(SEEN, untagged=[WORDS], teacher=TEACHER)
    assert student.describe()["corpus"]["taught_words"] == len(WORDS)
