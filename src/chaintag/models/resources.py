"""The gazetteers, word clusters and encoder that a model keeps, which its layers share."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from chaintag._support.arrays import Array, Integers
from chaintag.features.gazetteer import Gazetteer
from chaintag.features.word_types import ClusterTable
from chaintag.storage import Fields, Record

if TYPE_CHECKING:  # most models have none, and start sooner without it
    from chaintag.encoder import WordEncoder

Entries = tuple[Array, Integers]  # words' keys, and two clusters in each value
ENCODER = "word_encoder"  # stands among the shared fields once it is loaded
OUTSIDE, ALONE, FIRST, MIDDLE, LAST = range(1, 6)  # as `Gazetteer.places` has them


@dataclass(frozen=True)
class Resources:
    gazetteers: Mapping[str, Gazetteer] = field(default_factory=dict)  # by their labels
    clusters: Mapping[str, Entries] = field(default_factory=dict)  # from "text" or "vectors"
    encoder: "WordEncoder | None" = None

    @cached_property
    def cluster_table(self) -> ClusterTable | None:
        columns = [np.concatenate(x) for x in zip(*self.clusters.values(), strict=True)]
        return ClusterTable(*columns) if columns else None

    @classmethod
    def from_record(cls, shared: Record) -> "Resources":
        gazetteers, clusters = {}, {}
        for part in shared.parts("gazetteers"):
            gazetteers[part.value("label", str)] = Gazetteer(part.array("keys", np.uint64, None))
        for part in shared.parts("groups"):
            keys = part.array("keys", np.uint64, None)
            clusters[part.value("source", str)] = keys, part.array("values", np.int32, len(keys))
        return cls(gazetteers, clusters, shared.fields.get(ENCODER))

    def fields(self) -> Fields:
        return {
            "gazetteers": [{"label": x, "keys": y.keys} for x, y in self.gazetteers.items()],
            "groups": [
                {"source": x, "keys": y, "values": z} for x, (y, z) in self.clusters.items()
            ],
        }


NO_RESOURCES = Resources()
