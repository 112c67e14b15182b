"""A boundary model at work: the best boundary after each letter or pre-token of a paragraph."""

from chaintag.features.grammar import parse

from libc.math cimport INFINITY
from libc.stdint cimport int64_t
from libc.string cimport memcpy, memset

from chaintag._support.buffer cimport room
from chaintag._support.runtime cimport count_work
from chaintag.chain.vectors cimport SPARE, widest_row
from chaintag.features cimport characters
from chaintag.features.lookup cimport Keys, keys_size
from chaintag.features.templates cimport RUN, Run, advance
from chaintag.tokenizer._text cimport VISIBLE, has
from chaintag.tokenizer.constraints cimport AN_END, MORE_WORD, SENTENCE_END
from chaintag.tokenizer.letters cimport Letters, find_letters

cdef enum:
    CACHE_LINE = 64


cdef class Chooser:
    def __cinit__(
        self, list templates not None, tuple attributes not None, Lookup lookup not None,
        Kernels kernels not None, bint words_hold_spaces, bint has_rows,
    ):
        """If it `has_rows`, templates that look at one item are summed ahead, by `find_rows`."""
        if not lookup.n_tags == kernels.n_tags == N_TAGS:
            raise ValueError("a boundary model has three tags")
        groups = [[] for _ in range(N_ROWS + 1)]
        for template, terms in zip(templates, parse(templates)):
            offset, *more = {term.offset for term in terms} or {0}
            is_own = has_rows and not more and 0 <= offset < N_ROWS
            groups[offset if is_own else N_ROWS].append(template)
        self.own = Templates(groups[0] + groups[1], attributes, of_one_word=True)
        self.others = Templates(groups[N_ROWS], attributes)
        self.firsts[1], self.firsts[2] = len(groups[0]), self.own.size
        self.lookup, self.kernels = lookup, kernels
        self.n_attributes, self.words_hold_spaces = len(attributes), words_hold_spaces

    cdef int find_rows(
        self, const uint64_t* attributes, float* rows, Buffer* memory
    ) except -1 nogil:
        """[N_ROWS, N_TAGS]"""
        cdef Py_ssize_t n_words = self.n_attributes + self.own.work_size, a
        cdef Py_ssize_t n_bytes = 8 * (n_words + keys_size(self.own.size, 1, N_ROWS))
        cdef uint64_t* work = <uint64_t*>room(memory, n_bytes)
        cdef float[N_ROWS * N_TAGS + SPARE] sums
        cdef Run run
        run.first, run.size = 0, 1
        for a in range(self.n_attributes):
            (<const uint64_t**>work)[a] = attributes + a
        self.own.fill_keys(<const uint64_t**>work, &run, work + self.n_attributes, work + n_words)
        self.lookup.add_up(Keys(work + n_words, 1, N_ROWS, &self.firsts[0]), NULL, 0, sums)
        memcpy(rows, sums, N_ROWS * N_TAGS * sizeof(float))
        return 0

    cdef int choose(
        self, const uint64_t* columns, const float* rows, Py_ssize_t length, uint8_t* bits,
        Buffer* memory,
    ) except -1 nogil:
        """Leaves one of each item's `bits`. Its attribute a is columns[a * length + t].

        `rows` has those of each item, or is NULL.
        """
        cdef Py_ssize_t width = self.others.size, t, k, work_done = 0
        cdef Py_ssize_t n_floats = (2 * length + 3) * widest_row(N_TAGS) + N_TAGS * length + SPARE
        cdef Py_ssize_t n_words = (
            n_floats // 2 + 1 + length + self.n_attributes + self.others.work_size
            + keys_size(width, RUN, 1)
        )
        cdef size_t address = <size_t>room(memory, 8 * n_words + CACHE_LINE)
        cdef float* trellis = <float*>(address + -address % CACHE_LINE)
        cdef float* emissions = trellis + (2 * length + 3) * widest_row(N_TAGS)
        cdef int64_t* tags = <int64_t*>trellis + n_floats // 2 + 1
        cdef const uint64_t** of_attribute = <const uint64_t**>(tags + length)
        cdef uint64_t* work = <uint64_t*>(tags + length + self.n_attributes)
        cdef Py_ssize_t[2] firsts = [0, width]
        cdef Keys asked = Keys(work + self.others.work_size, 0, 1, &firsts[0])
        cdef int64_t[2] offsets = [0, length]
        cdef Run run
        run.first = run.size = run.sentence = 0
        for k in range(self.n_attributes):
            of_attribute[k] = columns + k * length
        while advance(&run, offsets, length):
            self.others.fill_keys(of_attribute, &run, work, asked.keys)
            asked.n_items = run.size
            self.lookup.add_up(asked, NULL, 0, emissions + run.first * N_TAGS)
            count_work(&work_done, 64 * RUN * width)
        memset(emissions + length * N_TAGS, 0, SPARE * sizeof(float))
        for t in range(length - 1 if rows else 0):  # the last has no choice
            for k in range(N_TAGS):
                emissions[t * N_TAGS + k] += (
                    rows[t * N_ROWS * N_TAGS + k] + rows[((t + 1) * N_ROWS + 1) * N_TAGS + k]
                )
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
            self.choose(columns, NULL, size, of_letter, &work.scores)
        for n in range(text.size):
            bits[n + 1] = MORE_WORD * has(text, n, VISIBLE)
        for n in range(size):
            bits[letters.ends[n]] = of_letter[n]
        return 0
