from chaintag._support.arrays import Floats
from chaintag.data import Batch
from chaintag.data.spans import SpanTags

def add_support(
    batch: Batch, emissions: Floats, marginals: Floats, spans: SpanTags, agreement: float
) -> None: ...
