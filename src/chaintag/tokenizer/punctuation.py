"""For corpora that were split at white space, so that their words keep their punctuation."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from chaintag._support.arrays import Integers
from chaintag._support.patterns import pattern

_CLAUSE_MARKS = ",;:.!?)"
# A full stop after a short word may be an abbreviation's, which any tokenizer keeps.
_ENDS_IN_MARK = pattern(r"\w\W{0,3}[,;:!?)]\Z|(?:\w{5}|\d|[)\]])\.\Z")
_LEAST_SHARE, _FEWEST = 0.01, 2  # of the words, that keep a mark


def parted_marks_of(vocabulary: Sequence[str], words: Integers) -> str | None:
    """If the words keep their punctuation, the few marks that are words all the same."""
    apart, last, inside = Counter[str](), Counter[str](), Counter[str]()
    for word, n in zip(vocabulary, np.bincount(words).tolist(), strict=False):
        if word.isalnum():
            continue
        if len(set(word)) == 1:
            apart[word[0]] += n
        else:
            last[word[-1]] += n * bool(_ENDS_IN_MARK.search(word[-8:]))
            inside.update(dict.fromkeys(word, n))
    n_kept = sum(last[x] for x in _CLAUSE_MARKS if last[x] > apart[x])
    if n_kept < max(_FEWEST, _LEAST_SHARE * len(words)):
        return None
    # A dash or an ampersand often stands between spaces, which says nothing of the tokenizer.
    return "".join(
        mark
        for mark, n in sorted(apart.items())
        if n >= _FEWEST and (n > last[mark] if mark in _CLAUSE_MARKS else not inside[mark])
    )


def parts_other_marks(vocabulary: Sequence[str], parted: str) -> bool:
    """Whether a corpus has words such as a comma, which those `parted` marks would not give."""
    return any(
        word in _CLAUSE_MARKS and word not in parted for word in vocabulary if len(word) == 1
    )
