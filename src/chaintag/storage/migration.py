"""Brings format 1, which held one unnamed layer in one compressed stream, up to date.

Nothing outside this package knows of it.
"""

import hashlib
import struct
import zlib
from typing import BinaryIO

import numpy as np

from chaintag._support.arrays import Array
from chaintag._support.limits import MAX_UNPACKED_BYTES, check_tag_count
from chaintag.data.layer import UNNAMED
from chaintag.linear import Table
from chaintag.storage.record import Contents, Fields, ModelFileError, Record, decode_tree
from chaintag.storage.weights import accumulators_to_bytes

_SIZES = struct.Struct("<QQ")  # of the JSON, and of the JSON with the arrays
_CHECKSUM_BYTES = 32
# Its CRFs' weights were divided by about this temperature. A power of two changes no score.
_TEMPERATURE = 2.0
_ACCUMULATOR = 90.0  # for a weight of 1; a smaller one lets fine-tuning forget more
_TRANSITION_COUNT = 90


def unpack_version1(file: BinaryIO, start: bytes) -> Fields:
    """`start` is the magic and the version, which are read already."""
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


def from_version1(old: Record) -> Contents:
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


def add_training_state(fields: Fields, kind: object) -> None:
    """Format 1 kept nothing for fine-tuning, nor has a layer from it that was saved again."""
    layer = Record(fields)
    if "tags" not in fields or any(fields.get(x) is not None for x in ("counts", "listed")):
        return  # lemmas, which are listed, keep no counts
    check_tag_count(n_tags := len(layer.strings("tags")))
    before, after = np.indices((n_tags + 1, n_tags + 1), np.int32).reshape(2, -1)
    moves = Table.from_entries(before, after, np.full(len(after), _TRANSITION_COUNT, np.float32))
    fields["counts"] = {"word_tags": Table.empty()._asdict(), "moves": moves._asdict()}
    if kind == "crf" and (model := layer.value("model", dict)).get("evidence") is None:
        values = Record(model).part("weights").finite("values", None)
        with np.errstate(over="ignore"):  # the model refuses what is not finite
            model["weights"]["values"] = values = values * _TEMPERATURE
            for name, shape in (
                ("transitions", [n_tags] * 2),
                ("start", [n_tags]),
                ("stop", [n_tags]),
            ):
                fields[name] = layer.finite(name, *shape) * _TEMPERATURE
        fields["temperature"] = layer.value("temperature", float) * _TEMPERATURE
        model["evidence"] = accumulators_to_bytes(_ACCUMULATOR * np.abs(values, dtype=np.float32))
