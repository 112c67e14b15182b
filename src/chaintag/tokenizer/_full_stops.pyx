"""Whether a sentence ends at a full stop, where the words around it leave little doubt."""

from chaintag.tokenizer._abbreviations cimport (
    is_starter,
    kind_after,
    use_of,
    word_before,
    word_start,
)
from chaintag.tokenizer._emoji cimport emoji_end, emoticon_end
from chaintag.tokenizer._kinds cimport (
    ABBREVIATION,
    AFTER_ABBREVIATION,
    AFTER_GIVEN,
    CAPITAL,
    GIVEN,
    INITIAL,
    NO_SPACE,
    PLAIN_WORD,
    SMALL_LETTER,
    SPEECH,
    STARTER,
    TAIL,
    UNSPACED_STOP,
)
from chaintag.tokenizer._text cimport (
    DIGIT,
    LETTER,
    LOWER,
    SPACE,
    UPPER,
    VISIBLE,
    WORD,
    after,
    at,
    count,
    equals,
    has,
    is_capital,
    is_lower,
    is_upper,
    part,
    skip,
    skip_back,
    skip_small,
)
from chaintag.tokenizer._word_set cimport value_of
from chaintag.tokenizer.constraints cimport add

cdef enum:
    MOST_IN_TAIL = 20
    LONGEST_GLUED = 24  # on either side of a stop without a space

cdef struct Stop:
    Py_ssize_t start, end  # with its tail
    Text marks
    bint is_last    # whether white space or the end comes after its tail. If not, these are empty:
    Text tail       # what follows the marks and still belongs to their sentence
    Text following  # the next word, past any opening marks, with its own full stop
    Py_ssize_t next_start


cdef Py_ssize_t read_stop(
    Text text, Py_ssize_t start, KnownWords words, Buffer* found
) except -1 nogil:
    """For the run of . ! ? … that starts there. Returns where to look for the next."""
    cdef Stop stop = stop_at(text, start)
    cdef Text word = part(text, 0, 0), following = stop.following
    cdef int use = 0, kind
    if at(stop.marks, 0) == "." and at(stop.marks, 1) != ".":
        word = word_before(text, start, words)
        if word.size:
            use = use_of(text, word, part(text, 0, 0) if stop.tail.size else following, words)
        elif following.size:
            read_number(text, &stop, words, found)
    cdef bint is_given = use and value_of(words.given, word)
    if use and (stop.is_last or not has(text, stop.end, LETTER)):
        kind = GIVEN if is_given else INITIAL if word.size == 2 and is_upper(word) else ABBREVIATION
        add(found, kind, start + 1 - word.size, start + 1)
    elif word.size and stop.is_last and not is_lower(following) and may_be_short(word, words):
        add(found, PLAIN_WORD, start, start + 1)
    if stop.tail.size:
        add(found, TAIL, start, stop.end - 1)
    if following.size:
        if use and stop.marks.size == 1:
            kind = kind_after(word, use, stop.tail.size, following, words)
            kind = AFTER_GIVEN if is_given and kind == AFTER_ABBREVIATION else kind
        else:
            kind = kind_after_stop(text, &stop, words)
        if kind:
            add(found, kind, stop.end - 1, stop.end)
    elif lacks_its_space(text, &stop, words):
        add(found, UNSPACED_STOP, start, stop.end)
        add(found, NO_SPACE, stop.end, stop.end)
    return stop.next_start


cdef inline bint may_be_short(Text word, KnownWords words) noexcept nogil:
    """For one that is no abbreviation here, but may be elsewhere."""
    return (
        word.size == 2
        or value_of(words.abbreviations, word)
        or value_of(words.starters, part(word, 0, word.size - 1))
    )


cdef Stop stop_at(Text text, Py_ssize_t start) noexcept nogil:
    cdef Py_ssize_t marks_end = start + 1, end = 0, n, first
    while at(text, marks_end) in ".!?…":
        marks_end += 1
    cdef Text nothing = part(text, 0, 0)
    cdef Stop stop = Stop(
        start, marks_end, part(text, start, marks_end), False, nothing, nothing, marks_end
    )
    n = marks_end
    for _ in range(MOST_IN_TAIL + 1):
        end = end if has(text, n, VISIBLE) else n
        n = tail_end(text, n)
        if not n:
            break
    if not end:
        return stop
    stop.is_last, stop.end, stop.tail = True, end, part(text, marks_end, end)
    first = stop.next_start = skip(text, end, SPACE)
    for _ in range(3):
        first += at(text, first) in "\"'“‘«¿¡([*_" and has(text, first + 1, VISIBLE)
    n = skip(text, first, WORD)
    stop.following = part(text, first, n + (at(text, n) == ".") if n > first else first + 1)
    return stop


cdef Py_ssize_t tail_end(Text text, Py_ssize_t n) noexcept nogil:
    """Of a closing mark, a citation, an emoji or an emoticon that starts there, or 0."""
    cdef bint is_spaced = at(text, n) == " "
    cdef Py_ssize_t end = emoji_end(text, n + is_spaced) or citation_end(text, n + is_spaced)
    if end:
        return end
    if at(text, n) in "\"'”’»«“›)]*_":
        return n + 1
    if at(text, n) in " \u00a0\u202f" and at(text, n + 1) == "»":
        return n + 2
    return emoticon_end(text, n + 1) if is_spaced else 0


