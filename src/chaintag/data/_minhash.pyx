"""The inner loop of MinHash."""

import numpy as np

from libc.stdint cimport int32_t, int64_t


def soonest(const float[:, ::1] times, const int32_t[:] words, const int64_t[:] offsets):
    """[sentences, draws]: the least of times[word] over each sentence's words."""
    result = np.full((max(len(offsets) - 1, 0), times.shape[1]), np.inf, np.float32)
    cdef float[:, ::1] least = result
    cdef Py_ssize_t b, t, n
    cdef const float* own
    cdef float* out
    with nogil:
        for b in range(least.shape[0]):
            for t in range(offsets[b], offsets[b + 1]):
                if not (0 <= t < words.shape[0] and 0 <= words[t] < times.shape[0]):
                    raise ValueError("the words do not fit the offsets or the times")
                own, out = &times[words[t], 0], &least[b, 0]
                for n in range(least.shape[1]):
                    out[n] = min(out[n], own[n])
    return result
