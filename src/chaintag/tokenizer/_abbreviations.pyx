"""Whether a word with a full stop is an abbreviation where it stands, and what then follows it.

A `word` includes its full stop, and the `following` one does if it has any.
"""

from chaintag.tokenizer._kinds cimport AFTER_ABBREVIATION, CAPITAL, STARTER
from chaintag.tokenizer._known_words cimport ANYWHERE, BEFORE_NUMBERS, IS_ODD, LEADS, USE
from chaintag.tokenizer._text cimport (
    A_TO_Z,
    DIGIT,
    LETTER,
    UPPER,
    WORD,
    after,
    at,
    count,
    equals,
    has,
    is_capital,
    is_lower,
    is_title,
    is_upper,
    part,
    skip,
    skip_small,
)
from chaintag.tokenizer._word_set cimport WordSet, value_of

cdef enum:  # in characters
    LONGEST_WORD = 24
    LONGEST_SHORT = 5
    LONGEST_UNLISTED = 6

cdef WordSet BOOKS = WordSet(
    "Gen Ex Exod Lev Num Deut Josh Judg Sam Kgs Chr Chron Neh Esth Ps Psa Prov Eccl Is Isa Jer Lam "
    "Ezek Dan Hos Obad Jon Mic Nah Hab Zeph Hag Zech Mal Mat Matt Rom Cor Gal Eph Phil Col Thess "
    "Tim Tit Heb Jas Pet Rev".split()
)


cdef Py_ssize_t word_start(Text text, Py_ssize_t end, Py_ssize_t stop) noexcept nogil:
    """Of the letters, digits and full stops that end there, if they are a word; else -1."""
    cdef Py_ssize_t start = end, least = stop - LONGEST_WORD
    while start >= least and (has(text, start - 1, WORD) or at(text, start - 1) == "."):
        start -= 1
    if least <= start < end and has(text, start, LETTER) and at(text, start - 1) not in "'’":
        return start
    return -1


cdef Text word_before(Text text, Py_ssize_t stop, KnownWords words) noexcept nogil:
    """Empty if there is none."""
    cdef Py_ssize_t start
    for start in range(max(stop - LONGEST_WORD, 0), stop if words.has_odd else 0):
        if has(text, start, LETTER) and not has(text, start - 1, WORD):
            if value_of(words.abbreviations, part(text, start, stop + 1)) & IS_ODD:
                return part(text, start, stop + 1)
    start = word_start(text, stop, stop)
    return part(text, start if start >= 0 else stop + 1, stop + 1)


cdef bint has_no_vowels(Text word) noexcept nogil:
    """Nor a doubled letter, as "hmm." has."""
    cdef Py_ssize_t n
    if not (3 <= word.size <= 6 and has(word, 0, A_TO_Z) and skip_small(word, 1) == word.size - 1):
        return False
    for n in range(word.size - 1):
        if at(word, n) in "aeiouy" or at(word, n) == at(word, n + 1):
            return False
    return True


cdef bint is_dotted(Text word) noexcept nogil:
    """As "a.m." and "Ph.D." are."""
    cdef Py_ssize_t n = 0, end, n_parts = 0
    while has(word, n, LETTER) and at(word, n + 1) == ".":
        n += 2
    if n == word.size:
        return n >= 4
    n = 0
    while is_capital(word, n):
        end, n_parts = skip(word, n, A_TO_Z), n_parts + 1
        if at(word, end) != "." or end - n > 4:
            return False
        if end + 1 == word.size:
            return 2 <= n_parts <= 3 and end - n <= 3 and skip_small(word, n + 1) == end
        n = end + 1
    return False


cdef bint is_in_brackets(Text text, Py_ssize_t start) noexcept nogil:
    cdef Py_ssize_t n
    for n in range(start - 1, start - 1 - LONGEST_WORD, -1):
        if at(text, n) in "()":
            return at(text, n) == "("
    return False


cdef bint follows_title(Text text, Py_ssize_t start) noexcept nogil:
    """Whether the word before is capitalised, as in "Charles I."."""
    cdef Text near = part(text, start - 9, start)
    cdef Py_ssize_t first, end = near.size - 1
    while end > 0 and at(near, end) != " ":
        end -= 1
    first = end
    while first > 0 and at(near, first - 1) != " ":
        first -= 1
    return is_title(part(near, first, end))


