# The encoder. With norm(x) = x / sqrt(mean(x^2)), and d the dilation of each convolution:
#
#   x[t]  = E2 norm(hard_swish(E1 norm(the rows of word t, in five groups)))
#   x[t] += hard_swish(C [norm(x[t - d]), norm(x[t]), norm(x[t + d])])    for each convolution C
#   vector[t] = norm(x[t])
#
# Beyond a sentence's edge norm(x) is 0. A type's entry in the cache has its first x, and what it
# adds to the first convolution at the next word, at itself and at the word before.

include "_linear.pxi"

from cpython.object cimport PyObject

from chaintag.data.column cimport Column
from chaintag.encoder.vocabulary cimport MOST_PIECES, N_FEATURES, N_ROWS, N_SPELLINGS, Vocabulary
from chaintag.features.type_cache cimport Tokens, TypeCache, entry_at

cdef extern from "Python.h" nogil:
    PyObject* PyList_GET_ITEM(PyObject* items, Py_ssize_t index)

cdef enum:
    N_TAPS = 3
    N_GROUPS = N_SPELLINGS + 2  # the first piece, each spelling's mean, and the features' sum
    MOST_DEPTH = 16
    TYPE_RUN = 32
    ENTRY_STEPS = 256  # an entry holds 16-bit numbers, with so many steps to 1
    TOKENS_AHEAD = 3


cdef struct Window:  # the words from `first` to `end`, and the memory to encode them in
    Py_ssize_t first, end
    int32_t* before  # how many words of its sentence each has before it in the window
    int32_t* after
    const uint8_t** taps
    uint8_t* codes
    float* x
    float* products


