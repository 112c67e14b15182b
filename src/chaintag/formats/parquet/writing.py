"""Writes Parquet as a stream of bytes, a row group at a time."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from chaintag._support.spool import Spool
from chaintag.data import CorpusError
from chaintag.formats.common.json_values import value_of
from chaintag.formats.parquet.shapes import Shape
from chaintag.formats.parquet.values import codec_of, codecs_of

_ROW_GROUP_BYTES = 2**23
_BATCH_BYTES = 2**19


class _Sink(io.RawIOBase):
    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._parts.append(bytes(data))
        return len(self._parts[-1])

    def taken(self) -> bytes:
        parts, self._parts = self._parts, []
        return b"".join(parts)


def of_batches(batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> Iterator[bytes]:
    sink, group, size = _Sink(), list[pa.RecordBatch](), 0
    with pq.ParquetWriter(sink, schema) as writer:
        for batch in batches:
            group += [batch] if len(batch) else []
            if (size := size + batch.nbytes) >= _ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group, schema))
                group, size = [], 0
                yield sink.taken()
        if group:
            writer.write_table(pa.Table.from_batches(group, schema))
    yield sink.taken()


def of_json_lines(texts: Iterable[str | bytes], like: pa.Schema | None) -> Iterator[bytes]:
    """A column keeps its type in `like` if that holds its values.

    The first row group needs the types of all, so the records wait in a temporary file.
    """
    like = pa.schema([]) if like is None else like
    codecs, shapes = codecs_of(like), defaultdict[str, Shape](Shape)
    try:
        with closing(Spool()) as spool:
            for lines in _in_batches(texts):
                spool.add(lines, len(lines))
                records = _records(lines)
                for name in dict.fromkeys(chain.from_iterable(records)):
                    shapes[name].add(values := [x.get(name) for x in records])
                    if name in codecs and not codecs[name].holds(values):
                        del codecs[name]
            codecs = {x: codecs.get(x) or codec_of(shapes[x].type()) for x in shapes or codecs}
            schema = pa.schema([(name, x.type) for name, x in codecs.items()], like.metadata)

            def batch(records: list[dict[str, Any]]) -> pa.RecordBatch:
                columns = [y.array([x.get(name) for x in records]) for name, y in codecs.items()]
                return pa.RecordBatch.from_arrays(columns, schema=schema)

            yield from of_batches((batch(_records(lines)) for lines in spool), schema)
    except UnicodeEncodeError as error:
        character = error.object[error.start]
        raise CorpusError(f"parquet cannot hold the character {character!r}; jsonl can") from None


def _in_batches(texts: Iterable[str | bytes]) -> Iterator[bytes]:
    """Each text ends with a whole line."""
    parts, size = list[bytes](), 0
    for text in texts:
        parts.append(text.encode() if isinstance(text, str) else text)
        if (size := size + len(parts[-1])) >= _BATCH_BYTES:
            yield b"".join(parts)
            parts, size = [], 0
    yield b"".join(parts)


def _records(lines: bytes) -> list[dict[str, Any]]:
    filled = filter(bytes.strip, lines.splitlines())
    records: list[Any] = value_of(f"[{b','.join(filled).decode()}]")
    if set(map(type, records)) - {dict}:
        raise CorpusError("parquet needs an object for each record; jsonl can hold any")
    return records
