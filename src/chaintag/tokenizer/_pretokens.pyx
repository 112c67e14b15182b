"""The loops over a text's characters. A pre-token is what stands between white space."""

import numpy as np

cimport numpy as cnp
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from chaintag._support.space cimport is_space

cnp.import_array()

cdef enum:
    WORD_END = 2
    SENTENCE_END = 4


def pretokens_in(str text not None):
    """The pre-tokens' starts and ends, and the offsets of the paragraphs among them."""
    cdef Py_ssize_t size = len(text), n = 0, n_pretokens = 0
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
            paragraphs.append(n_pretokens)
        start[n_pretokens], n_breaks = n, 0
        while n < size and not is_space(text[n]):
            n += 1
        end[n_pretokens] = n
        n_pretokens += 1
    return starts[:n_pretokens], ends[:n_pretokens], np.array([*paragraphs, n_pretokens], np.int64)


def spread(
    dict entries not None, str text not None, const int64_t[::1] starts not None,
    const int64_t[::1] ends not None, const int64_t[::1] numbers not None,
    uint64_t[:, ::1] attributes not None, uint8_t[::1] boundaries not None,
):
    """Each entry has a pre-token's attributes, and then a byte for each of its characters.

    For those with the `numbers`, fills `attributes` [width, pre-tokens], and `boundaries` by the
    offset after each character. Returns the numbers that have no entry, and their distinct texts.
    """
    cdef Py_ssize_t width = attributes.shape[0], k, n, a, length
    cdef Py_ssize_t n_pretokens = min(starts.shape[0], ends.shape[0], attributes.shape[1])
    cdef list missing = []
    cdef dict unknown = {}
    cdef const char* content
    for k in range(numbers.shape[0]):
        n = numbers[k]
        if not (0 <= n < n_pretokens and 0 <= starts[n] < ends[n] < boundaries.shape[0]):
            raise ValueError("a pre-token lies outside its text")
        pretoken, length = text[starts[n]:ends[n]], ends[n] - starts[n]
        entry = entries.get(pretoken)
        if entry is None:
            missing.append(n)
            unknown[pretoken] = None
            continue
        if len(<bytes?>entry) != 8 * width + length:
            raise ValueError("an entry does not fit its pre-token")
        content = <bytes>entry
        for a in range(width):
            memcpy(&attributes[a, n], content + 8 * a, 8)
        memcpy(&boundaries[starts[n] + 1], content + 8 * width, length)
    return np.array(missing, np.int64), list(unknown)


def tokens_of(const uint8_t[::1] boundaries not None):
    """(start, end) of each word, and the offsets of the sentences among them.

    `boundaries[n]` says what comes at offset n; 0 after a space.
    """
    cdef Py_ssize_t size = boundaries.shape[0], n, start = -1, n_words = 0, n_sentences = 0
    spans, offsets = np.empty((size + 1, 2), np.int64), np.zeros(size + 2, np.int64)
    cdef int64_t* span = <int64_t*>cnp.PyArray_DATA(spans)
    cdef int64_t* offset = <int64_t*>cnp.PyArray_DATA(offsets)
    for n in range(1, size):
        if boundaries[n] and start < 0:
            start = n - 1
        if boundaries[n] & (WORD_END | SENTENCE_END):
            span[2 * n_words], span[2 * n_words + 1], start = start, n, -1
            n_words += 1
            offset[n_sentences + 1] = n_words
            n_sentences += boundaries[n] & SENTENCE_END != 0
    return spans[:n_words], offsets[:n_sentences + 1 + (offset[n_sentences] < n_words)]


def sentences_by_rule(
    str text not None, const int64_t[:, ::1] spans not None, const uint8_t[::1] allowed not None,
    list breaks not None, str stops not None, str closers not None,
):
    """The offsets of the sentences among the tokens. `breaks` are those between paragraphs.

    One ends where it must, or where it may after a full stop and its closing marks.
    """
    cdef Py_ssize_t n, first, before = 0, next_break = -1, size = len(text)
    cdef bint starts, closes, touches, goes_on, ended = False
    cdef Py_UCS4 c
    cdef list offsets = []
    later_breaks = iter(breaks)
    for n in range(spans.shape[0]):
        first = spans[n, 0]
        if not 0 <= first < spans[n, 1] <= min(size, allowed.shape[0] - 1):
            raise ValueError("a token lies outside its text")
        c, closes = text[first], False
        starts = next_break < first or allowed[before] == SENTENCE_END
        while next_break < first:
            next_break = next(later_breaks, size)
        if ended and not starts:
            touches = 0 < first == before
            closes = touches and c in closers
            goes_on = (touches and <Py_UCS4>text[first - 1] < 128) or c.islower() or c in stops
            starts = allowed[before] & SENTENCE_END != 0 and not (closes or goes_on)
        if starts:
            offsets.append(n)
        ended, before = closes or c in stops, spans[n, 1]
    return np.array([*offsets, spans.shape[0]], np.int64)


def touching(str text not None, const int64_t[:, ::1] spans not None, str letters not None):
    """(number, text) of each token that starts with one of the letters, and touches a word."""
    cdef Py_ssize_t n, start, size = len(text)
    cdef list found = []
    for n in range(1, spans.shape[0]):
        start = spans[n, 0]
        if 0 < start == spans[n - 1, 1] < size:
            if text[start - 1].isalnum() and text[start] in letters:
                found.append((n, text[start:spans[n, 1]]))
    return found
