# Each gives the end of the one that starts at an offset, or 0 if none does.

from chaintag.tokenizer._text cimport (
    FLAG_HALF,
    MODIFIER,
    PICTURE,
    VISIBLE,
    Text,
    at,
    has,
    skip,
    skip_same,
)


cdef inline Py_ssize_t emoji_end(Text text, Py_ssize_t n) noexcept nogil:
    """A flag, a keycap, or pictures with their modifiers and joiners."""
    if has(text, n, FLAG_HALF):
        return n + 2 if has(text, n + 1, FLAG_HALF) else 0
    if at(text, n) in "0123456789#*":
        n += 1 + (at(text, n + 1) == "\ufe0f")
        return n + 1 if at(text, n) == "\u20e3" else 0
    if not has(text, n, PICTURE):
        return 0
    n = skip(text, n + 1, MODIFIER)
    while at(text, n) == "\u200d" and has(text, n + 1, PICTURE):
        n = skip(text, n + 2, MODIFIER)
    return n


cdef inline Py_ssize_t emoticon_end(Text text, Py_ssize_t n) noexcept nogil:
    """Such as :-) <3 ^_^ -_- xD, with no more after it."""
    cdef Py_UCS4 eyes = at(text, n)
    cdef Py_ssize_t mouth = n + 1, end = 0
    if eyes in ":;=":
        mouth += at(text, mouth) in "'-"
        if at(text, mouth) in "()":
            end = skip_same(text, mouth, at(text, mouth))
        elif at(text, mouth) in "DPpO/|*3":
            end = mouth + 1
    elif eyes == "<":
        mouth += at(text, mouth) == "/"
        end = skip_same(text, mouth, "3")
    elif eyes in "xX":
        end = skip_same(text, mouth, "D")
    elif eyes == "^" or (eyes == "-" and at(text, mouth) == "_"):
        mouth = skip_same(text, mouth, "_")
        end = mouth + (at(text, mouth) == eyes)
    return end if end > mouth and not has(text, end, VISIBLE) else 0
