"""Weights laid out for speed, and the one scorer.

    scores[t, k] = sum over the features f of word t of factor[t, f] * weight[f, k]

A feature with weights for a good share of the tags has a dense row, which is added in vectors. Any
other has a sparse entry for each tag that it has a weight for. Both kinds lie in one flat array,
and a feature is known by its place there. So gradients and an optimiser's state are flat arrays of
the same shape, and finding a feature's weights takes no further look-up. Place 0 is a row of zeros,
for a feature that has no weights.
"""

import numpy as np

from chaintag.chain import builds
from chaintag.chain.vectors import spare_zeros

cimport numpy as cnp
from cython cimport floating

from chaintag._support.runtime cimport memory_of

cnp.import_array()


cdef class Weights:
    def __cinit__(self, counts, tags, dense_features, Py_ssize_t n_tags, dtype):
        """Zeros, for the entries that `counts` and `tags` give each feature as in a `Table`.

        The `dense_features` get whole rows, in that order.
        """
        if tags.max(initial=0) >= n_tags or counts.sum() != len(tags):
            raise ValueError("the entries do not fit the tags or their counts")
        is_sparse = counts > 0
        is_sparse[dense_features] = False
        ends = np.cumsum(counts * is_sparse, dtype=np.int64)
        self.entry_tags = tags[np.repeat(is_sparse, counts)]
        self.entry_tags[ends[is_sparse] - 1] |= LAST_ENTRY
        # Gradients in float64 are added to whole rows, which is slow unless those are aligned.
        row_size = n_tags if dtype is np.float32 else (n_tags + 3) // 4 * 4
        dense_size = (1 + len(dense_features)) * row_size
        if dense_size + len(self.entry_tags) >= 2**31:
            raise ValueError(f"the model needs more than {2**31:,} weights, which is the limit")
        self.places = np.where(is_sparse, dense_size + ends - counts, 0).astype(np.int32)
        self.places[dense_features] = np.arange(row_size, dense_size, row_size)
        self.dense_features = dense_features
        self.values = spare_zeros(dense_size + len(self.entry_tags), dtype)
        self.vectors = builds.MODULES[dtype].Vectors()
        self.layout = Layout(
            cnp.PyArray_DATA(self.values),
            <uint16_t*>memory_of(self.entry_tags, cnp.NPY_UINT16, 0),
            n_tags, row_size, dense_size, self.values.itemsize,
        )

    def cells_of(self, counts, tags):
        """Where in `values` each entry lies, given the `counts` and `tags` that these came from."""
        cells = np.repeat(self.places, counts)
        is_sparse = cells >= self.layout.dense_size
        cells += tags
        cells[is_sparse] = np.arange(self.layout.dense_size, len(self.values), dtype=np.int32)
        return cells

    def owners_of(self, cells):
        """The feature and the tag of each of these places in `values`, which ascend."""
        dense, sparse = np.split(cells, [np.searchsorted(cells, self.layout.dense_size)])
        rows, tags = np.divmod(dense, self.layout.row_size)
        features = [self.dense_features[rows - 1]]
        if len(sparse):
            others = np.flatnonzero(self.places >= self.layout.dense_size)
            features.append(others[np.searchsorted(self.places[others], sparse, "right") - 1])
        sparse_tags = self.entry_tags[sparse - self.layout.dense_size] & TAG_BITS
        return np.concatenate(features), np.concatenate([tags, sparse_tags])

    def parts(self, Py_ssize_t size):
        """Slices of `values` that cut no feature: about `size` dense weights each, then others."""
        step = max(size // self.layout.row_size, 1) * self.layout.row_size
        bounds = [*range(0, self.layout.dense_size, step), self.layout.dense_size, len(self.values)]
        return list(map(slice, bounds, bounds[1:]))

    cdef void score(
        self, Terms terms, Py_ssize_t n_words, const void** ready, Py_ssize_t n_ready, void* out
    ) noexcept nogil:
        """out[t] also gets the rows ready[t, :n_ready], which are sums made earlier."""
        if self.layout.item_size == 4:
            score_words(self, terms, n_words, ready, n_ready, <float*>out)
        else:
            score_words(self, terms, n_words, ready, n_ready, <double*>out)

    cdef void add_gradient(
        self, Terms terms, Py_ssize_t n_words, const void* of_scores, void* sums
    ) noexcept nogil:
        """From a gradient with respect to the scores. `sums` is laid out like `values`."""
        if self.layout.item_size == 4:
            add_words(self, terms, n_words, <float*>of_scores, <float*>sums)
        else:
            add_words(self, terms, n_words, <double*>of_scores, <double*>sums)


cdef inline void score_words(
    Weights weights, Terms terms, Py_ssize_t n_words, const void** ready, Py_ssize_t n_ready,
    floating* out,
) noexcept nogil:
    cdef Layout layout = weights.layout
    cdef floating* values = <floating*>layout.values
    cdef const floating* factors = NULL
    cdef floating* rows[MOST_READY + PIECE]
    cdef floating[MOST_READY + PIECE] row_factors
    cdef int32_t[PIECE] sparse
    cdef floating factor
    cdef Py_ssize_t t, n, first, size, n_rows, n_dense, place
    cdef uint16_t tag
    for t in range(n_words):
        first, n_rows = terms.starts[t], n_ready
        for n in range(n_ready):
            rows[n], row_factors[n] = <floating*>ready[t * n_ready + n], 1
        while True:
            size = min(terms.starts[t + 1] - first, PIECE)
            if terms.factors:
                factors = <const floating*>terms.factors + first
            n_dense = part(
                &layout, values, terms.places + first, factors, size, &rows[n_rows],
                &row_factors[n_rows], &sparse[0],
            )
            weights.vectors.sum_rows(
                <const void**>rows, &row_factors[0] if factors else NULL, n_rows + n_dense,
                layout.n_tags, out,
            )
            for n in range(size - n_dense):
                place, tag = terms.places[first + sparse[n]], 0
                factor = factors[sparse[n]] if factors else 1
                while not tag & LAST_ENTRY:
                    tag = tag_at(&layout, place)
                    out[tag & TAG_BITS] += factor * values[place]
                    place += 1
            first += PIECE
            if first >= terms.starts[t + 1]:
                break
            rows[0], row_factors[0], n_rows = out, 1, 1
        out += layout.n_tags


# sums[f, k] += factor[t, f] * of_scores[t, k]
cdef inline void add_words(
    Weights weights, Terms terms, Py_ssize_t n_words, const floating* of_scores, floating* sums
) noexcept nogil:
    cdef Layout layout = weights.layout
    cdef const floating* factors = NULL
    cdef floating* rows[PIECE]
    cdef floating[PIECE] row_factors
    cdef int32_t[PIECE] sparse
    cdef floating factor
    cdef Py_ssize_t t, n, first, size, n_dense, place
    cdef uint16_t tag
    for t in range(n_words):
        for first from terms.starts[t] <= first < terms.starts[t + 1] by PIECE:
            size = min(terms.starts[t + 1] - first, PIECE)
            if terms.factors:
                factors = <const floating*>terms.factors + first
            n_dense = part(
                &layout, sums, terms.places + first, factors, size, &rows[0], &row_factors[0],
                &sparse[0],
            )
            weights.vectors.add_to_rows(
                <void**>rows, &row_factors[0] if factors else NULL, n_dense, layout.n_tags,
                of_scores,
            )
            for n in range(size - n_dense):
                place, tag = terms.places[first + sparse[n]], 0
                factor = factors[sparse[n]] if factors else 1
                while not tag & LAST_ENTRY:
                    tag = tag_at(&layout, place)
                    sums[place] += factor * of_scores[tag & TAG_BITS]
                    place += 1
        of_scores += layout.n_tags
