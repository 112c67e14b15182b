"""The output layers of pretraining, and the loss of their tags."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from chaintag._support.arrays import Array, Booleans, Integers

_GOLD_SHARE = 0.5  # of a word's target, beside the teacher's distribution


@dataclass(frozen=True, eq=False)
class Head:
    """Corpora may share one. A label is a set of tags, so that it may leave some open."""

    allowed: Booleans  # [labels, tags]
    weight: float = 1.0  # in the loss

    @classmethod
    def of(cls, n_tags: int) -> "Head":
        """One whose labels are its tags."""
        return cls(np.eye(n_tags, dtype=bool))

    @property
    def n_tags(self) -> int:
        return int(self.allowed.shape[1])


def labelled_words(heads: Sequence[Head], labels: Integers) -> list[list[Array]]:
    """From [words, heads]. For each head, the words with a label, and [tags, those words]."""
    found = [np.flatnonzero(own >= 0) for own in labels.T]
    return [
        [words, np.ascontiguousarray(head.allowed[own[words]].T)]
        for head, own, words in zip(heads, labels.T, found, strict=True)
    ]


# For a target distribution q, the gradient of the cross-entropy is softmax(scores) - q. Here q is a
# belief p, moved by a share s towards p given the word's label:
#     q = (1 - s) p + s p(. | allowed)
# p is the teacher's. With no teacher it is the model's own and s = 1, which gives the gradient of
# -log p(allowed). What this returns has that gradient, and spares most of autograd's passes.
def tag_loss(
    heads: Sequence[Head], scores: Tensor, labelled: Sequence[list[Tensor]], taught: Tensor | None
) -> Tensor:
    """The sum over the words. The model's scores and the teacher's are [all tags, words]."""
    with torch.no_grad():
        gradient, first = torch.zeros_like(scores), 0
        beliefs, share = (scores, 1.0) if taught is None else (taught, _GOLD_SHARE)
        for head, (words, allowed) in zip(heads, labelled, strict=True):
            own = slice(first, first := first + head.n_tags)
            if taught is not None:
                torch.sub(scores[own].softmax(0), taught[own].softmax(0), out=gradient[own])
            if len(words):
                belief = beliefs[own].index_select(1, words)
                shift = belief.softmax(0) - belief.where(allowed, -torch.inf).softmax(0)
                gradient[own].index_add_(1, words, shift, alpha=share)
            if head.weight != 1:
                gradient[own] *= head.weight
    return (scores * gradient).sum()
