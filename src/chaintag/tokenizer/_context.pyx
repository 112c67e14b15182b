"""The constraints that a paragraph's lines and neighbouring words give."""

from libc.stdint cimport int32_t

from chaintag.tokenizer._emoji cimport emoji_end, emoticon_end
from chaintag.tokenizer._full_stops cimport read_stop
from chaintag.tokenizer._kinds cimport (
    AFTER_OTHER_STOP,
    ELISION,
    LINE_HYPHEN,
    MARK,
    NO_STOP,
    STARTER,
    TAIL,
)
from chaintag.tokenizer._line_breaks cimport read_lines, read_one_line
from chaintag.tokenizer._text cimport (
    ALNUM,
    CLASSES,
    CLOSER,
    CUE,
    DIGIT,
    FLAG_HALF,
    LETTER,
    LINE_END,
    LOWER,
    OTHER_STOP,
    PICTURE,
    STOP,
    UNSPACED,
    VISIBLE,
    WORD,
    after,
    at,
    has,
    is_capital,
    is_small,
    part,
    skip,
    skip_same,
)
from chaintag.tokenizer._word_set cimport value_of
from chaintag.tokenizer.constraints cimport add

# By rank. A treebank may overrule each, and model files hold these names.
KINDS = (
    "line", "item", "line hyphen", "elision", "given", "after given", "abbreviation", "initial",
    "plain word", "after abbreviation", "tail", "small letter", "speech", "starter", "capital",
    "other stop", "no stop", "mark", "unspaced stop", "no space",
)

cdef enum:
    RUN = 512  # characters that are searched for cues at a time
    LONGEST_HALF = 40
    LONGEST_QUOTE = 200


cdef int read_context(
    Text text, uint32_t classes, KnownWords words, Buffer* found, Buffer* memory
) except -1 nogil:
    """`classes` are those of all the paragraph's characters."""
    cdef int32_t[RUN] cues
    cdef const uint32_t* table = CLASSES
    cdef Py_ssize_t first, n_cues, k, n, next_stop = 0, next_emoji = 0
    cdef Py_UCS4 c
    if classes & LINE_END:
        read_lines(text, words, found, memory)
    else:
        read_one_line(text, found)
    for first from 0 <= first < text.size by RUN:
        n_cues = 0
        for n in range(min(RUN, text.size - first)):  # without a branch to mispredict
            cues[n_cues] = n
            n_cues += table[text.codes[first + n]] & CUE != 0
        for k in range(n_cues):
            n = first + cues[k]
            c = text.codes[n]
            if is_capital(text, n):
                read_capital(text, n, words, found)
            elif c in ".!?…":
                if n >= next_stop:
                    next_stop = read_stop(text, n, words, found)
            elif c in "-\u00ad\u2010":
                if classes & LINE_END:
                    read_hyphen(text, n, words, found)
            elif c in "'’":
                read_apostrophe(text, n, words, found)
            elif c in "—–>":
                read_mark(text, n, found)
            elif table[c] & OTHER_STOP:
                if not has(text, n + 1, STOP | CLOSER) and at(text, n + 1) != "）":
                    add(found, AFTER_OTHER_STOP, n + 1, n + 1)
            if table[c] & (PICTURE | FLAG_HALF) or c == "\u20e3" or (
                c in ":;=<^-xX" and at(text, n - 1) == " "
            ):
                next_emoji = read_emoji(text, max(n - 3, next_emoji), n, words, found) or next_emoji
    return 0


cdef inline int read_capital(
    Text text, Py_ssize_t n, KnownWords words, Buffer* found
) except -1 nogil:
    """No sentence starts without a full stop at a word that seldom starts one."""
    if at(text, n - 1) == " " and has(text, n - 2, ALNUM):
        if value_of(words.inner, part(text, n, skip(text, n, WORD))):
            add(found, NO_STOP, n - 2, n - 1)
    return 0


cdef int read_mark(Text text, Py_ssize_t n, Buffer* found) except -1 nogil:
    """No sentence ends in "to—", or in "File > Open"."""
    cdef bint is_before_word = at(text, n + 1) == " " and has(text, n + 2, WORD)
    if at(text, n) == ">":
        return add(found, MARK, n, n + 1) if is_before_word and not has(text, n - 1, VISIBLE) else 0
    if is_before_word or (has(text, n - 1, WORD) if at(text, n) == "—" else at(text, n - 1) == "."):
        add(found, MARK, n - 1, n + has(text, n + 1, LOWER))
    return 0


