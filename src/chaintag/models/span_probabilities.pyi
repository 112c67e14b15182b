from chaintag._support.arrays import Floats, Integers
from chaintag.chain import Moves
from chaintag.data.spans import Spans, SpanTags

class SpanProbabilities:
    def __init__(self, moves: Moves, spans: SpanTags) -> None: ...
    def of(self, emissions: Floats, offsets: Integers, spans: Spans) -> Floats: ...
    def at_least(
        self, emissions: Floats, offsets: Integers, threshold: float
    ) -> tuple[Spans, Floats]: ...
