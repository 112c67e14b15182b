from chaintag._support.arrays import Floats
from chaintag.data import Batch
from chaintag.features.lookup import Lookup

class BackoffScorer:
    def __init__(
        self,
        lookup: Lookup,
        levels: list[str],
        strengths: Floats,
        tag_counts: Floats,
        log_totals: Floats,
        temperature: float,
    ) -> None: ...
    def emissions(self, batch: Batch) -> Floats: ...
