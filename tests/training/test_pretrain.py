import random
import shutil

import numpy as np
import pytest
import toy

from chaintag import Document, Tagger, WordEncoder

pytest.importorskip("transformers")

import torch

from chaintag.training.pretrain import descent, distillation, steps
from chaintag.training.pretrain.heads import Head, labelled_words, tag_loss

SMALL = {"width": 32, "depth": 2, "epochs": 8}
# Two classes of made-up names, which nothing but their labels tells apart.
NAMES = ["".join(random.Random(n).choices("abdeginoprst", k=6)).title() for n in range(60)]


def names(chosen, tags, verbs=("left", "won", "came")):
    return [[(NAMES[n], tags[n % 2]), (verb, "O")] for n in chosen for verb in verbs]


def accuracy_on_new_names(encoder):
    tagger = Tagger.train(names(range(20), ["B-X", "B-Y"]), encoder=encoder)
    found = tagger.predict([[name, "left"] for name in NAMES[20:]])
    return sum(tags[0] == ["B-X", "B-Y"][n % 2] for n, tags in enumerate(found)) / len(found)


@pytest.mark.parametrize("has_teacher", [False, True])
def test_the_loss_sums_over_the_tags_that_a_label_leaves_open(has_teacher):
    heads = [Head(np.array([[1, 1, 0], [0, 0, 1]], bool), weight=3), Head.of(2)]
    labels = np.array([[0, -1], [1, 1], [-1, -1], [0, 0]])
    scores, taught = torch.randn(2, 5, 4, generator=torch.Generator().manual_seed(0))
    expected = 0
    for n, own in enumerate([slice(0, 3), slice(3, 5)]):
        log_p, theirs = scores.requires_grad_()[own].log_softmax(0), taught[own].softmax(0)
        for t, label in enumerate(labels[:, n]):
            allowed = torch.tensor(heads[n].allowed[label] | (label < 0))
            target = (theirs[:, t] + theirs[:, t] * allowed / theirs[allowed, t].sum()) / 2
            loss = -target @ log_p[:, t] if has_teacher else -log_p[allowed, t].logsumexp(0)
            expected += heads[n].weight * loss
    labelled = [[*map(torch.from_numpy, x)] for x in labelled_words(heads, labels)]
    found = tag_loss(heads, scores, labelled, taught if has_teacher else None)
    torch.testing.assert_close(*(torch.autograd.grad(x, scores) for x in (found, expected)))


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("has_teacher", [False, True])
def test_what_pretraining_learnt_serves_another_task(
    has_teacher, device, tiny_encoder, monkeypatch
):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    monkeypatch.setattr(distillation, "_STATE_WEIGHT", 1.0)  # this teacher's states are noise
    corpora = [names(range(60), ["B-PER", "B-LOC"]) * 2, toy.parts_of_speech(30)]
    options = SMALL | {"epochs": 30, "teacher": tiny_encoder if has_teacher else None}
    assert accuracy_on_new_names(Tagger.pretrain(corpora, device=device, **options)) >= 0.9
    assert accuracy_on_new_names(None) <= 0.7


def test_without_a_teacher_it_learns_from_the_neighbours_in_untagged_text():
    choose, verbs = random.Random(0).choice, [["sang", "ate", "ran"], ["flooded", "grew", "froze"]]
    others = ["then", "so", "today", "again", "here", "now", "too", "once", "yet", "still"]
    text = [
        [choose(others), choose(others), NAMES[n % 60], choose(verbs[n % 2]), choose(others)]
        for n in range(6000)
    ]
    assert accuracy_on_new_names(Tagger.pretrain([], untagged=text, **SMALL | {"epochs": 5})) >= 0.9


def test_a_teacher_without_a_pooler_is_not_fine_tuned_twice(tiny_encoder, tmp_path):
    from transformers import BertModel

    folder = shutil.copytree(tiny_encoder, tmp_path / "teacher")
    BertModel.from_pretrained(folder, add_pooling_layer=False).save_pretrained(folder)
    for _ in range(2):
        Tagger.pretrain(toy.entities(5), teacher=folder, checkpoints=tmp_path, **SMALL)
    assert len([*tmp_path.glob("teacher-*.pt")]) == 1


def test_a_teacher_needs_no_tagged_corpus(tiny_encoder):
    text = toy.words_of(toy.parts_of_speech())
    encoder = Tagger.pretrain([], untagged=text, teacher=tiny_encoder, credit="Ours", **SMALL)
    assert encoder.describe() == {"width": 32, "depth": 2, "multiply_adds": 3072, "credit": "Ours"}


