"""Scores each word's choices among the edits. Words with the same features are scored once."""

import numpy as np

from chaintag.features.attributes import column_attribute
from chaintag.features.spelling import ATTRIBUTES

cimport cython
cimport numpy as cnp
from libc.math cimport INFINITY, exp, log
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memset

from chaintag._support.hash_table cimport HashTable, as_key, find, new_table, prefetch_slot
from chaintag._support.runtime cimport aligned, count_work, memory_of, prefetch, scratch
from chaintag._support.store cimport Cache, Store, entry_of
from chaintag.chain.vectors cimport SPARE
from chaintag.data.column cimport Column
from chaintag.features.lookup cimport Keys, Lookup, keys_size
from chaintag.features.templates cimport RUN, Run, Templates, advance
from chaintag.models._lemma_choices cimport Choices, Word

cnp.import_array()

AMBIGUOUS = "ambiguous"  # the attribute `plain`, but only of the words whose tags leave a doubt

cdef enum:
    MOST_BYTES = 32 << 20

cdef float SURE = 0.98  # a tag that is this likely has no rival

cdef struct Pass:  # over a run of words, with their best tags or with the rivals
    const uint64_t** columns
    const float* scores[RUN]  # of each word's choices
    float* new_scores


def rivals_of(marginals, best, sureness):
    """Each word's next best tag, where the best is not SURE. Lowers `sureness` to the best's."""
    cdef Py_ssize_t size = len(best), n_tags = marginals.shape[1], t, k, other
    cdef const float* row = <float*>memory_of(marginals, cnp.NPY_FLOAT32, size * n_tags)
    cdef float* least = <float*>memory_of(sureness, cnp.NPY_FLOAT32, size)
    rivals = best.copy()
    cdef int64_t* tags = <int64_t*>memory_of(rivals, cnp.NPY_INT64, size)
    for t in range(size):
        if not 0 <= tags[t] < n_tags:
            raise ValueError("a tag number is not in the tag set")
        least[t] = min(least[t], row[tags[t]])
        if row[tags[t]] < SURE and n_tags > 1:
            other = tags[t] == 0
            for k in range(n_tags):
                other = k if k != tags[t] and row[k] > row[other] else other
            tags[t] = other
        row += n_tags
    return rivals


