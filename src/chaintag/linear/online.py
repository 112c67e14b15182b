"""CRFsuite's trainers that update after each sentence. Each epoch takes them in a new order."""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from chaintag._support.arrays import Floats, Integers
from chaintag._support.progress import Progress, silent
from chaintag.linear._algebra import dot
from chaintag.linear._online import Corrections, Gradients, Rule
from chaintag.linear.examples import Examples
from chaintag.linear.placed import PlacedFeatures
from chaintag.linear.support import LAST_ITERATION, Iteration, Support, SupportedTrainer
from chaintag.linear.trainer import Fit
from chaintag.linear.weights import Weights

_SEED = 0


class _Parameters:
    """As the kernels change them. Only a feature with a weight for every tag has a dense row."""

    def __init__(self, examples: Examples, support: Support) -> None:
        n_tags = examples.n_tags
        full = np.flatnonzero(support.counts == n_tags)
        weights = Weights(support.counts, support.tags, full, n_tags, np.float64)
        self._states, self._transitions = weights.values, np.zeros(n_tags**2)
        has_weight, self.size = support.transitions.ravel(), len(self._states) + n_tags**2
        self._cells = weights.cells_of(support.counts, support.tags), np.flatnonzero(has_weight)
        features = PlacedFeatures(examples.features, weights)
        self.for_kernels = features, examples, self._transitions, has_weight

    def get(self) -> Floats:
        return np.append(self._states[self._cells[0]], self._transitions[self._cells[1]])

    def set(self, values: Floats) -> None:
        states, moves = self._cells
        self._states[states], self._transitions[moves] = np.split(values, [len(states)])

    def among(self, by_cell: Floats) -> Floats:
        return np.append(by_cell[self._cells[0]], by_cell[len(self._states) + self._cells[1]])


@dataclass(frozen=True)
class _Correcting(SupportedTrainer):
    max_iterations: int = 100
    epsilon: float = 0.0

    @abstractmethod
    def _kernel(self, parameters: _Parameters) -> tuple[Corrections, Floats | None]:
        """With the sums from which the mean weights follow, if those are to be the result."""

    def _has_converged(self, mean_loss: float) -> bool:
        return mean_loss < self.epsilon

    def fit(self, examples: Examples, progress: Progress = silent) -> Fit:
        support, random = self.support_of(examples), np.random.default_rng(_SEED)
        parameters, n_sentences = _Parameters(examples, support), len(examples.offsets) - 1
        parameters.set(weights := support.parameters_of(self.start))
        (kernel, sums), stopped = self._kernel(parameters), LAST_ITERATION
        for epoch in range(1, self.max_iterations + 1):
            loss, weights = kernel.run(random.permutation(n_sentences)), parameters.get()
            if sums is not None:
                weights -= parameters.among(sums) / kernel.step
            progress("Training", epoch, self.max_iterations)
            if self.watch:
                facts = {"feature_norm": math.sqrt(dot(weights, weights))}
                self.watch(
                    Iteration(epoch, loss, facts, partial(self.fit_at, weights, support, examples))
                )
            if self._has_converged(loss / n_sentences):
                stopped = "the mean loss fell below epsilon"
                break
        return self.fit_at(weights, support, examples, stopped)


@dataclass(frozen=True)
class Perceptron(_Correcting):
    """Averaged (Collins, 2002)."""

    def _kernel(self, parameters: _Parameters) -> tuple[Corrections, Floats | None]:
        sums = np.zeros(parameters.size)
        return Corrections(*parameters.for_kernels, Rule.PERCEPTRON, sums, 0, 0, 0), sums


@dataclass(frozen=True)
class PassiveAggressive(_Correcting):
    """Crammer and others, 2006. Type 1 bounds each step by `c`, and type 2 damps it."""

    pa_type: int = 1
    c: float = 1.0
    error_sensitive: bool = True
    averaging: bool = True

    def _kernel(self, parameters: _Parameters) -> tuple[Corrections, Floats | None]:
        sums, power = np.zeros(parameters.size), 0.5 * self.error_sensitive
        most, slack = self.c if self.pa_type == 1 else math.inf, (self.pa_type == 2) * 0.5 / self.c
        kernel = Corrections(
            *parameters.for_kernels, Rule.PASSIVE_AGGRESSIVE, sums, power, most, slack
        )
        return kernel, sums if self.averaging else None