@cython.final
cdef class Network(TypeCache):
    cdef Vocabulary vocabulary
    cdef const int8_t[:, ::1] table
    cdef const float[::1] table_scales
    cdef Matrix hidden, embedding, first
    cdef Matrix[MOST_DEPTH] convolutions
    cdef Py_ssize_t[MOST_DEPTH] dilations
    cdef Py_ssize_t width, depth, reach
    cdef uint8_t[::1] outside
    cdef int16_t[::1] no_entry
    cdef list layers

    def __cinit__(
        self, Vocabulary vocabulary not None, table, table_scales, list layers not None,
        list dilations not None,
    ):
        """`layers` are E1, E2 and the convolutions. The first of those has its taps as outputs."""
        cdef Py_ssize_t n
        self.vocabulary, self.table, self.table_scales = vocabulary, table, table_scales
        self.layers, self.depth, self.reach = layers[:], len(dilations), sum(dilations)
        if not (
            0 < self.depth == len(layers) - 2 <= MOST_DEPTH
            and 0 < min(dilations) <= max(dilations) <= RUN
            and len(table) == len(table_scales) == vocabulary.size
        ):
            raise ValueError("the encoder's depth, dilations or table do not fit")
        self.hidden, self.embedding = (<Linear?>layers[0]).matrix, (<Linear?>layers[1]).matrix
        self.width, self.first = self.embedding.n_outputs, (<Linear?>layers[2]).matrix
        shapes = [(self.hidden.n_inputs, N_GROUPS * table.shape[1])]
        shapes.append((self.embedding.n_inputs, self.hidden.n_outputs))
        shapes.append((self.first.n_inputs, self.width))
        shapes.append((self.first.n_outputs, N_TAPS * self.width))
        for n in range(self.depth):
            self.convolutions[n], self.dilations[n] = (<Linear?>layers[n + 2]).matrix, dilations[n]
            if n:
                shapes.append((self.convolutions[n].n_inputs, N_TAPS * self.width))
                shapes.append((self.convolutions[n].n_outputs, self.width))
        if any([found != wanted or not found for found, wanted in shapes]):
            raise ValueError("the encoder's layers do not fit each other")
        self.entry_size = (1 + N_TAPS) * self.width * sizeof(int16_t)
        self.outside = np.full(self.width, ZERO, np.uint8)
        self.no_entry = np.zeros((1 + N_TAPS) * self.width, np.int16)

    cdef object new_entries(self, list words, char** entries):
        cdef Py_ssize_t n_types = len(words), first, work_done = 0
        cdef Py_ssize_t widest = max(
            self.hidden.n_inputs, self.hidden.n_outputs, N_TAPS * self.width
        )
        cdef Py_ssize_t room = min(n_types, TYPE_RUN) * widest
        memory = scratch(5 * room + n_types * self.entry_size)
        cdef float* work = <float*>aligned(memory)
        cdef uint8_t* codes = <uint8_t*>(work + room)
        entries[0] = <char*>codes + room
        with nogil:
            for first from 0 <= first < n_types by TYPE_RUN:
                self.embed(
                    <PyObject*>words, first, min(n_types - first, TYPE_RUN), work, codes,
                    <int16_t*>(entries[0] + first * self.entry_size),
                )
                count_work(&work_done, TYPE_RUN * self.hidden.n_inputs * self.hidden.n_outputs)
        return memory

    cdef void embed(
        self, PyObject* words, Py_ssize_t first, Py_ssize_t size, float* work, uint8_t* codes,
        int16_t* entries,
    ) noexcept nogil:
        cdef Py_ssize_t width = self.width, n_inputs = self.hidden.n_inputs, t, i
        cdef int32_t[TYPE_RUN][N_ROWS] rows
        for t in range(size):
            self.vocabulary.find_rows(PyList_GET_ITEM(words, first + t), rows[t])
            for i in range(N_ROWS):
                if rows[t][i]:
                    prefetch(&self.table[rows[t][i] - 1, 0])
                    prefetch(&self.table[rows[t][i] - 1, self.table.shape[1] - 1])
                    prefetch(&self.table_scales[rows[t][i] - 1])
        for t in range(size):
            self.gather(rows[t], work + t * n_inputs)
        apply(&self.hidden, work, size, codes)
        for i in range(size * self.hidden.n_outputs):
            work[i] = hard_swish(work[i])
        apply(&self.embedding, work, size, codes)
        for t in range(size):
            narrow(work + t * width, width, entries + t * (1 + N_TAPS) * width)
        apply(&self.first, work, size, codes)
        for t in range(size):
            narrow(
                work + t * N_TAPS * width, N_TAPS * width, entries + (t * (1 + N_TAPS) + 1) * width
            )

    cdef inline void gather(self, const int32_t* rows, float* out) noexcept nogil:
        cdef Py_ssize_t size = self.table.shape[1], spelling, n_pieces
        cdef const int32_t* pieces
        self.add_up(rows, 1, 1, out)
        for spelling in range(N_SPELLINGS):
            pieces, n_pieces = rows + spelling * MOST_PIECES, 1
            while n_pieces < MOST_PIECES and pieces[n_pieces]:
                n_pieces += 1
            self.add_up(pieces, n_pieces, <float>1 / n_pieces, out + (1 + spelling) * size)
        self.add_up(rows + N_ROWS - N_FEATURES, N_FEATURES, 1, out + (N_GROUPS - 1) * size)

    cdef inline void add_up(
        self, const int32_t* rows, Py_ssize_t n_rows, float share, float* out
    ) noexcept nogil:
        cdef Py_ssize_t size = self.table.shape[1], n, i
        cdef const int8_t* row
        cdef float factor
        memset(out, 0, size * sizeof(float))
        for n in range(n_rows):
            if rows[n]:
                row, factor = &self.table[rows[n] - 1, 0], share * self.table_scales[rows[n] - 1]
                for i in range(size):
                    out[i] += factor * row[i]

    def codes(self, Column words not None, cnp.ndarray bounds not None):
        """[N, width]: each word's vector, as codes. `bounds` are the sentences' offsets."""
        cdef Tokens tokens
        cdef Py_ssize_t n_sentences = len(bounds) - 1, b
        cdef const int64_t* offsets = <int64_t*>memory_of(bounds, cnp.NPY_INT64, 1)
        _entries = self.open_tokens(words, &tokens)
        if offsets[0] or offsets[n_sentences] != tokens.size:
            raise ValueError("a sentence changed while it was being tagged")
        for b in range(n_sentences):
            if offsets[b] > offsets[b + 1]:
                raise ValueError("sentence offsets must not decrease")
        cdef cnp.npy_intp[2] shape = [tokens.size, self.width]
        result = cnp.PyArray_EMPTY(2, shape, cnp.NPY_UINT8, 0)
        cdef uint8_t* out = <uint8_t*>cnp.PyArray_DATA(result)
        cdef Py_ssize_t most = min(tokens.size, RUN + 2 * self.reach)
        memory = scratch(most * (9 * self.width + 8 + N_TAPS * sizeof(void*)))
        cdef Window window
        window.x = <float*>aligned(memory)
        window.products = window.x + most * self.width
        window.codes = <uint8_t*>(window.products + most * self.width)
        window.taps = <const uint8_t**>(window.codes + most * self.width)
        window.before = <int32_t*>(window.taps + most * N_TAPS)
        window.after = window.before + most
        with nogil:
            self.encode(&tokens, offsets, &window, out)
        return result

    cdef int encode(
        self, const Tokens* tokens, const int64_t* offsets, Window* window, uint8_t* out
    ) except -1 nogil:
        """A run ends with a sentence if it can. Otherwise its window has the words within reach."""
        cdef Py_ssize_t first = 0, end, start, stop, t, width = self.width, work_done = 0
        cdef const int64_t* own
        while first < tokens.size:
            while offsets[1] <= first:
                offsets += 1
            own, end = offsets, min(first + RUN, tokens.size)
            while own[1] < end:
                own += 1
            end = own[0] if own[0] > first and own[1] > end else end
            window.first = max(first - self.reach, offsets[0])
            window.end = end if own[0] == end else min(end + self.reach, own[1])
            own = offsets
            for t in range(window.first, window.end):
                while own[1] <= t:
                    own += 1
                start, stop = max(own[0], window.first), min(own[1], window.end)
                window.before[t - window.first] = t - start
                window.after[t - window.first] = stop - 1 - t
            self.convolve_first(tokens, window)
            for t in range(1, self.depth):
                self.convolve(&self.convolutions[t], self.dilations[t], window)
            for t in range(first, end):
                normalise(window.x + (t - window.first) * width, width, out + t * width)
            count_work(&work_done, RUN * self.depth * width * width)
            first = end
        return 0

    cdef void convolve_first(self, const Tokens* tokens, Window* window) noexcept nogil:
        cdef Py_ssize_t width = self.width, step = self.dilations[0], t, n, i
        cdef const int16_t* own
        cdef const int16_t* earlier
        cdef const int16_t* later
        cdef const char* coming
        cdef float* x
        cdef float total
        for t in range(window.first, window.end):
            coming = entry_at(tokens, min(t + step + TOKENS_AHEAD, tokens.size - 1))
            for i in range(0, self.entry_size, 64):
                prefetch(coming + i)
            n, own = t - window.first, <const int16_t*>entry_at(tokens, t)
            x, earlier, later = window.x + n * width, &self.no_entry[0], &self.no_entry[0]
            if window.before[n] >= step:
                earlier = <const int16_t*>entry_at(tokens, t - step)
            if window.after[n] >= step:
                later = <const int16_t*>entry_at(tokens, t + step)
            for i in range(width):
                total = earlier[width + i] + own[2 * width + i] + later[3 * width + i]
                x[i] = own[i] * <float>(1.0 / ENTRY_STEPS) + hard_swish(
                    total * <float>(1.0 / ENTRY_STEPS)
                )

    cdef void convolve(self, const Matrix* matrix, Py_ssize_t step, Window* window) noexcept nogil:
        cdef Py_ssize_t width = self.width, size = window.end - window.first, t, i
        cdef const uint8_t* outside = &self.outside[0]
        cdef const float* products = window.products
        cdef float* x = window.x
        cdef const uint8_t* own
        for t in range(size):
            own = window.codes + t * width
            normalise(x + t * width, width, window.codes + t * width)
            window.taps[N_TAPS * t] = own - step * width if window.before[t] >= step else outside
            window.taps[N_TAPS * t + 1] = own
            window.taps[N_TAPS * t + 2] = own + step * width if window.after[t] >= step else outside
        multiply(matrix, window.taps, N_TAPS, size, window.products)
        for i in range(size * width):
            x[i] += hard_swish(products[i])


cdef void apply(const Matrix* matrix, float* rows, Py_ssize_t size, uint8_t* codes) noexcept nogil:
    """Replaces at most TYPE_RUN rows by the matrix times their norms."""
    cdef const uint8_t* inputs[TYPE_RUN]
    cdef Py_ssize_t t
    for t in range(size):
        normalise(rows + t * matrix.n_inputs, matrix.n_inputs, codes + t * matrix.n_inputs)
        inputs[t] = codes + t * matrix.n_inputs
    multiply(matrix, inputs, 1, size, rows)


cdef inline void narrow(const float* x, Py_ssize_t size, int16_t* out) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(size):
        out[i] = <int32_t>clipped(x[i] * ENTRY_STEPS + <float>32768.5, 0, 65535) - 32768
