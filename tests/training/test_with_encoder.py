"""A CRF with an encoder's vectors as dense features."""

import pickle

import numpy as np
import pytest
import toy
from numpy.testing import assert_allclose, assert_array_equal

from chaintag import ModelFileError, Sentence, Tagger, WordEncoder
from chaintag.data import Batch
from chaintag.data.batch import Needs
from chaintag.data.spans import legal_moves
from chaintag.explain import explain_text
from chaintag.linear import AdaGrad, Examples, Features

ENCODER = toy.encoder(credit="By us, CC0")
WORDS = toy.words_of(toy.entities(50, seed=1))


@pytest.fixture(scope="module")
def tagger():
    return Tagger.train(toy.entities(), encoder=ENCODER)


def dense_weights(tagger):
    return tagger.models.contents().layers[tagger.layers[0]]["model"]["dense"]["values"]


@pytest.mark.parametrize("n_tags", [3, 150])
def test_adagrad_learns_from_dense_features_alone(n_tags):
    random, size = np.random.default_rng(0), 6000
    tags, centres = random.integers(n_tags, size=size), random.normal(size=(n_tags, 32))
    dense = np.float32(centres[tags] + random.normal(0, 0.3, (size, 32)))
    features = Features(np.arange(size + 1), np.zeros(size, np.int32), None, 1)
    given = np.where(np.arange(size) % 3, tags, -1).astype(np.int32)
    legal = legal_moves(tuple(map(str, range(n_tags))), None)
    examples = Examples(features, given, np.arange(0, size + 1, 10), legal, dense=dense)
    found = (dense @ AdaGrad(5, 0.11, 0.25, 4.0).fit(examples).dense.values).argmax(axis=1)
    assert (found == tags)[given < 0].mean() > 0.97


def test_the_emissions_hold_the_vectors_times_the_weights(tagger):
    batch, model = Batch.of(WORDS, 1, Needs()), tagger.models.main
    reasons, emissions = model.reasons(batch), tagger.chain(WORDS).emissions
    expected = ENCODER.vectors(batch) @ dense_weights(tagger) / model.state.temperature
    assert_allclose(reasons["the encoder"], expected, atol=0.03 * expected.std() + 0.02)
    assert_allclose(sum(reasons.values()), emissions, atol=1e-4)
    assert expected.std() > 0.1


def test_explain_names_the_encoder(tagger):
    choices = explain_text(tagger, "Dinah went to Lima.")[0].choices
    assert "the encoder" in {name for choice in choices for name, _ in choice.reasons}


def test_the_file_stands_alone_with_the_credit(tagger, tmp_path):
    tagger.save(tmp_path / "m")
    for copy in Tagger.load(tmp_path / "m"), pickle.loads(pickle.dumps(tagger)):
        assert_array_equal(copy.chain(WORDS).emissions, tagger.chain(WORDS).emissions)
        assert copy.describe()["credit"] == copy.describe()["encoder"]["credit"] == "By us, CC0"
    assert Tagger.train(toy.entities(), encoder=tmp_path / "m").to_bytes() == tagger.to_bytes()
    Tagger.train(toy.entities(20)).save(tmp_path / "plain")
    with pytest.raises(ModelFileError, match="has no encoder"):
        WordEncoder.load(tmp_path / "plain")


@pytest.mark.parametrize("decoder", ["viterbi", "max-marginal", "gibbs", "gibbs-sample", "naive"])
def test_every_decoder_at_any_thread_count(tagger, decoder):
    corpus = toy.entities(3000, seed=2)
    one, two = (tagger.predict(toy.words_of(corpus), decoder=decoder, threads=n) for n in (1, 2))
    assert one == two
    assert np.mean([x == y for x, y in zip(one, toy.tags_of(corpus), strict=True)]) > 0.9


