"""Reading, checking and unpacking the blocks of a model file."""

import hashlib
import threading
import zlib
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from chaintag._support.arrays import Array
from chaintag._support.threads import default_threads
from chaintag.storage.record import ModelFileError

CUT_SHORT = "damaged or cut short: its size or checksum does not match"
_WORTH_A_THREAD = 2**20  # bytes


class Block(NamedTuple):
    start: int
    stored: int  # less than `size` if it is compressed
    size: int
    checksum: str


class Unpacker:
    """A thread works back from the last block that is `expected`, until it meets the caller.

    It is not one of the pool's, which takes longer to import than the thread saves.
    """

    def __init__(self, file: Any, expected: list[Block]) -> None:
        self._file, self._reading = file, threading.Lock()
        self._unclaimed, self._ready = dict.fromkeys(expected), dict[Block, Array]()
        self._thread = threading.Thread(target=self._work)

    def __enter__(self) -> "Unpacker":
        if sum(x.size for x in self._unclaimed) > _WORTH_A_THREAD and default_threads() > 1:
            with suppress(RuntimeError):  # no thread can be had
                self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._unclaimed.clear()
        self._wait()

    def content(self, block: Block) -> Array:
        if self._unclaimed.pop(block, True):  # the thread took it, and has none left after it
            self._wait()
        return self._ready.pop(block) if block in self._ready else self._unpacked(block)

    def _wait(self) -> None:
        if self._thread.is_alive():
            self._thread.join()

    def _work(self) -> None:
        with suppress(Exception):  # none is left, or the caller will meet the same error
            while True:
                block = self._unclaimed.popitem()[0]
                self._ready[block] = self._unpacked(block)

    def _unpacked(self, block: Block) -> Array:
        stored: Any = np.empty(block.stored, np.uint8)
        with self._reading:
            self._file.seek(block.start)
            n_read = self._file.readinto(stored)
        if n_read != block.stored or hashlib.sha256(stored).hexdigest() != block.checksum:
            raise ModelFileError(CUT_SHORT)
        if block.stored == block.size:
            return np.asarray(stored)
        content = zlib.decompressobj().decompress(stored, block.size + 1)
        if len(content) != block.size:
            raise ValueError("a block does not unpack to its size")
        return np.frombuffer(content, np.uint8).copy()
