"""Writes words and their tags as lines, which takes longer in Python than tagging them does."""


cdef inline bint is_ordinary(str cell) noexcept:
    cdef Py_UCS4 c
    for c in cell:
        if c <= 32 or c == 0xFEFF:
            return False
    return len(cell) > 0


def tabbed(list columns not None):
    """Each column is sentences of cells. Also returns which have an empty or spaced cell."""
    cdef list pieces = [], doubtful = [], cells
    cdef Py_ssize_t b, t, k, n_columns = len(columns)
    cdef bint are_ordinary
    for b, sentence in enumerate(zip(*columns, strict=True)):
        are_ordinary = True
        for t in range(len(<list?>sentence[0])):
            for k in range(n_columns):
                cells = <list?>(<tuple>sentence)[k]
                if t >= len(cells):
                    raise ValueError("a word lacks its tag")
                are_ordinary &= is_ordinary(<str?>cells[t])
                pieces.append(cells[t])
                pieces.append("\t" if k + 1 < n_columns else "\n")
        pieces.append("\n")
        if not are_ordinary:
            doubtful.append(b)
    return "".join(pieces), doubtful
