"""What a model file holds: trees of JSON values and arrays, which are checked as they are used."""

import json
import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from chaintag._support.arrays import Array, Floats

Value = TypeVar("Value")
Fields: TypeAlias = dict[str, Any]

_ARRAY_TYPES = ("|i1", "|u1", "<f2", "<f4", "<i4", "<u2", "<u8")
_LARGEST_VALUE = 1e12  # so that no sum of a model's numbers overflows
_EXPONENT = 0x7C00  # of a float16, which has all these bits only if it is not finite
_VALUES_AT_A_TIME = 2**18


class Contents(NamedTuple):
    shared: Fields  # by all the layers
    tokenizer: Fields | None  # what it has learnt
    layers: dict[str, Fields]
    encoder: Fields | None = None  # which a file may hold alone

    @property
    def needs_encoder(self) -> bool:
        """Whether any of its layers has weights for one."""
        models = (Record(x).optional("model", dict) or {} for x in self.layers.values())
        return any(x.get("dense") is not None for x in models)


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

    def parsed(self, name: str, parse: Callable[["Record"], Value]) -> Value | None:
        """None if the file has no such part."""
        return None if self.fields.get(name) is None else parse(self.part(name))

    def parts(self, name: str) -> list["Record"]:
        """Empty if the file has no such list."""
        return [Record({name: x}).part(name) for x in self.optional(name, list) or ()]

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
        flat = array.reshape(-1)
        if flat.dtype == np.float16 and not (flat.view(np.uint16) & _EXPONENT == _EXPONENT).any():
            return array  # by their bits, as NumPy is slow to widen them
        for first in range(0, len(flat), _VALUES_AT_A_TIME):
            sizes = np.abs(flat[first : first + _VALUES_AT_A_TIME], dtype=np.float32)
            if not sizes.max() <= _LARGEST_VALUE:
                raise ValueError(f"{name!r} holds numbers that are not finite, or far too large")
        return array


def encode_tree(fields: Fields) -> tuple[bytes, list[Array]]:
    """The JSON, and the bytes of each array that it stands in for, which are not copied."""
    arrays: list[Array] = []

    def stand_in(array: Array) -> Fields:
        little = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
        arrays.append(little.reshape(-1).view(np.uint8))
        return {"$array": little.dtype.str, "shape": array.shape}

    text = json.dumps(fields, default=stand_in, separators=(",", ":"), allow_nan=False)
    return text.encode(), arrays


def decode_tree(text: bytes, next_bytes: Callable[[int], Array]) -> Fields:
    """`next_bytes(n)` gives the n bytes of each array in turn."""

    def with_array(fields: Fields) -> Any:
        if "$array" not in fields:
            return fields
        name, shape = fields["$array"], Record(fields).value("shape", list)
        if name not in _ARRAY_TYPES or not all(type(n) is int and n >= 0 for n in shape):
            raise ValueError("an array has an unknown type or shape")
        dtype = np.dtype(name)
        array = next_bytes(math.prod(shape) * dtype.itemsize).view(dtype).reshape(shape)
        return array.astype(dtype.newbyteorder("="), copy=False)

    try:
        tree = json.loads(text, object_hook=with_array)
    except (OverflowError, RecursionError) as error:
        raise ValueError(error) from None
    if not isinstance(tree, dict):
        raise ValueError("a part is not an object")
    return tree
