"""Whether a corpus is plainly English, so that the English encoder may be suggested."""

import numpy as np

from chaintag.models.training_set import TrainingSet

# Common in English, and in no other language all together.
_WORDS = {"the", "and", "that", "with", "you", "this", "have", "are", "from", "for", "to", "it"}
_LEAST_SHARE, _LEAST_SHARE_OF_THE = 0.04, 0.01


def is_english(corpus: TrainingSet) -> bool:
    shares = dict.fromkeys(_WORDS, 0.0)
    for word, n in zip(corpus.vocabulary, np.bincount(corpus.words).tolist(), strict=False):
        if word.lower() in shares:
            shares[word.lower()] += n / len(corpus.words)
    return sum(shares.values()) >= _LEAST_SHARE and shares["the"] >= _LEAST_SHARE_OF_THE
