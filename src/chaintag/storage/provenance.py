"""How a model was made. It has no path and no time, so that the same run gives the same bytes."""

import math
from typing import Any

from chaintag.storage.record import Fields, Record

_PLAIN = (str, int, float, bool, type(None))


def checked_provenance(record: Record) -> Fields:
    """From a model file, with each part that `describe` promises."""
    dev = record.parsed("dev", _checked_dev)
    options = record.value("options", dict)
    if not all(map(_is_plain, options.values())):
        raise ValueError("'options' must hold plain values")
    own = {"version": record.value("version", str), "seed": record.value("seed", int)}
    return own | {"options": options, "corpus": _checked_corpus(record.part("corpus")), "dev": dev}


def _is_plain(value: Any) -> bool:
    values = value if isinstance(value, list) else [value]
    return all(type(x) in _PLAIN and (type(x) is not float or math.isfinite(x)) for x in values)


def _checked_corpus(record: Record) -> Fields:
    counts = {name: record.value(name, int) for name in ("sentences", "words", "spans")}
    return {"sha256": record.value("sha256", str)} | counts


def _checked_dev(record: Record) -> Fields:
    layers = record.part("scores")
    scores = {name: _checked_rates(layers.part(name)) for name in layers.fields}
    return _checked_corpus(record) | {"scores": scores}


def _checked_rates(record: Record) -> Fields:
    if not all(0 <= record.value(name, float) <= 1 for name in record.fields):
        raise ValueError("a dev score is out of range")
    return dict(record.fields)
