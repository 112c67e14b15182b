"""The attributes that are written in Python. To add one, list it in `_BUILT_IN`.

They are found for every batch, while those of `word_types` are compiled and cached. Model files
depend on these; add, but never change.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from chaintag._support.arrays import Array, edges
from chaintag.data import Batch
from chaintag.features import spelling, word_types
from chaintag.features._casing import casing
from chaintag.features.gazetteer import Gazetteer
from chaintag.features.grammar import parse


class Attribute(NamedTuple):
    # Called with the batch and a column [N] for each of `reads`. Returns uint64 [N]; 0 for none.
    find: Callable[..., Array]
    reads: tuple[str, ...] = ()  # attributes of spelling
    of_document: bool = False


def of_word(value_of: Callable[[str], Hashable]) -> Attribute:
    """From a function of a word, which gives a string, a number or a bool, or None for no value."""
    return Attribute(lambda batch: _hashed(batch.types.values, value_of)[batch.types.numbers])


def of_sentence(values_of: Callable[[list[str]], Iterable[Hashable]]) -> Attribute:
    """From a function of a sentence's words, which gives such a value for each."""

    def find(batch: Batch) -> Array:
        sentences = filter(None, batch.types.by_sentence(batch.offsets))
        pairs = (zip(words, values_of(words), strict=True) for words in sentences)
        return _hashed([value for own in pairs for _, value in own], lambda value: value)

    return Attribute(find)


def _hashed(items: Sequence[Hashable], value_of: Callable[[Any], object]) -> Array:
    """The hash of each item's value, which is worked out once for each distinct item."""
    values = {item: value for item in set(items) if (value := value_of(item)) is not None}
    forms = spelling.spell(list(map(str, values.values())))[:, spelling.ATTRIBUTES.index("form")]
    hashes = defaultdict(int, zip(values, forms.tolist(), strict=True))
    return np.fromiter(map(hashes.__getitem__, items), np.uint64, len(items))


def _document_case(batch: Batch, plain: Array, cases: Array) -> Array:
    """The cases that a word has elsewhere in its document, other than first in a sentence."""
    sizes = np.diff(batch.document_offsets())
    documents = np.repeat(np.arange(len(sizes)), sizes)
    _, types = np.unique(plain, return_inverse=True)
    _, groups = np.unique(documents * len(plain) + types, return_inverse=True)
    telling = np.ones(len(plain), bool)
    telling[edges(batch.offsets)[0]] = False
    seen = np.ones(len(plain), np.uint64)
    for case in np.unique(cases).tolist():
        has_it = telling & (cases == case)
        seen[np.bincount(groups, has_it)[groups] > has_it] |= np.uint64(1 << case)
    return seen


def _column(name: str, batch: Batch) -> Array:
    return _hashed(batch.columns[name], lambda value: value or "")


_BUILT_IN = {
    "casing": Attribute(casing, ("case",)),
    "document_case": Attribute(_document_case, ("plain", "case"), of_document=True),
}


def column_attribute(column: str) -> str:
    """What templates call an input column."""
    return "$" + re.sub(r"\W", "_", column)


def gazetteer_attribute(label: str) -> str:
    return "@" + column_attribute(label)[1:]


def is_given(attribute: str) -> bool:
    """Whether it is that of a column or a gazetteer."""
    return attribute.startswith(("$", "@"))


def attributes_in(
    templates: Iterable[str],
    columns: Iterable[str],
    gazetteers: Mapping[str, Gazetteer],
    hidden: Mapping[str, float] | None = None,
) -> dict[str, Attribute]:
    """Those that the templates use, when the model reads these input columns and gazetteers."""
    known = _BUILT_IN | {column_attribute(x): Attribute(partial(_column, x)) for x in columns}
    for label, names in gazetteers.items():
        known[gazetteer_attribute(label)] = Attribute(
            partial(names.places, hidden=(hidden or {}).get(label, 0))
        )
    used = dict.fromkeys(term.attribute for terms in parse(templates) for term in terms)
    for name in used.keys() - known.keys() - set(word_types.ATTRIBUTES):
        raise ValueError(
            f"{name!r} is not an attribute that a template can use; those are "
            + ", ".join([*word_types.ATTRIBUTES, *known])
        )
    return {name: known[name] for name in used if name in known}
