"""The estimator: scikit-learn's interface, and sklearn-crfsuite's."""

from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from chaintag._support.arrays import Array
from chaintag._support.files import check_writable, replacing
from chaintag._support.threads import check_threads
from chaintag.chain import Chain
from chaintag.crfsuite import Tagger, modelfile
from chaintag.crfsuite.instances import Instances
from chaintag.crfsuite.log import TrainingLog
from chaintag.data.lists import tag_lists
from chaintag.sklearn.fitted import Fitted
from chaintag.sklearn.inputs import checked_trainer, pairs_of, sentence_weights

__all__ = ["CRF", "TrainingLog"]  # pickles name both here

_DEV = 1  # the group that is held out


class CRF(BaseEstimator):  # type: ignore[misc]
    """A linear-chain CRF, by default trained by L-BFGS on -log-likelihood + c1 |w| + c2 |w|^2.

    X is a list of sequences, each a list with one dict of features for each word. The arguments
    are those of `sklearn_crfsuite.CRF`, where None means CRFsuite's default, and two more:
    `warm_start` starts from the last fit's weights, and `threads` limits the threads used.
    """

    training_log_: TrainingLog | None = None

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
        given = vars(self)  # `get_params` knows only a subclass's own arguments
        trainer, threads = checked_trainer(given), check_threads(given["threads"])
        if (X_dev is None) != (y_dev is None):
            raise ValueError("pass both X_dev and y_dev, or neither")
        if path := given["model_filename"]:
            check_writable(path)
        # Never from `model_filename`, where a clone would find what another fold has learnt.
        is_warm = given["warm_start"] and self.training_log_ is not None
        earlier = self._model.model if is_warm and self._found else None
        instances = trainer.instances = Instances(earlier, is_for_once=True)
        for n, pair in enumerate(pairs_of(X, y)):
            instances.add(*pair, 0, f"X[{n}]", f"y[{n}]")
        weights = sentence_weights(sample_weight, len(instances.lengths))
        if X_dev is not None and y_dev is not None:
            for n, pair in enumerate(pairs_of(X_dev, y_dev, "_dev")):
                instances.add(*pair, _DEV, f"X_dev[{n}]", f"y_dev[{n}]")
        if path and not all(isinstance(x, str) for x in instances.labels):
            raise TypeError("with model_filename, labels must be strings: the file has no others")
        weights = np.pad(weights, (0, len(instances.lengths) - len(weights)), constant_values=1)
        model = trainer.fitted(_DEV, weights, threads)
        self._fitted, self.training_log_ = Fitted.of(model), trainer.logparser
        self.n_iter_ = len(trainer.logparser.iterations)
        if path:
            with replacing(path) as file:
                file.write(modelfile.write(model))
        return self

    def chain(self, X: Iterable[Any]) -> Chain:
        """The distribution over labellings; its columns are in the order of `classes_`."""
        return self._model.model.chain(X, check_threads(vars(self)["threads"]))

    def predict(self, X: Iterable[Any]) -> Array:
        """An array with a list of labels for each sequence."""
        chain = self.chain(X)
        return _array_of(tag_lists(chain.viterbi()[0], chain.offsets, self._model.classes))

    def predict_single(self, xseq: Iterable[Any]) -> list[Any]:
        """It becomes the current sequence of `tagger_`."""
        return self._model.tagger.tag(xseq)

    def predict_marginals(self, X: Iterable[Any]) -> Array:
        """An array with, for each sequence, a list of {label: probability}."""
        chain, classes = self.chain(X), self._model.classes
        words = [dict(zip(classes, row, strict=True)) for row in chain.marginals().tolist()]
        return _array_of([words[first:end] for first, end in pairwise(chain.offsets.tolist())])

    def predict_marginals_single(self, xseq: Iterable[Any]) -> list[dict[Any, float]]:
        tagger, classes = self._model.tagger, self._model.classes
        tagger.set(xseq)
        return [dict(zip(classes, row, strict=True)) for row in tagger.chain().marginals().tolist()]

    def predict_nbest(self, X: Iterable[Any], n: int) -> list[list[tuple[list[Any], float]]]:
        """For each sequence, up to `n` of (labels, log probability), best first."""
        chain, classes = self.chain(X).levelled(), self._model.classes
        return [
            [([classes[k] for k in tags.tolist()], score - log_z) for tags, score in paths]
            for paths, log_z in zip(chain.nbest(n), chain.log_partition().tolist(), strict=True)
        ]

    def score(self, X: Iterable[Any], y: Iterable[Any], sample_weight: Any = None) -> float:
        """The share of items labelled correctly."""
        right, lengths = [], []
        for n, (found, labels) in enumerate(pairs_of(self.predict(X), y)):
            labels = [x.decode() if isinstance(x, bytes) else x for x in labels]
            if len(found) != len(labels):
                raise ValueError(f"X[{n}] has {len(found)} items, but {len(labels)} labels")
            right.append(sum(a == b for a, b in zip(found, labels, strict=True)))
            lengths.append(len(found))
        weights = sentence_weights(sample_weight, len(lengths))
        if not weights @ lengths:
            raise ValueError("there are no items, or none with a weight above 0")
        return float(weights @ right / (weights @ lengths))

    def __sklearn_is_fitted__(self) -> bool:
        return self._found is not None

    @property
    def _found(self) -> Fitted | None:
        """What was fitted or else, if there is one, the model at `model_filename`."""
        own = vars(self)
        path = None if "_fitted" in own else own["model_filename"]
        if path and Path(path).is_file() and (content := Path(path).read_bytes()):
            self._fitted = Fitted.of(modelfile.read(content))
        return own.get("_fitted")

    @property
    def _model(self) -> Fitted:
        if (found := self._found) is None:
            checked_trainer(vars(self))
            raise NotFittedError("this CRF is not fitted yet; call fit first")
        return found

    # As in sklearn-crfsuite, each of these is None until the model is fitted.

    @property
    def classes_(self) -> list[Any] | None:
        """The labels, in order of first appearance."""
        return list(self._model.classes) if self._found else None

    @property
    def attributes_(self) -> list[str] | None:
        """The features that have a weight other than 0."""
        return list(self._model.columns) if self._found else None

    @property
    def num_attributes_(self) -> int | None:
        return len(self._model.columns) if self._found else None

    @property
    def size_(self) -> int | None:
        """The model's bytes as a CRFsuite file."""
        return self._model.size if self._found else None

    @property
    def tagger_(self) -> Tagger | None:
        return self._model.tagger if self._found else None

    @property
    def state_features_(self) -> dict[tuple[str, Any], float] | None:
        """{(feature, label): weight}, without the zeros."""
        return self._model.state_features if self._found else None

    @property
    def transition_features_(self) -> dict[tuple[Any, Any], float] | None:
        """{(from label, to label): weight}, without the zeros."""
        return self._model.transitions if self._found else None


def _array_of(lists: list[list[Any]]) -> Array:
    return np.fromiter(lists, object, len(lists))
