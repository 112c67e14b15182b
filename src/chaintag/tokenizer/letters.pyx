"""A text in NFC as the letters that a reader sees, and what they say of a pre-token."""

import numpy as np

cimport numpy as cnp
from libc.stdlib cimport free
from libc.string cimport memcpy

from chaintag._support.buffer cimport room
from chaintag.features cimport characters
from chaintag.tokenizer._text cimport (
    ATTACHES,
    VISIBLE,
    CodePoints,
    Paragraph,
    at,
    has,
    next_paragraph,
)

cnp.import_array()

# Those of its last letter, and then of its first. Model files hold these names.
OF_PRETOKEN = ("last", "run", "last_run", "chunk", "shape", "first", "opening")
cdef int[N_OF_PRETOKEN] SOURCES = [
    characters.KIND, characters.RUN, characters.LAST_RUN, characters.HEAD, characters.HEAD_SHAPE,
    characters.KIND, characters.REST,
]

cdef enum:
    N_OF_LAST = 5
    LONGEST_RUN = 1 << 16  # without a space or an ideographic stop; a longer one is in no language
    HALF = 24              # characters at either end of a long pre-token
    JOINER = 0x200D


cdef inline Py_ssize_t run_end(Text text, Py_ssize_t n) noexcept nogil:
    while has(text, n, VISIBLE) and text.codes[n] not in "、。，！？":
        n += 1
    return n


cdef int find_letters(Text text, Letters* letters, Buffer* memory) except -1 nogil:
    """A model takes some hundred bytes a letter, so an endless run counts as one."""
    cdef Py_ssize_t n = 0, end, checked = 0 if text.size > LONGEST_RUN else text.size
    letters.size, letters.ends = 0, <int64_t*>room(memory, 13 * text.size)
    letters.codes = <uint32_t*>(letters.ends + text.size)
    letters.gaps = <uint8_t*>(letters.codes + text.size)
    while n < text.size:
        end = n + 1
        if n >= checked:
            checked = run_end(text, n)
            end = checked if checked - n > LONGEST_RUN else end
        if has(text, n, VISIBLE):
            while has(text, end, ATTACHES) or (  # the second is for joined emoji
                text.codes[end - 1] == JOINER and at(text, end) > JOINER and has(text, end, VISIBLE)
            ):
                end += 1
            letters.codes[letters.size], letters.ends[letters.size] = text.codes[n], end
            letters.gaps[letters.size] = not has(text, end, VISIBLE)
            letters.size += 1
        n = end
    return 0


cdef int describe_pretoken(Text text, uint64_t* attributes, Buffer* memory) except -1 nogil:
    """In the order of OF_PRETOKEN."""
    cdef Py_UCS4[2 * HALF] ends
    cdef uint64_t[characters.N_ATTRIBUTES][2 * HALF] columns
    cdef Letters letters
    cdef Py_ssize_t a
    if text.size > 2 * HALF:
        memcpy(ends, text.codes, HALF * sizeof(Py_UCS4))
        memcpy(&ends[HALF], text.codes + text.size - HALF, HALF * sizeof(Py_UCS4))
        text = Text(&ends[0], 2 * HALF)
    find_letters(text, &letters, memory)
    characters.describe_paragraph(letters.codes, letters.gaps, letters.size, columns[0], 2 * HALF)
    for a in range(N_OF_PRETOKEN):
        attributes[a] = columns[SOURCES[a]][letters.size - 1 if a < N_OF_LAST else 0]
    return 0


def letters_of(string):
    """The letters' codes, ends and gaps, and the offsets of the paragraphs among them."""
    cdef CodePoints text = CodePoints(string)
    cdef Buffer memory = Buffer(NULL, 0, 0)
    cdef Paragraph paragraph = Paragraph(0, 0, 0)
    cdef Letters letters
    cdef list starts = []
    try:
        find_letters(text.text, &letters, &memory)
        codes = np.frombuffer((<char*>letters.codes)[:4 * letters.size], np.uint32)
        ends = np.frombuffer((<char*>letters.ends)[:8 * letters.size], np.int64)
        gaps = np.frombuffer((<char*>letters.gaps)[:letters.size], bool)
    finally:
        free(memory.data)
    while next_paragraph(text.text, &paragraph):
        starts.append(paragraph.start)
    return codes, ends, gaps, np.append(np.searchsorted(ends, starts, "right"), len(ends))


def describe_pretokens(list pretokens not None):
    """[OF_PRETOKEN, pretokens]"""
    cdef Buffer memory = Buffer(NULL, 0, 0)
    cdef CodePoints text
    cdef Py_ssize_t n
    cdef uint64_t[:, ::1] rows = np.zeros((len(pretokens), N_OF_PRETOKEN), np.uint64)
    try:
        for n, pretoken in enumerate(pretokens[:]):
            text = CodePoints(pretoken)
            if has(text.text, 0, VISIBLE):
                describe_pretoken(text.text, &rows[n, 0], &memory)
    finally:
        free(memory.data)
    return np.ascontiguousarray(np.asarray(rows).T)
