"""Cuts pre-tokens at punctuation, for a tokenizer that has not learnt to."""

from chaintag.tokenizer._text cimport (
    ATTACHES,
    DIGIT,
    LETTER,
    SPACE,
    UNSPACED,
    VISIBLE,
    WORD,
    CodePoints,
    at,
    count,
    has,
    part,
    skip,
    skip_same,
)
from chaintag.tokenizer._word_set cimport value_of
from chaintag.tokenizer.constraints cimport ANY, FIRM, MORE_WORD, WORD_END

cdef enum:
    IS_END = 2 * FIRM  # a further bit, in a boundary's byte
    LONGEST_ABBREVIATION = 15


cdef inline Py_ssize_t letter_end(Text text, Py_ssize_t n) noexcept nogil:
    """Of a letter, digit or _ with its accents, in a script that has spaces. Else `n`."""
    if has(text, n, WORD) and not has(text, n, UNSPACED):
        return skip(text, n + 1, ATTACHES)
    return n


cdef Py_ssize_t initials_end(Text text, Py_ssize_t n) noexcept nogil:
    """Of the run of single letters with full stops from there."""
    while has(text, n, LETTER) and not has(text, n, UNSPACED) and at(text, n + 1) == ".":
        n += 2
    return n


cdef class RuleCutter:
    def __cinit__(self, settings):
        self.abbreviations = WordSet(settings.abbreviations, is_plain=True)
        self.suffixes = WordSet({x: n for n, x in enumerate(settings.suffixes[::-1], 1)}, True)
        self.prefixes = WordSet(settings.prefixes, is_plain=True)
        self.joins_at_hyphen, self.joins_at_apostrophe, self.joins_at_ampersand = [
            mark in settings.joiners for mark in "-'&"
        ]

    cdef void cut(self, Text text, uint8_t* allowed) noexcept nogil:
        """Leaves one of the `allowed` bits at each offset of a pre-token."""
        cdef Py_ssize_t n
        self.mark_ends(text, allowed)
        for n in range(1, text.size + 1):
            if allowed[n] & ANY == MORE_WORD or allowed[n] & (IS_END | MORE_WORD) == MORE_WORD:
                allowed[n] = MORE_WORD | allowed[n] & FIRM
            else:
                allowed[n] = WORD_END | allowed[n] & FIRM

    def tokens(self, string, Py_ssize_t start, Py_ssize_t end):
        """(start, end) of each, in that part of a text."""
        cdef CodePoints own = CodePoints(string[start:end])
        cdef bytearray marks = bytearray(own.text.size + 1)
        cdef Py_ssize_t first = skip(own.text, 0, SPACE), n
        cdef list tokens = []
        self.mark_ends(own.text, marks)
        for n in range(1, own.text.size + 1):
            if marks[n]:
                tokens.append((start + first, start + n))
                first = skip(own.text, n, SPACE)
        return tokens

    cdef void mark_ends(self, Text text, uint8_t* marks) noexcept nogil:
        cdef Py_ssize_t n = skip(text, 0, SPACE), first = 0, end, searched = 0
        cdef bint is_word
        cdef Text word
        while n < text.size:
            end = searched = searched if n < searched else initials_end(text, n)
            is_word = end - n < 4 or has(text, end, WORD)  # and not such as "U.S."
            if is_word:
                end = self.word_end(text, n)
            if end == n:
                is_word = False
                end = n + 1 if has(text, n, WORD) else skip_same(text, n, text.codes[n])
            word = part(text, n, end)
            if has(text, n - 1, VISIBLE) and self.goes_on(text, first, n, end):
                marks[n] &= ~IS_END
            elif is_word and (count(word, "'") or count(word, "’")):
                first = n + self.mark_clitics(word, marks + n)
            else:
                first = n
            marks[end] |= IS_END
            n = skip(text, end, SPACE)

    cdef Py_ssize_t word_end(self, Text text, Py_ssize_t n) noexcept nogil:
        cdef Py_ssize_t start = n
        cdef Py_UCS4 c
        cdef bint joins
        while True:
            while letter_end(text, n) > n:
                n = letter_end(text, n)
            c = at(text, n)
            joins = (
                (c in ".,:" and has(text, n - 1, DIGIT) and has(text, n + 1, DIGIT))
                or (c == "-" and self.joins_at_hyphen)
                or (c in "'’" and self.joins_at_apostrophe)
                or (c == "&" and self.joins_at_ampersand)
            )
            if n == start or not joins or letter_end(text, n + 1) == n + 1:
                return n
            n += 1

    cdef bint goes_on(
        self, Text text, Py_ssize_t first, Py_ssize_t middle, Py_ssize_t end
    ) noexcept nogil:
        """Whether the second of two tokens that touch belongs to the first."""
        if at(text, middle) >= 128:
            return has(text, middle, ATTACHES) or at(text, middle - 1) == "\u200d"
        if at(text, middle) != "." or end != middle + 1 or end - first > LONGEST_ABBREVIATION:
            return False
        return value_of(self.abbreviations, part(text, first, end))

    cdef Py_ssize_t mark_clitics(self, Text word, uint8_t* marks) noexcept nogil:
        """Cuts off the first suffix that fits, or else each prefix. Returns the last cut."""
        cdef Py_ssize_t n, cut = 0
        cdef int best = 0, rank
        for n in range(max(word.size - self.suffixes.longest, 0), word.size):
            rank = value_of(self.suffixes, part(word, n, word.size))
            if rank > best:
                best, cut = rank, n
        for n in range(1, 0 if best else min(self.prefixes.longest + 1, word.size)):
            if value_of(self.prefixes, part(word, 0, n)):
                marks[n], cut = marks[n] | IS_END, n
        marks[cut] |= IS_END if cut else 0
        return cut
