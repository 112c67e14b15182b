"""Finds the shapes of shapes.py in a pre-token. Their signs spare most pre-tokens any search."""

from chaintag.tokenizer import shapes

from libc.stdint cimport uint32_t, uint64_t

from chaintag.tokenizer._emoji cimport emoji_end, emoticon_end
from chaintag.tokenizer._text cimport (
    CLASSES,
    DIGIT,
    FLAG_HALF,
    LETTER,
    MARK,
    PICTURE,
    UNSPACED,
    at,
    classes_in,
    drop_marks,
    has,
    is_in,
)
from chaintag.tokenizer.constraints cimport RANK, add, move_back

cdef extern from "Python.h":
    str PyUnicode_FromKindAndData(int kind, const void* characters, Py_ssize_t size)

cdef enum:
    MOST = 64  # shapes, and distinct signs

cdef list SIGNS = sorted({sign for shape in shapes.SHAPES for sign in shape.signs})
cdef list PATTERNS = [shape.pattern for shape in shapes.SHAPES]
cdef Py_ssize_t N_SHAPES = len(PATTERNS)
cdef int[MOST] KINDS
cdef uint64_t[MOST] NEEDED  # a bit for each sign
cdef uint64_t[128] OF_ASCII
cdef int EMOJI, EMOTICON


cdef uint64_t signs_of(Py_UCS4 c):
    cdef uint64_t signs = 0
    cdef Py_ssize_t n
    for n in range(len(SIGNS)):
        signs |= <uint64_t>is_in(c, SIGNS[n]) << n
    return signs


cdef read_table():
    global EMOJI, EMOTICON
    cdef Py_ssize_t n
    assert N_SHAPES <= MOST and len(SIGNS) <= MOST
    for n, shape in enumerate(shapes.SHAPES):
        KINDS[n] = n * RANK + shape.effect
        NEEDED[n] = sum([1ULL << <int>SIGNS.index(sign) for sign in shape.signs])
    names = [shape.kind for shape in shapes.SHAPES]
    EMOJI, EMOTICON = KINDS[names.index("emoji")], KINDS[names.index("emoticon")]
    for n in range(128):
        OF_ASCII[n] = signs_of(n)


read_table()


cdef int find_shapes(Text text, Buffer* found, Buffer* memory) except -1:
    cdef uint32_t classes = classes_in(text)
    cdef Text bare = text
    cdef const Py_ssize_t* offsets = drop_marks(&bare, MARK, memory) if classes & MARK else NULL
    cdef Py_ssize_t n = 0, end
    found.size = 0
    search(bare, classes, found)
    if offsets:
        move_back(found, offsets)
    while n < text.size and classes & (PICTURE | FLAG_HALF | MARK):
        end = emoji_end(text, n)
        if end:
            add(found, EMOJI, n, end)
        n = max(end, n + 1)
    if emoticon_end(text, 0):
        add(found, EMOTICON, 0, text.size)
    return 0


cdef int search(Text text, uint32_t classes, Buffer* found) except -1:
    cdef Py_ssize_t end = text.size, n, start
    cdef uint64_t signs = 0
    cdef str string = None
    while at(text, end - 1) in ".,:":
        end -= 1
    for n in range(end):
        if text.codes[n] < 128:
            signs |= OF_ASCII[<int>text.codes[n]]
        elif not has(text, n, LETTER):
            signs |= signs_of("0" if has(text, n, DIGIT) else text.codes[n])
    for n in range(N_SHAPES if signs else 0):
        if signs & NEEDED[n] == NEEDED[n] != 0:
            string, pattern, end = string or as_searched(text, classes), PATTERNS[n], 0
            while (match := pattern.search(string, end)) is not None:
                start, end = match.span(pattern.groups)
                add(found, KINDS[n], start, end)
                end = match.end()
    return 0


cdef str as_searched(Text text, uint32_t classes):
    """Where there are no spaces, letters stand right beside a shape, and must be no part of it."""
    cdef Py_ssize_t n
    if not classes & UNSPACED:
        return PyUnicode_FromKindAndData(sizeof(Py_UCS4), text.codes, text.size)
    cdef bytearray memory = bytearray(text.size * sizeof(Py_UCS4))
    cdef Py_UCS4* codes = <Py_UCS4*><char*>memory
    for n in range(text.size):
        codes[n] = "、" if CLASSES[text.codes[n]] & UNSPACED else text.codes[n]
    return PyUnicode_FromKindAndData(sizeof(Py_UCS4), codes, text.size)
