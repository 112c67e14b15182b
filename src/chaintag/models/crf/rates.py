"""Each template's share of the learning rate.

Every active feature takes a step of its own. So with the full rate for all, many added templates
would make the steps too large, and useless ones would learn the corpus by heart before the useful
ones had learnt anything.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from chaintag._support.arrays import Array, Floats, Integers
from chaintag.features.grammar import terms_of

_MOST_ADDED = 39  # the added templates together step no further than so many at the full rate
_FEW_ADDED = 10  # so few do little harm, and may help in a way that the test misses
_BY_CHANCE, _CERTAIN = 4.0, 8.0  # in standard deviations
_OFFSETS = (-1, 0, 1)
_OFTEN = 5  # a word this common is its own best predictor
_TAG_CODE_SIZE = 8
_MOST_WORDS = 20_000


def rate_shares(
    templates: Sequence[str], is_added: Sequence[bool], usefulness: Mapping[str, float]
) -> Floats | None:
    """None if all are 1. `usefulness` is from 0 to 1, for each column and gazetteer."""
    added, shares = np.flatnonzero(is_added), np.ones(len(templates))
    for n in added.tolist():
        shares[n] = min((usefulness.get(x.attribute, 1) for x in terms_of(templates[n])), default=1)
    if len(added):
        shares[added] = shares[added].clip(min(_FEW_ADDED / len(added), 1) ** 1.5)
        shares[added] *= min(_MOST_ADDED / shares[added].sum(), 1)
    return shares if shares.min() < 1 else None


def usefulness_of(
    attributes: Mapping[str, Array], words: Integers, cases: Integers, tags: Integers
) -> dict[str, float]:
    """From 0 to 1: how surely each says more about a tag than the word and the letter cases do."""
    if not attributes:
        return {}
    labelled = np.flatnonzero(tags >= 0)
    # Random codes stand for one-hot tags, which keeps this cheap with any number of tags.
    codes = np.random.default_rng(0).standard_normal((tags.max() + 1, _TAG_CODE_SIZE))
    n_cases, best = cases.max() + 1, dict.fromkeys(attributes, 0.0)
    counts = np.bincount(words)[words]
    known = (np.where(counts >= _OFTEN, words + 1, 0) * n_cases + cases)[labelled]
    for offset in _OFFSETS:
        beside = (labelled + offset).clip(0, len(words) - 1)
        groups = _numbered(known * n_cases + cases[beside])
        own, weights = codes[tags[labelled]], 1 / counts[beside]  # each word type counts once
        means = _sums(groups, own * weights[:, None]) / np.bincount(groups, weights)[:, None]
        residuals = (own - means[groups]) * weights[:, None]
        for name, values in attributes.items():
            best[name] = max(best[name], _association(values[beside], words[beside], residuals))
    return {x: float(np.interp(z, (_BY_CHANCE, _CERTAIN), (0, 1))) for x, z in best.items()}


# A score test that leaves out pairs of the same word, as a model can learn single words anyway.
# With r[v, w] = the sum of the residuals where the word w has the value v, which n[v] tokens have:
#   z = sum_v (sum_(w != u) r[v, w] . r[v, u] / n[v]) / sqrt(2 sum_v (sum_w |r[v, w]|^2 / n[v])^2)
def _association(values: Array, words: Integers, residuals: Floats) -> float:
    """Near 0 unless different words with one value have like residuals."""
    sample = np.sort(values[:: len(values) // 999 + 1])
    telling = np.flatnonzero(values != sample[len(sample) // 2])  # without a value that most have
    telling = telling[:: len(telling) // _MOST_WORDS + 1]
    if not len(telling):
        return 0.0
    numbers = _numbered(values[telling])
    pairs = _numbered(numbers * (words.max() + 1) + words[telling])
    sums = _sums(pairs, residuals[telling])
    owners = np.empty(len(sums), np.int64)
    owners[pairs] = numbers
    sizes, own = np.bincount(numbers), np.bincount(owners, (sums**2).sum(axis=1))
    between = (_sums(owners, sums) ** 2).sum(axis=1) - own
    return float((between / sizes).sum() / np.sqrt(2 * ((own / sizes) ** 2).sum() + 1e-9))


def _numbered(values: Array) -> Integers:
    return np.unique(values, return_inverse=True)[1]


def _sums(groups: Integers, rows: Floats) -> Floats:
    return np.column_stack([np.bincount(groups, column) for column in rows.T])
