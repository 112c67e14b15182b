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


cdef narrow(numbers):
    return np.ascontiguousarray(numbers, np.uint16)


cdef place_sparse(
    const uint16_t[::1] counts, const uint16_t[::1] tags, int32_t[::1] places,
    uint16_t[::1] entry_tags, Py_ssize_t dense_size,
):
    """For the features that have entries but no place yet."""
    cdef Py_ssize_t feature, n, first = 0, end = 0
    for feature in range(counts.shape[0]):
        if counts[feature] and not places[feature]:
            places[feature] = dense_size + end
            for n in range(counts[feature]):
                entry_tags[end + n] = tags[first + n]
            end += counts[feature]
            entry_tags[end - 1] |= LAST_ENTRY
        first += counts[feature]


cdef class Weights:
    def __cinit__(self, counts, tags, dense_features, Py_ssize_t n_tags, dtype):
        """Zeros, for the entries that `counts` and `tags` give each feature as in a `Table`.

        The `dense_features` get whole rows, in that order.
        """
        counts, tags = narrow(counts), narrow(tags)
        if tags.max(initial=0) >= n_tags or counts.sum() != len(tags):
            raise ValueError("the entries do not fit the tags or their counts")
        # Gradients in float64 are added to whole rows, which is slow unless those are aligned.
        row_size = n_tags if dtype is np.float32 else (n_tags + 3) // 4 * 4
        dense_size = (1 + len(dense_features)) * row_size
        n_sparse = len(tags) - int(counts[dense_features].sum())
        if dense_size + n_sparse >= 2**31:
            raise ValueError(f"the model needs more than {2**31:,} weights, which is the limit")
        self.places = np.zeros(len(counts), np.int32)
        self.places[dense_features] = np.arange(row_size, dense_size, row_size)
        if np.count_nonzero(self.places) < len(dense_features):
            raise ValueError("a dense feature comes twice")
        self.entry_tags = np.empty(n_sparse, np.uint16)
        place_sparse(counts, tags, self.places, self.entry_tags, dense_size)
        self.dense_features = dense_features
        self.values = spare_zeros(dense_size + len(self.entry_tags), dtype)
        self.vectors = builds.MODULES[dtype].Vectors()
        self.view = WeightsView(
            cnp.PyArray_DATA(self.values),
            <uint16_t*>memory_of(self.entry_tags, cnp.NPY_UINT16, 0),
            n_tags, row_size, dense_size, self.values.itemsize,
        )

    def cells_of(self, counts, tags):
        """Where in `values` each entry lies, given the `counts` and `tags` that these came from."""
        cells = np.repeat(self.places, counts)
        is_sparse = cells >= self.view.dense_size
        cells += tags
        cells[is_sparse] = np.arange(self.view.dense_size, len(self.values), dtype=np.int32)
        return cells

    def fill(
        self, const uint16_t[::1] counts, const uint16_t[::1] tags, const float[::1] values,
        const uint16_t[::1] codes=None,
    ):
        """With a value for each entry that these came from, or else with values[its code]."""
        cdef const int32_t[::1] places = self.places
        cdef float[::1] own = self.values
        cdef bint is_coded = codes is not None, is_dense
        cdef Py_ssize_t size = min(tags.shape[0], codes.shape[0] if is_coded else values.shape[0])
        cdef Py_ssize_t feature, n, place, cell, end, first = 0, dense_size = self.view.dense_size
        if is_coded and values.shape[0] < 1 << 16:
            raise ValueError("each code needs a value")
        for feature in range(min(counts.shape[0], places.shape[0])):
            place, end = places[feature], min(first + counts[feature], size)
            is_dense = place < dense_size
            for n in range(first, end):
                cell = min(place + (tags[n] if is_dense else n - first), own.shape[0] - 1)
                own[cell] = values[codes[n] if is_coded else n]
            first = end

    def owners_of(self, cells):
        """The feature and the tag of each of these places in `values`, which ascend."""
        dense, sparse = np.split(cells, [np.searchsorted(cells, self.view.dense_size)])
        rows, tags = np.divmod(dense, self.view.row_size)
        features = [self.dense_features[rows - 1]]
        if len(sparse):
            others = np.flatnonzero(self.places >= self.view.dense_size)
            features.append(others[np.searchsorted(self.places[others], sparse, "right") - 1])
        sparse_tags = self.entry_tags[sparse - self.view.dense_size] & TAG_BITS
        return np.concatenate(features), np.concatenate([tags, sparse_tags])

    def parts(self, Py_ssize_t size):
        """Slices of `values` that cut no feature: about `size` dense weights each, then others."""
        step = max(size // self.view.row_size, 1) * self.view.row_size
        bounds = [*range(0, self.view.dense_size, step), self.view.dense_size, len(self.values)]
        return list(map(slice, bounds, bounds[1:]))

    cdef void score(
        self, Terms terms, Py_ssize_t n_words, const void** ready, Py_ssize_t n_ready, void* out
    ) noexcept nogil:
        """out[t] also gets the rows ready[t, :n_ready], which are sums made earlier."""
        if self.view.item_size == 4:
            score_words(self, terms, n_words, ready, n_ready, <float*>out)
        else:
            score_words(self, terms, n_words, ready, n_ready, <double*>out)

    cdef void add_gradient(
        self, Terms terms, Py_ssize_t n_words, const void* of_scores, void* sums
    ) noexcept nogil:
        """From a gradient with respect to the scores. `sums` is laid out like `values`."""
        if self.view.item_size == 4:
            add_words(self, terms, n_words, <float*>of_scores, <float*>sums)
        else:
            add_words(self, terms, n_words, <double*>of_scores, <double*>sums)


cdef inline void score_words(
    Weights weights, Terms terms, Py_ssize_t n_words, const void** ready, Py_ssize_t n_ready,
    floating* out,
) noexcept nogil:
    cdef WeightsView view = weights.view
    cdef floating* values = <floating*>view.values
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
                &view, values, terms.places + first, factors, size, &rows[n_rows],
                &row_factors[n_rows], &sparse[0],
            )
            weights.vectors.sum_rows(
                <const void**>rows, &row_factors[0] if factors else NULL, n_rows + n_dense,
                view.n_tags, out,
            )
            for n in range(size - n_dense):
                place, tag = terms.places[first + sparse[n]], 0
                factor = factors[sparse[n]] if factors else 1
                while not tag & LAST_ENTRY:
                    tag = tag_at(&view, place)
                    out[tag & TAG_BITS] += factor * values[place]
                    place += 1
            first += PIECE
            if first >= terms.starts[t + 1]:
                break
            rows[0], row_factors[0], n_rows = out, 1, 1
        out += view.n_tags


# sums[f, k] += factor[t, f] * of_scores[t, k]
cdef inline void add_words(
    Weights weights, Terms terms, Py_ssize_t n_words, const floating* of_scores, floating* sums
) noexcept nogil:
    cdef WeightsView view = weights.view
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
                &view, sums, terms.places + first, factors, size, &rows[0], &row_factors[0],
                &sparse[0],
            )
            weights.vectors.add_to_rows(
                <void**>rows, &row_factors[0] if factors else NULL, n_dense, view.n_tags,
                of_scores,
            )
            for n in range(size - n_dense):
                place, tag = terms.places[first + sparse[n]], 0
                factor = factors[sparse[n]] if factors else 1
                while not tag & LAST_ENTRY:
                    tag = tag_at(&view, place)
                    sums[place] += factor * of_scores[tag & TAG_BITS]
                    place += 1
        of_scores += view.n_tags
