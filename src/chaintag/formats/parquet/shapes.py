"""The one Arrow type that holds all of a column's JSON values."""

from collections import defaultdict
from itertools import chain
from typing import Any

import pyarrow as pa

_DEEPEST = 16
_MOST_FIELDS = 256  # an object with more uses its keys as data
_INTEGERS = (
    (pa.int64(), -(2**63), 2**63),
    (pa.uint64(), 0, 2**64),
    (pa.decimal128(38, 0), 1 - 10**38, 10**38),
)


class Shape:
    """What the values so far have been. Arrow's own inference sees only one batch."""

    def __init__(self, depth: int = 0) -> None:
        self._depth, self._kinds = depth, set[type]()
        self._least = self._most = 0
        self._parts = defaultdict[str | None, Shape](lambda: Shape(depth + 1))  # None for items

    def add(self, values: list[Any]) -> None:
        kinds = set(map(type, values))
        self._kinds |= kinds - {type(None)}
        if int in kinds:
            numbers = [self._least, self._most, *(x for x in values if type(x) is int)]
            self._least, self._most = min(numbers), max(numbers)
        if self._depth < _DEEPEST and self._kinds == {list}:
            self._parts[None].add(list(chain.from_iterable(filter(None, values))))
        elif self._depth < _DEEPEST and self._kinds == {dict}:
            objects = list(filter(None, values))
            for name in dict.fromkeys(chain.from_iterable(objects)):
                if len(self._parts) <= _MOST_FIELDS:
                    self._parts[name].add([x.get(name) for x in objects])

    def type(self) -> pa.DataType:
        """Values that share no other type are kept as Parquet's JSON."""
        kinds, parts = self._kinds, self._parts
        if kinds <= {str}:
            return pa.string()
        if kinds == {bool}:
            return pa.bool_()
        if kinds == {int}:
            fitting = (x for x, low, end in _INTEGERS if low <= self._least and self._most < end)
            return next(fitting, pa.json_())
        if kinds <= {int, float} and max(-self._least, self._most) <= 2**53:
            return pa.float64()
        if kinds == {list} and parts:
            return pa.list_(parts[None].type())
        if kinds == {dict} and 0 < len(parts) <= _MOST_FIELDS:
            return pa.struct([(name, shape.type()) for name, shape in parts.items()])
        return pa.json_()
