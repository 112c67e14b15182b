"""The current format: an index, then blocks that are each packed, checked and read apart."""

import errno
import hashlib
import io
import json
import os
import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from chaintag._support.arrays import Array
from chaintag._support.files import FilePath, has_content
from chaintag._support.limits import MAX_UNPACKED_BYTES
from chaintag.data.source import find_name
from chaintag.storage import migration
from chaintag.storage.blocks import CUT_SHORT, Block, Unpacker
from chaintag.storage.record import (
    Contents,
    Fields,
    ModelFileError,
    Record,
    decode_tree,
    encode_tree,
)

MODEL_SIGNATURE = b"\x89chaintag\r\n\x1a"
VERSION = 4  # 2 and 3 are laid out alike, but have no encoder
_START = struct.Struct(f"<{len(MODEL_SIGNATURE)}sI")  # the same in every version
_INDEX_SIZE = struct.Struct("<Q")
_CHECKSUM_BYTES = 32
_LARGEST_COMPRESSED = 2**24  # a bigger block is stored as it is, and read straight into its array
_SAMPLE_BYTES = 2**16
_WORTHWHILE_SHARE = 0.9


class NoSuchLayerError(ValueError):
    """The file is sound, but lacks a layer that was asked for."""


class _Index(NamedTuple):
    shared: list[Block]
    tokenizer: list[Block] | None
    layers: dict[str, list[Block]]
    encoder: list[Block] | None


def write(file: BinaryIO, contents: Contents, compression: int = 6) -> None:
    stored: list[Any] = []
    unpacked = 0

    def blocks_of(fields: Fields) -> list[list[Any]]:
        nonlocal unpacked
        text, arrays = encode_tree(fields)
        entries = []
        for block in (np.frombuffer(text, np.uint8), *arrays):
            kept: Any = block
            if len(block) <= min(_LARGEST_COMPRESSED, MAX_UNPACKED_BYTES - unpacked):
                kept = _smaller(block, compression)
            unpacked += len(block) * (kept is not block)
            stored.append(kept)
            entries.append([len(kept), len(block), hashlib.sha256(kept).hexdigest()])
        return entries

    index = {
        "shared": blocks_of(contents.shared),
        "splitter": contents.tokenizer and blocks_of(contents.tokenizer),
        "layers": [[name, blocks_of(fields)] for name, fields in contents.layers.items()],
        "encoder": contents.encoder and blocks_of(contents.encoder),
    }
    text = json.dumps(index, separators=(",", ":")).encode()
    head = _START.pack(MODEL_SIGNATURE, VERSION) + _INDEX_SIZE.pack(len(text)) + text
    for block in (head, hashlib.sha256(head).digest(), *stored):
        file.write(block)


def _smaller(block: Any, compression: int) -> Any:
    sample = block[:_SAMPLE_BYTES]
    if len(zlib.compress(sample, 1)) >= _WORTHWHILE_SHARE * len(sample):  # as with hashes
        return block
    return min(block, zlib.compress(block, compression), key=len)


def read(file: BinaryIO, layers: Sequence[str] | None = None, encoder: bool = True) -> Contents:
    """With those layers, in that order, or else all. Any others that they read come as hidden.

    The encoder comes only if one of them has weights for it, and `encoder` is true.
    """
    start, version = _start(file)
    with _as_damage():
        if version >= 2:
            file, index = _indexed(file, start)
            contents = _read_layers(file, index, layers)
            if encoder and index.encoder is not None and contents.needs_encoder:
                contents = contents._replace(encoder=_read_part(file, index.encoder))
        else:
            whole = migration.from_version1(Record(migration.unpack_version1(file, start)))
            contents = whole._replace(layers=_chosen(whole.layers, layers))
        for fields in contents.layers.values():
            migration.add_training_state(fields, contents.shared.get("kind"))
        return contents


def read_encoder(file: BinaryIO) -> Fields:
    start, version = _start(file)
    with _as_damage():
        if version >= 2:
            file, index = _indexed(file, start)
            if index.encoder is not None:
                return _read_part(file, index.encoder)
    raise ModelFileError("this model has no encoder")


def check_replaceable(path: FilePath, with_encoder: bool = False) -> None:
    """A slip such as `-o *.conll` must not cost a corpus, nor a tagger take an encoder's place."""
    if not has_content(path):
        return
    with Path(path).open("rb") as file:
        is_ours, is_encoder = file.read(len(MODEL_SIGNATURE)) == MODEL_SIGNATURE, False
        file.seek(0)
        with suppress(ValueError):  # as for a damaged model, or one of version 1
            is_encoder = not _indexed(file, _start(file)[0])[1].layers
    if not is_ours or is_encoder != with_encoder:
        what = "no model" if not is_ours else "an encoder" if is_encoder else "a tagger"
        cause = f"this file is {what}, and saving would destroy it; choose another name"
        raise FileExistsError(errno.EEXIST, cause, os.fspath(path))


