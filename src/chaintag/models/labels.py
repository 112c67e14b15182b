"""One layer's tags in a training corpus, as numbers."""

from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Integers, edges, offsets_from, split_evenly
from chaintag._support.limits import check_tag_count
from chaintag.chain import Chain, Moves, as_labels
from chaintag.data import Layer
from chaintag.data.marks import mark_of
from chaintag.data.schemes import mended
from chaintag.data.source import Values
from chaintag.linear import Table
from chaintag.models.state import Counts

_SCORES_AT_A_TIME = 2**20


class Labels(NamedTuple):
    layer: Layer
    tags: Integers  # [N] int32, -1 where unlabelled
    n_mended: int = 0

    def first_impossible(self, offsets: Integers) -> int | None:
        """The first sentence whose unlabelled words can take no tags that the scheme allows."""
        if self.layer.scheme is None or self.tags.min() >= 0:
            return None
        moves, lengths = Moves.from_square(self.layer.legal.scores()), np.diff(offsets)
        for run in split_evenly(offsets, len(self.tags) * moves.n_tags // _SCORES_AT_A_TIME):
            tags = self.tags[offsets[run.start] : offsets[run.stop]]
            if tags.min() < 0:
                free = np.zeros((len(tags), moves.n_tags), np.float32)
                chain = Chain.from_moves(free, moves, offsets_from(lengths[run]))
                for n in np.flatnonzero(
                    np.isneginf(chain.log_likelihood(as_labels(tags, moves.n_tags)))
                ):
                    return int(run.start + n)
        return None

    def beside(self, other: Layer, offsets: Integers) -> "Labels":
        """In the other layer's scheme and spelling, and with its tags too."""
        names, alike = list(self.layer.tags), {tag.lower(): tag for tag in other.tags}
        if self.layer.scheme == "IO" or other.scheme == "IO":
            marks = (mark_of(tag, self.layer.scheme == "IO") for tag in names)
            prefix = "" if other.scheme == "IO" else "I-"
            names = [prefix + mark.label if mark else "O" for mark in marks]
        distinct = list(dict.fromkeys(names))
        tags = renumbered(self.tags, list(names), distinct)
        names, tags, _ = in_scheme(distinct, tags, offsets, other.scheme)
        names = [x if x in other.tags else alike.get(x.lower(), other.respelt(x)) for x in names]
        tagset = sorted({*names, *other.tags})
        check_tag_count(len(tagset))
        blank, outside = self.layer.blank or other.blank, self.layer.outside or other.outside
        layer = Layer(self.layer.name, tuple(tagset), other.scheme, blank, outside=outside)
        return self._replace(layer=layer, tags=renumbered(tags, list(names), tagset))

    def counts(self, words: Integers, offsets: Integers) -> Counts:
        edge = len(self.layer.tags)
        firsts, lasts = edges(offsets)
        after = np.roll(self.tags, -1)
        after[lasts] = edge
        before = np.concatenate([self.tags, np.full(len(firsts), edge)])
        moves = _count_pairs(before, np.concatenate([after, self.tags[firsts]]), edge + 1)
        return Counts(_count_pairs(words, self.tags, edge), moves)


def _count_pairs(keys: Integers, tags: Integers, n_tags: int) -> Table:
    pairs = (keys.astype(np.int64) * n_tags + tags)[(keys >= 0) & (tags >= 0)]
    distinct, counts = np.unique(pairs, return_counts=True)
    own = (distinct // n_tags).astype(np.int32)
    return Table.from_entries(own, distinct % n_tags, counts.astype(np.float32))


def in_scheme(
    names: list[str], tags: Integers, offsets: Integers, scheme: str | None
) -> tuple[list[str], Integers, int]:
    """Also returns how many tags were mended."""
    if scheme is None:
        return names, tags, 0
    new_names, new = mended(names, tags, offsets, scheme)
    return new_names, new, int(np.count_nonzero(renumbered(tags, list(names), new_names) != new))


def renumbered(tags: Integers, old: Values, new: list[str]) -> Integers:
    numbers: dict[str | None, int] = {tag: n for n, tag in enumerate(new)}
    return np.array([*(numbers.get(tag, -1) for tag in old), -1], np.int32)[tags]
