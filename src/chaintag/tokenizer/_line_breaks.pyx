"""Which line breaks in a paragraph end a heading or an item, and which only wrap prose."""

from chaintag._support.buffer cimport appended, n_items
from chaintag.tokenizer._emoji cimport emoji_end, emoticon_end
from chaintag.tokenizer._kinds cimport ITEM, LINE
from chaintag.tokenizer._text cimport (
    A_TO_Z,
    ALNUM,
    BULLET,
    CLASSES,
    DIGIT,
    LETTER,
    LINE_END,
    LOWER,
    SPACE,
    STOP,
    VISIBLE,
    WORD,
    after,
    at,
    classes_in,
    count,
    has,
    is_small,
    is_title,
    part,
    skip,
    skip_back,
    skip_same,
)
from chaintag.tokenizer._word_set cimport value_of
from chaintag.tokenizer.constraints cimport add

cdef enum:
    NEARBY = 4         # lines on either side; none further away has a say
    NARROW = 40        # characters in a wrapped line
    WIDEST = 160
    LONGEST_NAME = 16  # of a thing in a bare list
    LONGEST_FIELD = 25

cdef struct Line:
    Text text           # without the white space at its ends
    Py_ssize_t start, indent
    Py_ssize_t marker   # the length of its "2." or bullet, or 0
    Py_ssize_t width    # of the widest that is nearby
    bint is_small       # whether its first letter is
    bint has_stop
    bint is_full        # the first word of the next would hardly have fitted

cdef struct Lines:
    const Line* items
    Py_ssize_t size


cdef int read_one_line(Text text, Buffer* found) except -1 nogil:
    cdef Py_ssize_t marker = marker_size(text)
    return add(found, ITEM, 0, marker) if marker else 0


cdef int read_lines(Text text, KnownWords words, Buffer* found, Buffer* memory) except -1 nogil:
    cdef Py_ssize_t size = find_lines(text, memory)
    cdef Lines lines = Lines(<Line*>memory.data, size)
    cdef const Line* line
    cdef Py_ssize_t n, end = 0
    for n in range(lines.size):
        line = lines.items + n
        if is_item(lines, n):
            add(found, ITEM, line.start, line.start + line.marker)
        if n and (is_item(lines, n) or ends_at(lines, n - 1, words)):
            add(found, LINE, end, end)
        end = line.start + line.text.size
    return 0


cdef Py_ssize_t find_lines(Text text, Buffer* memory) except -1 nogil:
    """Returns how many are not blank."""
    cdef Py_ssize_t start = 0, first, end, n, k, size, next_word
    cdef Line* line
    cdef Text own
    memory.size = 0
    while start < text.size:
        end = start
        while end < text.size and not CLASSES[text.codes[end]] & LINE_END:
            end += 1
        first = skip(part(text, 0, end), start, SPACE)
        if first < end:
            own = part(text, first, skip_back(text, end, SPACE))
            line = <Line*>appended(memory, sizeof(Line))
            line[0] = Line(
                own, first, first - start, marker_size(own), 0, starts_small(own), has_stop(own), 0
            )
        start = end + 1
    line, size = <Line*>memory.data, n_items(memory, sizeof(Line))
    for n in range(size):
        for k in range(max(n - NEARBY, 0), min(n + NEARBY + 1, size)):
            line[n].width = max(line[n].width, min(line[k].indent + line[k].text.size, WIDEST))
        end = line[n].indent + line[n].text.size
        if n + 1 < size and end <= WIDEST:  # proportional letters leave lines a fifth uneven
            next_word = skip(part(line[n + 1].text, 0, WIDEST), 0, VISIBLE)
            line[n].is_full = 5 * (end + 1 + next_word) > 4 * line[n].width
    return size


cdef inline Py_ssize_t after_hashes(Text line) noexcept nogil:
    """Those of a Markdown heading, and the spaces after them."""
    cdef Py_ssize_t n = skip_same(line, 0, "#")
    return skip_same(line, n, " ") if 1 <= n <= 6 and at(line, n) == " " else 0


cdef Py_ssize_t marker_size(Text line) noexcept nogil:
    """Of a bullet or of such as "-", "2.", "(a)", "iv." or "3.1", perhaps in a heading."""
    cdef Py_ssize_t first = after_hashes(line), start = first + (at(line, first) == "("), end
    if has(line, first, BULLET) or (at(line, first) in "-*+–·" and at(line, first + 1) == " "):
        return first + 1
    end = skip(line, start, DIGIT)
    if end == start:
        while at(line, end) in "ivx":
            end += 1
        end = max(end, start + has(line, start, A_TO_Z))
    if 0 < end - start <= (3 if has(line, start, DIGIT) else 4):
        if at(line, end) in ".)" and at(line, end + 1) == " ":
            return end + 1
    start, end = first, skip(line, first, DIGIT)
    while 0 < end - start <= 2 and at(line, end) == "." and has(line, end + 1, DIGIT):
        start, end = end + 1, skip(line, end + 1, DIGIT)
    if start == first or end - start > 2:
        return 0
    end += at(line, end) == "."
    return end if at(line, end) == " " else 0


cdef bint starts_small(Text line) noexcept nogil:
    cdef Py_ssize_t n = 0
    while n < 9 and not has(line, n, WORD):
        n += 1
    return has(line, n, WORD) and has(line, n, LOWER)


cdef bint has_stop(Text line) noexcept nogil:
    cdef Py_ssize_t n
    for n in range(2, line.size):
        if has(line, n, STOP) and has(line, n - 1, WORD) and has(line, n - 2, WORD):
            return True
    return False


