"""Arrow's values as JSON has them, and back again without loss."""

import json
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple
from uuid import UUID

import pyarrow as pa

from chaintag.formats.common.json_values import line_of, value_of

_Change = Callable[[Any], Any] | None
_DIGITS = {"s": 0, "ms": 3, "us": 6, "ns": 9}


class Codec(NamedTuple):
    """Arrow casts between the two types, and the functions change each value that is not null."""

    type: pa.DataType
    storage: pa.DataType
    to_json: _Change = None
    from_json: _Change = None

    def values(self, array: pa.Array) -> list[Any]:
        return _each(self.to_json, array.cast(self.storage).to_pylist())

    def array(self, values: list[Any]) -> pa.Array:
        array = pa.array(_each(self.from_json, values), self.storage)
        array = array if self.storage == self.type else _with_inner_nulls(array)
        if pa.types.is_dictionary(self.type):
            array = array.cast(self.type.value_type).dictionary_encode()
        return array.cast(self.type)

    def holds(self, values: list[Any]) -> bool:
        """Arrow would take a string for a list, and drop a key that a struct lacks."""
        try:
            return line_of(self.values(self.array(values))) == line_of(values)
        except (pa.ArrowException, ValueError, TypeError, AttributeError, ArithmeticError):
            return False


def _with_inner_nulls(array: pa.Array) -> pa.Array:
    """Under a null struct Arrow leaves empty strings, which a cast would try to read as dates."""
    mask = array.is_null()
    if isinstance(array, pa.StructArray):
        parts = list(map(_with_inner_nulls, array.flatten()))
        return pa.StructArray.from_arrays(parts, fields=list(array.type), mask=mask)
    if isinstance(array, pa.MapArray):
        items = _with_inner_nulls(array.items)
        return pa.MapArray.from_arrays(array.offsets, array.keys, items, mask=mask)
    if isinstance(array, pa.LargeListArray):
        items = _with_inner_nulls(array.values)
        return pa.LargeListArray.from_arrays(array.offsets, items, mask=mask)
    return array


def features_of(schema: pa.Schema) -> Any:
    """Hugging Face's metadata, which names the numbers of each `ClassLabel`."""
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        return json.loads(schema.metadata[b"huggingface"])["info"]["features"]
    return None


def codecs_of(schema: pa.Schema) -> dict[str, Codec]:
    features = features_of(schema)
    return {x.name: codec_of(x.type, _part(features, x.name)) for x in schema}


def codec_of(kind: pa.DataType, feature: Any = None) -> Codec:
    types, made = pa.types, partial(Codec, kind)
    if types.is_integer(kind) and isinstance(names := _part(feature, "names"), list):
        return made(kind, *_of_classes(list(map(str, names))))
    if isinstance(kind, pa.JsonType):
        return made(kind.storage_type, value_of, lambda x: line_of(x)[:-1])
    if isinstance(kind, pa.UuidType):
        return made(kind.storage_type, lambda x: str(UUID(bytes=x)), lambda x: UUID(x).bytes)
    if isinstance(kind, pa.BaseExtensionType):
        return made(*codec_of(kind.storage_type)[1:])
    if types.is_dictionary(kind):
        return made(*codec_of(kind.value_type)[1:])
    if types.is_timestamp(kind) or types.is_date(kind):  # Python's have no nanoseconds
        return made(pa.string())
    if types.is_time(kind):
        whole, digits = pa.int32() if types.is_time32(kind) else pa.int64(), _DIGITS[kind.unit]
        return made(whole, partial(_as_clock, digits), partial(_from_clock, digits))
    if types.is_duration(kind):
        return made(pa.int64())
    if types.is_decimal(kind):
        return made(kind, lambda x: value_of(f"{x:f}"), lambda x: Decimal(repr(x)))
    if types.is_float16(kind) or types.is_float32(kind):  # 0.1, and not 0.10000000149
        return made(pa.string(), float, repr)
    if "binary" in str(kind) and not kind.num_fields:  # old writers keep strings so
        return made(kind, _as_string, lambda x: x.encode(errors="surrogateescape"))
    if types.is_map(kind):
        key, item = codec_of(kind.key_type), codec_of(kind.item_type)
        changes = (partial(_of_pairs, *x) for x in zip(key[2:], item[2:], strict=True))
        return made(pa.map_(key.storage, item.storage), *changes)
    if types.is_struct(kind):
        return _of_struct(kind, feature)
    if kind.num_fields == 1:  # a list of any sort
        inner = feature[0] if isinstance(feature, list) and feature else _part(feature, "feature")
        item = codec_of(kind.value_type, inner)
        storage = kind if item.storage == item.type else pa.large_list(item.storage)
        return made(storage, *(x and partial(_each, x) for x in item[2:]))
    return made(kind)


def _of_struct(kind: pa.StructType, feature: Any) -> Codec:
    def of_field(name: str) -> Any:
        """A `Sequence` of objects is stored as an object of lists."""
        return _part(feature, name) or [_part(_part(feature, "feature"), name)]

    own = {x.name: codec_of(x.type, of_field(x.name)) for x in kind}
    changes = [{name: x[n] for name, x in own.items() if x[n]} for n in (2, 3)]
    storage = pa.struct([(name, x.storage) for name, x in own.items()])
    return Codec(kind, storage, *(partial(_of_fields, x) if x else None for x in changes))


def _part(feature: Any, name: str) -> Any:
    return feature.get(name) if isinstance(feature, dict) else None


def _of_classes(names: list[str]) -> tuple[_Change, _Change]:
    """A number without a name, such as -1, stays a number."""
    by_number, by_name = dict(enumerate(names)), {x: n for n, x in enumerate(names)}
    return lambda x: by_number.get(x, x), lambda x: by_name.get(x, x)


def _one(change: _Change, value: Any) -> Any:
    return value if change is None or value is None else change(value)


def _each(change: _Change, values: list[Any]) -> list[Any]:
    return values if change is None else [None if x is None else change(x) for x in values]


def _of_pairs(of_key: _Change, of_item: _Change, pairs: list[Any]) -> list[Any]:
    return [(_one(of_key, key), _one(of_item, item)) for key, item in pairs]


def _of_fields(changes: dict[str, Any], fields: dict[str, Any]) -> dict[str, Any]:
    return {name: _one(changes.get(name), value) for name, value in fields.items()}


def _as_string(value: bytes) -> str:
    return value.decode(errors="surrogateescape")


def _as_clock(digits: int, ticks: int) -> str:
    seconds, rest = divmod(ticks, 10**digits)
    fraction = f".{rest:0{digits}}" if rest else ""
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{fraction}"


def _from_clock(digits: int, clock: str) -> int:
    hours, minutes, seconds = map(Decimal, clock.split(":"))
    return int((3600 * hours + 60 * minutes + seconds).scaleb(digits))
