"""A string as code points, with the classes of each, which are worked out when it is first met."""

from unicodedata import category, is_normalized

from chaintag._support.unicode import WHITE_SPACE
from chaintag.data.stand_ins import FIRST_CHARACTERS
from chaintag.tokenizer import characters

from cpython.mem cimport PyMem_Free
from libc.stdlib cimport calloc

from chaintag._support.buffer cimport room

cdef extern from "Python.h":
    Py_UCS4* PyUnicode_AsUCS4Copy(object text) except NULL

# Only the pages that are written take memory.
CLASSES = <uint32_t*>calloc(0x110000, sizeof(uint32_t))
if not CLASSES:
    raise MemoryError


cdef bint is_in(Py_UCS4 c, str ranges) noexcept:
    """`ranges` is as the inside of a regular expression's set, without escapes."""
    cdef Py_ssize_t n = 0, last
    while n < len(ranges):
        last = n + 2 if n + 2 < len(ranges) and ranges[n + 1] == "-" else n
        if <Py_UCS4>ranges[n] <= c <= <Py_UCS4>ranges[last]:
            return True
        n = last + 1
    return False


cdef uint32_t classes_of(Py_UCS4 c) except 0:
    cdef uint32_t classes = KNOWN | (SPACE if c in <str>WHITE_SPACE else VISIBLE)
    if c.isalnum() or c == "_":
        classes |= WORD | (DIGIT if c.isdecimal() else 0 if c == "_" else LETTER)
    classes |= UPPER * (c.isupper() or c.istitle()) | LOWER * c.islower()
    classes |= A_TO_Z * (c < 128 and c.isalpha()) | LINE_END * (c in "\n\u2028")
    classes |= STOP * is_in(c, characters.STOPS) | CLOSER * is_in(c, characters.CLOSERS)
    classes |= STAND_IN * (c in "\r<" or is_in(c, FIRST_CHARACTERS))
    if c >= 128:
        classes |= OTHER_STOP * is_in(c, characters.OTHER_STOPS)
        classes |= BULLET * is_in(c, characters.BULLETS) | PICTURE * is_in(c, characters.PICTURES)
        classes |= FLAG_HALF * is_in(c, characters.FLAG_HALVES)
        classes |= MODIFIER * is_in(c, characters.MODIFIERS) | ACCENT * is_in(c, characters.ACCENTS)
        classes |= UNSPACED * is_in(c, characters.UNSPACED)
        classes |= (ATTACHES | MAY_COMPOSE) * <bint>characters.attaches(c)
        classes |= MAY_COMPOSE * (not is_normalized("NFC", c)) | MARK * (category(c)[0] == "M")
    if classes & (STOP | PICTURE | FLAG_HALF) or c in "-\u00ad\u2010'’—–>:;=<^xX\u20e3":
        classes |= CUE
    return classes | CUE * (65 <= <uint32_t>c <= 90)


cdef class CodePoints:
    def __cinit__(self, string):
        self.string = string if type(string) is str else str.__str__(string)
        self.text = Text(PyUnicode_AsUCS4Copy(self.string), len(self.string))
        cdef const Py_UCS4* codes = self.text.codes
        cdef uint32_t* table = CLASSES
        cdef uint32_t classes = 0
        cdef Py_ssize_t n
        for n in range(self.text.size):
            if not table[codes[n]]:
                table[codes[n]] = classes_of(codes[n])
            classes |= table[codes[n]]
        self.classes = classes

    def __dealloc__(self):
        PyMem_Free(<void*>self.text.codes)


CodePoints("a、")  # which the rules put in the place of other characters


cdef const Py_ssize_t* drop_marks(Text* text, uint32_t marks, Buffer* memory) except NULL nogil:
    """Those of that class that follow a letter. Returns each new offset in the old text."""
    cdef Py_ssize_t* origins = <Py_ssize_t*>room(memory, (text.size + 1) * (sizeof(Py_ssize_t) + 4))
    cdef Py_UCS4* codes = <Py_UCS4*>(origins + text.size + 1)
    cdef Py_ssize_t n = 0, size = 0
    while n < text.size:
        codes[size], origins[size] = text.codes[n], n
        n = skip(text[0], n + 1, marks) if has(text[0], n, WORD) else n + 1
        size += 1
    origins[size] = text.size
    text[0] = Text(codes, size)
    return origins
