"""Distillation from a teacher's pseudo-labels."""

import random

import numpy as np
import pytest
import toy
from numpy.testing import assert_array_equal

from chaintag import CorpusError, Sentence, Tagger, write_corpus
from chaintag.training import pseudo_labels

GENERATOR = random.Random(0)
WORDS = ["".join(GENERATOR.choices("bdgkaeiou", k=7)) for _ in range(400)]
TAGS = {word: "AB"[n % 2] for n, word in enumerate(WORDS)}
SEEN, UNSEEN = ([[("so", "X"), (x, TAGS[x])] for x in part] for part in (WORDS[:100], WORDS[100:]))
TEACHER = Tagger.train(SEEN + UNSEEN)
POOL = [["so", x] for x in WORDS] + [["so", "so", x] for x in WORDS]


def test_a_student_of_any_kind_learns_what_only_its_teacher_knew(train):
    student = train(SEEN, untagged=POOL, teacher=TEACHER)
    report = student.evaluate(UNSEEN)
    assert report.n_unknown == 0 and report.word_accuracy > 0.78  # guessing gives 0.75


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


def test_a_teacher_may_not_lack_a_type():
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
    with pytest.raises(ValueError, match="not an attribute"):
        Tagger.train(
            SEEN,
            untagged=POOL,
            teacher=TEACHER,
            teacher_labels=tmp_path / "x",
            templates=["nonsense"],
        )
    assert not (tmp_path / "x").exists()


def test_a_teacher_labels_endless_sentences_in_pieces():
    student = Tagger.train(SEEN, untagged=[WORDS], teacher=TEACHER)
    assert student.describe()["corpus"]["taught_words"] == len(WORDS)
