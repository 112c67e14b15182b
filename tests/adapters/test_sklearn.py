import inspect
import pickle

import numpy as np
import pytest
import toy
from numpy.testing import assert_allclose

pytest.importorskip("sklearn")

from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV

from chaintag.sklearn import CRF, metrics, scorers

EXACT = {"epsilon": 1e-7, "delta": 0.0, "max_iterations": 3000}


def features(words):
    return [
        {
            "bias": 1.0,
            "word": word,
            "title": word.istitle(),
            "length": len(word) / 4,
            "near": {"before": words[t - 1 : t], "letters": set(word[:2]), "first": {"is": t == 0}},
        }
        for t, word in enumerate(words)
    ]


CORPUS = toy.parts_of_speech(60)
X, Y = [features(words) for words in toy.words_of(CORPUS)], toy.tags_of(CORPUS)


def assert_same_weights(first, second, tolerance):
    for name in ("state_features_", "transition_features_"):
        a, b = getattr(first, name), getattr(second, name)
        assert max(abs(a.get(key, 0) - b.get(key, 0)) for key in a | b) < tolerance


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"c1": 0.3, "c2": 0.1},
        {"all_possible_states": True, "all_possible_transitions": True},
        {"min_freq": 3, "all_possible_states": True},
    ],
)
def test_agreement_with_sklearn_crfsuite(options):
    peer = pytest.importorskip("sklearn_crfsuite").CRF
    ours, theirs = (kind(**options, **EXACT).fit(X, Y) for kind in (CRF, peer))
    assert_same_weights(ours, theirs, 2e-3)
    assert ours.classes_ == theirs.classes_
    assert ours.predict(X).tolist() == theirs.predict(X).tolist()
    assert ours.score(X, Y) == pytest.approx(theirs.score(X, Y))
    marginals = (model.predict_marginals_single(X[0])[1] for model in (ours, theirs))
    assert next(marginals) == pytest.approx(next(marginals), abs=1e-3)
    losses = [model.training_log_.last_iteration["loss"] for model in (ours, theirs)]
    assert losses[0] == pytest.approx(losses[1], rel=1e-5)
    their_arguments = list(inspect.signature(peer).parameters)
    assert list(inspect.signature(CRF).parameters)[: len(their_arguments)] == their_arguments


@pytest.mark.parametrize("value", [-1.0, 1e4, -1e9])
def test_negative_and_large_values_are_learnt(value):
    items, labels = [[{"x": value, "b": 1}], [{"b": 1}]] * 20, [["A"], ["B"]] * 20
    model = CRF(c2=0.1).fit(items, labels)
    assert model.score(items, labels) == 1
    assert all(
        marginals[0][y[0]] > 0.9
        for marginals, y in zip(model.predict_marginals(items), labels, strict=True)
    )


def test_any_string_is_a_name():
    names = ["", "a\0b", "a\0c", "x --> y: 1", "\n", "\ud800"]
    model = CRF().fit([[[name]] for name in names], [[name] for name in names])
    assert model.state_features_.keys() == {(name, name) for name in names}


def test_vectors_are_dense_features():
    vectors = np.random.default_rng(0).normal(size=(50, 4, 100))
    labels = np.where(vectors[..., 70] > 0, "up", "down")
    as_dicts = [[{str(n): x for n, x in enumerate(row)} for row in rows] for rows in vectors]
    model = CRF().fit(vectors, labels)
    assert model.score(vectors, labels) > 0.98
    assert_same_weights(model, CRF().fit(as_dicts, labels), 1e-9)
    nested = CRF().fit([[{"v": row} for row in rows] for rows in vectors], labels)
    assert nested.state_features_["v:70", "up"] == model.state_features_["70", "up"]


def test_a_weight_is_a_number_of_copies():
    weighted = CRF(**EXACT).fit(X[:20], Y[:20], sample_weight=[3] * 5 + [1] * 10 + [0] * 5)
    assert_same_weights(weighted, CRF(**EXACT).fit(X[:15] + X[:5] * 2, Y[:15] + Y[:5] * 2), 1e-4)


def test_warm_start():
    model = CRF(warm_start=True).fit(X[::-1][:10], Y[::-1][:10]).fit(X, Y)
    cold = CRF().fit(X, Y)
    assert_same_weights(model, cold, 0.01)
    assert_same_weights(model.set_params(max_iterations=1).fit(X[::-1], Y[::-1]), cold, 0.01)


def test_threads_change_nothing():
    models = [CRF(max_iterations=5, threads=n).fit(X * 30, Y * 30) for n in (1, 3)]
    assert models[0].state_features_ == models[1].state_features_


def test_nbest_empty_sequences_and_dev_data():
    model = CRF().fit([*X, []], [*Y, []], X[:5], Y[:5])
    assert model.training_log_.last_iteration["item_accuracy_float"] == model.score(X[:5], Y[:5])
    paths = model.predict_nbest([X[0][:2]], 1000)[0]
    assert paths[0][0] == model.predict_single(X[0][:2])
    assert_allclose(np.exp([log_prob for _, log_prob in paths]).sum(), 1)
    assert model.predict_single([]) == [] and len(model.predict_single([{}, {"new": 1}])) == 2
    assert CRF().fit([[{}, {}]], [["A", "B"]]).predict_single([{}, {}]) == ["A", "B"]


def test_attributes_and_size():
    model = CRF(c1=1.0).fit(X, Y)
    assert set(model.attributes_) == {name for name, _ in model.state_features_}
    assert model.num_attributes_ == len(model.attributes_) < CRF().fit(X, Y).num_attributes_
    size = model.size_
    model.predict(X)
    assert model.size_ == size > 8 * len(model.state_features_)


