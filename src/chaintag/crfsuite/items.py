"""`ItemSequence`: the features of one sequence, by their full names."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from chaintag.features.items import Encoder, Names, Pairs


class ItemSequence:
    """An item is a list of names, or a dict of numbers, strings, lists, sets and more dicts."""

    def __init__(self, pyseq: Iterable[Any]) -> None:
        encoder = Encoder(known := Names(), True)
        encoder.add(pyseq)
        (starts, numbers, values), names = encoder.features()[:3], list(known)
        weights = [1.0] * len(numbers) if values is None else values.tolist()
        pairs = list(zip(map(names.__getitem__, numbers.tolist()), weights, strict=True))
        self._items = [Pairs(pairs[first:end]) for first, end in pairwise(starts.tolist())]

    def items(self) -> list[dict[str, float]]:
        return list(map(dict, self._items))

    def as_pairs(self) -> list[Pairs]:
        """For the encoder. Unlike `items`, it keeps a name that comes twice."""
        return self._items

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return f"<ItemSequence of size {len(self)}>"
