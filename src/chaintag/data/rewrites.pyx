"""A lemma layer's edits at work on a word, which in Python takes longer than tagging it does."""

from chaintag._support.unicode import composed, exact

cimport cython

from chaintag._support.runtime cimport aligned, scratch

CASES = ("lower", "same", "title")


cpdef tuple in_each_case(str word):
    return word.lower(), word, word.capitalize()


@cython.final
cdef class Rewrite:
    cdef Py_ssize_t case, size
    cdef int32_t number
    cdef bint is_trimmed  # whether it adds no white space
    cdef str old_start, new_start, old_end, new_end

    def __cinit__(self, number, edit):
        self.number, self.case = number, CASES.index(edit.case)
        self.old_start, self.new_start, self.old_end, self.new_end = edit[1:]
        self.size = len(self.old_start) + len(self.old_end)
        self.is_trimmed = not any(map(str.isspace, self.new_start + self.new_end))

    cdef inline bint fits(self, str word) noexcept:
        cdef Py_ssize_t end = len(word) - len(self.old_end), n
        if len(word) < self.size:
            return False
        for n in range(len(self.old_end) - 1, -1, -1):
            if <Py_UCS4>word[end + n] != <Py_UCS4>self.old_end[n]:
                return False
        for n in range(len(self.old_start)):
            if <Py_UCS4>word[n] != <Py_UCS4>self.old_start[n]:
                return False
        return True

    cdef inline str of(self, str word):
        cdef str stem = word[len(self.old_start):len(word) - len(self.old_end)]
        return self.new_start + stem + self.new_end

    cdef inline uint64_t key(self, str word) noexcept:
        """That of `of(word)`."""
        cdef uint64_t run = hashed(1, self.new_start, 0, len(self.new_start))
        run = hashed(run, word, len(self.old_start), len(word) - len(self.old_end))
        return as_key(hashed(run, self.new_end, 0, len(self.new_end)))


def order_of(Rewrite edit not None):
    return edit.size, edit.case, edit.number


cdef class Rewrites:
    def __cinit__(self, dict edits not None, listed, listed_number):
        """`edits` are by the numbers of their tags, and `listed` lemmas by words in lower case."""
        self.by_number = {number: Rewrite(number, edit) for number, edit in edits.items()}
        self.smallest_first = tuple(sorted(self.by_number.values(), key=order_of))
        self.listed, self.listed_number, self.size = listed, listed_number, len(edits) + 1

    cdef Py_ssize_t fit(self, str word, Fit* found) except -1:
        """For each lemma that a word in NFC can have, the smallest edit that makes it.

        `found` has room for `size`. Returns how many there are.
        """
        cdef tuple cased = in_each_case(word)
        cdef Py_ssize_t n_found = 0
        cdef Rewrite edit
        cdef str own, lemma
        cdef bint is_simple = word.isalpha()
        for item in self.smallest_first:
            edit = <Rewrite>item
            own = <str>cased[edit.case]
            if not edit.fits(own):
                continue
            if not (is_simple and edit.size < len(own) and edit.is_trimmed):
                lemma = edit.of(own)
                if not (lemma.strip() == lemma != "" or lemma == word):
                    continue
            n_found = add(found, n_found, edit.key(own), edit.number)
        if self.listed_number is not None and cased[0] in self.listed:
            n_found = add(found, n_found, key_of(self.listed[cased[0]]), self.listed_number)
        return n_found

    def numbers(self, word):
        """Of those edits."""
        memory = scratch(self.size * sizeof(Fit))
        cdef Fit* found = <Fit*>aligned(memory)
        return [found[n].number for n in range(self.fit(exact(composed(word)), found))]

    def lemma(self, word, number):
        """For an edit that fits."""
        cdef tuple cased = in_each_case(exact(composed(word)))
        if number == self.listed_number:
            return self.listed[cased[0]]
        cdef Rewrite edit = self.by_number[number]
        return edit.of(cased[edit.case])


cdef inline Py_ssize_t add(Fit* found, Py_ssize_t size, uint64_t lemma, int32_t number) noexcept:
    cdef Py_ssize_t n
    cdef bint is_new = True
    for n in range(size):
        is_new &= found[n].lemma != lemma
    found[size] = Fit(lemma, number)
    return size + is_new
