import contextlib
import os
import pickle
import signal
import subprocess
import sys

import numpy as np
import pytest
from enumeration import random_scores
from numpy.testing import assert_allclose, assert_array_equal

from chaintag import Chain, Moves

EMISSIONS, TRANSITIONS = np.zeros((3, 2)), np.zeros((2, 2))
CHAIN = Chain(EMISSIONS, TRANSITIONS)
MOVES = CHAIN.moves


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Chain([[0, np.nan]], TRANSITIONS), r"emissions\[0, 1\] is nan"),
        (lambda: Chain([[0, 1e300]], TRANSITIONS), r"emissions\[0, 1\]"),
        (lambda: Chain(EMISSIONS, [[0, 0], [np.inf, 0]]), r"transitions\[1, 0\] is inf"),
        (lambda: Chain(EMISSIONS, TRANSITIONS, stop=[0, np.nan]), r"stop\[1\]"),
        (lambda: Chain(np.zeros((1, 3, 2)), TRANSITIONS), "end to end"),
        (lambda: Chain(np.zeros((3, 0)), np.zeros((0, 0))), "at least one tag"),
        (lambda: Chain([[0, 1], [0]], TRANSITIONS), "rectangular"),
        (lambda: Chain([["a", "b"]], TRANSITIONS), "real numbers"),
        (lambda: Chain(EMISSIONS + 0j, TRANSITIONS), "real numbers"),
        (lambda: Chain(EMISSIONS, np.zeros((2, 3))), "transitions must have shape"),
        (lambda: Chain(EMISSIONS, TRANSITIONS, [0]), "start must have shape"),
        (lambda: Chain(EMISSIONS, TRANSITIONS, lengths=[1, 1]), "add up to 2"),
        (lambda: Chain(EMISSIONS, TRANSITIONS, lengths=[4, -1]), "between 0 and"),
        (lambda: Chain(EMISSIONS, TRANSITIONS, lengths=[2**62] * 4 + [3]), "between 0 and"),
        (lambda: Chain(EMISSIONS, TRANSITIONS, lengths=[1.5, 1.5]), "whole numbers"),
        (lambda: Chain(EMISSIONS, TRANSITIONS, threads=0), "threads must be 1 or more"),
        (lambda: Chain(np.zeros((1, 5000)), TRANSITIONS), "limit"),
        (lambda: Chain.from_moves(EMISSIONS, TRANSITIONS), "must be a Moves"),
        (lambda: Chain.from_moves(np.zeros((3, 1)), MOVES, np.array([0, 3])), "must have shape"),
        (lambda: Chain.from_moves(EMISSIONS * np.nan, MOVES, np.array([0, 3])), "is nan"),
        (lambda: Chain.from_moves(EMISSIONS, MOVES, np.array([0, 4])), "ascend from 0 to the 3"),
        (lambda: Chain.from_moves(EMISSIONS, MOVES, np.array([1, 3])), "ascend"),
        (lambda: Chain.from_moves(EMISSIONS, MOVES, np.array([0, 9, 3])), "ascend"),
        (lambda: Chain.from_moves(EMISSIONS, MOVES, np.array([], int)), "ascend"),
        (lambda: Chain.from_moves(EMISSIONS, MOVES, first_sentence=-1), "first_sentence"),
        (lambda: Moves(2, TRANSITIONS, dtype=int), "float32 or float64"),
        (lambda: CHAIN.path_score([0, 2, 0]), "word 1 has 2"),
        (lambda: CHAIN.path_score([0, -1, 0]), "word 1 has -1"),
        (lambda: CHAIN.path_score([0]), "tags must have shape"),
        (lambda: CHAIN.expected_counts([np.nan]), "finite"),
        (lambda: CHAIN.constrain(np.ones((3, 2))), "booleans"),
        (lambda: CHAIN.nbest(0), "n must be 1 or more"),
        (lambda: CHAIN.sample(10**12), "or less"),
        (lambda: CHAIN.sample(1, seed=-1), "seed"),
        (lambda: CHAIN.gibbs(sweeps=10, burn_in=10), "less than sweeps"),
        (lambda: CHAIN.gibbs(init=[0, 0, 7]), "word 2 has 7"),
        (lambda: CHAIN.gibbs(block=0), "block"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_any_layout_gives_the_same_result_and_is_left_alone():
    scores = random_scores(0, 5, [7])
    frozen = scores.emissions.copy()
    frozen.flags.writeable = False
    unaligned = np.frombuffer(b"\0" + frozen.tobytes(), offset=1).reshape(frozen.shape)
    strided = np.repeat(frozen, 2, axis=1)[:, ::2]
    for emissions in (frozen, np.asfortranarray(frozen), frozen.astype(">f8"), unaligned, strided):
        assert_array_equal(Chain(emissions, *scores[1:4]).marginals(), scores.chain().marginals())
        assert_array_equal(emissions, scores.emissions)


def test_prepared_moves_serve_any_number_of_chains():
    scores = random_scores(0, 5, [3, 0, 4])
    moves = Moves(5, *scores[1:4], dtype=np.float64)
    for emissions, offsets in [
        (scores.emissions, np.array([0, 3, 3, 7])),
        (scores.emissions.tolist(), [0, 3, 3, 7]),
    ]:
        chain = Chain.from_moves(emissions, moves, offsets)
        offsets[1] = 99
        assert chain.moves is moves and chain.offsets.tolist() == [0, 3, 3, 7]
        assert_array_equal(chain.marginals(), scores.chain().marginals())


@pytest.mark.parametrize(
    "name", ["emissions", "transitions", "start", "stop", "offsets", "lengths"]
)
def test_scores_are_read_only(name):
    scores = random_scores(0, 3, [2, 4])
    for chain in (scores.chain(), pickle.loads(pickle.dumps(scores.chain()))):
        expected = chain.gibbs(seed=0).samples
        with pytest.raises(AttributeError):
            setattr(chain, name, np.zeros((1, 3)))
        with pytest.raises(ValueError, match="read-only"):
            getattr(chain, name)[0] = 1
        with pytest.raises(AttributeError, match="read-only"):
            setattr(chain.moves, name, None)
        with contextlib.suppress(ValueError):  # the newest NumPy refuses
            getattr(chain, name).resize(getattr(chain, name).size)
        assert_array_equal(chain.gibbs(seed=0).samples, expected)
    assert scores.emissions.flags.writeable


def test_reshaping_the_given_emissions_leaves_the_chain_as_it_was():
    emissions = np.zeros((6, 2))
    chains = Chain(emissions, TRANSITIONS), Chain.from_moves(emissions, MOVES, np.array([0, 6]))
    emissions.resize((2, 6))
    assert [chain.gibbs().samples.shape for chain in chains] == [(5, 6), (5, 6)]


def test_a_batch_of_no_sentences():
    chain = Chain(np.zeros((0, 2)), TRANSITIONS, lengths=[])
    assert chain.log_partition().shape == chain.viterbi()[0].shape == (0,)
    assert chain.gibbs().samples.shape == (5, 0)
    assert not chain.expected_counts().start.any()


@pytest.mark.usefixtures("every_build")
@pytest.mark.parametrize("n_tags", [3, 101])
def test_scores_spoiled_after_the_check_give_tags_in_range_or_an_error(n_tags):
    scores = random_scores(0, n_tags, [6], np.float32)
    chain = scores.chain()
    scores.emissions[2:4] = np.nan
    for call in (chain.viterbi, lambda: chain.sample(2), chain.gibbs, lambda: chain.nbest(3)[0][0]):
        try:
            tags = call()[0]
        except ValueError:
            continue
        assert ((tags >= 0) & (tags < n_tags)).all()


def test_results_do_not_depend_on_threads():
    scores = random_scores(0, 17, [24] * 2000, np.float32)
    scores.emissions[::997] *= 500  # so that some sentences go through log space
    results = []
    for threads in (1, 3):
        chain = Chain(*scores[:4], lengths=scores.lengths, threads=threads)
        results.append(
            [*chain.viterbi(), *chain.expected_counts(), chain.entropy(), chain.sample(2, seed=5)]
        )
        results[-1] += chain.gibbs(sweeps=8, seed=5)
    for one, many in zip(*results, strict=True):
        assert_array_equal(one, many)


def test_a_chain_pickles():
    chain = random_scores(0, 3, [2, 4]).chain()
    assert_allclose(pickle.loads(pickle.dumps(chain)).marginals(), chain.marginals())


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_an_endless_call(threads):
    program = f"""
import os, signal, threading, numpy, chaintag
signal.signal(signal.SIGINT, signal.default_int_handler)
chain = chaintag.Chain(numpy.zeros((20, 3)), numpy.eye(3), lengths=[10, 10], threads={threads})
threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
chain.gibbs(sweeps=10**15)
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert ended.returncode == -signal.SIGINT


def test_a_thread_can_work_after_the_main_one_has_ended():
    program = """
import threading, numpy, chaintag
chain = chaintag.Chain(numpy.zeros((20, 3)), numpy.eye(3), lengths=[10, 10], threads=2)
def work():
    threading.main_thread().join()
    print(chain.gibbs(sweeps=100_000).samples.shape)
threading.Thread(target=work).start()
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "(5, 20)\n"


@pytest.mark.parametrize(("name", "expected"), [("baseline", "baseline\n"), ("mmx", "only: base")])
def test_the_environment_chooses_the_kernels(name, expected):
    ended = subprocess.run(
        [sys.executable, "-c", "from chaintag.chain import builds; print(builds.NAME)"],
        env={**os.environ, "CHAINTAG_KERNELS": name},
        capture_output=True,
        text=True,
    )
    assert expected in ended.stdout + ended.stderr
