"""A boundary model at work: the best boundary after each letter or pre-token of a paragraph."""

from chaintag.features.grammar import parse

from libc.math cimport INFINITY
from libc.string cimport memset

from chaintag._support.buffer cimport room
from chaintag._support.runtime cimport count_work
from chaintag.chain.vectors cimport SPARE, widest_row
from chaintag.features cimport characters
from chaintag.features.lookup cimport Keys, keys_size
from chaintag.features.templates cimport RUN, Run, advance
from chaintag.tokenizer._text cimport VISIBLE, has
from chaintag.tokenizer.constraints cimport AN_END, ANY, MORE_WORD, SENTENCE_END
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
        self, const uint64_t* columns, Py_ssize_t n_items, float* rows, Buffer* memory
    ) except -1 nogil:
        """[n_items, N_ROWS, N_TAGS] and SPARE, from `columns` [attributes, n_items]."""
        cdef Py_ssize_t n_words = self.n_attributes + self.own.work_size, a
        cdef Py_ssize_t n_bytes = 8 * (n_words + keys_size(self.own.size, n_items, N_ROWS))
        cdef uint64_t* work = <uint64_t*>room(memory, n_bytes)
        cdef Run run
        run.first, run.size = 0, n_items
        for a in range(self.n_attributes):
            (<const uint64_t**>work)[a] = columns + a * n_items
        self.own.fill_keys(<const uint64_t**>work, &run, work + self.n_attributes, work + n_words)
        self.lookup.add_up(Keys(work + n_words, n_items, N_ROWS, &self.firsts[0]), NULL, 0, rows)
        return 0

    cdef int choose(self, Items items, uint8_t* bits, Buffer* memory) except -1 nogil:
        """Leaves one of each item's `bits`."""
        cdef Py_ssize_t size = items.offsets[items.n_sequences], width = self.others.size
        cdef Py_ssize_t b, first, end, t, k, work_done = 0
        cdef Py_ssize_t n_floats = (2 * size + 3) * widest_row(N_TAGS) + N_TAGS * size + SPARE
        cdef Py_ssize_t n_words = (
            n_floats // 2 + 1 + size + self.n_attributes + self.others.work_size
            + keys_size(width, RUN, 1)
        )
        cdef size_t address = <size_t>room(memory, 8 * n_words + CACHE_LINE)
        cdef float* trellis = <float*>(address + -address % CACHE_LINE)
        cdef float* emissions = trellis + (2 * size + 3) * widest_row(N_TAGS)
        cdef int64_t* tags = <int64_t*>trellis + n_floats // 2 + 1
        cdef const uint64_t** columns = <const uint64_t**>(tags + size)
        cdef uint64_t* work = <uint64_t*>(tags + size + self.n_attributes)
        cdef Py_ssize_t[2] firsts = [0, width]
        cdef Keys asked = Keys(work + self.others.work_size, 0, 1, &firsts[0])
        cdef const float* own
        cdef Run run
        run.first = run.size = run.sentence = 0
        for k in range(self.n_attributes):
            columns[k] = items.columns + k * items.stride
        while advance(&run, items.offsets, size):
            self.others.fill_keys(columns, &run, work, asked.keys)
            asked.n_items = run.size
            self.lookup.add_up(asked, NULL, 0, emissions + run.first * N_TAGS)
            count_work(&work_done, 64 * RUN * width)
        memset(emissions + size * N_TAGS, 0, SPARE * sizeof(float))
        for b in range(items.n_sequences):
            first, end = items.offsets[b], items.offsets[b + 1]
            bits[end - 1] = SENTENCE_END
            for t in range(first, end - 1 if items.rows else first):
                own = items.rows + t * N_ROWS * N_TAGS
                for k in range(N_TAGS):
                    emissions[t * N_TAGS + k] += own[k] + own[(N_ROWS + 1) * N_TAGS + k]
            for t in range(first, end):
                for k in range(N_TAGS):
                    emissions[t * N_TAGS + k] += 0 if bits[t] >> k & 1 else -INFINITY
            self.kernels.viterbi_one(
                emissions + first * N_TAGS, end - first, trellis, tags + first, &work_done
            )
        for t in range(size):
            bits[t] = 1 << tags[t]
        return 0

    cdef int label(
        self, const Text* texts, uint8_t** bits, Py_ssize_t n_texts, Room* work
    ) except -1 nogil:
        """For a character model, and texts that are not blank.

        Of the bits of ANY, it leaves one at each of their offsets, and none after white space.
        """
        cdef Py_ssize_t most = 0, size = 0, b, n
        cdef Letters letters
        for b in range(n_texts):
            most += texts[b].size
        cdef Py_ssize_t n_words = (characters.N_ATTRIBUTES + 1) * most + n_texts + 1
        cdef uint64_t* columns = <uint64_t*>room(&work.columns, 8 * n_words + most)
        cdef uint8_t** places = <uint8_t**>(columns + characters.N_ATTRIBUTES * most)
        cdef int64_t* offsets = <int64_t*>(columns + n_words - n_texts - 1)
        cdef uint8_t* of_letter = <uint8_t*>(columns + n_words)
        offsets[0] = 0
        for b in range(n_texts):
            find_letters(texts[b], &letters, &work.letters)
            characters.describe_paragraph(
                letters.codes, letters.gaps, letters.size, columns + size, most
            )
            for n in range(letters.size):
                places[size] = bits[b] + letters.ends[n]
                of_letter[size] = places[size][0] & ANY
                if letters.gaps[n] and not self.words_hold_spaces:
                    of_letter[size] = AN_END
                size += 1
            offsets[b + 1] = size
            for n in range(texts[b].size):
                bits[b][n + 1] = bits[b][n + 1] & ~ANY | MORE_WORD * has(texts[b], n, VISIBLE)
        self.choose(Items(columns, most, NULL, offsets, n_texts), of_letter, &work.scores)
        for n in range(size):
            places[n][0] = places[n][0] & ~ANY | of_letter[n]
        return 0
