"""The words that a model knows, and a batch's words as numbers."""

cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy, memset

from chaintag._support.hash_table cimport Slot, as_key, extend, find, new_table, prefetch_slot
from chaintag._support.runtime cimport aligned, prefetch, scramble, scratch
from chaintag.features._letters cimport (
    PyList_GET_ITEM,
    PyUnicode_DATA,
    PyUnicode_GET_LENGTH,
    PyUnicode_KIND,
)
from chaintag.features.spelling cimport spell

from chaintag._support.unicode import composed

cdef extern from "Python.h":
    bint is_string "PyUnicode_Check"(PyObject* item)
    bint is_compact "PyUnicode_IS_COMPACT"(PyObject* text)

cdef extern from *:
    """
    #ifdef Py_GIL_DISABLED
    #define CHAINTAG_HAS_GIL 0
    #else
    #define CHAINTAG_HAS_GIL 1
    #endif
    """
    const bint HAS_GIL "CHAINTAG_HAS_GIL"

cnp.import_array()

cdef enum:
    AHEAD = 16  # how many words early to ask for memory
    COMMON_BYTES = 48 << 20  # for the scores of the common words in one layer


cdef cnp.ndarray empty(cnp.npy_intp size, int type_number):
    return cnp.PyArray_EMPTY(1, &size, type_number, 0)


# The eight bytes from n on are a mask for the last n bytes of eight.
cdef const char* LAST_BYTES = b"\0\0\0\0\0\0\0\0\xff\xff\xff\xff\xff\xff\xff\xff"


cdef inline uint64_t eight_bytes(const char* source) noexcept:
    cdef uint64_t value
    memcpy(&value, source, 8)
    return value


cdef inline uint64_t key_of_word(PyObject* word) noexcept:
    """A hash of the string's memory, which takes no branch on lengths up to 16 bytes."""
    cdef const char* start = <const char*>PyUnicode_DATA(word)
    cdef Py_ssize_t size = PyUnicode_GET_LENGTH(word) * PyUnicode_KIND(word), i
    cdef uint64_t run = scramble(8 * size + PyUnicode_KIND(word)), mask
    cdef char[16] copy
    if size < 8 and not is_compact(word):  # only a compact string has its header just before it
        memset(copy, 0, 16)
        start = <const char*>memcpy(&copy[8], start, size)
    for i in range(8, size - 8, 8):
        run = extend(run, eight_bytes(start + i))
    mask = eight_bytes(LAST_BYTES + min(size, 8))
    run = scramble(run ^ eight_bytes(start + min(size - 8, 0)) & mask)
    return as_key(run ^ eight_bytes(start + size - 8) & mask)


cdef class Words:
    """A batch's words: the common ones by their numbers, and the others numbered after those."""


cdef class Lexicon:
    """The words seen in training, composed (NFC). Words are told apart by a 63-bit hash."""

    def __cinit__(self, words, Py_ssize_t scores_per_word=0):
        """`words` come commonest first. Scorers keep `scores_per_word` for each common one."""
        cdef Py_ssize_t n
        cdef uint64_t key
        self.words = list(words)
        self.n_common = min(len(self.words), COMMON_BYTES // (4 * max(scores_per_word, 0) + 32))
        self.memory = new_table(&self.table, len(self.words))
        for n, word in enumerate(self.words):
            if not isinstance(word, str):
                raise TypeError(f"a word must be a string, not {word!r}")
            key = key_of_word(<PyObject*>word)
            find(&self.table, key)[0] = Slot(key, n, 0)

    def numbers(self, list sentences not None):
        """Each word's number, then the offsets, then the unknown words, numbered after ours."""
        return self.encode(sentences, len(self.words))

    cdef Words words_of(self, batch):
        """Found and spelt once, however many layers score the batch."""
        cdef dict shared = batch.shared
        cdef Words words = shared.get(self)
        if words is None:
            words = Words.__new__(Words)
            words.numbers, words.offsets, new_words = self.encode(batch.words, self.n_common)
            words.new_spellings = spell(new_words) if new_words else None
            shared[self] = words
        return words

    cdef tuple encode(self, list sentences, Py_ssize_t n_known):
        """As `numbers`, but only our first `n_known` words count as known."""
        if not HAS_GIL:  # another thread could then free a word that is borrowed below
            sentences = [(<list?>own)[:] for own in sentences[:]]
        cdef cnp.ndarray offsets = empty(len(sentences) + 1, cnp.NPY_INT64)
        cdef int64_t* ends = <int64_t*>cnp.PyArray_DATA(offsets)
        cdef Py_ssize_t n_words = 0, n_missed = 0, b, t, n
        cdef list sentence, others = []
        ends[0] = 0
        for b in range(len(sentences)):
            n_words += len(<list?>sentences[b])
            ends[b + 1] = n_words

        cdef cnp.ndarray result = empty(n_words, cnp.NPY_INT32)
        cdef int32_t* numbers = <int32_t*>cnp.PyArray_DATA(result)
        memory = scratch((n_words + AHEAD) * (sizeof(uint64_t) + sizeof(void*)) + n_words * 4)
        cdef uint64_t* keys = <uint64_t*>aligned(memory)
        cdef PyObject** words = <PyObject**>(keys + n_words + AHEAD)
        cdef int32_t* missed = <int32_t*>(words + n_words + AHEAD)
        cdef const Slot* known
        cdef const char* ahead

        # Passes over borrowed words. No Python code runs, so their lists cannot change.
        for b in range(len(sentences)):
            sentence = <list>sentences[b]
            if len(sentence) != ends[b + 1] - ends[b]:
                raise ValueError("a sentence changed while it was being tagged")
            for t in range(ends[b], ends[b + 1]):
                words[t] = PyList_GET_ITEM(<PyObject*>sentence, t - ends[b])
        for t in range(n_words):
            ahead = <const char*>words[min(t + AHEAD, n_words - 1)]
            prefetch(ahead)
            prefetch(ahead + 56)
            if not is_string(words[t]):
                raise TypeError(f"a word must be a string, not {<object>words[t]!r:.60}")
            keys[t] = key_of_word(words[t])
            prefetch_slot(&self.table, keys[t])
        for t in range(n_words):
            known = find(&self.table, keys[t])
            numbers[t], missed[n_missed] = known.value, t
            n_missed += (known.key == 0) | (known.value >= n_known)
        if not n_missed:
            return result, offsets, others
        for n in range(n_missed):
            others.append(<object>words[missed[n]])

        cdef HashTable seen
        cdef Slot* slot
        cdef list new_words = []
        _seen_memory = new_table(&seen, n_missed)
        for n in range(n_missed):
            word, t = others[n], missed[n]
            if PyUnicode_KIND(<PyObject*>word) > 1:  # Latin-1 has no combining marks
                word = composed(word)
                keys[t] = key_of_word(<PyObject*>word)
                known = find(&self.table, keys[t])
                if known.key and known.value < n_known:
                    numbers[t] = known.value
                    continue
            slot = find(&seen, keys[t])
            if not slot.key:
                slot[0] = Slot(keys[t], n_known + len(new_words), 0)
                new_words.append(word)
            numbers[t] = slot.value
        return result, offsets, new_words