def test_scikit_learns_tools():
    search = GridSearchCV(CRF(max_iterations=20), {"c2": [1e4, 0.1]}, cv=2).fit(X, Y)
    assert search.best_params_ == {"c2": 0.1}
    model = search.best_estimator_
    assert pickle.loads(pickle.dumps(model)).predict(X).tolist() == model.predict(X).tolist()
    assert clone(model).classes_ is None
    with pytest.raises(NotFittedError):
        clone(model).predict(X)


@pytest.mark.parametrize(
    ("options", "items", "labels", "message"),
    [
        ({}, X, Y[1:], r"X\[\d+\] has|y has 59"),
        ({}, X[:2], Y[:1], "X has 2 sequences, but y has 1"),
        ({}, X[0], Y[0], r"X\[0\] is a dict"),
        ({}, [["word"]], [["A"]], r"X\[0\]\[0\]: .*level of nesting"),
        ({}, [[{"a": 1}]], ["A"], r"y\[0\] is 'A'"),
        ({}, [[{}], [{}, {"a": np.nan}]], [["A"], ["A", "A"]], r"X\[1\]\[1\]: 'a' is nan"),
        ({}, [[{"a": None}]], [["A"]], "'a' is None"),
        ({}, [[{}]], [[None]], r"y\[0\]\[0\] is None"),
        ({}, [], [], "no items"),
        ({"algorithm": "ap", "c1": 1}, X, Y, "ap has no parameter c1"),
        ({}, [[{"a": {"b": ["c", 1]}}]], [["A"]], "'a:b' holds 1"),
        ({"c1": -1}, X, Y, "c1 must be"),
    ],
)
def test_bad_input_says_where(options, items, labels, message):
    with pytest.raises((TypeError, ValueError), match=message):
        CRF(**options).fit(items, labels)


def test_warm_start_keeps_what_the_new_data_lacks():
    model = CRF(warm_start=True).fit([[["cat"]], [["runs"]]] * 5, [["N"], ["V"]] * 5)
    weight = model.state_features_["runs", "V"]
    model.fit([[["dog"]], [["red"]]] * 5, [["N"], ["A"]] * 5)
    assert model.state_features_["runs", "V"] == weight
    assert model.predict_single([["runs"], ["red"], ["cat"]]) == ["V", "A", "N"]


@pytest.mark.parametrize("algorithm", ["lbfgs", "l2sgd", "ap", "pa", "arow"])
def test_the_tutorials_calls(algorithm, tmp_path, capsys):
    path = str(tmp_path / "model.crfsuite")
    model = CRF(algorithm, max_iterations=9, model_filename=path, verbose=True).fit(X, Y, X, Y)
    last, predicted = model.training_log_.last_iteration, model.predict(X)
    assert last["scores"]["DET"].f1 == 1
    assert ("epsilon" if algorithm == "arow" else "max_iterations") in model.training_log_.stopped
    assert "num=3" in capsys.readouterr().out
    assert (
        metrics.flat_f1_score(Y, predicted, average="micro")
        == scorers.flat_accuracy(model, X, Y)
        > 0.9
    )
    assert "DET" in metrics.flat_classification_report(Y, predicted, labels=["DET"], digits=3)
    assert CRF(model_filename=path).predict_single(X[0]) == model.tagger_.tag(X[0]) == predicted[0]
    assert model.size_ == (tmp_path / "model.crfsuite").stat().st_size
    assert model.state_features_ is model.state_features_


def test_metrics_agree_with_sklearn_crfsuite():
    peer = pytest.importorskip("sklearn_crfsuite.metrics")
    true, predicted = [["a", "b"], ["b"], ["c", "a"]], [["a", "a"], ["b"], ["c", "b"]]
    for name in ("flat_precision_score", "flat_recall_score", "flat_f1_score"):
        assert (
            len({getattr(x, name)(true, predicted, average="macro") for x in (metrics, peer)}) == 1
        )
    assert metrics.sequence_accuracy_score(true, predicted) == 1 / 3


def test_a_subclass_with_fewer_arguments():
    class Narrow(CRF):
        def __init__(self, c2=0.5):
            super().__init__(c2=c2, max_iterations=3)

    assert clone(Narrow()).fit(X, Y).n_iter_ == 3


def test_a_model_without_weights_is_warned_of():
    with pytest.warns(UserWarning, match="no weight is left"):
        CRF(c1=1e6).fit(X, Y)


def test_a_file_gives_no_warm_start_and_takes_only_strings(tmp_path):
    path = str(tmp_path / "model")
    CRF(model_filename=path).fit([[["cat"]], [["runs"]]], [["N"], ["V"]])
    other = CRF(model_filename=path, warm_start=True).fit([[["big"]], [["a"]]], [["A"], ["D"]])
    assert other.classes_ == ["A", "D"]
    with pytest.raises(TypeError, match="must be strings"):
        CRF(model_filename=path).fit([[["cat"]], [["runs"]]], [[0], [1]])


def test_single_predictions_set_the_taggers_sequence():
    items, labels = [[["cat"]], [["runs"]]], [[b"N"], [b"V"]]
    model = CRF().fit(items, labels)
    assert model.score(items, labels) == 1
    assert model.predict_single(items[1]) == ["V"] == model.tagger_.tag()
    assert model.predict_marginals_single(items[0])[0]["N"] == model.tagger_.marginal("N", 0) > 0.5