cdef Py_ssize_t read_emoji(
    Text text, Py_ssize_t first, Py_ssize_t last, KnownWords words, Buffer* found
) except -1 nogil:
    """A run of emoji and emoticons belongs to the words before it.

    Returns the end of the first that starts from `first` to `last`, with any spaces, or 0.
    """
    cdef Py_ssize_t start, end, following
    for start in range(max(first, 0), last + 1):
        end = emoji_run_end(text, start)
        if end > start:
            following = skip_same(text, end, " ")
            if not has(text, following, WORD):
                following = end
            if has(text, start - 1, VISIBLE):
                add(found, TAIL, start - 1, end - 1)
                if following > end and has(text, following + 1, WORD):
                    if value_of(words.starters, part(text, following, skip(text, following, WORD))):
                        add(found, STARTER, end, end)
            return following
    return 0


cdef Py_ssize_t emoji_run_end(Text text, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t start, end
    while True:
        start = n + (at(text, n) == " ")
        end = emoji_end(text, start)
        if not end and start > n:
            end = emoticon_end(text, start + (at(text, start) == " "))
        if not end:
            return n
        n = end


cdef inline bint is_spaced_letter(Text text, Py_ssize_t n) noexcept nogil:
    return has(text, n, LETTER) and not has(text, n, UNSPACED)


cdef Text letters_before(Text text, Py_ssize_t end) noexcept nogil:
    """If they are two or more, and a whole word. Else it is empty."""
    cdef Py_ssize_t start = end
    while start > end - LONGEST_HALF and is_spaced_letter(text, start - 1):
        start -= 1
    if end - start < 2 or has(text, start - 1, WORD) or at(text, start - 1) == "-":
        start = end
    return part(text, start, end)


cdef int read_hyphen(Text text, Py_ssize_t n, KnownWords words, Buffer* found) except -1 nogil:
    """One at a line's end is the text's own only if it stands between two known words."""
    cdef Py_ssize_t start = n + 1, end, n_breaks = 0
    while at(text, start) in " \t\n":
        n_breaks += at(text, start) == "\n"
        start += 1
    end = start
    while n_breaks and is_spaced_letter(text, end):
        end += 1
    if end - start < 2:
        return 0
    cdef Text first = letters_before(text, n), second = part(text, start, end)
    cdef Text nothing = part(text, 0, 0)
    if first.size and (
        words.has_joined(first, second)
        or has(second, 0, LOWER)
        and not (words.has_joined(first, nothing) and words.has_joined(second, nothing))
    ):
        add(found, LINE_HYPHEN, n - first.size, end)
    return 0


cdef int read_apostrophe(Text text, Py_ssize_t n, KnownWords words, Buffer* found) except -1 nogil:
    """It belongs to such as 'em, and to doin' where no quotation is open."""
    cdef Py_UCS4 g = "g"
    cdef bint drops_g = is_small(text, n - 3) and after(text, n - 2, "in")
    cdef Py_ssize_t end = n + 1 if drops_g else elision_end(text, n + 1)
    if not end or has(text, end, WORD) or at(text, end) in "'’":
        return 0
    if not drops_g:
        if at(text, n - 1) in "\"“" or not has(text, n - 1, VISIBLE):
            add(found, ELISION, n, end)
        return 0
    cdef Text word = letters_before(text, n)
    if word.size and words.has_joined(word, Text(&g, 1)) and not is_in_quotes(text, n):
        add(found, ELISION, n - word.size, end)
    return 0


cdef inline Py_ssize_t elision_end(Text text, Py_ssize_t n) noexcept nogil:
    return after(text, n, "em") or after(text, n, "til") or after(text, n, "bout")


cdef bint is_in_quotes(Text text, Py_ssize_t end) noexcept nogil:
    cdef Py_ssize_t n, word_end
    for n in range(max(end - LONGEST_QUOTE, 0), end - 1):
        if at(text, n) in "'‘" and not has(text, n - 1, WORD) and has(text, n + 1, WORD):
            word_end = elision_end(text, n + 1)
            if not has(text, n + 1, DIGIT) and (not word_end or has(text, word_end, WORD)):
                return True
    return False
