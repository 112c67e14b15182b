"""The one model file format: a tree of JSON values and arrays, compressed and checksummed.

docs/formats.md gives the layout.
"""

import hashlib
import json
import math
import struct
import zlib
from collections.abc import Mapping
from typing import Any, BinaryIO, TypeVar

import numpy as np

from chaintag.arrays import Array, Floats
from chaintag.limits import MAX_MODEL_BYTES

Value = TypeVar("Value")

VERSION = 1
_MAGIC = b"\x89chaintag\r\n\x1a"
_HEADER = struct.Struct(f"<{len(_MAGIC)}sIQQ")  # magic, version, bytes of JSON, bytes unpacked
_CHECKSUM_BYTES = 32
_ARRAY_TYPES = ("<f2", "<f4", "<i4", "<u2", "<u8")
_LARGEST_VALUE = 1e12  # so that no sum of a model's numbers overflows


class ModelFileError(ValueError):
    """The file is not a model, is damaged, or is too new."""


class Record:
    """Part of a model file. Every value is checked as it is taken out."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self.fields = fields

    def value(self, name: str, kind: type[Value]) -> Value:
        value = self.fields.get(name)
        if not isinstance(value, kind):
            raise ValueError(f"{name!r} is missing or of the wrong type")
        return value

    def optional(self, name: str, kind: type[Value]) -> Value | None:
        return None if self.fields.get(name) is None else self.value(name, kind)

    def part(self, name: str) -> "Record":
        return Record(self.value(name, dict))

    def strings(self, name: str) -> list[str]:
        values = self.value(name, list)
        if not set(map(type, values)) <= {str}:
            raise ValueError(f"{name!r} must hold strings")
        return values

    def array(self, name: str, dtype: type, *shape: int | None) -> Array:
        """`None` in the shape allows any size."""
        array = self.value(name, np.ndarray)
        sizes = zip(shape, array.shape, strict=False)
        fits = array.ndim == len(shape) and all(want in (None, size) for want, size in sizes)
        if not fits or not np.issubdtype(array.dtype, dtype):
            raise ValueError(f"{name!r} has the wrong type or shape")
        return array

    def finite(self, name: str, *shape: int | None) -> Floats:
        array = self.array(name, np.floating, *shape)
        if not float(np.abs(array.astype(np.float32, copy=False)).max(initial=0)) <= _LARGEST_VALUE:
            raise ValueError(f"{name!r} holds numbers that are not finite, or far too large")
        return array


def pack(fields: Mapping[str, Any], compression: int = 6) -> bytes:
    arrays: list[bytes] = []

    def place(array: Array) -> dict[str, Any]:
        little = array.astype(array.dtype.newbyteorder("<"), copy=False)
        arrays.append(little.tobytes())
        return {"$array": little.dtype.str, "shape": array.shape}

    tree = json.dumps(fields, default=place, separators=(",", ":"), allow_nan=False).encode()
    size = len(tree) + sum(map(len, arrays))
    if size > MAX_MODEL_BYTES:
        raise ValueError(f"the model takes {size:,} bytes; the limit is {MAX_MODEL_BYTES:,}")
    header = _HEADER.pack(_MAGIC, VERSION, len(tree), size)
    content = header + zlib.compress(b"".join([tree, *arrays]), compression)
    return content + hashlib.sha256(content).digest()


def unpack(file: BinaryIO) -> Record:
    header = file.read(_HEADER.size)
    if len(header) < _HEADER.size or not header.startswith(_MAGIC):
        raise ModelFileError("not a chaintag model file")
    _, version, tree_size, size = _HEADER.unpack(header)
    if version > VERSION:
        raise ModelFileError(
            f"model format {version} is newer than this chaintag reads ({VERSION}); "
            "upgrade chaintag, unless the file is damaged"
        )
    if size > MAX_MODEL_BYTES:
        raise ModelFileError(f"unpacks to {size:,} bytes; the limit is {MAX_MODEL_BYTES:,}")
    rest = file.read(size + size // 100 + 1024)  # no compressed form is longer
    packed, checksum = rest[:-_CHECKSUM_BYTES], rest[-_CHECKSUM_BYTES:]
    if hashlib.sha256(header + packed).digest() != checksum:
        raise ModelFileError("damaged or cut short: its checksum does not match")
    try:
        return Record(_parse(zlib.decompressobj().decompress(packed, size + 1), tree_size, size))
    except (zlib.error, ValueError, OverflowError, RecursionError) as error:
        raise ModelFileError(f"damaged: {error}") from None


def _parse(content: bytes, tree_size: int, size: int) -> dict[str, Any]:
    position = tree_size

    def take(fields: dict[str, Any]) -> Any:
        nonlocal position
        if "$array" not in fields:
            return fields
        dtype, shape = fields["$array"], Record(fields).value("shape", list)
        if dtype not in _ARRAY_TYPES or not all(type(n) is int and n >= 0 for n in shape):
            raise ValueError("an array has an unknown type or shape")
        array = np.frombuffer(content, dtype, math.prod(shape), position).reshape(shape)
        position += array.nbytes
        return array.astype(array.dtype.newbyteorder("="))

    tree = json.loads(content[:tree_size], object_hook=take)
    if not isinstance(tree, dict) or not position == size == len(content):
        raise ValueError("its parts do not add up to its size")
    return tree
