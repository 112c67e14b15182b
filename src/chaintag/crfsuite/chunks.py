"""Checked access to a CRFsuite file, whose chunks each start with four letters and their size."""

import numpy as np

from chaintag._support.arrays import Array, Integers
from chaintag.storage.record import ModelFileError

WORD = np.dtype("<u4")


def require(is_sound: object, fault: str) -> None:
    if not is_sound:
        raise ModelFileError(f"damaged CRFsuite model: {fault}")


def words(*values: object) -> bytes:
    joined = np.concatenate([np.ravel(np.asarray(x, np.int64)) for x in values])
    if joined.max(initial=0) >= 2**32:
        raise ValueError("the model is too large for a CRFsuite file, which holds up to 4 GiB")
    return joined.astype(WORD).tobytes()


class Chunk:
    """Offsets count from its own start."""

    def __init__(self, content: bytes, start: int, name: bytes) -> None:
        self.name, size = name.decode(), int.from_bytes(content[start + 4 : start + 8], "little")
        require(content[start : start + 4] == name, f"{self.name} is not where it should be")
        require(12 <= size <= len(content) - start, f"{self.name} runs past the end of the file")
        self.content = content[start : start + size]

    def array(self, offset: int, count: int, dtype: np.dtype = WORD) -> Array:
        fits = 0 <= offset <= len(self.content) - count * dtype.itemsize
        require(fits, f"a part of {self.name} lies outside it")
        return np.frombuffer(self.content, dtype, count, offset)

    def words_at(self, offsets: Integers) -> Integers:
        """They need not be aligned."""
        fits = offsets.min(initial=0) >= 0 and offsets.max(initial=0) <= len(self.content) - 4
        require(fits, f"an offset in {self.name} points outside it")
        everywhere = np.ndarray(len(self.content) - 3, WORD, self.content, strides=(1,))
        return np.asarray(everywhere[offsets], np.int64)