@dataclass(frozen=True)
class Arow(_Correcting):
    """Adaptive regularisation of weights (Mejer and Crammer, 2010)."""

    variance: float = 1.0
    gamma: float = 1.0

    def _has_converged(self, mean_loss: float) -> bool:
        return mean_loss <= self.epsilon  # with no mean to take, further epochs change nothing

    def _kernel(self, parameters: _Parameters) -> tuple[Corrections, Floats | None]:
        variances = np.full(parameters.size, self.variance)
        return Corrections(
            *parameters.for_kernels, Rule.AROW, variances, 1, math.inf, self.gamma
        ), None


@dataclass(frozen=True)
class Sgd(SupportedTrainer):
    """Minimises -log-likelihood + c2 |w|^2, and keeps the weights of its best epoch."""

    c2: float = 1.0
    max_iterations: int = 1000
    period: int = 10
    delta: float = 1e-6
    calibration_eta: float = 0.1
    calibration_rate: float = 2.0
    calibration_samples: int = 1000
    calibration_candidates: int = 10
    calibration_max_trials: int = 20

    def fit(self, examples: Examples, progress: Progress = silent) -> Fit:
        support, random = self.support_of(examples), np.random.default_rng(_SEED)
        parameters, n_sentences = _Parameters(examples, support), len(examples.offsets) - 1
        kernel, decay = Gradients(*parameters.for_kernels), max(2 * self.c2 / n_sentences, 1e-12)

        def epoch(order: Integers, time: float) -> tuple[float, Floats]:
            loss, weights = kernel.run(order, decay, time), parameters.get()
            loss += decay / 2 * len(order) * dot(weights, weights)
            return loss if math.isfinite(loss) else math.inf, weights

        def trial(rate: float) -> float:
            parameters.set(best)
            return epoch(sample, 1 / (decay * rate))[0] if decay * rate < 1 else math.inf

        best, losses, stopped = support.parameters_of(self.start), [math.inf], LAST_ITERATION
        sample = random.permutation(n_sentences)[: self.calibration_samples]
        time = max(1 / (decay * self._first_rate(trial)), 2.0)
        parameters.set(best)
        for number in range(1, self.max_iterations + 1):
            loss, weights = epoch(random.permutation(n_sentences), time)
            if loss == math.inf:
                raise ValueError("l2sgd diverged; scale the features' values down, or use lbfgs")
            best, time = weights if loss < min(losses) else best, time + n_sentences
            losses.append(loss)
            progress("Training", number, self.max_iterations)
            if self.watch:
                facts = {
                    "feature_norm": math.sqrt(dot(weights, weights)),
                    "eta": 1 / (decay * (time - 1)),
                }
                self.watch(
                    Iteration(number, loss, facts, partial(self.fit_at, weights, support, examples))
                )
            if 0 < self.period < number and losses[-1 - self.period] - loss < self.delta * loss:
                stopped = "the loss fell by less than delta in a period"
                break
        return self.fit_at(best, support, examples, stopped)

    def _first_rate(self, loss_at: Callable[[float], float]) -> float:
        """The best on a sample, of rates that rise while they do good, and then of lower ones."""
        unlearnt, losses = loss_at(1e-15), dict[float, float]()
        for factor, rate in (
            (self.calibration_rate, self.calibration_eta),
            (1 / self.calibration_rate, self.calibration_eta / self.calibration_rate),
        ):
            n_good = 0
            while n_good < self.calibration_candidates and len(losses) < max(
                self.calibration_max_trials - 1, 1
            ):
                losses[rate] = loss_at(rate)
                if losses[rate] >= unlearnt and factor > 1:
                    break
                n_good, rate = n_good + (losses[rate] < unlearnt), rate * factor
        return min(losses, key=losses.__getitem__)
