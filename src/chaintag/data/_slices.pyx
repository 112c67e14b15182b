"""A segmentation's arrays as Python's lists."""

from libc.stdint cimport int64_t

from chaintag._support.space cimport is_space


def span_lists(const int64_t[:, ::1] spans not None, const int64_t[::1] offsets not None):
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
