"""P(a span has exactly these words and this type), summed over all taggings of a chain."""

import numpy as np

from chaintag.chain import Chain
from chaintag.data.spans import Spans

cimport cython
cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free

from chaintag._support.buffer cimport Buffer, appended, n_items
from chaintag._support.runtime cimport FEW, aligned, count_work, memory_of, scratch
from chaintag.chain.kernels cimport Kernels
from chaintag.chain.vectors cimport SPARE, widest_row

cnp.import_array()

cdef struct Posterior:  # of one sentence at a time
    const float* emissions
    const int64_t* offsets
    Py_ssize_t n_sentences
    Py_ssize_t length
    void* work
    float* gamma  # [t, j] = p(y_t = j)
    float* alpha  # [t, j], proportional to p(y_t = j, the words up to t)
    double* mass
    double* earlier
    Py_ssize_t work_done

cdef struct Candidate:
    int64_t first, last, label
    double probability


# Given the words, the tags are a Markov chain that runs backwards:
#   p(y_(t-1) = i | y_t = j) = alpha[t-1, i] * odds[i, j] / sum_i alpha[t-1, i] * odds[i, j]
#
# Let back(m)[i] be the sum over j of m[j] * p(y_(t-1) = i | y_t = j), where j extends i's span.
# Then mass[t] has the probability of each tag at t, with a span that runs from t to `last` and
# ends there:
#   mass[last] = gamma[last] - back(gamma[last + 1])        mass[t - 1] = back(mass[t])
#   P(a span from t to last) = sum(mass[t]) - sum(mass[t - 1])
@cython.final
cdef class SpanProbabilities:
    cdef Kernels kernels
    cdef object moves
    cdef Py_ssize_t n_tags, n_labels
    cdef const double[:, ::1] odds_into
    cdef const uint8_t[:, ::1] extends
    cdef const int32_t[::1] tags, firsts  # label n has tags[firsts[n]:firsts[n + 1]]

    def __cinit__(self, moves, spans):
        numbers, labels = np.arange(moves.n_tags), spans.label[:len(spans.tagset)]
        if moves.dtype is not np.float32 or len(labels) != moves.n_tags:
            raise ValueError("the transitions do not fit the tags")
        self.moves, self.kernels = moves, moves.kernels
        self.n_tags, self.n_labels = moves.n_tags, len(spans.labels)
        into = np.ascontiguousarray(moves.transitions.T, np.float64)
        self.odds_into = np.exp(into - into.max(axis=1, keepdims=True).clip(-1e30))
        self.extends = spans.continues(numbers, numbers[:, None]).astype(np.uint8)
        order = np.argsort(labels, kind="stable")
        self.tags = order.astype(np.int32)
        self.firsts = np.searchsorted(labels[order], np.arange(self.n_labels + 1)).astype(np.int32)

    cdef object open(self, Posterior* own, cnp.ndarray emissions, cnp.ndarray offsets):
        """Returns its memory."""
        cdef Py_ssize_t n_tags = self.n_tags, longest = 0, b
        own.offsets = <int64_t*>memory_of(offsets, cnp.NPY_INT64, 1)
        own.n_sentences = len(offsets) - 1
        for b in range(own.n_sentences):
            if not 0 <= own.offsets[b] <= own.offsets[b + 1]:
                raise ValueError("sentence offsets must not decrease")
            longest = max(longest, own.offsets[b + 1] - own.offsets[b])
        b = own.offsets[own.n_sentences]
        own.emissions, own.work_done = <float*>memory_of(emissions, cnp.NPY_FLOAT32, b * n_tags), 0
        cdef Py_ssize_t work_size = (3 * longest + 8) * widest_row(n_tags)
        cdef Py_ssize_t size = widest_row(longest * n_tags) + SPARE
        memory = scratch(4 * (work_size + 2 * size) + 16 * n_tags)
        own.work = aligned(memory)
        own.gamma = <float*>own.work + work_size
        own.alpha = own.gamma + size
        own.mass = <double*>(own.alpha + size)
        own.earlier = own.mass + n_tags
        return memory

    cdef int take_sentence(self, Posterior* own, Py_ssize_t b) except -1 nogil:
        cdef const float* emissions = own.emissions + own.offsets[b] * self.n_tags
        own.length = own.offsets[b + 1] - own.offsets[b]
        if not self.kernels.filter_one(
            emissions, own.length, own.work, own.gamma, own.alpha, &own.work_done
        ):
            with gil:
                self.redo_in_log_space(own, emissions)
        return 0

    cdef redo_in_log_space(self, Posterior* own, const float* emissions):
        """For a sentence that underflowed."""
        moves, scores = self.moves, np.array(<float[:own.length, :self.n_tags]><float*>emissions)
        chain = Chain(scores.astype(np.float64), moves.transitions, moves.start, moves.stop)
        np.asarray(<float[:own.length, :self.n_tags]>own.gamma)[:] = chain.marginals()
        logs = chain.forward()
        alpha = np.exp(logs - logs.max(axis=1, keepdims=True))
        np.asarray(<float[:own.length, :self.n_tags]>own.alpha)[:] = alpha

    cdef double step_back(self, Posterior* own, Py_ssize_t label, Py_ssize_t t) noexcept nogil:
        """From mass[t] to mass[t - 1], whose sum it returns. Only the label's tags count."""
        cdef const int32_t* tags = &self.tags[0] + self.firsts[label]
        cdef Py_ssize_t size = self.firsts[label + 1] - self.firsts[label], i, j
        cdef const float* alpha = own.alpha + (t - 1) * self.n_tags
        cdef const double* odds
        cdef double arrival, total = 0
        for i in range(size):
            own.earlier[i] = 0
        for j in range(size if 0 < t < own.length else 0):
            odds, arrival = &self.odds_into[tags[j], 0], 0
            for i in range(self.n_tags if own.mass[j] > 0 else 0):
                arrival += alpha[i] * odds[i]
            for i in range(size if arrival > 0 else 0):
                if self.extends[tags[j], tags[i]]:
                    own.earlier[i] += own.mass[j] * alpha[tags[i]] * odds[tags[i]] / arrival
        own.mass, own.earlier = own.earlier, own.mass
        for i in range(size):
            total += own.mass[i]
        return total

    cdef double end_at(self, Posterior* own, Py_ssize_t label, Py_ssize_t last) noexcept nogil:
        """Sets mass[last], and returns its sum."""
        cdef const int32_t* tags = &self.tags[0] + self.firsts[label]
        cdef Py_ssize_t size = self.firsts[label + 1] - self.firsts[label], i
        cdef const float* gamma = own.gamma + last * self.n_tags
        cdef double total = 0
        for i in range(size if last + 1 < own.length else 0):
            own.mass[i] = gamma[self.n_tags + tags[i]]
        self.step_back(own, label, last + 1)
        for i in range(size):
            own.mass[i] = max(gamma[tags[i]] - own.mass[i], 0)
            total += own.mass[i]
        return total

    def of(self, emissions, offsets, spans):
        """For spans that are in order."""
        cdef cnp.npy_intp size = len(spans[0])
        result = cnp.PyArray_EMPTY(1, &size, cnp.NPY_FLOAT64, 0)
        if not size:
            return result
        cdef const int64_t* firsts = <int64_t*>memory_of(spans[0], cnp.NPY_INT64, size)
        cdef const int64_t* lasts = <int64_t*>memory_of(spans[1], cnp.NPY_INT64, size)
        cdef const int64_t* labels = <int64_t*>memory_of(spans[2], cnp.NPY_INT64, size)
        cdef double* out = <double*>cnp.PyArray_DATA(result)
        cdef Posterior own
        _memory = self.open(&own, emissions, offsets)
        if len(emissions) < FEW:
            self.weigh(&own, firsts, lasts, labels, size, out)
        else:
            with nogil:
                self.weigh(&own, firsts, lasts, labels, size, out)
        return result

    cdef int weigh(
        self, Posterior* own, const int64_t* firsts, const int64_t* lasts, const int64_t* labels,
        Py_ssize_t size, double* out,
    ) except -1 nogil:
        cdef Py_ssize_t b = 0, taken = -1, n, t
        cdef double mass, earlier
        for n in range(size):
            while b + 1 < own.n_sentences and own.offsets[b + 1] <= firsts[n]:
                b += 1
            if not (
                b < own.n_sentences and own.offsets[b] <= firsts[n] <= lasts[n] < own.offsets[b + 1]
                and 0 <= labels[n] < self.n_labels
            ):
                raise ValueError("a span lies outside its sentence")
            if b != taken:
                self.take_sentence(own, b)
            taken, mass = b, 0
            earlier = self.end_at(own, labels[n], lasts[n] - own.offsets[b])
            for t in range(lasts[n], firsts[n] - 1, -1):
                mass, earlier = earlier, self.step_back(own, labels[n], t - own.offsets[b])
            out[n] = min(max(mass - earlier, 0), 1)
        return 0

    def at_least(self, emissions, offsets, double threshold):
        """The spans in order, and their probabilities. Of those that overlap, the likeliest."""
        cdef Buffer found = Buffer(NULL, 0, 0)
        cdef Posterior own
        cdef Py_ssize_t b, n, t
        cdef const Candidate* candidate
        cdef list kept = []
        _memory = self.open(&own, emissions, offsets)
        cdef bytearray is_taken = bytearray(own.offsets[own.n_sentences])
        try:
            with nogil:
                for b in range(own.n_sentences):
                    if own.offsets[b] < own.offsets[b + 1]:
                        self.take_sentence(&own, b)
                        self.search(&own, own.offsets[b], threshold, &found)
            candidate = <Candidate*>found.data
            ranked = [
                (-candidate[n].probability, candidate[n].first, candidate[n].last, n)
                for n in range(n_items(&found, sizeof(Candidate)))
            ]
            for _, first, last, n in sorted(ranked):
                if is_taken.find(1, first, last + 1) < 0:
                    for t in range(candidate[n].first, candidate[n].last + 1):
                        is_taken[t] = 1
                    kept.append((first, last, candidate[n].label, candidate[n].probability))
        finally:
            free(found.data)
        table = np.array(sorted(kept), np.float64).reshape(-1, 4).T.copy()
        return Spans(*table[:3].astype(np.int64)), table[3]

    cdef int search(
        self, Posterior* own, Py_ssize_t offset, double threshold, Buffer* found
    ) except -1 nogil:
        """A span is given up once it is less likely than the threshold to have got so far."""
        cdef Py_ssize_t last, label, t, i
        cdef double mass, earlier
        for last in range(own.length):
            for label in range(self.n_labels):
                mass, t = 0, last
                for i in range(self.firsts[label], self.firsts[label + 1]):
                    mass += own.gamma[last * self.n_tags + self.tags[i]]
                mass = self.end_at(own, label, last) if mass >= threshold else 0
                while mass >= threshold > 0:
                    earlier = self.step_back(own, label, t)
                    if mass - earlier >= threshold:
                        (<Candidate*>appended(found, sizeof(Candidate)))[0] = Candidate(
                            offset + t, offset + last, label, min(mass - earlier, 1)
                        )
                    mass, t = earlier, t - 1
                    count_work(&own.work_done, 4 * self.n_tags)
        return 0
