"""`Tagger`, as in python-crfsuite."""

import math
import operator
import os
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from chaintag._support.arrays import Floats
from chaintag._support.files import FilePath
from chaintag.chain import Chain
from chaintag.crfsuite import modelfile
from chaintag.crfsuite.model import Model
from chaintag.storage.record import ModelFileError

_DECIMALS = 6  # of a weight in CRFsuite's dump


class _Sequence(threading.local):
    """Each thread has its own current one."""

    chain: Chain | None = None
    marginals: Floats | None = None


class _Opened:
    def __init__(self, model: Model, content: bytes | None) -> None:
        self.model, self.current, self._content = model, _Sequence(), content
        self.numbers = {label: n for n, label in enumerate(model.labels)}

    def number_of(self, label: Any) -> int:
        number = self.numbers.get(label.decode() if isinstance(label, bytes) else label)
        if number is None:
            raise RuntimeError(f"the model has no label {label!r}")
        return number

    def chain(self) -> Chain:
        return self.current.chain or self.model.chain_of_one([])

    @cached_property
    def header(self) -> dict[str, str]:
        content = self._content or modelfile.write(self.model)
        fields = modelfile.read_header(content)._asdict()
        shown = {x: f"0x{y:X}" if x.startswith("off") else str(y) for x, y in fields.items()}
        return {"magic": "lCRF", "size": str(len(content)), "type": "FOMC"} | shown


class Tagger:
    """Labels sequences with a CRFsuite model. Threads can share one."""

    _opened: _Opened | None = None

    @classmethod
    def of(cls, model: Model) -> "Tagger":
        tagger = cls()
        tagger._opened = _Opened(model, None)
        return tagger

    def open(self, name: FilePath) -> "closing[Tagger]":
        """The result may be used in a `with`, which closes the tagger."""
        try:
            return self.open_inmemory(Path(os.fsdecode(name)).read_bytes())
        except ModelFileError as error:
            raise ModelFileError(f"{os.fsdecode(name)}: {error}") from None

    def open_inmemory(self, value: bytes) -> "closing[Tagger]":
        content = bytes(memoryview(value))
        self._opened = _Opened(modelfile.read(content), content)
        return closing(self)

    def close(self) -> None:
        self._opened = None

    def labels(self) -> list[str]:
        return list(self._open().model.labels)

    def set(self, xseq: Iterable[Any]) -> None:
        """Choose the sequence for `tag`, `marginal` and `probability` in this thread."""
        opened = self._open()
        opened.current.chain, opened.current.marginals = opened.model.chain_of_one(xseq), None

    def tag(self, xseq: Iterable[Any] | None = None) -> list[str]:
        """The best labels for this sequence, which becomes the current one, or else for that."""
        if xseq is not None:
            self.set(xseq)
        opened = self._open()
        labels = opened.model.labels
        return [labels[n] for n in opened.chain().viterbi()[0].tolist()]

    def chain(self) -> Chain:
        """The distribution over the current sequence's labellings."""
        return self._open().chain()

    def probability(self, yseq: Iterable[str]) -> float:
        opened = self._open()
        chain, tags = opened.chain(), np.array(list(map(opened.number_of, yseq)), np.int64)
        if len(tags) != (n_items := len(chain.emissions)):
            raise ValueError(f"the sequence has {n_items} items, but {len(tags)} labels")
        return math.exp(chain.log_likelihood(tags)[0])

    def marginal(self, y: str, pos: int) -> float:
        opened = self._open()
        if (marginals := opened.current.marginals) is None:
            marginals = opened.current.marginals = opened.chain().marginals()
        if not 0 <= operator.index(pos) < len(marginals):
            raise ValueError(f"position {pos} is outside the sequence of {len(marginals)} items")
        return float(marginals[pos, opened.number_of(y)])

    def info(self) -> SimpleNamespace:
        """With `header`, `labels`, `attributes`, `transitions` and `state_features`."""
        if self._opened is None:
            raise RuntimeError("the tagger is closed")
        model = self._opened.model
        return SimpleNamespace(
            header=self._opened.header.copy(),
            labels={name: str(n) for n, name in enumerate(model.labels)},
            attributes={name: str(n) for n, name in enumerate(model.attributes)},
            transitions={x: round(y, _DECIMALS) for x, y in model.transitions().items()},
            state_features={x: round(y, _DECIMALS) for x, y in model.state_features().items()},
        )

    def dump(self, filename: FilePath | None = None) -> None:
        """Write the model as text, to that file or else to standard output."""
        text = "".join(_as_text(self.info()))
        if filename is None:
            sys.stdout.write(text)
        else:
            Path(os.fsdecode(filename)).write_bytes(text.encode(errors="surrogateescape"))

    def _open(self) -> _Opened:
        if (opened := self._opened) is None:
            raise ValueError("the tagger is not opened")
        return opened


def _as_text(info: SimpleNamespace) -> Iterator[str]:
    sections = {
        "FILEHEADER": (f"{name}: {value}" for name, value in info.header.items()),
        "LABELS": (f"{n:>5}: {name}" for name, n in info.labels.items()),
        "ATTRIBUTES": (f"{n:>5}: {name}" for name, n in info.attributes.items()),
        "TRANSITIONS": (f"(1) {x} --> {y}: {z:f}" for (x, y), z in info.transitions.items()),
        "STATE_FEATURES": (f"(0) {x} --> {y}: {z:f}" for (x, y), z in info.state_features.items()),
    }
    for name, lines in sections.items():
        yield f"{name} = {{\n" + "".join(f"  {line}\n" for line in lines) + "}\n\n"