def test_layers_share_one_pass_and_lemmas_read_them(monkeypatch):
    def sentence(pairs):
        words, tags = map(list, zip(*pairs, strict=True))
        lower = [x.lower() for x in tags], [x.lower() for x in words]
        return Sentence(words, columns={"upos": tags, "xpos": lower[0], "lemma": lower[1]})

    encoder, layers, calls = toy.encoder(), ["upos", "xpos", "lemma"], []
    tagger = Tagger.train(map(sentence, toy.parts_of_speech()), layers=layers, encoder=encoder)
    codes = encoder._network.codes
    counting = type("Counting", (), {"codes": lambda _, *x: calls.append(x) or codes(*x)})
    monkeypatch.setattr(encoder, "_network", counting())
    document = tagger.annotate("They can fish.")
    assert document.column("xpos") == ["pron", "aux", "verb", "punct"] and len(calls) == 1
    alone = Tagger.from_bytes(tagger.to_bytes(), "lemma")
    assert alone.annotate("They can fish.").column("lemma") == ["they", "can", "fish", "."]


def test_it_goes_with_gazetteers_columns_and_partial_labels():
    def sentence(pairs, n=1):
        words, tags = map(list, zip(*pairs, strict=True))
        tags = tags if n % 3 else [tags[0], *[None] * (len(tags) - 1)]
        return Sentence(words, tags, columns={"size": [str(len(x)) for x in words]})

    corpus = [sentence(pairs, n) for n, pairs in enumerate(toy.entities())]
    tagger = Tagger.train(corpus, encoder=ENCODER, features="size", gazetteers={"LOC": ["Oslo"]})
    assert tagger.evaluate(map(sentence, toy.entities(50, seed=1))).word_accuracy == 1


def test_a_student_may_have_one(tagger):
    text = toy.words_of(toy.entities(300, seed=3))
    student = Tagger.train(toy.entities(3), encoder=ENCODER, teacher=tagger, untagged=text)
    assert student.evaluate(toy.entities(50, seed=1)).word_accuracy > 0.98


def test_fine_tuning_starts_from_the_bases_dense_weights(tagger):
    more = [[("Dinah", "B-PER"), ("left", "O"), ("Acme", "B-ACME")]] * 5
    tuned = Tagger.train(more, base=tagger)
    old = [tuned.tagset.index(tag) for tag in tagger.tagset]
    assert (
        np.corrcoef(dense_weights(tuned)[:, old].ravel(), dense_weights(tagger).ravel())[0, 1] > 0.9
    )
    assert tuned.describe()["credit"] == "By us, CC0"
    assert tuned.evaluate(toy.entities(50, seed=1)).word_accuracy > 0.98


def test_a_base_lends_its_encoder_unless_told_not_to(tagger):
    other_task = toy.parts_of_speech(30)
    assert Tagger.train(other_task, base=tagger).describe()["encoder"]
    assert Tagger.train(other_task, base=tagger, kind="hmm").describe()["encoder"] is None
    for corpus in other_task, toy.entities(30):
        assert Tagger.train(corpus, base=tagger, encoder=False).describe()["encoder"] is None
    assert Tagger.train(other_task, base=tagger, encoder=toy.encoder(1)).describe()["encoder"]
    with pytest.raises(ValueError, match="for its own encoder"):
        Tagger.train(toy.entities(30), base=tagger, encoder=toy.encoder(1))


def test_a_base_without_one_can_gain_one():
    tuned = Tagger.train(toy.entities(30), base=Tagger.train(toy.entities()), encoder=ENCODER)
    assert np.abs(dense_weights(tuned)).max() > 0


def test_the_temperature_is_fitted_anew_when_the_encoder_goes(tagger):
    few = [[(x, y if n % 3 else "O") for x, y in own] for n, own in enumerate(toy.entities(40))]

    def temperature(**options):
        return Tagger.train(
            few, base=tagger, unmarked="keep", **options
        ).models.main.state.temperature

    assert temperature(encoder=False) != temperature() == tagger.models.main.state.temperature


def test_train_suggests_the_english_encoder_for_english_alone(run, write):
    for words, is_english in ("The dog ran to you", True), ("El perro no vino a casa", False):
        path = write("a.tsv", ("".join(f"{x}\t{x[0].upper()}\n" for x in words.split()) + "\n") * 9)
        assert ("--encoder en" in run("train", path, "-o", "m", errors=True)) == is_english
