"""`Trainer`, as in python-crfsuite."""

import os
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from chaintag._support.arrays import Floats
from chaintag._support.files import FilePath, check_writable, replacing
from chaintag.crfsuite import modelfile
from chaintag.crfsuite.instances import Instances
from chaintag.crfsuite.log import TrainingLog, lines_of, scores_of
from chaintag.crfsuite.model import Model
from chaintag.crfsuite.settings import PARAMETERS, Settings
from chaintag.linear.support import Iteration


class CRFSuiteError(ValueError):
    """Training cannot be done."""


_APPENDING = threading.RLock()


class BaseTrainer:
    """Gathers sequences, and trains on them. A subclass may override `message`."""

    def __new__(cls, *_: Any, **__: Any) -> Any:
        """A subclass need not call `__init__`, as python-crfsuite's need not."""
        trainer = super().__new__(cls)
        BaseTrainer.__init__(trainer, verbose=False)
        return trainer

    def __init__(
        self,
        algorithm: str | None = None,
        params: Mapping[str, Any] | None = None,
        verbose: bool = True,
    ) -> None:
        self.settings, self.instances = Settings(algorithm or "lbfgs"), Instances()
        self.verbose, self.logparser = verbose, TrainingLog()
        self._event: Callable[[], object] | None = None  # for the end of the lines at hand
        if params:
            self.set_params(params)

    def append(self, xseq: Iterable[Any], yseq: Iterable[str], group: int = 0) -> None:
        """`group` lets `train` hold it out."""
        with _APPENDING:
            self.instances.add(xseq, yseq, group)

    def clear(self) -> None:
        self.instances = Instances()

    def select(self, algorithm: str, type: str = "crf1d") -> None:
        """lbfgs, l2sgd, ap, pa or arow. The parameters go back to their defaults."""
        if type != "crf1d":
            raise ValueError(f"type must be crf1d, not {type!r}")
        self.settings = Settings(algorithm)

    def params(self) -> list[str]:
        return list(self.settings.values)

    def get(self, name: str) -> Any:
        return self.settings.values[self.settings.known(name)]

    def get_params(self) -> dict[str, Any]:
        return dict(self.settings.values)

    def set(self, name: str, value: Any) -> None:
        self.settings.set(name, value)

    def set_params(self, params: Mapping[str, Any]) -> None:
        for name, value in params.items():
            self.set(name, value)

    def help(self, name: str) -> str:
        return PARAMETERS[self.settings.known(name)].help

    def message(self, message: str) -> None:
        """Takes each line of the log."""
        if self.verbose:
            print(message, end="")

    def train(self, model: FilePath, holdout: int = -1) -> None:
        """Save to `model`, unless that is "". The group `holdout` is scored after each pass."""
        if path := os.fsdecode(model):
            check_writable(path)
        trained, started = self.fitted(holdout), time.perf_counter()
        if path:
            with replacing(path) as file:
                file.write(modelfile.write(trained))
        self.logparser.storing_seconds = time.perf_counter() - started
        sizes = f"Number of active attributes: {len(trained.attributes)}"
        self._say("on_end", ["Storing the model", sizes, ""])

    def fitted(
        self, holdout: int = -1, weights: Floats | None = None, threads: int | None = None
    ) -> Model:
        """The model that `train` saves. `weights` has one for each sequence."""
        labels, n_learnt, examples, held = self.instances.split(holdout, weights)
        if not examples.weights_of(examples.offsets[:-1]).any():
            raise CRFSuiteError("there are no items to learn from, or none with a weight above 0")
        log = self.logparser = TrainingLog()
        clock = [time.perf_counter()]

        def lap() -> float:
            clock.append(time.perf_counter())
            return clock[-1] - clock[-2]

        def on_support(size: int) -> None:
            log.featgen_num_features, log.featgen_seconds = size, lap()
            self._say("on_featgen_progress", ["type: CRF1d"], 100)
            self._say("on_featgen_end", [f"Number of features: {size}", ""])
            values = (f"{name}: {value}" for name, value in self.settings.values.items())
            self._say("on_prepared", [f"Training by {self.settings.algorithm}", *values, ""])

        def watch(step: Iteration) -> None:
            entry = {"num": step.number, "scores": {}, "loss": step.loss, **step.facts}
            entry |= {"time": lap(), **(scores_of(step.fit(), held, labels) if held else {})}
            log.iterations.append(entry)
            self._say("on_iteration", lines_of(entry), entry)

        self._say("on_start", ["Feature generation"])
        more = {"threads": threads, "start": self.instances.start(n_learnt)}
        fit = self.settings.trainer(more | {"watch": watch, "on_support": on_support}).fit(examples)
        log.stopped, log.training_seconds = fit.stopped, time.perf_counter() - clock[0]
        seconds = f"Total seconds required for training: {log.training_seconds:.3f}"
        self._say("on_optimization_end", [f"Training stopped, as {fit.stopped}", seconds, ""])
        if n_learnt > 1 and not (len(fit.table.tags) or fit.moves.transitions.any()):
            warnings.warn(
                "no weight is left, so the model gives every item its first label; lower c1 or "
                "the least frequency, or check the features",
                stacklevel=3,
            )
        return Model.of(labels[:n_learnt], list(self.instances.names), fit)

    def _say(self, event: str, lines: Iterable[str], *more: Any) -> None:
        ended = [line + "\n" for line in lines]
        self.logparser.log += ended
        for number, line in enumerate(ended, 1):
            hook = getattr(self, event, None) if number == len(ended) else None
            self._event = hook and partial(hook, "".join(ended), *more)
            self.message(line)
        self._event = None


class Trainer(BaseTrainer):
    """If `verbose`, each part of the log goes to an `on_` method, which a subclass may override."""

    def message(self, message: str) -> None:
        if self.verbose and self._event is not None:
            self._event()

    def on_start(self, log: str) -> None:
        print(log, end="")

    on_featgen_end = on_prepared = on_prepare_error = on_optimization_end = on_end = on_start

    def on_featgen_progress(self, log: str, percent: int) -> None:
        print(log, end="")

    def on_iteration(self, log: str, info: dict[str, Any]) -> None:
        print(log, end="", flush=True)
