"""The migration from format 1, which held one unnamed layer in one compressed stream."""

import hashlib
import struct
import zlib
from typing import BinaryIO

import numpy as np

from chaintag._support.arrays import Array
from chaintag._support.limits import MAX_UNPACKED_BYTES
from chaintag.data.layer import UNNAMED
from chaintag.storage.record import Contents, Fields, ModelFileError, Record, decode_tree

_SIZES = struct.Struct("<QQ")  # of the JSON, and of the JSON with the arrays
_CHECKSUM_BYTES = 32


def read(file: BinaryIO, start: bytes) -> Contents:
    """`start` is the magic and the version, which are read already."""
    return migrated(Record(unpack(file, start)))


def unpack(file: BinaryIO, start: bytes) -> Fields:
    sizes = file.read(_SIZES.size)
    text_size, size = _SIZES.unpack(sizes.ljust(_SIZES.size, b"\0"))
    if size > MAX_UNPACKED_BYTES:
        raise ModelFileError(f"unpacks to {size:,} bytes; the limit is {MAX_UNPACKED_BYTES:,}")
    rest = file.read(size + size // 100 + 1024)  # no compressed form is longer
    packed, checksum = rest[:-_CHECKSUM_BYTES], rest[-_CHECKSUM_BYTES:]
    if hashlib.sha256(start + sizes + packed).digest() != checksum:
        raise ModelFileError("damaged or cut short: its checksum does not match")
    content, position = zlib.decompressobj().decompress(packed, size + 1), text_size

    def next_bytes(n: int) -> Array:
        nonlocal position
        position += n
        return np.frombuffer(content, np.uint8, n, position - n).copy()

    fields = decode_tree(content[:text_size], next_bytes)
    if not position == size == len(content):
        raise ValueError("its parts do not add up to its size")
    return fields


def migrated(old: Record) -> Contents:
    """The temperature was multiplied into the weights, and nothing was kept of the training."""
    kind, model = old.value("kind", str), dict(old.value("model", dict))
    shared = {"kind": kind, "credit": old.fields.get("credit"), "words": old.fields.get("words")}
    if kind == "crf":
        model["columns"] = []
    if kind == "hmm":
        counts = Record(model).finite("tag_counts", None).astype(np.float32)
        model["log_totals"] = np.log(counts.clip(1e-12))
    if kind == "bilstm-crf":
        arrays = dict(Record(model).value("network", dict))
        output = {name: arrays.pop(f"output.{name}", None) for name in ("weight", "bias")}
        del model["network"]
        shared, model = shared | {"encoder": model, "weights": arrays}, output
    layer = {name: old.fields.get(name) for name in ("scheme", "transitions", "start", "stop")}
    layer |= {"tags": old.fields.get("tagset"), "temperature": 1.0, "model": model}
    name = old.optional("conllu_column", str) or UNNAMED
    return Contents(shared, old.optional("segmenter", dict), {name: layer})
