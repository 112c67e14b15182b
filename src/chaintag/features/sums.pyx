"""A CRF's emissions: the sum of the weights of each token's features.

A template that looks at the type of just one nearby word is summed once for each type, into a row
for that offset. A token then costs a few vector adds, and a look-up for each other template.
"""

from chaintag.features.grammar import parse
from chaintag.features.word_types import ATTRIBUTES

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from chaintag._support.runtime cimport FEW, aligned, count_work, memory_of, prefetch, scratch
from chaintag.data.column cimport Column
from chaintag.features._type_scorer cimport TypeScorer, attributes_of, rows_of
from chaintag.features.lookup cimport Keys, Lookup, keys_size
from chaintag.features.templates cimport RUN, Run, Templates, advance, in_sentence
from chaintag.features.type_cache cimport AHEAD, Tokens
from chaintag.features.word_types cimport WordTypes

cnp.import_array()

cdef enum:
    CACHED_REACH = 4  # a row for each further offset would cost more memory than it saves time
    MOST_ROWS = 2 * CACHED_REACH + 1


def by_offset(templates):
    """The templates that are summed for each type, by their one offset, and then the others."""
    own, others = {}, []
    for template, terms in zip(templates, parse(templates)):
        offset, *more = {term.offset for term in terms} or {0}
        of_type = all(term.attribute in ATTRIBUTES for term in terms)
        is_own = of_type and not more and abs(offset) <= CACHED_REACH
        (own.setdefault(offset, []) if is_own else others).append(template)
    return dict(sorted(own.items())), others


cdef inline void gather(const Tokens* tokens, Py_ssize_t n_kept, uint64_t* columns) noexcept nogil:
    cdef const uint64_t* attributes
    cdef Py_ssize_t size = tokens.size, t, a
    for t in range(size):
        prefetch(attributes_of(tokens, min(t + AHEAD, size - 1)))
        attributes = attributes_of(tokens, t)
        for a in range(n_kept):
            columns[a * size + t] = attributes[a]


