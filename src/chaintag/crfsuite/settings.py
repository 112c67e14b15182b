"""The five algorithms and their parameters, by CRFsuite's names."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, NamedTuple

from chaintag._support.arguments import real_number, whole_number
from chaintag.linear.lbfgs import Lbfgs
from chaintag.linear.online import Arow, PassiveAggressive, Perceptron, Sgd
from chaintag.linear.support import SupportedTrainer

ALGORITHMS: dict[str, type[SupportedTrainer]] = {
    "lbfgs": Lbfgs,
    "l2sgd": Sgd,
    "ap": Perceptron,
    "pa": PassiveAggressive,
    "arow": Arow,
}
_LONG_NAMES = {"averaged-perceptron": "ap", "passive-aggressive": "pa"}
_LINE_SEARCHES = ("MoreThuente", "Backtracking", "StrongBacktracking")
_NO_LIMIT = 2**31 - 1


class Parameter(NamedTuple):
    field: str  # of a trainer, and the estimator's name for it
    help: str
    above: float | None = None  # if it must be more than this, and not merely 0 or more


PARAMETERS = {
    "feature.minfreq": Parameter("min_freq", "The least count of a pair that gets a weight."),
    "feature.possible_states": Parameter(
        "all_possible_states", "Give each attribute a weight for every label."
    ),
    "feature.possible_transitions": Parameter(
        "all_possible_transitions", "Give every pair of labels a weight."
    ),
    "c1": Parameter("c1", "The factor of the L1 penalty."),
    "c2": Parameter("c2", "The factor of the L2 penalty."),
    "type": Parameter("pa_type", "0 for plain steps, 1 to bound them by c, 2 to damp them."),
    "c": Parameter("c", "How far one mistake may move the weights.", 0),
    "error_sensitive": Parameter("error_sensitive", "Ask for a wider margin after more mistakes."),
    "averaging": Parameter("averaging", "Keep the mean of the weights over all steps."),
    "variance": Parameter("variance", "The first variance of every weight.", 0),
    "gamma": Parameter("gamma", "How much keeping the weights counts against the loss.", 0),
    "max_iterations": Parameter("max_iterations", "The most passes over the data."),
    "num_memories": Parameter("num_memories", "The steps that estimate the curvature.", 0),
    "epsilon": Parameter("epsilon", "Stop once the gradient, or else the mean loss, is so small."),
    "period": Parameter("period", "The passes over which delta is measured."),
    "delta": Parameter("delta", "Stop once the loss falls by less than this share."),
    "linesearch": Parameter("linesearch", "Has no effect: the search always backtracks."),
    "max_linesearch": Parameter("max_linesearch", "The most trials for one step.", 0),
    "calibration.eta": Parameter("calibration_eta", "The first learning rate to try.", 0),
    "calibration.rate": Parameter("calibration_rate", "The factor between rates to try.", 1),
    "calibration.samples": Parameter("calibration_samples", "The sequences to try them on.", 0),
    "calibration.candidates": Parameter("calibration_candidates", "The good rates to find.", 0),
    "calibration.max_trials": Parameter("calibration_max_trials", "The most rates to try.", 0),
}


class Settings:
    def __init__(self, algorithm: str) -> None:
        name = _LONG_NAMES.get(str(algorithm).lower(), str(algorithm).lower())
        if name not in ALGORITHMS:
            raise ValueError(f"algorithm must be one of {', '.join(ALGORITHMS)}, not {algorithm!r}")
        self.algorithm, defaults = name, {x.name: x.default for x in fields(ALGORITHMS[name])}
        if name == "lbfgs":
            defaults |= {"linesearch": _LINE_SEARCHES[0], "max_iterations": _NO_LIMIT}
        self.values: dict[str, Any] = {
            x: defaults[y.field] for x, y in PARAMETERS.items() if y.field in defaults
        }

    def known(self, name: str, shown: str | None = None) -> str:
        if name not in self.values:
            raise ValueError(f"{self.algorithm} has no parameter {shown or name}")
        return name

    def set(self, name: str, value: Any, shown: str | None = None) -> None:
        """`shown` is its name in messages. A number may come as a string, as in CRFsuite."""
        kind, shown = type(self.values[self.known(name, shown)]), shown or name
        if kind is str:
            if value not in _LINE_SEARCHES:
                raise ValueError(f"{shown} must be one of {', '.join(_LINE_SEARCHES)}")
            self.values[name] = str(value)
            return
        try:
            number = real_number(shown, float(value))
        except (TypeError, ValueError):
            raise ValueError(f"{shown} must be a number, 0 or more, not {value!r:.40}") from None
        if (above := PARAMETERS[name].above) is not None and number <= above:
            raise ValueError(f"{shown} must be above {above}, not {value}")
        if kind is int:
            most = 2 if name == "type" else 2**62
            whole_number(shown, int(number) if number.is_integer() else value, most=most)
        self.values[name] = kind(number)

    def trainer(self, more: Mapping[str, Any]) -> SupportedTrainer:
        own = {PARAMETERS[x].field: y for x, y in self.values.items() if x != "linesearch"}
        return ALGORITHMS[self.algorithm](**own, **more)
