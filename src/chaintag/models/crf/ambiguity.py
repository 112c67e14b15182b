"""Ambiguity classes: the set of tags that a word takes in training, as one number."""

import hashlib
from typing import TYPE_CHECKING

import numpy as np

from chaintag._support.arrays import Array, Integers
from chaintag.features.word_types import ClusterTable, WordTypes
from chaintag.linear import Table

if TYPE_CHECKING:
    from chaintag.models.training_set import Labels

_SMALLEST_SHARE = 0.1  # a tag rarer than this for a word is left out of its class


class AmbiguityClasses:
    """Each word has two: that of its form, and that of all forms with its plain spelling."""

    def __init__(self, keys: Array, words: Integers, labels: "Labels", earlier: Table) -> None:
        """`words` are rows of `keys`, as are those of `earlier`, the counts of a base."""
        n_tags = len(labels.layer.tags)
        self._keys, groups = np.unique(keys, return_inverse=True)
        self._groups = groups.reshape(-1, 2)
        # An entry is a group with a tag. Unlabelled words have tag 0 here and are never counted.
        n_words, words = len(words), np.append(words, earlier.entry_keys())
        tags = np.append(labels.tags.clip(0), earlier.tags)
        pairs, numbers = np.unique(words.astype(np.int64) * n_tags + tags, return_inverse=True)
        self._pair_of_word = numbers[:n_words]
        entries, self._entries_of_pair = np.unique(
            (self._groups[pairs // n_tags] * n_tags + (pairs % n_tags)[:, None]).ravel(),
            return_inverse=True,
        )
        self._entry_group = entries // n_tags
        self._entry_code = np.array(list(map(_code, labels.layer.tags)))[entries % n_tags]
        self._labelled = labels.tags >= 0
        self._counts = self._count(slice(None))
        entries = self._entries_of_pair.reshape(-1, 2)[numbers[n_words:]].ravel()
        np.add.at(self._counts, entries, earlier.values.repeat(2).astype(np.int64))

    def _count(self, words: Integers | slice) -> Integers:
        pairs = self._pair_of_word[words][self._labelled[words]]
        entries = self._entries_of_pair.reshape(-1, 2)[pairs].ravel()
        return np.bincount(entries, minlength=len(self._entry_group))

    def _classes(self, counts: Integers) -> Integers:
        """For each group, the sum of its tags' codes; 0 if it was never seen."""
        totals = np.bincount(self._entry_group, counts)[self._entry_group]
        usual = (counts > 0) & (counts >= _SMALLEST_SHARE * totals)
        codes = np.bincount(self._entry_group, self._entry_code * usual, len(self._keys))
        seen = np.bincount(self._entry_group, counts, len(self._keys)) > 0
        return np.where(seen, codes.astype(np.int64) % (2**31 - 1) + 1, 0).astype(np.int32)

    def by_word(self) -> Integers:
        """[vocabulary, 2]"""
        return self._classes(self._counts)[self._groups]

    def without(self, words: Integers, clusters: ClusterTable | None) -> WordTypes:
        """Classes as they would be had these words not been in the corpus."""
        classes = self._classes(self._counts - self._count(words))
        return word_types(self._keys, classes, clusters)


class FixedClasses:
    """Those of a base without counts of words. Its words come first; the others get no class."""

    def __init__(self, keys: Array, classes: Integers) -> None:
        self._classes = np.pad(classes, ((0, len(keys) - len(classes)), (0, 0)))
        self._keys = keys

    def by_word(self) -> Integers:
        return self._classes

    def without(self, words: Integers, clusters: ClusterTable | None) -> WordTypes:
        return word_types(self._keys, self._classes, clusters)


def _code(tag: str) -> int:
    """By name, so that a class keeps its number when the tag set grows."""
    digest = hashlib.sha256(tag.encode(errors="surrogatepass")).digest()
    return int.from_bytes(digest[:4], "little")


def word_types(keys: Array, classes: Integers, clusters: ClusterTable | None) -> WordTypes:
    """A class of 0 is none."""
    known = np.flatnonzero(classes > 0)
    return WordTypes(keys.take(known), classes.take(known), clusters)
