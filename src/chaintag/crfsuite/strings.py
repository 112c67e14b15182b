"""CQDB, the chunk in which CRFsuite keeps numbered strings.

After a header and the places of 256 hash tables come the records, each a number, a size and a key
that ends in a zero byte. Then come the tables, and the offset of each number's record.
"""

from collections.abc import Sequence

import numpy as np

from chaintag.crfsuite._hash import hash_of, slots_of
from chaintag.crfsuite.chunks import Chunk, require, words

_NAME, _BYTE_ORDER = b"CQDB", 0x62445371
_HEADER_BYTES, _TABLES = 24, 256
_FIRST_RECORD = _HEADER_BYTES + 8 * _TABLES


def read(content: bytes, start: int, count: int) -> list[str]:
    chunk = Chunk(content, start, _NAME)
    *_, order, n_links, links = chunk.array(0, 6).tolist()
    tables = chunk.array(_HEADER_BYTES, 2 * _TABLES).reshape(-1, 2).tolist()
    n_slots = sum(size for _, size in tables)
    require(order == _BYTE_ORDER and n_links == count == n_slots // 2, "its strings are miscounted")
    offsets = chunk.array(links, count).astype(np.int64)
    starts, sizes = offsets + 8, chunk.words_at(offsets + 4)
    require(np.array_equal(chunk.words_at(offsets), np.arange(count)), "a string is misnumbered")
    ends, content = starts + sizes, chunk.content
    do_fit = sizes.sum() <= len(content) and ((sizes > 0) & (ends <= len(content))).all()
    require(do_fit, "a string runs past its chunk")
    keys = [content[first:end] for first, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    slots = np.concatenate([chunk.array(start, 2 * size).reshape(-1, 2) for start, size in tables])
    filled = slots[slots[:, 1] > 0]
    listed, own = filled[filled[:, 1].argsort()], offsets.argsort()
    hashes = np.fromiter(map(hash_of, keys), np.int64, count)
    is_sound = np.array_equal(listed, np.column_stack([hashes, offsets])[own])
    require(is_sound and len(set(keys)) == count, "its strings do not match their hash tables")
    return [key[:-1].decode(errors="surrogateescape") for key in keys]


def write(strings: Sequence[str]) -> bytes:
    keys = [string.encode(errors="surrogateescape") + b"\0" for string in strings]
    sizes = np.fromiter(map(len, keys), np.int64, len(keys))
    heads = words(np.column_stack([np.arange(len(keys)), sizes]))
    records = b"".join(heads[8 * n : 8 * n + 8] + key for n, key in enumerate(keys))
    offsets = _FIRST_RECORD + np.cumsum(sizes + 8) - (sizes + 8)
    hashes = np.fromiter(map(hash_of, keys), np.uint32, len(keys))
    (places, table_sizes), slots = slots_of(hashes), np.zeros((2 * len(keys), 2), np.int64)
    slots[places] = np.column_stack([hashes, offsets])
    first_table = _FIRST_RECORD + len(records)
    table_starts = (first_table + 8 * (np.cumsum(table_sizes) - table_sizes)) * (table_sizes > 0)
    links = first_table + 8 * len(slots)
    head = words(links + 4 * len(keys), 0, _BYTE_ORDER, len(keys), links * bool(keys))
    tables = words(np.column_stack([table_starts, table_sizes]))
    return b"".join([_NAME, head, tables, records, words(slots, offsets)])
