"""Which of a model's types are of values, such as dates and amounts, and not of names."""

from weakref import WeakKeyDictionary

import numpy as np

from chaintag.models import Model

_LEAST_NUMERALS = 0.1  # as a share of a type's words in training; names have under 0.04
_FOUND = WeakKeyDictionary[Model, frozenset[str]]()


def types_of_values(model: Model) -> frozenset[str]:
    """Those with many numerals, and those mostly in lower case beside a type that is not."""
    model = model.without_rules
    if model not in _FOUND:
        inner = _types_of_values(model.nesting.model) if model.nesting else frozenset[str]()
        _FOUND[model] = _types_of_values(model) | (inner - {*model.layer.spans.labels})
    return _FOUND[model]


def _types_of_values(model: Model) -> frozenset[str]:
    pairs, spans, words = model.state.counts.word_tags, model.layer.spans, model.lexicon.words
    keys, labels = pairs.entry_keys(), spans.label[pairs.tags]
    kept = (labels >= 0) & (keys >= 0) & (keys < len(words))
    firsts, counts = [words[n][:1] for n in keys[kept].tolist()], pairs.values[kept]
    totals = np.bincount(labels[kept], counts, len(spans.labels)).clip(1)
    numerals, small, capitals = (
        np.bincount(labels[kept], counts * list(map(test, firsts)), len(totals)) / totals
        for test in (str.isdigit, str.islower, str.isupper)
    )
    are_values = (numerals > _LEAST_NUMERALS) | ((small > 0.5) & (capitals > 0.5).any())
    return frozenset(spans.labels[n] for n in np.flatnonzero(are_values))
