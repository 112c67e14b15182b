"""Gold tags in the form that `Chain.log_likelihood` takes."""

import numpy as np

from chaintag._support.arrays import Array, Integers

UNLABELLED = -1


def as_labels(tags: Integers, n_tags: int) -> Array:
    """The tags or, if some word is UNLABELLED, the tags that each may have.

    A word with any other number outside the tag set may have none.
    """
    if not len(tags) or 0 <= tags.min() <= tags.max() < n_tags:
        return tags
    return np.asarray((tags[:, None] == np.arange(n_tags)) | (tags[:, None] == UNLABELLED))
