cdef inline bint is_space(Py_UCS4 c) noexcept:
    """Whether it is in the WHITE_SPACE of unicode.py."""
    return not 32 < c < 127 and (c.isspace() or c == 0xFEFF or c == 0x200B)
