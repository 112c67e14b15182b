"""A boundary model at work: the best boundary after each letter or pre-token of a paragraph."""

from libc.math cimport INFINITY
from libc.stdint cimport int64_t
from libc.string cimport memset

from chaintag._support.buffer cimport room
from chaintag._support.runtime cimport count_work
from chaintag.chain.vectors cimport SPARE, widest_row
from chaintag.features cimport characters
from chaintag.features.lookup cimport Keys, keys_at, keys_size
from chaintag.features.templates cimport RUN, Run, advance
from chaintag.tokenizer._text cimport VISIBLE, has
from chaintag.tokenizer.constraints cimport AN_END, MORE_WORD, SENTENCE_END
from chaintag.tokenizer.letters cimport Letters, find_letters

cdef enum:
    N_TAGS = 3  # tag k is the boundary with the bit 1 << k
    CACHE_LINE = 64


cdef class Chooser:
    def __cinit__(
        self, Templates templates not None, Lookup lookup not None, Kernels kernels not None,
        bint words_hold_spaces,
    ):
        if not lookup.n_tags == kernels.n_tags == N_TAGS:
            raise ValueError("a boundary model has three tags")
        self.templates, self.lookup, self.kernels = templates, lookup, kernels
        self.n_attributes, self.words_hold_spaces = len(templates.attributes), words_hold_spaces

    cdef int choose(
        self, const uint64_t* columns, Py_ssize_t length, uint8_t* bits, Buffer* memory
    ) except -1 nogil:
        """Leaves one of each item's `bits`. Its attribute a is columns[a * length + t]."""
        cdef Py_ssize_t width = self.templates.size, t, k, work_done = 0
        cdef Py_ssize_t n_floats = (2 * length + 3) * widest_row(N_TAGS) + N_TAGS * length + SPARE
        cdef Py_ssize_t n_words = (
            n_floats // 2 + 1 + length + self.n_attributes + self.templates.work_size
            + keys_size(RUN * width, RUN)
        )
        cdef size_t address = <size_t>room(memory, 8 * n_words + CACHE_LINE)
        cdef float* trellis = <float*>(address + -address % CACHE_LINE)
        cdef float* emissions = trellis + (2 * length + 3) * widest_row(N_TAGS)
        cdef int64_t* tags = <int64_t*>trellis + n_floats // 2 + 1
        cdef const uint64_t** of_attribute = <const uint64_t**>(tags + length)
        cdef uint64_t* work = <uint64_t*>(tags + length + self.n_attributes)
        cdef Keys asked = keys_at(work + self.templates.work_size, RUN * width)
        cdef int64_t[2] offsets = [0, length]
        cdef Run run
        run.first = run.size = run.sentence = 0
        for k in range(self.n_attributes):
            of_attribute[k] = columns + k * length
        while advance(&run, offsets, length):
            self.templates.fill_keys(of_attribute, &run, work, asked.keys)
            for t in range(run.size + 1):
                asked.starts[t] = t * width
            self.lookup.add_up(asked, run.size, NULL, 0, emissions + run.first * N_TAGS)
            count_work(&work_done, 64 * RUN * width)
        memset(emissions + length * N_TAGS, 0, SPARE * sizeof(float))
        bits[length - 1] = SENTENCE_END
        for t in range(length):
            for k in range(N_TAGS):
                emissions[t * N_TAGS + k] += 0 if bits[t] >> k & 1 else -INFINITY
        self.kernels.viterbi_one(emissions, length, trellis, tags, &work_done)
        for t in range(length):
            bits[t] = 1 << tags[t]
        return 0

    cdef int label(self, Text text, uint8_t* bits, Room* work) except -1 nogil:
        """For a character model. Leaves one bit at each offset, and none after white space."""
        cdef Letters letters
        find_letters(text, &letters, &work.letters)
        cdef Py_ssize_t size = letters.size, n_values = characters.N_ATTRIBUTES * size, n
        cdef uint64_t* columns = <uint64_t*>room(&work.columns, 8 * n_values + size)
        cdef uint8_t* of_letter = <uint8_t*>(columns + n_values)
        for n in range(size):
            of_letter[n] = bits[letters.ends[n]]
            if letters.gaps[n] and not self.words_hold_spaces:
                of_letter[n] = AN_END
        characters.describe_paragraph(letters.codes, letters.gaps, size, columns, size)
        if size:
            self.choose(columns, size, of_letter, &work.scores)
        for n in range(text.size):
            bits[n + 1] = MORE_WORD * has(text, n, VISIBLE)
        for n in range(size):
            bits[letters.ends[n]] = of_letter[n]
        return 0