cdef Py_ssize_t citation_end(Text text, Py_ssize_t start) noexcept nogil:
    """Of such as [1], [2, 5-7], [a] or [citation needed]."""
    if at(text, start) != "[":
        return 0
    cdef Py_ssize_t n = skip(text, start + 1, DIGIT), following
    if n > start + 1:
        while at(text, n) in ",–-":
            following = n + 1 + (at(text, n + 1) == " ")
            n = skip(text, following, DIGIT)
            if n == following:
                return 0
    else:
        n = skip_small(text, n)
        if n > start + 1 and at(text, n) == " " and has(text, n + 1, WORD):
            n = skip(text, n + 1, WORD)
        elif n != start + 2:
            return 0
    return n + 1 if at(text, n) == "]" else 0


cdef int read_number(Text text, const Stop* stop, KnownWords words, Buffer* found) except -1 nogil:
    """One or two digits number an item at the start of a line, or after a colon or a full stop."""
    cdef Py_ssize_t first = skip_back(text, stop.start, DIGIT), start = -1
    if not 0 < stop.start - first <= 2:
        return 0
    if after(text, first - 2, ". "):
        start = word_start(text, first - 2, stop.start)
    elif not (first == 0 or at(text, first - 1) == "\n" or after(text, first - 2, ": ")):
        return 0
    if start < 0 or not value_of(words.abbreviations, part(text, start, first - 1)):
        return add(found, AFTER_ABBREVIATION, stop.start, stop.end)
    if has(stop.following, 0, UPPER):  # as in "Dec. 15."
        add(found, CAPITAL, stop.end - 1, stop.end)
    return 0


cdef int kind_after_stop(Text text, const Stop* stop, KnownWords words) noexcept nogil:
    """The constraint on the gap after one that ends no abbreviation, or 0."""
    cdef Text marks = stop.marks, tail = stop.tail, following = stop.following
    cdef Py_ssize_t n = skip_small(following, 0)
    cdef bint is_full_stop = equals(marks, "."), is_ellipsis = count(marks, "…")
    cdef bint is_quoted = at(tail, tail.size - 1) in "\"'”’»)“" and not count(tail, ":")
    if has(following, 0, LOWER):
        if is_full_stop and 0 < n <= 2 and is_capital(following, n):  # as in mRNA
            return CAPITAL
        if is_full_stop:
            return SMALL_LETTER if after(text, stop.start - 4, ". . .") else 0
        if equals(marks, "?") or equals(marks, "!") or equals(marks, "?!"):
            is_quoted |= is_thought_tag(text, stop.next_start)
        return SMALL_LETTER if is_quoted or (is_ellipsis and marks.size == 1) else 0
    for n in range(marks.size):
        is_ellipsis |= after(marks, n, "..") != 0
    if not has(following, 0, UPPER) or (is_ellipsis and equals(following, "I")):
        return 0
    cdef bint starts = is_starter(following, words)
    if is_quoted and not is_full_stop and (equals(following, "I") or not starts):
        return SPEECH if is_speech_tag(text, stop.next_start) else 0
    if starts:
        return STARTER
    if tail.size > count(tail, " ") + count(tail, "*") + count(tail, "_"):
        return CAPITAL
    return CAPITAL if is_full_stop and ends_long_word(text, stop.start) else 0


cdef bint ends_long_word(Text text, Py_ssize_t end) noexcept nogil:
    """Too long for an abbreviation or an ordinal."""
    cdef Text last = part(text, end - 6, end)
    return (
        skip(last, 0, WORD) == 6
        or last.size - skip_back(last, last.size, DIGIT) >= 3
        or at(text, end - 1) in "%)]"
    )


cdef bint is_thought_tag(Text text, Py_ssize_t n) noexcept nogil:
    """Such as "she thought"."""
    cdef Py_ssize_t start = after(text, n + (at(text, n) == "s"), "he ")
    cdef Text verb = part(text, start + 1, skip_small(text, start))
    if not start or has(text, skip_small(text, start), WORD):
        return False
    n = verb.size
    return after(verb, n - 2, "ed") or after(verb, n - 3, "ght") or after(verb, n - 3, "aid")


cdef bint is_speech_tag(Text text, Py_ssize_t n) noexcept nogil:
    """Up to three words, a verb and perhaps an adverb, as in "Mr. Lee asked quietly."."""
    cdef Py_ssize_t end, n_words, last
    for n_words in range(4):
        end = skip(text, n, LETTER)
        if n_words and end - n > 1 and at(text, end - 1) in "ds":
            last = skip(text, end + 1, LETTER)
            if at(text, end) in ".,":
                return True
            if at(text, end) == " " and last - end > 3 and after(text, last - 2, "ly"):
                if at(text, last) in ".,":
                    return True
        if end == n or at(text, end + (at(text, end) == ".")) != " ":
            return False
        n = end + (at(text, end) == ".") + 1
    return False


cdef bint lacks_its_space(Text text, const Stop* stop, KnownWords words) noexcept nogil:
    """As in "room!My": between two plain words, of which the second plainly starts a sentence.

    A lone full stop stands in many a name or address, so it is left to the tokenizer.
    """
    cdef Text near = part(text, stop.start - LONGEST_GLUED, stop.start)
    cdef Py_ssize_t first = skip_back(near, near.size, LETTER), end
    cdef Text before = part(near, first, near.size)
    if stop.is_last or count(stop.marks, "!") + count(stop.marks, "?") != stop.marks.size:
        return False
    if not (has(text, stop.end, UPPER) and before.size):
        return False
    if at(near, first - 1) not in "'’-\"“(" and has(near, first - 1, VISIBLE):
        return False
    near = part(text, stop.end, stop.end + LONGEST_GLUED)
    end = skip(near, 1, LOWER)
    if has(near, end, WORD) or at(near, end) in "=/&%":
        return False
    if is_lower(before) and (end > 1 or equals(part(near, 0, end), "I")):
        return True
    return value_of(words.starters, part(near, 0, end))
