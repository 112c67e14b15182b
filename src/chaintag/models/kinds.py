"""The kinds of model, with their options. The command's flags and the checks are made from these.

Listing them imports no model, as the neural ones need PyTorch.
"""

import os
from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

from chaintag._support.arguments import names_in, real_number, whole_number
from chaintag.models.base import Model

MAX_HIDDEN_SIZE = 2**14


class Check(NamedTuple):
    """What an option's value must be."""

    # From the option's name and a value to the value to use. It raises TypeError or ValueError.
    checked: Callable[[str, Any], Any]
    parse: Callable[[str], Any]  # the text after its flag
    metavar: str
    repeats: bool = False  # the value is a list, and the flag gives one item


class Option(NamedTuple):
    name: str
    default: Any  # None if the model chooses, or does without
    check: Check
    help: str

    @property
    def flag(self) -> str:
        name = self.name.removesuffix("s") if self.check.repeats else self.name
        return "--" + name.replace("_", "-")


class Kind(NamedTuple):
    name: str
    path: str  # of its class, under `models`
    options: tuple[Option, ...]
    inputs: tuple[str, ...] = ()  # those that it can use, of all that the CRF lists
    # From so many words on, or with a dev corpus, its `fit` finds its own temperatures. Otherwise
    # cross-validation finds them first, on at most `calibration_folds` folds.
    calibrates_itself_from: int | None = None
    calibration_folds: int = 5

    def model_class(self) -> type[Model]:
        module, _, name = self.path.rpartition(".")
        found: type[Model] = getattr(import_module(f"{__package__}.{module}"), name)
        return found

    def defaults(self) -> dict[str, Any]:
        return {option.name: option.default for option in self.options}

    def checked(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The options that the caller chose, as `fit` takes them. None stands for the default."""
        checks = {option.name: option.check.checked for option in self.options}
        if unknown := given.keys() - checks.keys():
            names = ", ".join(f"`{name}=`" for name in checks)
            raise TypeError(f"kind {self.name!r} has no option `{min(unknown)}=`; it has {names}")
        return {name: checks[name](name, x) for name, x in given.items() if x is not None}

    def fit(self, *data: Any, **options: Any) -> list[Model]:
        """Its class's `fit`, with the defaults of the other options."""
        return list(self.model_class().fit(*data, **self.defaults() | options))


def _count(most: int = 2**62) -> Check:
    return Check(partial(whole_number, least=1, most=most), int, "N")


def _positive(below: float) -> Check:
    return Check(partial(real_number, positive=True, below=below), float, "X")


def _path(name: str, value: Any) -> Any:
    if not isinstance(value, str | os.PathLike):
        raise TypeError(f"{name} must be a string or a path, not {value!r:.60}")
    return value


def _word_encoder(name: str, value: Any) -> Any:
    from chaintag.encoder import WordEncoder

    if value is False or value == "none":
        return False
    return WordEncoder.named(value if isinstance(value, WordEncoder) else _path(name, value))


_SHARE = Check(partial(real_number, below=1), float, "P")
_TEXTS = Check(partial(names_in, distinct=False), str, "TEXT", repeats=True)

_EPOCHS = Option("epochs", None, _count(), "Passes over the corpus.")
_RATE = Option("learning_rate", None, _positive(1), "The optimizer's step size.")
_DROPOUT = Option("dropout", None, _SHARE, "The share of inputs hidden in training.")
_BATCH = Option("batch_words", None, _count(), "Words in a batch.")
_VECTORS = Option("vectors", None, Check(_path, str, "FILE"), "Word vectors in a text file.")
_ENCODER = Option(
    "encoder",
    None,
    Check(_path, str, "NAME"),
    "For a CRF: en, a file from pretrain, or none. For a transformer: a hub name or a folder.",
)
# Only PyTorch can check a device, so `fit` does.
_DEVICE = Option("device", "cpu", Check(lambda _, x: x, str, "NAME"), "Where to train, as cuda.")

_KINDS = (
    Kind(
        "crf",
        "crf.model.Crf",
        (
            _EPOCHS._replace(default=10),
            _RATE._replace(default=0.11, check=_positive(10)),
            _DROPOUT,
            Option("templates", None, _TEXTS, "One more feature template; repeatable."),
            _VECTORS,
            _ENCODER._replace(check=Check(_word_encoder, str, "NAME")),
        ),
        inputs=("features", "gazetteers", "untagged", "base", "encoder"),
        calibrates_itself_from=20_000,
    ),
    Kind(
        "hmm",
        "hmm.Hmm",
        (Option("smoothing", 1.0, _positive(1e6), "Scales how far counts are smoothed."),),
        inputs=("base",),
    ),
    Kind(
        "bilstm-crf",
        "neural.bilstm.model.BiLstmCrf",
        (
            _EPOCHS,
            _RATE._replace(default=0.005),
            _DROPOUT._replace(default=0.35),
            _BATCH._replace(default=512),
            Option("hidden_size", 128, _count(most=MAX_HIDDEN_SIZE), "Units in each direction."),
            _VECTORS,
            _DEVICE,
        ),
        calibrates_itself_from=10_000,
        calibration_folds=2,
    ),
    Kind(
        "transformer",
        "neural.transformer.model.TransformerCrf",
        (
            _ENCODER,
            _EPOCHS,
            _RATE._replace(default=1e-4),
            _BATCH._replace(default=400),
            _DEVICE,
        ),
        calibrates_itself_from=10_000,
        calibration_folds=2,
    ),
)
KINDS = {kind.name: kind for kind in _KINDS}


def kind_named(name: str) -> Kind:
    if not isinstance(name, str) or name not in KINDS:
        raise ValueError(f"kind must be one of {', '.join(KINDS)}, not {name!r}")
    return KINDS[name]


def model_class(kind: str) -> type[Model]:
    return kind_named(kind).model_class()


def options_by_name() -> dict[str, dict[str, Option]]:
    """Each option as each kind that has it declares it. Only defaults and limits differ."""
    found: dict[str, dict[str, Option]] = {}
    for kind in KINDS.values():
        for option in kind.options:
            found.setdefault(option.name, {})[kind.name] = option
    return found