cdef bint cites(Text text, Text word, Text following) noexcept nogil:
    """As in "(Sec. 4)", and with a book of the Bible, as in "Matt. 5:9"."""
    cdef Py_ssize_t start = word.codes - text.codes, end = following.codes - text.codes
    cdef bint has_verse = False
    if not (2 < word.size <= LONGEST_UNLISTED and is_title(word) and has(following, 0, DIGIT)):
        return False
    end = skip(text, end, DIGIT)
    while at(text, end) in ":.-–" and has(text, end + 1, DIGIT):
        has_verse |= at(text, end) == ":"
        end = skip(text, end + 1, DIGIT)
    if at(text, end) in ");," and is_in_brackets(text, start):
        return True
    if not (has_verse and value_of(BOOKS, without_stop(word))):
        return False
    end += at(text, end) == " "
    if at(text, end) not in "apAP":  # as after a time of day
        return True
    return at(text, end + 1 + (at(text, end + 1) == ".")) not in "mM"


cdef int use_of(Text text, Text word, Text following, KnownWords words) noexcept nogil:
    """0 unless the word is an abbreviation here. `following` is empty after punctuation."""
    cdef int use = value_of(words.abbreviations, word) & USE
    cdef Py_ssize_t start = word.codes - text.codes
    cdef bint is_unit
    if not use and word.size > LONGEST_UNLISTED and count(word, ".") == 1:
        return 0
    if is_lower(word) and word.size <= LONGEST_SHORT and not has(following, 0, UPPER):
        is_unit = at(text, start - 1) == " " and has(text, start - 2, DIGIT)
        is_unit = is_unit and (use or equals(word, "in."))
        if has(following, 0, DIGIT) and is_in_brackets(text, start):
            return LEADS if use == LEADS else ANYWHERE
        if is_lower(following) and (is_unit or has_no_vowels(word)):
            return LEADS if use == LEADS else ANYWHERE
    if use == BEFORE_NUMBERS:
        return LEADS if has(following, 0, DIGIT) else 0
    if use:
        return use
    if is_dotted(word) or (equals(word, "al.") and after(text, start - 3, "et ")):
        return ANYWHERE
    if word.size == 2 and is_upper(word) and at(text, start - 1) not in "°&/":
        if following.size and not is_starter(following, words):
            if not equals(word, "I.") or follows_title(text, start):
                return LEADS
    elif following.size and is_title(word) and has_no_vowels(word):
        if not is_starter(following, words):
            return ANYWHERE
    if cites(text, word, following):
        return ANYWHERE
    return ANYWHERE if at(text, start + word.size) in ",;" and word.size <= LONGEST_UNLISTED else 0


cdef inline Text without_stop(Text word) noexcept nogil:
    return part(word, 0, word.size - (at(word, word.size - 1) == "."))


cdef bint is_starter(Text word, KnownWords words) noexcept nogil:
    """An initial or an abbreviation is none."""
    if at(word, word.size - 1) == "." and (word.size == 2 or value_of(words.abbreviations, word)):
        return False
    return value_of(words.starters, without_stop(word)) != 0


cdef int kind_after(
    Text word, int use, bint has_tail, Text following, KnownWords words
) except -1 nogil:
    """The constraint on the gap after an abbreviation."""
    if (use == LEADS and not has_tail) or not has(following, 0, UPPER):
        return AFTER_ABBREVIATION
    if is_starter(following, words):
        return STARTER
    if has_tail:
        return CAPITAL
    if value_of(words.inner, without_stop(following)) or is_upper(following):
        return AFTER_ABBREVIATION
    if not has(word, 0, UPPER):  # a title has its capital anywhere, as in "9 p.m. Dr. Ward"
        if count(word, ".") > 1 and value_of(words.abbreviations, following) & USE == LEADS:
            return AFTER_ABBREVIATION
        return CAPITAL
    if count(word, ".") > 1 or equals(word, "St.") or equals(word, "Ste."):
        return AFTER_ABBREVIATION
    if value_of(words.abbreviations, word) and words.has_in_lower_case(following):
        return CAPITAL
    return AFTER_ABBREVIATION