cdef class SumScorer(TypeScorer):
    cdef Templates others
    cdef list context
    cdef int32_t[MOST_ROWS] offsets        # of the word that each of a type's rows is for
    cdef Py_ssize_t[MOST_ROWS + 1] firsts  # of each row's templates
    cdef const float* edge                 # the rows of what lies beyond a sentence
    cdef object edge_memory

    def __cinit__(
        self, WordTypes word_types not None, Lookup lookup not None, list templates not None,
        dict context not None,
    ):
        """`context` has the attributes of tokens and documents that the templates use."""
        own, others = by_offset(templates)
        used = {term.attribute for terms in parse(others) for term in terms}
        used.update(*[attribute.reads for attribute in context.values()])
        kept, in_order = [name for name in ATTRIBUTES if name in used], []
        for row, (offset, group) in enumerate(own.items()):
            in_order += group
            self.offsets[row], self.firsts[row + 1] = offset, len(in_order)
        self.others = Templates(others, (*kept, *context))
        self.context = [(x.find, [kept.index(name) for name in x.reads]) for x in context.values()]
        self.prepare(word_types, lookup, in_order, len(own), kept)
        cdef char* entry
        self.edge_memory = self.new_entries(None, &entry)
        self.edge = <float*>(entry + 8 * len(kept))

    cdef void score_types(self, uint64_t* keys, Py_ssize_t n_types, float* rows) noexcept nogil:
        self.lookup.add_up(Keys(keys, n_types, self.n_rows, &self.firsts[0]), NULL, 0, rows)

    def emissions(self, batch):
        """[N, K]"""
        cdef Tokens tokens
        words = <Column?>batch.types
        _entries = self.open_tokens(words, &tokens)
        cdef Py_ssize_t n_kept = self.kept.shape[0], n_columns = n_kept + len(self.context), a
        cdef Py_ssize_t room = keys_size(self.others.size, min(tokens.size, RUN), 1)
        memory = scratch(8 * (n_columns + self.others.work_size + room))
        cdef const uint64_t** columns = <const uint64_t**>aligned(memory)
        cdef uint64_t* work = <uint64_t*>aligned(memory) + n_columns

        of_types, in_context = self.type_columns(&tokens), []
        for a in range(n_kept):
            columns[a] = <uint64_t*>cnp.PyArray_DATA(of_types) + a * tokens.size
        for a in range(n_kept, n_columns):
            find, reads = self.context[a - n_kept]
            column = <cnp.ndarray?>find(batch, *[of_types[read] for read in <list>reads])
            columns[a] = <uint64_t*>memory_of(column, cnp.NPY_UINT64, tokens.size)
            in_context.append(column)

        emissions = self.new_emissions(tokens.size)
        cdef float* out = <float*>cnp.PyArray_DATA(emissions)
        bounds = <cnp.ndarray?>batch.offsets
        cdef const int64_t* offsets = <int64_t*>memory_of(bounds, cnp.NPY_INT64, 1)
        if offsets[0] or offsets[len(bounds) - 1] != tokens.size:
            raise ValueError("a sentence changed while it was being tagged")
        if tokens.size < FEW // 4:
            self.score_tokens(&tokens, offsets, columns, work, out)
        else:
            with nogil:
                self.score_tokens(&tokens, offsets, columns, work, out)
        return emissions

    cdef cnp.ndarray type_columns(self, const Tokens* tokens):
        """[kept, N]: the attributes of each token's type."""
        cdef cnp.npy_intp[2] shape = [self.kept.shape[0], tokens.size]
        cdef cnp.ndarray result = cnp.PyArray_EMPTY(2, shape, cnp.NPY_UINT64, 0)
        cdef uint64_t* columns = <uint64_t*>cnp.PyArray_DATA(result)
        if tokens.size < FEW:
            gather(tokens, shape[0], columns)
        else:
            with nogil:
                gather(tokens, shape[0], columns)
        return result

    cdef int score_tokens(
        self, const Tokens* tokens, const int64_t* offsets, const uint64_t** columns,
        uint64_t* work, float* out,
    ) except -1 nogil:
        cdef Py_ssize_t width = self.others.size, work_done = 0
        cdef Py_ssize_t[2] firsts = [0, width]
        cdef Keys asked = Keys(work + self.others.work_size, 0, 1, &firsts[0])
        cdef const void* ready[RUN * MOST_ROWS]
        cdef Run run
        memset(&run, 0, sizeof(run))
        while advance(&run, offsets, tokens.size):
            self.find_rows(tokens, &run, ready)
            self.others.fill_keys(columns, &run, work, asked.keys)
            asked.n_items = run.size
            self.lookup.add_up(asked, ready, self.n_rows, out + run.first * self.n_tags)
            count_work(&work_done, RUN * (self.row_size + 64 * width))
        return 0

    cdef inline void find_rows(
        self, const Tokens* tokens, const Run* run, const void** ready
    ) noexcept nogil:
        """ready[t, row]: what the word at that row's offset adds to word t."""
        cdef const float* nearby[RUN + 2 * CACHED_REACH]
        cdef const float* seen
        cdef Py_ssize_t n_rows = self.n_rows, n_kept = self.kept.shape[0], t, row, k
        for t in range(-CACHED_REACH, run.size + CACHED_REACH):
            k = min(max(run.first + t, 0), tokens.size - 1)
            nearby[t + CACHED_REACH] = rows_of(tokens, k, n_kept)
        for t in range(run.size):
            for k in range(0, min(self.row_size + 32, 288), 16):
                prefetch(nearby[t + CACHED_REACH] + k)
            for row in range(n_rows):
                seen = nearby[t + CACHED_REACH + self.offsets[row]]
                seen = seen if in_sentence(run, t, self.offsets[row]) else self.edge
                ready[t * n_rows + row] = seen + row * self.n_tags