def _start(file: BinaryIO) -> tuple[bytes, int]:
    """The bytes of the signature and the version, and the version."""
    start = file.read(_START.size)
    if len(start) < _START.size or not start.startswith(MODEL_SIGNATURE):
        raise ModelFileError("not a chaintag model file")
    version = _START.unpack(start)[1]
    if version > VERSION:
        raise ModelFileError(
            f"model format {version} is newer than this chaintag reads ({VERSION}); "
            "upgrade chaintag, unless the file is damaged"
        )
    return start, version


@contextmanager
def _as_damage() -> Iterator[None]:
    try:
        yield
    except (ModelFileError, NoSuchLayerError):
        raise
    except (zlib.error, ValueError) as error:
        raise ModelFileError(f"damaged: {error}") from None


def _chosen(available: dict[str, Any], names: Sequence[str] | None) -> dict[str, Any]:
    chosen = {}
    for name in available if names is None else names:
        found = find_name(name, available)
        if found is None:
            raise NoSuchLayerError(f"no layer is named {name!r}, only {', '.join(available)}")
        chosen[found] = available[found]
    return chosen


def _indexed(file: BinaryIO, start: bytes) -> tuple[BinaryIO, _Index]:
    """The file in a form that can seek, and its index."""
    file = file if file.seekable() else io.BytesIO(file.read())
    here, end = file.tell(), file.seek(0, io.SEEK_END)
    file.seek(here)
    size = file.read(_INDEX_SIZE.size).ljust(_INDEX_SIZE.size, b"\xff")
    text = file.read(min(_INDEX_SIZE.unpack(size)[0], end))
    if file.read(_CHECKSUM_BYTES) != hashlib.sha256(start + size + text).digest():
        raise ModelFileError(CUT_SHORT)
    return file, _index(text, file.tell(), end)


def _read_layers(file: BinaryIO, index: _Index, names: Sequence[str] | None) -> Contents:
    shared, tokenizer, layers, _ = index
    if not layers:
        raise ModelFileError("this is an encoder, not a tagger; train with it as `encoder=`")
    chosen = _chosen(layers, names)
    with Unpacker(file, [*shared, *(tokenizer or ()), *chain(*chosen.values())]) as unpacker:

        def part(blocks: list[Block]) -> Fields:
            return _part(map(unpacker.content, blocks))

        common = part(shared), None if tokenizer is None else part(tokenizer)
        read = {name: part(blocks) for name, blocks in chosen.items()}
        for fields in list(read.values()) if names is not None else ():
            fields["hidden"] = False
            for name in Record(fields).strings("reads") if "reads" in fields else ():
                if name in layers and name not in read:
                    read[name] = part(layers[name]) | {"hidden": True}
    return Contents(*common, read)


def _read_part(file: BinaryIO, blocks: list[Block]) -> Fields:
    with Unpacker(file, blocks) as unpacker:
        return _part(map(unpacker.content, blocks))


def _index(text: bytes, position: int, end: int) -> _Index:
    unpacked = 0

    def blocks_of(entries: Any) -> list[Block]:
        nonlocal position, unpacked
        blocks = []
        for entry in _list_of(entries, list):
            if list(map(type, entry)) != [int, int, str] or not 0 <= entry[0] <= entry[1]:
                raise ValueError("its index has a block of no possible size")
            blocks.append(Block(position, *entry))
            position += entry[0]
            unpacked += entry[1] * (entry[0] < entry[1])
        return blocks

    index = Record(decode_tree(text, _no_array))
    shared, tokenizer = blocks_of(index.fields.get("shared")), index.optional("splitter", list)
    tokenizer = None if tokenizer is None else blocks_of(tokenizer)
    entries = _list_of(index.fields.get("layers"), list)
    layers = {x[0]: blocks_of(x[1]) for x in entries if list(map(type, x)) == [str, list]}
    encoder = index.optional("encoder", list)
    encoder = None if encoder is None else blocks_of(encoder)
    if len(layers) != len(entries) or not (layers or encoder):
        raise ValueError("its index has no layers, or one twice or without a name")
    if position != end:
        raise ModelFileError(CUT_SHORT)
    if unpacked > MAX_UNPACKED_BYTES:
        raise ModelFileError(f"unpacks to {unpacked:,} bytes; the limit is {MAX_UNPACKED_BYTES:,}")
    return _Index(shared, tokenizer, layers, encoder)


def _list_of(value: Any, kind: type) -> list[Any]:
    if not isinstance(value, list) or not set(map(type, value)) <= {kind}:
        raise ValueError("its index has a part of the wrong type")
    return value


def _no_array(size: int) -> Array:
    raise ValueError("its index holds an array")


def _part(contents: Iterator[Array]) -> Fields:
    """Its first block is JSON, and the others are the arrays that the JSON names."""

    def next_bytes(size: int | None) -> Array:
        content = next(contents, None)
        if content is None or size not in (None, len(content)):
            raise ValueError("a part does not fit its blocks")
        return content

    fields = decode_tree(next_bytes(None).tobytes(), next_bytes)
    if next(contents, None) is not None:
        raise ValueError("a part does not fit its blocks")
    return fields
