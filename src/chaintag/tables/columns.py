"""A batch's entities as Arrow columns, made from its arrays."""

import numpy as np
import pyarrow as pa

from chaintag._support.arrays import Integers, offsets_from
from chaintag.data.annotations import Annotations
from chaintag.inference.documents import Joined

ENTITIES = pa.schema(
    [
        ("row", pa.int64()),
        ("start", pa.int64()),
        ("end", pa.int64()),
        ("label", pa.string()),
        ("text", pa.string()),
        ("probability", pa.float64()),
    ]
)


def entity_columns(texts: Joined, found: Annotations, first_row: int) -> pa.RecordBatch:
    (spans, probabilities, labels), tokens = found.spans, found.segmentation.spans
    starts, ends = tokens[spans.first, 0], tokens[spans.last, 1]
    text, shifts = texts
    rows = shifts.searchsorted(starts, "right") - 1
    columns = [
        rows + first_row,
        starts - shifts[rows],
        ends - shifts[rows],
        pa.array(labels, pa.string()).take(spans.label),
        _substrings(text, starts, ends),
        probabilities,
    ]
    return pa.record_batch(columns, schema=ENTITIES)


def _substrings(text: str, starts: Integers, ends: Integers) -> pa.Array:
    """Arrow holds only UTF-8, so half a surrogate pair becomes a question mark."""
    content = np.frombuffer(text.encode(errors="replace"), np.uint8)
    if len(content) > len(text):
        places = np.append(np.flatnonzero(content & 0xC0 != 0x80), len(content))
        starts, ends = places[starts], places[ends]
    offsets = offsets_from(ends - starts)
    chosen = content[np.arange(offsets[-1]) + (starts - offsets[:-1]).repeat(ends - starts)]
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(chosen)]
    return pa.Array.from_buffers(pa.large_string(), len(starts), buffers).cast(pa.string())
