"""The hash tables of CRFsuite's string databases. Their hash is Jenkins's lookup3."""

import numpy as np

from libc.stdint cimport int64_t, uint8_t, uint32_t

cdef int[6] MIXING = [4, 6, 8, 16, 19, 4]
cdef int[7] FINISHING = [14, 11, 25, 16, 4, 14, 24]


cdef inline uint32_t rotated(uint32_t x, int n) noexcept:
    return x << n | x >> (32 - n)


def hash_of(bytes key not None):
    """Of a key that is not empty. Three words take 12 bytes at a time, and are stirred in turn."""
    cdef const uint8_t* content = key
    cdef Py_ssize_t size = len(key), first, n
    cdef uint32_t[3] words
    cdef int own, before
    words[0] = words[1] = words[2] = <uint32_t>0xDEADBEEFU + <uint32_t>size
    for first in range(0, size, 12):
        for n in range(min(12, size - first)):
            words[n // 4] += <uint32_t>content[first + n] << 8 * (n % 4)
        for n in range(6 if size - first > 12 else 0):
            own, before = n % 3, (n + 2) % 3
            words[own] = (words[own] - words[before]) ^ rotated(words[before], MIXING[n])
            words[before] += words[(n + 1) % 3]
    for n in range(7):
        own, before = (n + 2) % 3, (n + 1) % 3
        words[own] = (words[own] ^ words[before]) - rotated(words[before], FINISHING[n])
    return words[2]


def slots_of(const uint32_t[::1] hashes):
    """Each key's place among the slots of 256 tables laid end to end, and the tables' sizes.

    A table has two slots for each of its keys, and a key takes the first free one from its own.
    """
    sizes = 2 * np.bincount(np.asarray(hashes) & 255, minlength=256).astype(np.int64)
    result = np.empty(len(hashes), np.int64)
    cdef int64_t[::1] size = sizes, first = np.cumsum(sizes) - sizes, slots = result
    cdef uint8_t[::1] is_taken = np.zeros(2 * len(hashes) + 1, np.uint8)
    cdef Py_ssize_t n, table, slot
    for n in range(hashes.shape[0]):
        table = hashes[n] & 255
        slot = (hashes[n] >> 8) % size[table]
        while is_taken[first[table] + slot]:
            slot = (slot + 1) % size[table]
        slots[n] = first[table] + slot
        is_taken[slots[n]] = 1
    return result, sizes
