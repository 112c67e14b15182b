"""The compiled network, against its PyTorch form and against its own definition."""

import io
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import toy
from numpy.testing import assert_array_equal

from chaintag import ModelFileError, Tagger, WordEncoder, storage
from chaintag.chain import builds as chain_builds
from chaintag.data import Batch
from chaintag.data.batch import Needs
from chaintag.encoder import builds
from chaintag.encoder.quantized import Quantized
from chaintag.encoder.vocabulary import Vocabulary, piece_key
from chaintag.storage import Contents

ODD = ["", "😀", "x" * 5000, "ǅ", "İstanbul", "a b", "\ud800", "日本語", "’s", "1,000"]
WORDS = sorted({word for pairs in toy.parts_of_speech() for word, _ in pairs}) + ODD


def sentences_of(lengths, seed=0):
    random = np.random.default_rng(seed)
    return [[WORDS[n] for n in random.integers(len(WORDS), size=size)] for size in lengths]


def codes_of(encoder, sentences):
    return encoder.codes(Batch.of(sentences, 1, Needs()))


@pytest.fixture(params=chain_builds.AVAILABLE)
def build(request):
    return builds.load(request.param)


@pytest.mark.parametrize(
    ("n_words", "n_inputs", "n_outputs"), [(1, 32, 1), (11, 96, 33), (300, 64, 70)]
)
def test_a_layer_is_exact_even_at_the_extremes(build, n_words, n_inputs, n_outputs):
    random = np.random.default_rng(0)
    weights = random.choice([-127, 127, 3, -50], (n_outputs, n_inputs)).astype(np.int8)
    codes = random.choice([0, 127, 127, 64, 9], (n_words, n_inputs)).astype(np.uint8)
    scores, biases = np.ones((n_words, n_outputs), np.float32), np.arange(n_outputs)
    build.Linear(weights, np.full(n_outputs, 16.0), biases).add(codes, scores)
    assert_array_equal(scores, 1 + biases + (codes.astype(int) - 64) @ weights.T.astype(int))


@pytest.mark.parametrize(("width", "dilations"), [(32, [1]), (64, [1, 2, 1, 4]), (96, [3, 1])])
def test_it_agrees_with_pytorch(width, dilations):
    pytest.importorskip("transformers")
    import torch

    from chaintag.training.pretrain.student import Student

    torch.manual_seed(0)
    pieces = [piece_key(x, y) for x in [*"abdehinorstTWD", "ing", "the"] for y in (True, False)]
    features = np.unique(Vocabulary(np.array(pieces, np.uint64)).feature_keys(WORDS[::2]))[1:]
    keys = np.append(np.array(pieces, np.uint64), features)
    student = Student(torch.randn(len(pieces), 24), len(features), width, dilations)
    batch = Batch.of(sentences_of([1, 0, 2, 9, 400, 30]), 1, Needs())
    rows = Vocabulary(keys).rows(list(batch.types.values))
    inputs = student.arrays(rows, batch.types.numbers, batch.offsets)
    expected = student(*map(torch.from_numpy, inputs)).numpy(force=True)
    errors = student.compiled(keys, None, keys[:0]).vectors(batch) - expected
    assert errors.std() < 0.05 and np.abs(errors).max() < 0.25  # of values whose spread is 1


def test_no_batch_cache_or_thread_changes_a_vector():
    encoder, lengths = toy.encoder(), [5, 0, 127, 1, 128, 129, 3, 1000, 0, 0, 64, 64, 2, 257]
    sentences = sentences_of(lengths)
    alone = np.concatenate([codes_of(toy.encoder(), [x]) for x in sentences])
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(codes_of, [encoder] * 8, [sentences] * 8):
            assert_array_equal(found, alone)


def test_a_word_of_a_long_sentence_depends_on_just_the_words_within_reach():
    encoder, (words,), reach = toy.encoder(), sentences_of([600]), 1 + 2 + 1 + 4
    whole = codes_of(encoder, [words])
    windows = [words[t - reach : t + reach + 1] for t in range(reach, 600 - reach)]
    assert_array_equal(codes_of(encoder, windows)[reach :: 2 * reach + 1], whole[reach:-reach])
    shorter = codes_of(encoder, [x[1:] for x in windows])[reach - 1 :: 2 * reach]
    assert (shorter != whole[reach:-reach]).any()


def test_every_build_gives_the_same_bytes(build, monkeypatch):
    sentences = sentences_of([7, 300, 1])
    expected = codes_of(toy.encoder(), sentences)
    monkeypatch.setattr(builds, "load", lambda: build)
    assert_array_equal(codes_of(toy.encoder(), sentences), expected)


def test_a_word_is_cut_into_its_longest_pieces_in_three_spellings():
    pieces = [" un", " und", "o", "one", "d", " Un", "done", "'s"]
    keys = np.array([piece_key(x.strip(), x[0] == " ") for x in pieces], np.uint64)
    rows = Vocabulary(keys).rows(["UNDONE", "un€’s"])[:, :18].reshape(2, 3, 6).tolist()
    found = [[[pieces[n - 1] for n in own if n] for own in word] for word in rows]
    assert found[0] == [[], [" und", "one"], [" Un", "done"]]
    assert found[1] == [[" un", "'s"], [" un", "'s"], [" Un", "'s"]]


def test_it_is_saved_and_pickled_whole(tmp_path):
    encoder, sentences = toy.encoder(credit="By us"), sentences_of([20])
    encoder.save(path := tmp_path / "a.encoder")
    for copy in WordEncoder.load(path), pickle.loads(pickle.dumps(encoder)):
        assert_array_equal(codes_of(copy, sentences), codes_of(encoder, sentences))
        assert copy.credit == "By us" and copy.is_like(encoder)
    assert not encoder.is_like(toy.encoder(seed=1))
    with pytest.raises(ModelFileError, match="an encoder, not a tagger"):
        Tagger.load(path)


def spoilt_forms(fields):
    layers, narrow = fields["layers"], Quantized.of(np.ones((32, 40)))._asdict()
    for dilations in [], [1], [0, 1, 1, 1], [1, 1, 1, 10**6], [1, 1, 1, 10**30], [1.0] * 4, None:
        yield {"dilations": dilations}
    yield {"keys": fields["keys"][1:]}
    yield {"table": Quantized.of(np.ones((len(fields["keys"]), 0)))._asdict()}
    yield {"layers": layers[::-1]}
    for n, layer in enumerate(layers):
        for change in (
            narrow | {"biases": np.zeros(32, np.float32)},
            {name: x[1:] for name, x in layer.items()},
            {"weights": np.full_like(layer["weights"], -128)},
            {"scales": layer["scales"] * np.float32("nan")},
        ):
            yield {"layers": [*layers[:n], layer | change, *layers[n + 1 :]]}


def test_a_file_whose_parts_do_not_fit_is_refused(tmp_path):
    fields = toy.encoder().fields()
    for change in spoilt_forms(fields):
        storage.write(file := io.BytesIO(), Contents({}, None, {}, fields | change), compression=0)
        (tmp_path / "a").write_bytes(file.getvalue())
        with pytest.raises(ModelFileError):
            WordEncoder.load(tmp_path / "a")