cdef bint stands_alone(Text line) noexcept nogil:
    """As a heading, a fence, a table's row or a horizontal rule does."""
    cdef Py_UCS4 first = at(line, 0)
    cdef Py_ssize_t n = 0, n_marks = 0
    if after_hashes(line) or after(line, 0, "```") or (first == "|" and count(line, "|") > 1):
        return True
    while first in "-=_*~" and at(line, n) == first:
        n, n_marks = n + 1 + (at(line, n + 1) == " "), n_marks + 1
    return n_marks >= 3 and n == line.size


cdef bint is_field(Text line) noexcept nogil:
    """As "Subject: " starts one, and the time in a log."""
    cdef Py_ssize_t start = at(line, 0) == "[", n = 1
    if has(line, 0, LETTER):
        while n < LONGEST_FIELD and (has(line, n, WORD) or at(line, n) in " .'-"):
            n += 1
        return after(line, n, ": ") != 0
    n = skip(line, start, DIGIT)
    return 0 < n - start <= 2 and at(line, n) == ":" and skip(line, n + 1, DIGIT) > n + 2


cdef bint signs_off(Text word) noexcept nogil:
    """As a post's last emoji, emoticon or hashtag does."""
    cdef Py_ssize_t n
    if at(word, 0) == "#" and not has(word, 1, DIGIT) and 2 < skip(word, 1, WORD) == word.size:
        return True
    for n in range(word.size):
        if emoji_end(word, n) == word.size:
            return at(word, word.size - 1) not in "©®™"
    return emoticon_end(word, 0) != 0


cdef bint is_prose(Text line) noexcept nogil:
    """Whether its second word is in lower case, and a full stop follows."""
    cdef Py_ssize_t n = skip(line, 0, VISIBLE)
    if at(line, n) != " " or not is_small(line, n + 1):
        return False
    return classes_in(part(line, n + 2, n + 3 + WIDEST)) & STOP != 0


cdef inline Lines nearby(Lines lines, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t first = max(n - NEARBY, 0)
    return Lines(lines.items + first, min(n + NEARBY + 1, lines.size) - first)


cdef bint is_ragged(Lines lines, Py_ssize_t n) noexcept nogil:
    cdef Lines near = nearby(Lines(lines.items, lines.size - 1), n)
    cdef Py_ssize_t k, n_full = 0
    for k in range(near.size):
        n_full += near.items[k].is_full
    return 4 * n_full < 3 * near.size


cdef bint has_stops(Lines lines, Py_ssize_t n) noexcept nogil:
    cdef Lines near = nearby(lines, n)
    cdef Py_ssize_t k
    for k in range(near.size):
        if near.items[k].has_stop:
            return True
    return False


cdef bint is_wrapped(Lines lines, Py_ssize_t n) noexcept nogil:
    """Whether the line is full, and is either wide or among lines that plainly run on."""
    cdef const Line* line = lines.items + n
    cdef Lines near = nearby(lines, n)
    cdef Py_ssize_t k
    if not line.is_full or line.width >= NARROW:
        return line.is_full
    if is_ragged(lines, n):
        return False
    for k in range(1, near.size):
        if near.items[k].is_small and not near.items[k].marker:
            return True
    return has_stops(lines, n) and not line.marker


cdef bint is_item(Lines lines, Py_ssize_t n) noexcept nogil:
    """Wrapping may bring a dash, a number or an initial to the start of a line."""
    cdef const Line* line = lines.items + n
    if not line.marker or not n or has(line.text, 0, BULLET) or at(line.text, 0) == "#":
        return line.marker != 0
    cdef Text before = lines.items[n - 1].text
    cdef Lines near = nearby(lines, n)
    cdef Py_ssize_t k, n_marked = 0
    if at(before, before.size - 1) == ":" or has(before, before.size - 1, STOP):
        return True
    for k in range(near.size):
        n_marked += near.items[k].marker != 0
    return not is_wrapped(lines, n - 1) or (n_marked > 1 and at(line.text, 0) != "–")


cdef bint ends_at(Lines lines, Py_ssize_t n, KnownWords words) noexcept nogil:
    cdef const Line* line = lines.items + n
    cdef const Line* following = line + 1
    cdef Text last = part(line.text, line.text.size - 20, line.text.size)
    last = part(last, skip_back(last, last.size, VISIBLE), last.size)
    cdef Text first = part(following.text, 0, skip(part(following.text, 0, 30), 0, WORD))
    cdef Py_UCS4 mark = at(last, last.size - 1)
    if stands_alone(line.text) or stands_alone(following.text):
        return True
    if value_of(words.open_words, last) or (mark == "-" and has(last, last.size - 2, LETTER)):
        return False
    if line.marker and following.indent > line.indent:
        return False
    if (is_field(line.text) and is_field(following.text)) or signs_off(last):
        return True
    if following.is_small:  # then only a bare list has a sentence on each line
        if lines.size <= 2 or mark == "," or has_stops(lines, n):
            return False
        return is_ragged(lines, n) or line.width < LONGEST_NAME
    if value_of(words.inner, first) and is_title(last) and skip(last, 0, LETTER) == last.size:
        if not line.marker and is_prose(following.text):  # the break lies inside a name
            return False
    if not is_wrapped(lines, n):
        return not (line.is_full and mark in ",;" and not is_ragged(lines, n))
    return first.size > 1 and value_of(words.starters, first) and has(last, last.size - 1, ALNUM)
