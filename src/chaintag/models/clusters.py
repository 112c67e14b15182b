"""Word clusters as a CRF's attributes: a table from each word to its clusters."""

import numpy as np

from chaintag._support.arrays import Array, Integers
from chaintag.features.word_types import WordGroups
from chaintag.storage import Record
from chaintag.storage.record import Fields

Entries = tuple[Array, Integers]  # keys, and two classes in each value


class WordClusters:
    """A model's, by their source: "text" or "vectors"."""

    def __init__(self, sources: dict[str, Entries]) -> None:
        self.sources = sources
        self.table = (
            WordGroups(*map(np.concatenate, zip(*sources.values(), strict=True)))
            if sources
            else None
        )

    @classmethod
    def from_record(cls, shared: Record) -> "WordClusters":
        sources = {}
        for part in shared.parts("groups"):
            keys = part.array("keys", np.uint64, None)
            sources[part.value("source", str)] = keys, part.array("values", np.int32, len(keys))
        return cls(sources)

    def fields(self) -> list[Fields]:
        return [
            {"source": x, "keys": keys, "values": values}
            for x, (keys, values) in self.sources.items()
        ]


NO_CLUSTERS = WordClusters({})
