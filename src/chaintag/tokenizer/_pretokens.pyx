"""The loops over a text's characters. A chunk is what stands between white space."""

import numpy as np

cimport numpy as cnp
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

cnp.import_array()

cdef enum:
    WORD_END = 2
    SENTENCE_END = 4


cdef inline bint is_space(Py_UCS4 c) noexcept:
    return not 32 < c < 127 and (c.isspace() or c == 0xFEFF or c == 0x200B)


def pretokens_in(str text not None):
    """The chunks' starts and ends, and the offsets of the paragraphs among them."""
    cdef Py_ssize_t size = len(text), n = 0, n_chunks = 0
    cdef list paragraphs = []
    cdef int n_breaks = 2
    cdef Py_UCS4 c
    starts, ends = np.empty((2, size // 2 + 1), np.int64)
    cdef int64_t* start = <int64_t*>cnp.PyArray_DATA(starts)
    cdef int64_t* end = <int64_t*>cnp.PyArray_DATA(ends)
    while n < size:
        c = text[n]
        if is_space(c):
            n += 1
            if c == 10 or c == 0x2029 or (c == 13 and (n == size or text[n] != 10)):
                n_breaks = min(n_breaks + 1 + (c == 0x2029), 2)
            continue
        if n_breaks == 2:
            paragraphs.append(n_chunks)
        start[n_chunks], n_breaks = n, 0
        while n < size and not is_space(text[n]):
            n += 1
        end[n_chunks] = n
        n_chunks += 1
    return starts[:n_chunks], ends[:n_chunks], np.array([*paragraphs, n_chunks], np.int64)


def spread(
    dict entries not None, str text not None, const int64_t[::1] starts not None,
    const int64_t[::1] ends not None, const int64_t[::1] numbers not None,
    uint64_t[:, ::1] attributes not None, uint8_t[::1] choices not None,
):
    """Each entry has a chunk's attributes, and then a byte for each of its characters.

    For the chunks with those numbers, fills `attributes` [width, chunks], and `choices` by the
    offset after each character. Returns the numbers that have no entry, and their distinct chunks.
    """
    cdef Py_ssize_t width = attributes.shape[0], k, n, a, length
    cdef Py_ssize_t n_chunks = min(starts.shape[0], ends.shape[0], attributes.shape[1])
    cdef list missing = []
    cdef dict unknown = {}
    cdef const char* content
    for k in range(numbers.shape[0]):
        n = numbers[k]
        if not (0 <= n < n_chunks and 0 <= starts[n] < ends[n] < choices.shape[0]):
            raise ValueError("a chunk lies outside its text")
        chunk, length = text[starts[n]:ends[n]], ends[n] - starts[n]
        entry = entries.get(chunk)
        if entry is None:
            missing.append(n)
            unknown[chunk] = None
            continue
        if len(<bytes?>entry) != 8 * width + length:
            raise ValueError("an entry does not fit its chunk")
        content = <bytes>entry
        for a in range(width):
            memcpy(&attributes[a, n], content + 8 * a, 8)
        memcpy(&choices[starts[n] + 1], content + 8 * width, length)
    return np.array(missing, np.int64), list(unknown)


def places_of(const uint8_t[::1] choices not None):
    """(start, end) of each word, and the offsets of the sentences among them.

    `choices[n]` says what comes at offset n; 0 after a space.
    """
    cdef Py_ssize_t size = choices.shape[0], n, start = -1, n_words = 0, n_sentences = 0
    spans, offsets = np.empty((size + 1, 2), np.int64), np.zeros(size + 2, np.int64)
    cdef int64_t* span = <int64_t*>cnp.PyArray_DATA(spans)
    cdef int64_t* offset = <int64_t*>cnp.PyArray_DATA(offsets)
    for n in range(1, size):
        if choices[n] and start < 0:
            start = n - 1
        if choices[n] & (WORD_END | SENTENCE_END):
            span[2 * n_words], span[2 * n_words + 1], start = start, n, -1
            n_words += 1
            offset[n_sentences + 1] = n_words
            n_sentences += choices[n] & SENTENCE_END != 0
    return spans[:n_words], offsets[:n_sentences + 1 + (offset[n_sentences] < n_words)]


def as_lists(const int64_t[:, ::1] spans not None, const int64_t[::1] offsets not None):
    cdef Py_ssize_t b, n
    return [
        [
            (spans[n, 0], spans[n, 1])
            for n in range(max(offsets[b], 0), min(offsets[b + 1], spans.shape[0]))
        ]
        for b in range(offsets.shape[0] - 1)
    ]


def plain_words(
    str text not None, const int64_t[:, ::1] spans not None, const int64_t[::1] offsets not None
):
    """Each sentence's words, or None for one with a span that is more than a stretch of letters."""
    cdef list result = [], words
    cdef Py_ssize_t b, t, n, size = len(text)
    cdef Py_UCS4 c
    cdef bint is_plain
    for b in range(offsets.shape[0] - 1):
        words, is_plain = [], True
        for t in range(max(offsets[b], 0), min(offsets[b + 1], spans.shape[0])):
            for n in range(max(spans[t, 0], 0), min(spans[t, 1], size)):
                c = text[n]
                if not 32 < c < 127 and (is_space(c) or c == 0xAD or c == 0x2060):
                    is_plain = False
            words.append(text[spans[t, 0]:spans[t, 1]])
        result.append(words if is_plain else None)
    return result


def touching(str text not None, list sentences not None, str letters not None):
    """(sentence, n) for each word that starts with one of the letters, and touches another."""
    cdef list found = [], spans
    cdef Py_ssize_t n, start, end, before, size = len(text)
    for spans in sentences:
        before = -1
        for n, (start, end) in enumerate(spans):
            if 0 < start == before < size and text[start - 1].isalnum() and text[start] in letters:
                found.append((spans, n))
            before = end
    return found
