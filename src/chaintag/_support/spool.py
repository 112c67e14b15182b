"""Items that must wait for the end of their stream, in flat memory."""

import pickle
from collections.abc import Iterator
from typing import IO, Any

_BATCH_SIZE = 2**19
_BATCHES_IN_MEMORY = 16  # so most files are never pickled


class Spool:
    """Add, then iterate once, and close. Past a few megabytes, they wait in a nameless file."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._earlier: list[list[Any] | None] = []  # None for one in the file
        self._batch: list[Any] = []
        self._size, self._may_copy = 0, True

    def __bool__(self) -> bool:
        return bool(self._batch or self._earlier)

    def add(self, item: object, size: int, may_copy: bool = True) -> None:
        """`size` is roughly its bytes."""
        self._batch.append(item)
        self._size += size
        self._may_copy &= may_copy
        if self._size > _BATCH_SIZE:
            is_spilled = self._may_copy and len(self._earlier) >= _BATCHES_IN_MEMORY
            self._earlier.append(None if is_spilled and self._wrote_batch() else self._batch)
            self._batch, self._size, self._may_copy = [], 0, True

    def _wrote_batch(self) -> bool:
        import tempfile  # slow to import, and only long streams come here

        try:
            data = pickle.dumps(self._batch, pickle.HIGHEST_PROTOCOL)
        except (pickle.PicklingError, AttributeError, TypeError, RecursionError):
            return False  # a caller's record may hold anything
        self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
        self._file.write(data)
        return True

    def __iter__(self) -> Iterator[Any]:
        if self._file is not None:
            self._file.seek(0)
        for batch in self._earlier:
            yield from pickle.load(self._file) if self._file and batch is None else batch or ()
        yield from self._batch

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
