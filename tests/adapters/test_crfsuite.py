"""Beside python-crfsuite itself."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import toy

from chaintag import crfsuite

peer = pytest.importorskip("pycrfsuite")

ALGORITHMS = ["lbfgs", "l2sgd", "ap", "pa", "arow"]


def features(words):
    return [
        {
            "word": word.encode() if t % 2 else word,
            "a rather long name, which takes several rounds to hash": len(word) / 4,
            "title": word.istitle(),
            "near": {"before": words[t - 1 : t], "letters": set(word[:2])},
        }
        for t, word in enumerate(words)
    ]


CORPUS = toy.parts_of_speech(80)
X, Y = list(map(features, toy.words_of(CORPUS))), toy.tags_of(CORPUS)


def trained(module, path, algorithm="lbfgs", params=None, pairs=None, holdout=-1):
    trainer = module.Trainer(algorithm, params or {"max_iterations": 15}, verbose=False)
    for number, pair in enumerate(pairs or zip(X, Y, strict=True)):
        trainer.append(*pair, group=number % 4)
    trainer.train(str(path), holdout)
    return trainer


def opened(module, path):
    tagger = module.Tagger()
    tagger.open(str(path))
    return tagger


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("writer", [crfsuite, peer], ids=["ours", "theirs"])
def test_models_go_both_ways(writer, algorithm, tmp_path):
    trained(writer, tmp_path / "m", algorithm)
    ours, theirs = (opened(module, tmp_path / "m") for module in (crfsuite, peer))
    assert ours.labels() == theirs.labels() and vars(ours.info()) == vars(theirs.info())
    for items, tags in zip(X[:20], Y[:20], strict=True):
        assert ours.tag(crfsuite.ItemSequence(items)) == ours.tag(items) == theirs.tag(items)
        assert ours.probability(tags) == pytest.approx(theirs.probability(tags), abs=1e-9)
        assert ours.marginal("NOUN", 1) == pytest.approx(theirs.marginal("NOUN", 1), abs=1e-9)
    assert sum(ours.tag(x) == y for x, y in zip(X, Y, strict=True)) > 60


@pytest.mark.parametrize(
    ("algorithm", "params"),
    [
        ("ap", {}),
        ("arow", {"gamma": 0.3, "variance": 2}),
        ("pa", {"c": 0.01}),
        ("pa", {"type": 0, "averaging": False}),
        ("pa", {"type": 2, "error_sensitive": False, "feature.possible_states": True}),
        ("l2sgd", {"c2": 0.1, "feature.possible_transitions": True, "calibration.max_trials": 4}),
    ],
)
def test_each_update_is_its_namesakes(algorithm, params, tmp_path):
    """Copies of one sequence leave no order to differ in."""
    pairs = [(features(["The", "dog", "can", "walk", "the", "can"]), list("DNAVDN"))] * 3
    found = []
    for module in (crfsuite, peer):
        log = trained(
            module, tmp_path / "m", algorithm, {"max_iterations": 4, **params}, pairs
        ).logparser
        info = opened(peer, tmp_path / "m").info()
        weights = {x: y for x, y in (info.state_features | info.transitions).items() if y}
        found.append(weights | {x["num"]: x["loss"] for x in log.iterations})
    assert found[0] == pytest.approx(found[1], abs=1e-5)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_parameters_and_logs(algorithm, tmp_path):
    assert crfsuite.Trainer(algorithm).get_params() == peer.Trainer(algorithm).get_params()
    ours, theirs = (
        trained(x, tmp_path / "m", algorithm, holdout=1).logparser for x in (crfsuite, peer)
    )
    assert ours.last_iteration.keys() >= theirs.last_iteration.keys()
    assert ours.featgen_num_features == theirs.featgen_num_features
    assert ours.last_iteration["scores"]["DET"].ref == theirs.last_iteration["scores"]["DET"].ref
    assert ours.last_iteration["item_accuracy"] > 0.9


def test_a_subclass_hears_the_log(tmp_path):
    class Own(crfsuite.Trainer):
        def on_iteration(self, log, info):
            heard.append((info["num"], "Loss: " in log))

    heard, trainer = [], Own("ap", {"max_iterations": "2"})
    trainer.append(X[0], Y[0])
    trainer.train(tmp_path / "m")
    assert heard == [(1, True), (2, True)]


def test_a_refused_sequence_leaves_the_trainer_as_it_was(tmp_path):
    trainer = crfsuite.Trainer(verbose=False)
    for items, labels in (([["a"]], []), ([["a"], [None]], ["A", "B"]), ([["a"]], [None])):
        with pytest.raises((TypeError, ValueError)):
            trainer.append(items, labels)
    with pytest.raises(crfsuite.CRFSuiteError, match="no items"):
        trainer.train(tmp_path / "m")
    trainer.append([["b"], ["c"]], ["B", "C"])
    trainer.train(tmp_path / "m")
    assert opened(peer, tmp_path / "m").info().attributes.keys() == {"b", "c"}


def test_item_sequences():
    items = [*X[0], ["a", "a"], {}]
    assert crfsuite.ItemSequence(items).items() == peer.ItemSequence(items).items()


def test_misuse_raises_as_it_does_there(tmp_path):
    trained(crfsuite, tmp_path / "m")
    tagger = crfsuite.Tagger()
    with tagger.open_inmemory((tmp_path / "m").read_bytes()):
        tagger.set(X[0])
        with pytest.raises(RuntimeError, match="no label 'Z'"):
            tagger.marginal("Z", 0)
        for call in (lambda: tagger.marginal("DET", -1), lambda: tagger.probability(["DET"])):
            with pytest.raises(ValueError):
                call()
        tagger.dump(tmp_path / "ours")
        opened(peer, tmp_path / "m").dump(str(tmp_path / "theirs"))
        assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()
    with pytest.raises(ValueError, match="not opened"):
        tagger.tag(X[0])


def test_threads_share_a_tagger_that_imports_only_numpy(tmp_path):
    trained(crfsuite, tmp_path / "m")
    tagger = opened(crfsuite, tmp_path / "m")

    def work(items):
        return tagger.tag(items), tagger.marginal("PUNCT", len(items) - 1)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, X * 20)) == list(map(work, X)) * 20
    program = """
import sys
from chaintag.crfsuite import Tagger
(tagger := Tagger()).open(sys.argv[1])
tagger.tag([["a"]])
print({"scipy", "sklearn", "rich", "torch"} & sys.modules.keys())
"""
    assert (
        subprocess.check_output([sys.executable, "-c", program, tmp_path / "m"]).strip() == b"set()"
    )
