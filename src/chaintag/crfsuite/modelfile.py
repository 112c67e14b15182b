"""CRFsuite's model file: a header, the weights, two sets of strings, and two of references.

The references list the weights of each label and of each attribute. Numbers are little-endian.
"""

from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Array, Integers, offsets_from
from chaintag._support.limits import check_tag_count
from chaintag.chain import Moves
from chaintag.crfsuite import strings
from chaintag.crfsuite.chunks import Chunk, require, words
from chaintag.crfsuite.model import Model
from chaintag.linear import Table
from chaintag.storage.record import ModelFileError

MAGIC, _TYPE, _VERSION = b"lCRF", b"FOMC", 100
_HEADER_BYTES = 48
_STATE, _TRANSITION = 0, 1
_FEATURE = np.dtype([("kind", "<u4"), ("source", "<u4"), ("label", "<u4"), ("weight", "<f8")])
_LARGEST_WEIGHT = 1e100  # so that no sum overflows


class Header(NamedTuple):
    version: int
    num_features: int  # CRFsuite leaves it at 0
    num_labels: int
    num_attrs: int
    off_features: int
    off_labels: int
    off_attrs: int
    off_labelrefs: int
    off_attrrefs: int


def read_header(content: bytes) -> Header:
    if content[:4] != MAGIC or content[8:12] != _TYPE:
        raise ModelFileError("not a CRFsuite model")
    header = Header(*Chunk(content, 0, MAGIC).array(12, 9).tolist())
    require(header.version == _VERSION, f"its version is {header.version}, not {_VERSION}")
    return header


def read(content: bytes) -> Model:
    header = read_header(content)
    n_labels, n_attributes = header.num_labels, header.num_attrs
    require(n_labels, "it has no labels, as after training on nothing")
    labels = strings.read(content, header.off_labels, n_labels)
    attributes = strings.read(content, header.off_attrs, n_attributes)
    check_tag_count(n_labels)
    chunk = Chunk(content, header.off_features, b"FEAT")
    features = chunk.array(12, int(chunk.array(8, 1)[0]), _FEATURE)
    is_sound = (np.abs(features["weight"]) <= _LARGEST_WEIGHT) & (features["label"] < n_labels)
    require((is_sound & (features["kind"] <= _TRANSITION)).all(), "a weight is out of range")
    pairs = _referred(content, header.off_labelrefs, b"LFRF", n_labels, features, _TRANSITION)
    states = _referred(content, header.off_attrrefs, b"AFRF", n_attributes, features, _STATE)
    transitions = np.zeros((n_labels, n_labels))
    transitions[pairs["source"], pairs["label"]] = pairs["weight"]
    counts = np.bincount(states["source"].astype(np.int64), minlength=n_attributes)
    tags, values = states["label"].astype(np.uint16), states["weight"].copy()
    table = Table(np.arange(n_attributes), counts.astype(np.uint16), tags, values)
    return Model(tuple(labels), attributes, table, Moves(n_labels, transitions, dtype=np.float64))


def _referred(
    content: bytes, start: int, name: bytes, count: int, features: Array, kind: int
) -> Array:
    """The weights of that kind by their sources, if the references list just those."""
    chunk, n_own = Chunk(content, start, name), int(np.count_nonzero(features["kind"] == kind))
    offsets = chunk.array(12, count).astype(np.int64) - start
    sizes = chunk.words_at(offsets)
    require(sizes.sum() == n_own, f"{chunk.name} does not list every weight")
    firsts = np.repeat(offsets + 4 - 4 * (np.cumsum(sizes) - sizes), sizes)
    numbers = chunk.words_at(firsts + 4 * np.arange(n_own))
    require(numbers.max(initial=-1) < len(features), f"{chunk.name} lists a weight that is missing")
    own = features[numbers]
    is_own = (own["kind"] == kind) & (own["source"] == np.repeat(np.arange(count), sizes))
    pairs = np.sort(own["source"].astype(np.int64) << 32 | own["label"])
    require(is_own.all() and np.diff(pairs).all(), f"{chunk.name} lists a weight wrongly")
    return np.asarray(own)


def write(model: Model) -> bytes:
    table, (before, after) = model.states, np.nonzero(model.moves.transitions)
    features = np.zeros(len(table.tags) + len(before), _FEATURE)
    features["kind"][len(table.tags) :] = _TRANSITION
    features["source"] = np.append(table.entry_keys(), before)
    features["label"] = np.append(table.tags, after)
    features["weight"] = np.append(table.values, model.moves.transitions[before, after])
    labels = [str(label) for label in model.labels]
    if len(set(labels)) < len(labels):
        raise ValueError("two labels are the same as strings, which a CRFsuite file cannot hold")
    parts = [b"FEAT" + words(12 + features.nbytes, len(features)) + features.tobytes()]
    parts += strings.write(labels), strings.write(model.attributes)
    parts[-1] += bytes(-sum(map(len, parts)) % 4)
    n_transitions = np.bincount(before, minlength=len(labels))
    # The labels have two more places, which are empty, for the edges of a sequence.
    for name, sizes, first, n_spare in (
        (b"LFRF", n_transitions, len(table.tags), 2),
        (b"AFRF", table.counts, 0, 0),
    ):
        parts.append(_references(name, _HEADER_BYTES + sum(map(len, parts)), sizes, first, n_spare))
    *starts, size = (_HEADER_BYTES + offsets_from(list(map(len, parts)))).tolist()
    header = Header(_VERSION, 0, len(labels), len(model.attributes), *starts)
    return b"".join([MAGIC, words(size), _TYPE, words(header), *parts])


def _references(name: bytes, start: int, sizes: Integers, first: int, n_spare: int) -> bytes:
    """Each list is its size and then the numbers of its weights, which run on from `first`."""
    ends = offsets_from(sizes)
    lists = np.insert(first + np.arange(ends[-1]), ends[:-1], sizes)
    head = 12 + 4 * (len(sizes) + n_spare)
    offsets = start + head + 4 * (ends[:-1] + np.arange(len(sizes)))
    return name + words(head + 4 * len(lists), len(sizes) + n_spare, offsets, [0] * n_spare, lists)
