"""The estimator: scikit-learn's interface, and sklearn-crfsuite's."""

import pickle
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from chaintag._support.arrays import Array, offsets_from
from chaintag._support.threads import check_threads
from chaintag.chain import Chain
from chaintag.data.lists import tag_lists
from chaintag.data.spans import legal_moves
from chaintag.linear import Examples
from chaintag.linear.lbfgs import Iteration
from chaintag.sklearn.fitted import Fitted
from chaintag.sklearn.inputs import (
    checked_trainer,
    encode,
    label_lists,
    number_labels,
    sentence_weights,
)


@dataclass
class TrainingLog:
    iterations: list[dict[str, Any]] = field(default_factory=list)

    @property
    def last_iteration(self) -> dict[str, Any] | None:
        return self.iterations[-1] if self.iterations else None


class CRF(BaseEstimator):  # type: ignore[misc]
    """A linear-chain CRF, trained by L-BFGS on -log-likelihood + c1 |w| + c2 |w|^2.

    X is a list of sequences, each a list with one dict of features for each word. The arguments
    are those of `sklearn_crfsuite.CRF`, where None means CRFsuite's default, and two more:
    `warm_start` begins from the last fit's weights, and `threads` limits the threads used.
    """

    def __init__(
        self,
        algorithm: str | None = None,
        min_freq: float | None = None,
        all_possible_states: bool | None = None,
        all_possible_transitions: bool | None = None,
        c1: float | None = None,
        c2: float | None = None,
        max_iterations: int | None = None,
        num_memories: int | None = None,
        epsilon: float | None = None,
        period: int | None = None,
        delta: float | None = None,
        linesearch: str | None = None,
        max_linesearch: int | None = None,
        calibration_eta: float | None = None,
        calibration_rate: float | None = None,
        calibration_samples: int | None = None,
        calibration_candidates: int | None = None,
        calibration_max_trials: int | None = None,
        pa_type: int | None = None,
        c: float | None = None,
        error_sensitive: bool | None = None,
        averaging: bool | None = None,
        variance: float | None = None,
        gamma: float | None = None,
        verbose: bool = False,
        model_filename: str | None = None,
        keep_tempfiles: bool = False,
        trainer_cls: type | None = None,
        warm_start: bool = False,
        threads: int | None = None,
    ) -> None:
        arguments = locals()
        for name in CRF._get_param_names():
            setattr(self, name, arguments[name])

    def fit(
        self,
        X: Iterable[Any],
        y: Iterable[Any],
        X_dev: Iterable[Any] | None = None,
        y_dev: Iterable[Any] | None = None,
        sample_weight: Any = None,
    ) -> "CRF":
        """`sample_weight` has one weight for each sequence. Dev data is scored in the log only."""
        given = self.get_params(deep=False)
        trainer = checked_trainer(given)
        if (X_dev is None) != (y_dev is None):
            raise ValueError("pass both X_dev and y_dev, or neither")
        columns: dict[str, int] = {}
        features, lengths = encode(X, columns, learning=True)
        classes, tags = number_labels(label_lists(y, lengths))
        legal, weights = legal_moves(classes, None), sentence_weights(sample_weight, lengths)
        examples = Examples(features, tags, offsets_from(lengths), legal, weights)
        if given["warm_start"] and self.__sklearn_is_fitted__():
            trainer = replace(trainer, start=self._model.renumbered(classes, columns))
        dev = None if X_dev is None or y_dev is None else (list(X_dev), list(y_dev))
        names, log, clock = list(columns), TrainingLog(), [time.perf_counter()]

        def report(step: Iteration) -> None:
            clock.append(time.perf_counter())
            entry = {"num": step.number, "loss": step.loss, "time": clock[-1] - clock[-2]}
            entry["active_features"] = step.n_weights
            entry |= {"feature_norm": step.norm, "error_norm": step.slope}
            if dev is not None:
                interim = CRF()
                interim._fitted = Fitted.of(classes, names, step.fit())
                entry["item_accuracy_float"] = interim.score(*dev)
            log.iterations.append(entry)
            if given["verbose"]:
                print("  ".join(f"{name}={value:.6g}" for name, value in entry.items()), flush=True)

        self._fitted = Fitted.of(classes, names, replace(trainer, watch=report).fit(examples))
        self.training_log_, self.n_iter_ = log, len(log.iterations)
        return self

    def chain(self, X: Iterable[Any]) -> Chain:
        """The distribution over labellings; its columns are in the order of `classes_`."""
        model, threads = self._model, check_threads(vars(self)["threads"])
        features, lengths = encode(X, model.columns, learning=False)
        offsets = offsets_from(lengths)
        return Chain.from_moves(model.emissions(features), model.moves, offsets, threads=threads)

    def predict(self, X: Iterable[Any]) -> Array:
        """An array with a list of labels for each sequence."""
        chain = self.chain(X)
        return _array_of(tag_lists(chain.viterbi()[0], chain.offsets, self._model.classes))

    def predict_single(self, xseq: Iterable[Any]) -> list[Any]:
        return list(self.predict([xseq])[0])

    def predict_marginals(self, X: Iterable[Any]) -> Array:
        """An array with, for each sequence, a list of {label: probability}."""
        chain, classes = self.chain(X), self._model.classes
        words = [dict(zip(classes, row, strict=True)) for row in chain.marginals().tolist()]
        return _array_of([words[first:end] for first, end in pairwise(chain.offsets.tolist())])

    def predict_marginals_single(self, xseq: Iterable[Any]) -> list[dict[Any, float]]:
        return list(self.predict_marginals([xseq])[0])

    def predict_nbest(self, X: Iterable[Any], n: int) -> list[list[tuple[list[Any], float]]]:
        """For each sequence, up to `n` of (labels, log probability), best first."""
        chain, classes = self.chain(X), self._model.classes
        return [
            [([classes[k] for k in tags.tolist()], score - log_z) for tags, score in paths]
            for paths, log_z in zip(chain.nbest(n), chain.log_partition().tolist(), strict=True)
        ]

    def score(self, X: Iterable[Any], y: Iterable[Any], sample_weight: Any = None) -> float:
        """The share of items labelled correctly."""
        predicted = self.predict(X)
        lengths = np.array([len(labels) for labels in predicted], np.int64)
        pairs = zip(label_lists(y, lengths), predicted, strict=True)
        right = [sum(a == b for a, b in zip(*pair, strict=True)) for pair in pairs]
        weights = sentence_weights(sample_weight, lengths)
        return float(weights @ right / (weights @ lengths))

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in vars(self)

    @property
    def _model(self) -> Fitted:
        if not self.__sklearn_is_fitted__():
            checked_trainer(self.get_params(deep=False))
            raise NotFittedError("this CRF is not fitted yet; call fit first")
        return self._fitted

    # As in sklearn-crfsuite, each of these is None until the model is fitted.

    @property
    def classes_(self) -> list[Any] | None:
        """The labels, in order of first appearance."""
        return list(self._model.classes) if self.__sklearn_is_fitted__() else None

    @property
    def attributes_(self) -> list[str] | None:
        """The features that have a weight other than 0."""
        return list(self._model.columns) if self.__sklearn_is_fitted__() else None

    @property
    def num_attributes_(self) -> int | None:
        return len(self._model.columns) if self.__sklearn_is_fitted__() else None

    @property
    def size_(self) -> int | None:
        """The model's bytes when pickled."""
        return len(pickle.dumps(self._model)) if self.__sklearn_is_fitted__() else None

    @property
    def state_features_(self) -> dict[tuple[str, Any], float] | None:
        """{(feature, label): weight}, without the zeros."""
        return self._named(self._model.states, self._model.columns) if self.classes_ else None

    @property
    def transition_features_(self) -> dict[tuple[Any, Any], float] | None:
        """{(from label, to label): weight}, without the zeros."""
        return self._named(self._model.moves.transitions, self.classes_) if self.classes_ else None

    def _named(self, matrix: Any, row_names: Iterable[Any]) -> dict[tuple[Any, Any], float]:
        entries, names, classes = sparse.coo_array(matrix), list(row_names), self._model.classes
        cells = zip(entries.row.tolist(), entries.col.tolist(), entries.data.tolist(), strict=True)
        return {(names[row], classes[column]): weight for row, column, weight in cells}


def _array_of(lists: list[list[Any]]) -> Array:
    return np.fromiter(lists, object, len(lists))
