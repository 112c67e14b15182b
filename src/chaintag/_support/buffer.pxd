# Memory that can grow without the GIL. Start from zeros, and `free` its data at the end.

from libc.stdlib cimport realloc

cdef struct Buffer:
    char* data
    Py_ssize_t size  # in bytes
    Py_ssize_t capacity


cdef inline void* room(Buffer* buffer, Py_ssize_t n_bytes) except NULL nogil:
    """Its start, with room for at least so many bytes. What it holds is kept, but may move."""
    cdef char* data
    if n_bytes >= buffer.capacity:
        n_bytes = max(n_bytes + 256, 2 * buffer.capacity)
        data = <char*>realloc(buffer.data, n_bytes)
        if not data:
            with gil:
                raise MemoryError()
        buffer.data, buffer.capacity = data, n_bytes
    return buffer.data


cdef inline void* appended(Buffer* buffer, Py_ssize_t n_bytes) except NULL nogil:
    """So many more bytes at its end, uninitialised."""
    if buffer.size + n_bytes >= buffer.capacity:
        room(buffer, buffer.size + n_bytes)
    buffer.size += n_bytes
    return buffer.data + buffer.size - n_bytes


cdef inline Py_ssize_t n_items(const Buffer* buffer, Py_ssize_t item_size) noexcept nogil:
    return buffer.size // item_size
