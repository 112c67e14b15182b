"""A second pass over a document, in which a word's other mentions count."""

cimport numpy as cnp
from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from chaintag._support.runtime cimport FEW, aligned, count_work, memory_of, scratch
from chaintag.data.column cimport Column

from chaintag.data.words import word_types

cnp.import_array()

cdef struct Mentions:
    Py_ssize_t n_tags, n_labels
    const int32_t* labels  # by tag; -1 outside the spans
    int32_t* types         # by word, whatever its case
    const float* marginals
    int32_t* counts        # [2, type]: in the document, and in the sentence
    double* sums           # the same for each label's probabilities
    Py_ssize_t n_types


def add_support(batch, emissions, marginals, spans, float agreement):
    """Adds to each word's `emissions` how far its other mentions speak for each type of span."""
    cdef Column words = batch.types
    cdef Column folded = word_types([[word.casefold() for word in words.values]])
    offsets, documents, labels = batch.offsets, batch.documents, spans.label
    cdef Mentions own
    own.n_tags, own.n_labels, own.n_types = len(labels) - 1, len(spans.labels), len(folded.values)
    own.labels = <int32_t*>memory_of(labels, cnp.NPY_INT32, own.n_tags)
    own.marginals = <float*>memory_of(marginals, cnp.NPY_FLOAT32, words.size * own.n_tags)
    cdef float* out = <float*>memory_of(emissions, cnp.NPY_FLOAT32, words.size * own.n_tags)
    cdef Py_ssize_t n_documents = len(documents) - 1, n_sentences = len(offsets) - 1, n
    cdef const int64_t* firsts = <int64_t*>memory_of(documents, cnp.NPY_INT64, 1)
    cdef const int64_t* bounds = <int64_t*>memory_of(offsets, cnp.NPY_INT64, 1)
    for n in range(n_sentences):
        if not 0 <= bounds[n] <= bounds[n + 1] <= words.size:
            raise ValueError("a sentence changed while it was being tagged")
    for n in range(n_documents):
        if not 0 <= firsts[n] <= firsts[n + 1] <= n_sentences:
            raise ValueError("a document lies outside its batch")
    memory = scratch(own.n_types * (16 * own.n_labels + 8) + 4 * words.size)
    own.sums = <double*>aligned(memory)
    own.counts = <int32_t*>memset(own.sums + 2 * own.n_types * own.n_labels, 0, 8 * own.n_types)
    own.types = own.counts + 2 * own.n_types
    for n in range(words.size):
        own.types[n] = folded.number[words.number[n]]
    if words.size < FEW:
        support(&own, bounds, firsts, n_documents, agreement, out)
    else:
        with nogil:
            support(&own, bounds, firsts, n_documents, agreement, out)


cdef inline void add_mention(Mentions* own, Py_ssize_t place, Py_ssize_t t) noexcept nogil:
    cdef double* sums = own.sums + place * own.n_labels
    cdef Py_ssize_t k
    if not own.counts[place]:
        memset(sums, 0, 8 * own.n_labels)
    own.counts[place] += 1
    for k in range(own.n_tags):
        if own.labels[k] >= 0:
            sums[own.labels[k]] += own.marginals[t * own.n_tags + k]


# support[t, label] = sqrt(sum_u P(u has the label) / (1 + the number of u)),
# where u runs over the same word, in any case, in the other sentences of t's document.
cdef int support(
    Mentions* own, const int64_t* bounds, const int64_t* firsts, Py_ssize_t n_documents,
    float agreement, float* out,
) except -1 nogil:
    cdef Py_ssize_t n_types = own.n_types, n_labels = own.n_labels, d, b, t, k, n_others
    cdef Py_ssize_t work_done = 0
    cdef const double* in_document
    cdef const double* in_sentence
    cdef double share
    for d in range(n_documents):
        if firsts[d + 1] - firsts[d] < 2:
            continue
        for t in range(bounds[firsts[d]], bounds[firsts[d + 1]]):
            add_mention(own, own.types[t], t)
        for b in range(firsts[d], firsts[d + 1]):
            for t in range(bounds[b], bounds[b + 1]):
                if own.counts[own.types[t]] > 1:
                    add_mention(own, n_types + own.types[t], t)
            for t in range(bounds[b], bounds[b + 1]):
                n_others = own.counts[own.types[t]] - max(own.counts[n_types + own.types[t]], 1)
                in_document = own.sums + own.types[t] * n_labels
                in_sentence = in_document + n_types * n_labels
                for k in range(own.n_tags if n_others else 0):
                    if own.labels[k] >= 0:
                        share = in_document[own.labels[k]] - in_sentence[own.labels[k]]
                        share = sqrt(max(share, 0) / (1 + n_others))
                        out[t * own.n_tags + k] += agreement * <float>share
            for t in range(bounds[b], bounds[b + 1]):
                own.counts[n_types + own.types[t]] = 0
            count_work(&work_done, 64 * own.n_tags * (bounds[b + 1] - bounds[b]))
        for t in range(bounds[firsts[d]], bounds[firsts[d + 1]]):
            own.counts[own.types[t]] = 0
    return 0