@pytest.mark.parametrize("task", ["Fine-tuning", "The teacher reads", "Training the encoder"])
def test_a_run_that_was_stopped_resumes_to_the_same_bytes(
    task, tiny_encoder, tmp_path, monkeypatch
):
    monkeypatch.setattr(descent, "_SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr("chaintag.training.pretrain.teacher._MOST_EPOCHS", 1)
    text, heard = toy.words_of(toy.parts_of_speech(100)), []

    def pretrain(**options):
        more = {"untagged": text, "teacher": tiny_encoder} | SMALL | options
        return Tagger.pretrain(toy.entities(30), **more)

    def stop(name, done, total):
        if name.startswith(task) and done >= 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        pretrain(checkpoints=tmp_path, progress=stop)
    resumed = pretrain(checkpoints=tmp_path, progress=lambda *report: heard.append(report))
    assert resumed.is_like(pretrain())
    assert min(done for name, done, _ in heard if name.startswith(task)) > 3
    assert task == "Fine-tuning" or not any(x[0].startswith("Fine-tuning") for x in heard)
    assert not pretrain(checkpoints=tmp_path, seed=1).is_like(resumed)


def test_a_teacher_for_other_sentence_breaks_is_not_taken_up(tiny_encoder, tmp_path):
    words = [pair for n in range(12) for pair in names([n], ["B-X", "B-Y"], ["left"])[0]]
    for size in 4, 6:
        corpus = [words[n : n + size] for n in range(0, len(words), size)]
        Tagger.pretrain(corpus, teacher=tiny_encoder, checkpoints=tmp_path, **SMALL)
    assert len(list(tmp_path.glob("teacher-*"))) == 2


def test_an_encoder_knows_whose_tags_it_learnt(tiny_encoder, tmp_path):
    corpus = [[(name, "B-X"), *((x, "O") for x in ("left", "at", "six", "."))] for name in NAMES]
    Tagger.pretrain(corpus[:9], **SMALL).save(tmp_path / "e")
    with pytest.warns(UserWarning, match="pretrained on this corpus"):
        Tagger.train(corpus[:9], encoder=tmp_path / "e")
    Tagger.train(corpus[9:], encoder=tmp_path / "e")
    taught = Tagger.pretrain(
        corpus[:9], untagged=toy.words_of(corpus), teacher=tiny_encoder, **SMALL
    )
    Tagger.train(corpus[:9], encoder=taught)  # only its teacher saw them


def test_one_corpus_needs_no_list_around_it(write):
    pairs, (text, spans) = toy.entities(3), toy.marked_texts(1)[0]
    path = write("a.txt", "Oslo B-LOC\nwon O\n")
    assert len(list(steps._each_corpus([[], *pairs]))) == 1
    for corpus in pairs, path, str(path), [Document(text, spans)], [(text, {"entities": spans})]:
        assert len(list(steps._each_corpus(corpus))) == 1
        assert len(list(steps._each_corpus([corpus, corpus]))) == 2


@pytest.mark.parametrize(
    ("corpora", "options", "message"),
    [
        ([], {}, "nothing to learn from"),
        ([], {"untagged": ["Too short."]}, "needs 24,000 words"),
        ([toy.entities(3), [[("a", None)]]], {}, "corpus 2: the corpus has no tagged words"),
        ([], {"width": 100}, "multiple of 32"),
        ([], {"depth": 17}, "16 or less"),
        ([], {"device": "nothing"}, "cannot be used here"),
        ([], {"teacher": "/no/such/folder"}, "`teacher=` '/no/such/folder' cannot be used"),
    ],
)
def test_mistakes_are_named(corpora, options, message):
    with pytest.raises(ValueError, match=message):
        Tagger.pretrain(corpora, **options)


def test_the_commands(run, write, tmp_path):
    lines = ("".join(f"{word}\t{tag}\n" for word, tag in pairs) for pairs in toy.entities(40))
    corpus = write("a.tsv", "\n".join(lines))
    run("pretrain", corpus, "-o", "e", "--width", 32, "--epochs", 2, "--credit", "CC0, by us")
    assert sorted(x.name for x in tmp_path.iterdir()) == ["a.tsv", "e"]
    assert "CC0, by us" in run("train", corpus, "--encoder", "e", "-o", "m", errors=True)
    assert WordEncoder.load(tmp_path / "m").is_like(WordEncoder.load(tmp_path / "e"))
    assert "destroy an input" in run("train", corpus, "--encoder", "e", "-o", "e", fails=True)
    assert "is an encoder" in run("train", corpus, "-o", "e", fails=True)
    assert "is a tagger" in run("pretrain", corpus, "-o", "m", fails=True)
