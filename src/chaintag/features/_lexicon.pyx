"""The door between strings and numbers: words in, tags out."""

from unicodedata import normalize

from chaintag.limits import MAX_SENTENCE_SCORES, MAX_SENTENCE_WORDS, check_sentence_size

cimport numpy as cnp
from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy, memset

from chaintag._runtime cimport aligned, data, prefetch, scramble, scratch
from chaintag.features._letters cimport (
    PyList_GET_ITEM,
    PyUnicode_DATA,
    PyUnicode_GET_LENGTH,
    PyUnicode_KIND,
    as_key,
    extend,
)
from chaintag.features._table cimport Slot, expect, find, new_table

cdef extern from "Python.h":
    bint is_string "PyUnicode_Check"(PyObject* item)
    bint is_compact "PyUnicode_IS_COMPACT"(PyObject* text)

cnp.import_array()

cdef enum:
    AHEAD = 16  # how many words early to ask for memory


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


def word_lists(sentences, Py_ssize_t n_tags):
    """Any iterable of sentences as a list of lists, with their offsets."""
    if isinstance(sentences, (str, bytes)):
        raise TypeError("expected sentences, each a list of words, but got one string")
    cdef list lists = list(sentences)
    cdef cnp.ndarray offsets = empty(len(lists) + 1, cnp.NPY_INT64)
    cdef int64_t* ends = <int64_t*>cnp.PyArray_DATA(offsets)
    cdef Py_ssize_t longest = 0, b
    ends[0] = 0
    for b in range(len(lists)):
        words = lists[b]
        if type(words) is not list:
            if isinstance(words, (str, bytes)):
                raise TypeError(
                    f"a sentence must be a list of words, not the string {words[:40]!r}; "
                    "Tagger.annotate takes raw text"
                )
            words = lists[b] = list(getattr(words, "words", words))
        ends[b + 1] = ends[b] + len(<list>words)
        longest = max(longest, len(<list>words))
    if longest > MAX_SENTENCE_WORDS or longest * n_tags > MAX_SENTENCE_SCORES:
        check_sentence_size(longest, n_tags)
    return lists, offsets


def tag_lists(cnp.ndarray tags not None, cnp.ndarray offsets not None, tuple tagset not None):
    cdef const int64_t* bounds = <int64_t*>data(offsets, cnp.NPY_INT64, 1)
    cdef Py_ssize_t n_sentences = cnp.PyArray_SIZE(offsets) - 1, b, t
    cdef const int64_t* numbers = <int64_t*>data(tags, cnp.NPY_INT64, bounds[n_sentences])
    cdef list result = [], names
    for b in range(n_sentences):
        names = PyList_New(bounds[b + 1] - bounds[b])
        for t in range(bounds[b], bounds[b + 1]):
            if not 0 <= numbers[t] < len(tagset):
                raise ValueError("a tag number is not in the tag set")
            name = tagset[numbers[t]]
            Py_INCREF(name)
            PyList_SET_ITEM(names, t - bounds[b], name)
        result.append(names)
    return result


cdef class Lexicon:
    """The words seen in training, composed (NFC). Words are told apart by a 63-bit hash."""

    def __cinit__(self, words):
        cdef Py_ssize_t n
        cdef uint64_t key
        self.words = list(words)
        self.memory = new_table(&self.table, len(self.words))
        for n, word in enumerate(self.words):
            if not isinstance(word, str):
                raise TypeError(f"a word must be a string, not {word!r}")
            key = key_of_word(<PyObject*>word)
            find(&self.table, key)[0] = Slot(key, n, 0)

    def numbers(self, list sentences not None):
        """Each word's number, then the offsets, then the unknown words, numbered after ours."""
        return self.encode(sentences, len(self.words))

    cdef tuple encode(self, list sentences, Py_ssize_t n_ready):
        """As `numbers`, but only our first `n_ready` words count as known."""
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
            expect(&self.table, keys[t])
        for t in range(n_words):
            known = find(&self.table, keys[t])
            numbers[t], missed[n_missed] = known.value, t
            n_missed += (known.key == 0) | (known.value >= n_ready)
        for n in range(n_missed):
            others.append(<object>words[missed[n]])

        cdef Table seen
        cdef Slot* slot
        cdef list new_words = []
        _seen_memory = new_table(&seen, n_missed)
        for n in range(n_missed):
            word, t = others[n], missed[n]
            if PyUnicode_KIND(<PyObject*>word) > 1:  # Latin-1 has no combining marks
                word = normalize("NFC", word)
                keys[t] = key_of_word(<PyObject*>word)
                known = find(&self.table, keys[t])
                if known.key and known.value < n_ready:
                    numbers[t] = known.value
                    continue
            slot = find(&seen, keys[t])
            if not slot.key:
                slot[0] = Slot(keys[t], n_ready + len(new_words), 0)
                new_words.append(word)
            numbers[t] = slot.value
        return result, offsets, new_words