@cython.final
cdef class LemmaScorer:
    cdef Choices choices
    cdef Templates templates
    cdef Lookup lookup
    cdef list attributes  # those of spelling that the templates use
    cdef HashTable ambiguous
    cdef object ambiguous_memory  # if not None, the last of those attributes is AMBIGUOUS
    cdef const float[::1] bias
    cdef float temperature
    cdef Cache cache

    def __cinit__(
        self, Choices choices not None, list templates not None, list helpers not None,
        Lookup lookup not None, bias, float temperature, list ambiguous not None,
    ):
        """`helpers` are the names of the layers whose tags it reads, and `ambiguous` are hashes."""
        used = {term.partition("[")[0] for template in templates for term in template.split()}
        self.attributes = [n for n, name in enumerate(ATTRIBUTES) if name in used]
        names = [ATTRIBUTES[n] for n in self.attributes]
        if AMBIGUOUS in used:
            names.append(AMBIGUOUS)
            self.attributes.append(ATTRIBUTES.index("plain"))
            self.ambiguous_memory = new_table(&self.ambiguous, len(ambiguous))
            for plain in ambiguous:
                find(&self.ambiguous, as_key(plain)).key = as_key(plain)
        names += map(column_attribute, helpers)
        self.templates, self.bias = Templates(templates, tuple(names)), bias
        self.choices, self.lookup, self.temperature = choices, lookup, temperature
        self.cache = Cache(MOST_BYTES)
        if not len(bias) == lookup.n_tags == choices.n_edits:
            raise ValueError("the weights do not fit the edits")

    def score(self, batch, list best not None, list rivals not None, sureness, bint only_best):
        """The emissions [N, K], or each word's best edit. The tags come as their hashes."""
        cdef Column words = <Column?>batch.types
        cdef Py_ssize_t size = words.size, n_edits = self.lookup.n_tags
        cdef Py_ssize_t n_own = len(self.attributes)
        cdef Py_ssize_t n_columns = len(self.templates.attributes), width = self.templates.size
        cdef Py_ssize_t most = min(size, RUN), t, a, attribute, work_done = 0
        bounds = <cnp.ndarray?>batch.offsets
        cdef const int64_t* offsets = <int64_t*>memory_of(bounds, cnp.NPY_INT64, 1)
        cdef const float* shares = <float*>memory_of(sureness, cnp.NPY_FLOAT32, size)
        if offsets[0] or offsets[len(bounds) - 1] != size:
            raise ValueError("a sentence changed while it was being tagged")
        if not n_columns - n_own == len(best) == len(rivals):
            raise ValueError("each helper needs its tags")
        cdef Py_ssize_t n_keys = width * most + keys_size(width, most, 1)
        cdef Py_ssize_t work_size = self.templates.work_size + n_keys
        memory = scratch(
            8 * (len(words.values) + n_own * size + 2 * n_columns + work_size)
            + 4 * ((3 * most + 1) * n_edits + SPARE)
        )
        cdef const Word** types = <const Word**>aligned(memory)
        cdef uint64_t* of_words = <uint64_t*>(types + len(words.values))
        cdef Pass[2] passes
        passes[0].columns = <const uint64_t**>(of_words + n_own * size)
        passes[1].columns = passes[0].columns + n_columns
        cdef uint64_t* work = <uint64_t*>(passes[1].columns + n_columns)
        passes[0].new_scores = <float*>(work + work_size)
        passes[1].new_scores = passes[0].new_scores + most * n_edits
        cdef float* mixed = passes[1].new_scores + most * n_edits
        cdef float* sums = mixed + n_edits

        _entries = self.choices.of(words, types)
        for a, attribute in enumerate(self.attributes):
            passes[0].columns[a] = passes[1].columns[a] = of_words + a * size
            for t in range(size):
                of_words[a * size + t] = types[words.number[t]].attributes[attribute]
        cdef uint64_t* last = of_words + (n_own - 1) * size
        for t in range(0 if self.ambiguous_memory is None else size):
            last[t] *= find(&self.ambiguous, as_key(last[t])).key != 0
        cdef tuple tags = tuple(zip(best, rivals))
        for a in range(n_own, n_columns):
            for t in range(2):
                column = <cnp.ndarray?>tags[a - n_own][t]
                passes[t].columns[a] = <uint64_t*>memory_of(column, cnp.NPY_UINT64, size)
        store = self.cache.store()

        result = np.empty(size, np.int64) if only_best else np.full((size, n_edits), -np.inf, "f4")
        cdef void* out = cnp.PyArray_DATA(result)
        cdef const Word* own[RUN]
        cdef const Word* unsure[RUN]
        cdef const float* scores
        cdef Run run
        memset(&run, 0, sizeof(run))
        while advance(&run, offsets, size):
            for t in range(run.size):
                own[t] = types[words.number[run.first + t]]
                unsure[t] = own[t] if shares[run.first + t] < SURE else NULL
            self.find_scores(&passes[0], &run, own, store, work, sums)
            self.find_scores(&passes[1], &run, unsure, store, work, sums)
            for t in range(run.size):
                scores = passes[0].scores[t]
                if only_best:
                    a = self.best_of(own[t], scores)
                # A mixture has the best edit of its parts, if they agree.
                if unsure[t] and not (only_best and a == self.best_of(own[t], passes[1].scores[t])):
                    self.mix(own[t], scores, passes[1].scores[t], shares[run.first + t], mixed)
                    scores, a = mixed, self.best_of(own[t], mixed)
                if only_best:
                    (<int64_t*>out)[run.first + t] = a
                for a in range(0 if only_best else own[t].n_choices):
                    (<float*>out)[(run.first + t) * n_edits + own[t].choices[a].edit] = scores[a]
            count_work(&work_done, 4096 * RUN)
        return result

    cdef find_scores(
        self, Pass* own, const Run* run, const Word** words, Store store, uint64_t* work,
        float* sums,
    ):
        """For the `words` that are not NULL."""
        cdef Py_ssize_t width = self.templates.size, n_edits = self.lookup.n_tags
        cdef Py_ssize_t n_new = 0, t, n, k
        cdef uint64_t* keys = work + self.templates.work_size
        cdef Py_ssize_t[2] firsts = [0, width]
        cdef Keys asked = Keys(keys + width * run.size, 0, 1, &firsts[0])
        cdef uint64_t[RUN] signatures
        cdef Py_ssize_t[RUN] new
        cdef float* scores
        self.templates.fill_keys(own.columns, run, work, keys)
        for t in range(run.size):
            signatures[t] = words[t].key if words[t] else 0
        for n in range(width):
            for t in range(run.size):
                signatures[t] += keys[n * run.size + t]
        with cython.critical_section(store):
            for t in range(run.size):
                signatures[t] = as_key(signatures[t]) if words[t] else 0
                prefetch_slot(&store.table, signatures[t])
            for t in range(run.size):
                own.scores[t], new[n_new] = <float*>entry_of(store, signatures[t]), t
                prefetch(own.scores[t])
                n_new += words[t] != NULL and own.scores[t] == NULL
        for n in range(width):
            for k in range(n_new):
                asked.keys[n * n_new + k] = keys[n * run.size + new[k]]
        asked.n_items = n_new
        if n_new < 4:
            self.lookup.add_up(asked, NULL, 0, sums)
        else:
            with nogil:
                self.lookup.add_up(asked, NULL, 0, sums)
        with cython.critical_section(store):
            for k in range(n_new):
                t = new[k]
                own.scores[t] = scores = own.new_scores + k * n_edits
                for n in range(words[t].n_choices):
                    scores[n] = sums[k * n_edits + words[t].choices[n].edit]
                    scores[n] = (scores[n] + words[t].choices[n].gain) / self.temperature
                store.keep(signatures[t], scores, words[t].n_choices * sizeof(float))

    cdef inline Py_ssize_t best_of(self, const Word* word, const float* scores) noexcept:
        cdef Py_ssize_t best = word.choices[0].edit, n
        cdef float top = -INFINITY, score
        for n in range(word.n_choices):
            score = scores[n] + self.bias[word.choices[n].edit]
            best, top = word.choices[n].edit if score > top else best, max(top, score)
        return best

    cdef inline double log_total(self, const Word* word, const float* scores) noexcept:
        cdef double top = -INFINITY, total = 0
        cdef Py_ssize_t n
        for n in range(word.n_choices):
            top = max(top, scores[n] + self.bias[word.choices[n].edit])
        for n in range(word.n_choices):
            total += exp(scores[n] + self.bias[word.choices[n].edit] - top)
        return top + log(total)

    # p(edit) = s p(edit | the best tags) + (1 - s) p(edit | their rivals)
    cdef void mix(
        self, const Word* word, const float* first, const float* second, double share, float* out
    ) noexcept:
        cdef double for_first = log(max(share, 0.5)) - self.log_total(word, first)
        cdef double for_second = log(1 - max(share, 0.5)) - self.log_total(word, second), a, b
        cdef Py_ssize_t n
        for n in range(word.n_choices):
            a, b = first[n] + for_first, second[n] + for_second
            out[n] = max(a, b) + log(1 + exp(min(a, b) - max(a, b)))
