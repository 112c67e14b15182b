"""The folder that keeps finished and unfinished work, so that pretraining can be resumed."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

_DIGITS = 16


class Checkpoint(NamedTuple):
    """A file's name holds a hash of all that went into it, so stale work is never taken up."""

    folder: Path
    name: str = ""
    digest: str = ""

    def then(self, name: str, *inputs: Any) -> "Checkpoint":
        """For a step that builds on this one. Its inputs are arrays or plain values."""
        digest = hashlib.sha256(self.digest.encode())
        for value in inputs:
            is_array = isinstance(value, np.ndarray)
            digest.update(value.tobytes() if is_array else json.dumps(value).encode())
        return Checkpoint(self.folder, name, digest.hexdigest())

    def path(self, suffix: str) -> Path:
        return self.folder / f"{self.name}-{self.digest[:_DIGITS]}{suffix}"


def discard(folder: Path) -> None:
    """Anything else that someone has put there stays."""
    for pattern in f"*-{'[0-9a-f]' * _DIGITS}.*", ".chaintag-*.tmp":
        for path in folder.glob(pattern):
            path.unlink()
    with suppress(OSError):
        folder.rmdir()
