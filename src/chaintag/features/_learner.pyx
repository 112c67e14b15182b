"""Trains a linear-chain CRF by AdaGrad, a sentence at a time.

The gradient of log Z - score(gold) is what the model expects less what the labels say. Where a
word is unlabelled, the labels' side is an expectation too, over the paths that fit the others.

    squares += gradient^2        weight -= rate * gradient / sqrt(squares)

A common feature has a dense row of weights. A rare one has an entry for each tag it was seen with.
"""

import numpy as np

cimport numpy as cnp
from libc.math cimport INFINITY, fabsf, sqrtf
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from chaintag._runtime cimport data, prefetch, random_bits, spend
from chaintag.chain._base cimport Kernels, widest_row

cnp.import_array()

cdef enum:
    SPARE = 16       # `sum_rows` works in whole vectors
    ALL_TAGS = 128   # with more tags than this, a sentence's chain runs over a shortlist
    SHORTLIST = 64   # rivals, besides the sentence's own tags

cdef float NEGLIGIBLE = 0.01  # smaller gradients are skipped: most words are soon right
cdef float FIRST_SQUARES = 0.1

cdef struct Entry:
    int32_t tag  # -1 in the room that a feature did not need
    float weight
    float squares

cdef struct Kept:  # the features of one word that survive dropout
    const float** dense
    int32_t* sparse
    int32_t n_dense
    int32_t n_sparse


cdef inline void descend(float* weight, float* squares, float gradient, float rate) noexcept nogil:
    squares[0] += gradient * gradient
    weight[0] -= rate * gradient / sqrtf(squares[0] + FIRST_SQUARES)


