"""Refuses a corpus whose words without a tag would teach a model something false."""

import numpy as np

from chaintag._support.arrays import Integers
from chaintag.data import CorpusError
from chaintag.models.labels import Labels

_COMMON_WORDS = 10
_FEWEST_EXPECTED = 8


def check_common_words_are_labelled(labels: Labels, words: Integers, offsets: Integers) -> None:
    """Plain tags that words such as "the" never get are types of span, with blanks between."""
    is_labelled = labels.tags >= 0
    counted = np.repeat(np.logical_or.reduceat(is_labelled, offsets[:-1]), np.diff(offsets))
    is_labelled, words = is_labelled[counted], words[counted]
    if 2 * is_labelled.sum() >= len(words):
        return
    counts = np.bincount(words)
    common = np.argsort(-counts)[:_COMMON_WORDS]
    expected, found = is_labelled.mean() * counts[common], np.bincount(words, is_labelled)[common]
    # A few of them, such as "of", may well come up in names.
    shunned = found <= expected / 3
    if 2 * shunned.sum() >= len(common) and expected[shunned].sum() >= _FEWEST_EXPECTED:
        raise CorpusError(
            "most words have no tag, and the commonest hardly ever do. If the tags are types of "
            "span with blanks between, pass `scheme=` IO; if blank words are unlabelled, pass "
            "`scheme=` none"
        )
