# A text as the compiled rules read it. Every helper takes any offset: outside the text there is
# a character 0, which is in no class.

from libc.stdint cimport uint32_t

from chaintag._support.buffer cimport Buffer

cdef enum:  # classes of characters, as bits
    KNOWN = 1 << 0
    SPACE = 1 << 1
    VISIBLE = 1 << 2
    WORD = 1 << 3      # as \w
    DIGIT = 1 << 4
    LETTER = 1 << 5    # the rest of \w, but for _
    UPPER = 1 << 6
    LOWER = 1 << 7
    A_TO_Z = 1 << 8    # in either case
    STOP = 1 << 9
    OTHER_STOP = 1 << 10
    CLOSER = 1 << 11
    BULLET = 1 << 12
    PICTURE = 1 << 13
    FLAG_HALF = 1 << 14
    MODIFIER = 1 << 15
    UNSPACED = 1 << 16
    ATTACHES = 1 << 17
    ACCENT = 1 << 18
    LINE_END = 1 << 19
    CUE = 1 << 20         # a rule about its neighbours may start at it
    STAND_IN = 1 << 21    # it may start markup, or stand for another character
    MAY_COMPOSE = 1 << 22
    MARK = 1 << 23        # an accent or a vowel sign
    ALNUM = DIGIT | LETTER

cdef struct Text:
    const Py_UCS4* codes
    Py_ssize_t size

cdef struct Paragraph:
    Py_ssize_t start, end
    uint32_t classes  # of all its characters


cdef class CodePoints:
    cdef Text text
    cdef uint32_t classes  # of all its characters
    cdef readonly str string


cdef uint32_t* CLASSES  # by code point, for each that has been in a `CodePoints`

cdef bint is_in(Py_UCS4 c, str ranges) noexcept
cdef const Py_ssize_t* drop_marks(Text* text, uint32_t marks, Buffer* memory) except NULL nogil


cdef inline Py_UCS4 at(Text text, Py_ssize_t n) noexcept nogil:
    return text.codes[n] if <size_t>n < <size_t>text.size else 0


cdef inline bint has(Text text, Py_ssize_t n, uint32_t classes) noexcept nogil:
    """Whether that character is in any of them."""
    return <size_t>n < <size_t>text.size and CLASSES[text.codes[n]] & classes != 0


cdef inline bint is_small(Text text, Py_ssize_t n) noexcept nogil:
    """From a to z."""
    return <uint32_t>at(text, n) - 97u < 26


cdef inline bint is_capital(Text text, Py_ssize_t n) noexcept nogil:
    """From A to Z."""
    return <uint32_t>at(text, n) - 65u < 26


cdef inline Text part(Text text, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    start = min(max(start, 0), text.size)
    return Text(text.codes + start, min(max(end, start), text.size) - start)


cdef inline Py_ssize_t skip(Text text, Py_ssize_t n, uint32_t classes) noexcept nogil:
    """The end of the run of such characters from there."""
    while has(text, n, classes):
        n += 1
    return n


cdef inline Py_ssize_t skip_back(Text text, Py_ssize_t n, uint32_t classes) noexcept nogil:
    """The start of the run that ends there."""
    while has(text, n - 1, classes):
        n -= 1
    return n


cdef inline Py_ssize_t skip_same(Text text, Py_ssize_t n, Py_UCS4 c) noexcept nogil:
    while 0 <= n < text.size and text.codes[n] == c:
        n += 1
    return n


cdef inline Py_ssize_t skip_small(Text text, Py_ssize_t n) noexcept nogil:
    while is_small(text, n):
        n += 1
    return n


cdef inline Py_ssize_t after(Text text, Py_ssize_t n, const char* ascii) noexcept nogil:
    """The end of those characters, if they stand there, and else 0."""
    while ascii[0]:
        if at(text, n) != <Py_UCS4>ascii[0]:
            return 0
        n, ascii = n + 1, ascii + 1
    return n


cdef inline bint equals(Text text, const char* ascii) noexcept nogil:
    return 0 < after(text, 0, ascii) == text.size


cdef inline Py_ssize_t count(Text text, Py_UCS4 c) noexcept nogil:
    cdef Py_ssize_t n, total = 0
    for n in range(text.size):
        total += text.codes[n] == c
    return total


cdef inline uint32_t classes_in(Text text) noexcept nogil:
    cdef uint32_t classes = 0
    cdef Py_ssize_t n
    for n in range(text.size):
        classes |= CLASSES[text.codes[n]]
    return classes


# These three are as the methods of `str`.
cdef inline bint is_lower(Text text) noexcept nogil:
    return classes_in(text) & (UPPER | LOWER) == LOWER


cdef inline bint is_upper(Text text) noexcept nogil:
    return classes_in(text) & (UPPER | LOWER) == UPPER


cdef inline bint is_title(Text text) noexcept nogil:
    cdef Py_ssize_t n
    for n in range(text.size):
        if has(text, n, UPPER if has(text, n - 1, UPPER | LOWER) else LOWER):
            return False
    return classes_in(text) & UPPER != 0


cdef inline bint next_paragraph(Text text, Paragraph* paragraph) noexcept nogil:
    """From the start of its first line to its last visible character. Start from one of zeros."""
    cdef const uint32_t* table = CLASSES
    cdef Py_ssize_t n = skip(text, paragraph.end, SPACE), end
    cdef uint32_t classes = 0
    if n >= text.size:
        return False
    paragraph.start = n
    while paragraph.start and at(text, paragraph.start - 1) not in "\n\u2028\u2029":
        paragraph.start -= 1
    while True:
        while n < text.size and text.codes[n] != "\n" and text.codes[n] != "\u2029":
            classes |= table[text.codes[n]]
            n += 1
        end = skip(text, n, SPACE)
        if end == text.size or count(part(text, n, end), "\n") > 1:
            break
        if count(part(text, n, end), "\u2029"):
            break
        n, classes = end, classes | LINE_END
    paragraph.end, paragraph.classes = skip_back(text, n, SPACE), classes
    return True