cdef class Learner:
    cdef Kernels kernels
    cdef Py_ssize_t n_tags, n_slots, n_dense, n_sparse, n_words, longest
    cdef readonly object dense_weights, move_weights
    cdef object sparse_entries, sparse_offsets
    cdef list memory
    cdef uint64_t random
    cdef float rate, margin
    cdef uint8_t dropout  # out of 256

    cdef int32_t* features  # [word, slot]: dense ones first, -1 for none
    cdef const int32_t* tags
    cdef float* dense
    cdef float* dense_squares
    cdef Entry* entries
    cdef const int64_t* first_entry
    # [K + 1, K + 1]: the last row holds the start scores and the last column the stop scores.
    cdef float* moves
    cdef float* move_squares

    # For the sentence in hand. Arrays "of the chain" are indexed by place in `listed`.
    cdef Kept* kept
    cdef uint8_t* dice
    cdef float* emissions
    cdef int32_t* listed
    cdef int32_t* place_of
    cdef Py_ssize_t n_listed, words_since_update
    cdef float* chain_emissions
    cdef float* chain_moves
    cdef float* expected
    cdef float* target
    cdef float* gradient    # [K], zero between words
    cdef float* work
    cdef double* expected_pairs
    cdef double* target_pairs
    cdef double* edge_gradient  # start, then stop

    def __cinit__(
        self, Kernels kernels not None, cnp.ndarray features not None, renumbered, sparse_counts,
        cnp.ndarray tags not None, legal_moves, Py_ssize_t longest, uint64_t seed,
    ):
        """Takes over `features`, and replaces each number n in it with renumbered[n].

        `kernels` are float32, and are changed. `legal_moves` is 0 or -inf, laid out like `moves`.
        """
        cdef Py_ssize_t n_tags = kernels.n_tags, n_features = len(renumbered), t, n
        self.kernels, self.n_tags, self.longest, self.random = kernels, n_tags, longest, seed
        self.n_words, self.n_slots = features.shape[0], features.shape[1]
        self.n_sparse = len(sparse_counts)
        self.n_dense = n_features - self.n_sparse
        self.memory = [features, tags]
        self.features = <int32_t*>data(features, cnp.NPY_INT32, self.n_words * self.n_slots)
        self.tags = <int32_t*>data(tags, cnp.NPY_INT32, self.n_words)

        self.dense = <float*>self.zeros(self.n_dense * n_tags + SPARE, np.float32)
        self.dense_weights = self.memory[len(self.memory) - 1][:self.n_dense * n_tags]
        self.dense_squares = <float*>self.zeros(self.n_dense * n_tags, np.float32)
        self.sparse_offsets = np.concatenate([[0], np.cumsum(sparse_counts, dtype=np.int64)])
        self.first_entry = <int64_t*>data(self.sparse_offsets, cnp.NPY_INT64, self.n_sparse + 1)
        self.sparse_entries = np.zeros(
            self.first_entry[self.n_sparse], [("tag", "i4"), ("weight", "f4"), ("squares", "f4")]
        )
        self.sparse_entries["tag"] = -1
        self.entries = <Entry*>cnp.PyArray_DATA(self.sparse_entries)
        self.move_weights = np.array(legal_moves, np.float32)
        self.moves = <float*>data(self.move_weights, cnp.NPY_FLOAT32, (n_tags + 1) * (n_tags + 1))
        self.move_squares = <float*>self.zeros(self.move_weights.size, np.float32)

        self.kept = <Kept*>self.zeros(longest * sizeof(Kept), np.uint8)
        cdef const float** dense = <const float**>self.zeros(longest * self.n_slots, np.intp)
        cdef int32_t* sparse = <int32_t*>self.zeros(longest * self.n_slots, np.int32)
        for t in range(longest):
            self.kept[t] = Kept(dense + t * self.n_slots, sparse + t * self.n_slots, 0, 0)
        self.dice = <uint8_t*>self.zeros(self.n_slots // 8 + 1, np.uint64)
        self.emissions = <float*>self.zeros(longest * n_tags + SPARE, np.float32)
        self.listed = <int32_t*>self.zeros(n_tags, np.int32)
        self.place_of = <int32_t*>self.zeros(n_tags, np.int32)
        self.gradient = <float*>self.zeros(n_tags, np.float32)
        n = n_tags if n_tags <= ALL_TAGS else min(n_tags, SHORTLIST + longest)
        self.chain_emissions = <float*>self.zeros(longest * n, np.float32)
        self.chain_moves = <float*>self.zeros((n + 2) * n, np.float32)
        self.expected = <float*>self.zeros(longest * n, np.float32)
        self.target = <float*>self.zeros(longest * n, np.float32)
        self.work = <float*>self.zeros((3 * longest + 3) * widest_row(n) + n_tags, np.float32)
        self.expected_pairs = <double*>self.zeros(n * n, np.float64)
        self.target_pairs = <double*>self.zeros(n * n, np.float64)
        self.edge_gradient = <double*>self.zeros(2 * n, np.float64)
        self.n_listed = n
        for t in range(n_tags):
            self.listed[t] = self.place_of[t] = t
        self.renumber(<int32_t*>data(renumbered, cnp.NPY_INT32, n_features), n_features)

    cdef void* zeros(self, Py_ssize_t size, dtype) except NULL:
        array = np.zeros(max(size, 1), dtype)
        self.memory.append(array)
        return cnp.PyArray_DATA(array)

    cdef int renumber(self, const int32_t* renumbered, Py_ssize_t n_features) except -1:
        """Also gives each sparse feature an entry for every tag that it occurs with."""
        cdef Py_ssize_t t, n, e, feature
        with nogil:
            for t in range(self.n_words):
                if self.tags[t] >= self.n_tags:
                    raise ValueError("a tag number is not in the tag set")
                for n in range(t * self.n_slots, (t + 1) * self.n_slots):
                    if self.features[n] >= n_features:
                        raise ValueError("a feature number is not in the index")
                    if self.features[n] >= 0:
                        self.features[n] = renumbered[self.features[n]]
                    feature = self.features[n] - self.n_dense
                    if feature < 0 or self.tags[t] < 0:
                        continue
                    for e in range(self.first_entry[feature], self.first_entry[feature + 1]):
                        if self.entries[e].tag < 0 or self.entries[e].tag == self.tags[t]:
                            self.entries[e].tag = self.tags[t]
                            break
        return 0

    def sparse_weights(self):
        """The offsets of each sparse feature's entries, their tags, and their weights."""
        return self.sparse_offsets, self.sparse_entries["tag"], self.sparse_entries["weight"]

    def learn(self, cnp.ndarray spans not None, float rate, float dropout, float margin):
        """One update for each (first, end) of `spans`, in order.

        Every wrong tag gets a head start of `margin`, so that the right one must win clearly.
        """
        cdef Py_ssize_t n_spans = len(spans), n, spent = 0
        cdef const int64_t* span = <int64_t*>data(spans, cnp.NPY_INT64, 2 * n_spans)
        self.rate, self.margin, self.dropout = rate, margin, min(<int>(256 * dropout), 255)
        with nogil:
            self.update_moves()
            for n in range(n_spans):
                self.check(span[2 * n], span[2 * n + 1])
                self.learn_sentence(span[2 * n], span[2 * n + 1] - span[2 * n], &spent)
            self.update_moves()

    def scores(self, Py_ssize_t first, Py_ssize_t end):
        """The emissions of a span, without dropout."""
        self.check(first, end)
        self.dropout = 0
        self.score(first, end - first)
        cdef cnp.npy_intp[2] shape = [end - first, self.n_tags]
        return cnp.PyArray_SimpleNewFromData(2, shape, cnp.NPY_FLOAT32, self.emissions).copy()

    cdef int check(self, Py_ssize_t first, Py_ssize_t end) except -1 nogil:
        if not (0 <= first < end <= self.n_words and end - first <= self.longest):
            raise ValueError("a span is empty, too long, or outside the training set")
        return 0

    cdef void score(self, Py_ssize_t first, Py_ssize_t length) noexcept nogil:
        cdef const int32_t* features = self.features + first * self.n_slots
        cdef Py_ssize_t n_tags = self.n_tags, n_slots = self.n_slots, t, n, e, n_dense, n_sparse
        cdef int32_t feature, first_sparse = self.n_dense
        cdef uint8_t dropout = self.dropout
        cdef const uint8_t* dice = self.dice
        cdef const float* weights = self.dense
        cdef const float** dense
        cdef int32_t* sparse
        cdef float* row
        cdef bint survives
        for t in range(length):
            for n in range(n_slots // 8 + 1):
                (<uint64_t*>self.dice)[n] = random_bits(&self.random)
            dense, sparse, n_dense, n_sparse = self.kept[t].dense, self.kept[t].sparse, 0, 0
            for n in range(n_slots):
                feature, survives = features[t * n_slots + n], dice[n] >= dropout
                dense[n_dense] = weights + feature * n_tags
                sparse[n_sparse] = feature - first_sparse
                n_dense += survives & (<uint32_t>feature < <uint32_t>first_sparse)
                n_sparse += survives & (feature >= first_sparse)
            self.kept[t].n_dense, self.kept[t].n_sparse = n_dense, n_sparse
            for n in range(n_sparse):
                prefetch(self.first_entry + sparse[n])
        for t in range(length):
            row, sparse = self.emissions + t * n_tags, self.kept[t].sparse
            self.kernels.sum_rows(
                <const void**>self.kept[t].dense, NULL, self.kept[t].n_dense, n_tags, row
            )
            for n in range(self.kept[t].n_sparse):
                for e in range(self.first_entry[sparse[n]], self.first_entry[sparse[n] + 1]):
                    if self.entries[e].tag < 0:
                        break
                    row[self.entries[e].tag] += self.entries[e].weight

    cdef int learn_sentence(
        self, Py_ssize_t first, Py_ssize_t length, Py_ssize_t* spent
    ) except -1 nogil:
        cdef const int32_t* tags = self.tags + first
        cdef float scale = <float>256 / (256 - self.dropout), margin
        cdef Py_ssize_t n, t, k
        cdef const float* source
        cdef float* row
        self.score(first, length)
        spend(spent, length * self.n_slots * (self.n_tags + 16))
        if self.n_tags > ALL_TAGS:
            self.make_shortlist(tags, length)
            self.load_moves()
        n = self.n_listed
        for t in range(length):
            source, row = self.emissions + t * self.n_tags, self.chain_emissions + t * n
            margin = self.margin if tags[t] >= 0 else 0
            for k in range(n):
                row[k] = scale * source[self.listed[k]] + margin
            if tags[t] >= 0:
                row[self.place_of[tags[t]]] -= margin
        if not self.kernels.smooth_sentence(
            self.chain_emissions, length, self.work, self.expected, self.expected_pairs, spent
        ):
            return 0  # scores so far apart that they underflow have nothing left to learn
        if not self.fill_target(tags, length, spent):
            self.forget_moves()
            return 0

        for k in range(length * n):
            self.expected[k] -= self.target[k]
        for k in range(n):
            self.edge_gradient[k] += self.expected[k]
            self.edge_gradient[n + k] += self.expected[(length - 1) * n + k]
        for t in range(length):
            self.update_features(&self.kept[t], self.expected + t * n)
        self.words_since_update += length
        if self.n_tags > ALL_TAGS or self.words_since_update >= 4 * n:
            self.update_moves()
        return 0

    cdef int fill_target(
        self, const int32_t* tags, Py_ssize_t length, Py_ssize_t* spent
    ) except -1 nogil:
        """The labels' side of the gradient. Returns False if no legal path fits them."""
        cdef Py_ssize_t n = self.n_listed, t, k
        cdef bint labelled = True
        for t in range(length):
            labelled &= tags[t] >= 0
        if labelled:
            memset(self.target, 0, length * n * sizeof(float))
            for t in range(length):
                k = self.place_of[tags[t]]
                self.target[t * n + k] = 1
                if t:
                    self.target_pairs[self.place_of[tags[t - 1]] * n + k] += 1
            return True
        for t in range(length):
            for k in range(n if tags[t] >= 0 else 0):
                self.chain_emissions[t * n + k] = 0 if self.listed[k] == tags[t] else -INFINITY
        return self.kernels.smooth_sentence(
            self.chain_emissions, length, self.work, self.target, self.target_pairs, spent
        )

    cdef void update_features(self, const Kept* kept, const float* gradient) noexcept nogil:
        cdef Py_ssize_t k, n, e, place
        cdef bint any_left = False
        cdef Entry* entry
        for k in range(self.n_listed):
            any_left |= fabsf(gradient[k]) > NEGLIGIBLE
        if not any_left:
            return
        for n in range(kept.n_dense):
            prefetch(self.dense_squares + (kept.dense[n] - self.dense))
        for k in range(self.n_listed):
            if fabsf(gradient[k]) > NEGLIGIBLE:
                self.gradient[self.listed[k]] = gradient[k]
                for n in range(kept.n_dense):
                    place = kept.dense[n] - self.dense + self.listed[k]
                    descend(self.dense + place, self.dense_squares + place, gradient[k], self.rate)
        for n in range(kept.n_sparse):
            for e in range(self.first_entry[kept.sparse[n]], self.first_entry[kept.sparse[n] + 1]):
                entry = self.entries + e
                if entry.tag < 0:
                    break
                descend(&entry.weight, &entry.squares, self.gradient[entry.tag], self.rate)
        for k in range(self.n_listed):
            self.gradient[self.listed[k]] = 0

    cdef void update_moves(self) noexcept nogil:
        """Costs K^2, so it waits until that is small beside the words' own work."""
        cdef Py_ssize_t n = self.n_listed, edge = self.n_tags, i, j
        for i in range(n):
            self.update_move(edge, self.listed[i], self.edge_gradient[i])
            self.update_move(self.listed[i], edge, self.edge_gradient[n + i])
            for j in range(n):
                self.update_move(
                    self.listed[i], self.listed[j],
                    self.expected_pairs[i * n + j] - self.target_pairs[i * n + j],
                )
        self.forget_moves()
        if self.n_tags <= ALL_TAGS:
            self.load_moves()

    cdef inline void update_move(self, Py_ssize_t i, Py_ssize_t j, float gradient) noexcept nogil:
        cdef Py_ssize_t place = i * (self.n_tags + 1) + j
        descend(self.moves + place, self.move_squares + place, gradient, self.rate)

    cdef void forget_moves(self) noexcept nogil:
        cdef Py_ssize_t n = self.n_listed
        memset(self.expected_pairs, 0, n * n * sizeof(double))
        memset(self.target_pairs, 0, n * n * sizeof(double))
        memset(self.edge_gradient, 0, 2 * n * sizeof(double))
        self.words_since_update = 0

    cdef void load_moves(self) noexcept nogil:
        cdef Py_ssize_t n = self.n_listed, size = self.n_tags + 1, i, j
        cdef float* start = self.chain_moves + n * n
        for i in range(n):
            start[i] = self.moves[self.n_tags * size + self.listed[i]]
            start[n + i] = self.moves[self.listed[i] * size + self.n_tags]
            for j in range(n):
                self.chain_moves[i * n + j] = self.moves[self.listed[i] * size + self.listed[j]]
        self.kernels.set_moves(n, self.chain_moves, start, start + n)

    cdef void make_shortlist(self, const int32_t* tags, Py_ssize_t length) noexcept nogil:
        """List the sentence's own tags, and the rivals that come closest to leading at a word."""
        cdef float* gap = self.work
        cdef const float* row
        cdef float top, narrow = 0, wide = 64, limit
        cdef Py_ssize_t n_tags = self.n_tags, n = 0, n_within, t, k, room, first, widened
        for k in range(n_tags):
            gap[k], self.place_of[k] = INFINITY, -1
        for t in range(length):
            row, top = self.emissions + t * n_tags, -INFINITY
            for k in range(n_tags):
                top = max(top, row[k])
            for k in range(n_tags):
                gap[k] = min(gap[k], top - row[k])
            if tags[t] >= 0 and self.place_of[tags[t]] < 0:
                self.listed[n], self.place_of[tags[t]] = tags[t], n
                n += 1
        for _ in range(14):  # bisect for the gap that lets in enough rivals
            limit, n_within = (narrow + wide) / 2, 0
            for k in range(n_tags):
                n_within += gap[k] <= limit
            narrow, wide = (narrow, limit) if n_within >= SHORTLIST else (limit, wide)
        room, first = min(n + SHORTLIST, n_tags), random_bits(&self.random) % n_tags
        for widened in range(2):
            limit = wide if widened else narrow
            for t in range(first, first + n_tags):  # from a random place, to be fair to ties
                k = t - n_tags if t >= n_tags else t
                if gap[k] <= limit and self.place_of[k] < 0 and n < room:
                    self.listed[n], self.place_of[k] = k, n
                    n += 1
        self.n_listed = n
