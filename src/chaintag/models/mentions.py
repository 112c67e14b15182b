"""A second pass over a document, in which a word's other mentions count."""

import numpy as np

from chaintag._support.arrays import Floats, Integers
from chaintag.data import Batch
from chaintag.data.spans import SpanTags
from chaintag.features.lexicon import Lexicon


# support[t, label] = sqrt(sum_u P(u has the label) / (1 + the number of u)),
# where u runs over the same word, in any case, in the other sentences of t's document.
def support(batch: Batch, marginals: Floats, spans: SpanTags) -> Floats:
    """[N, K]: for each word, how far its other mentions speak for each tag's type of span."""
    numbers, _, spellings = Lexicon([]).numbers(batch.words)
    folded: dict[str, int] = {}
    types = np.array([folded.setdefault(x.casefold(), len(folded)) for x in spellings])[numbers]
    in_document = _groups(types, batch.document_offsets())
    in_sentence = _groups(types, batch.offsets)

    def elsewhere(weights: Floats | None) -> Floats:
        total, own = (np.bincount(x, weights)[x] for x in (in_document, in_sentence))
        return np.asarray(total - own).clip(0)

    result, n_others = np.zeros_like(marginals), elsewhere(None)
    for label in range(len(spans.labels)):
        tags = np.flatnonzero(spans.label == label)
        share = elsewhere(marginals[:, tags].sum(axis=1)) / (1 + n_others)
        result[:, tags] = np.sqrt(share)[:, None]
    return result


def _groups(types: Integers, offsets: Integers) -> Integers:
    runs = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    return np.unique(runs * len(types) + types, return_inverse=True)[1]
