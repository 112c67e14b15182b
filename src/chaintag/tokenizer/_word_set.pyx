"""Words that can be looked up without the GIL. They are told apart by a 63-bit hash."""

from cpython.unicode cimport PyUnicode_GET_LENGTH

from chaintag._support.hash_table cimport Slot, new_table, prefetch_slot
from chaintag._support.runtime cimport aligned, scratch
from chaintag.tokenizer._text cimport CodePoints, is_lower

cdef enum:
    AHEAD = 16  # how many words early to ask for memory


cdef class WordSet:
    def __cinit__(self, words, bint is_plain=False):
        """`is_plain` ignores case, and takes ’ for '.

        A dict gives each word a value other than 0. Else it is 1, with IN_LOWER_CASE if it came so.
        """
        cdef list texts = list(words)
        cdef list values = list(words.values()) if type(words) is dict else None
        cdef CodePoints joined = CodePoints("".join(texts))
        cdef Text word = Text(joined.text.codes, 0)
        cdef Py_ssize_t size = len(texts), n
        memory = scratch(size * sizeof(Slot))
        cdef Slot* slots = <Slot*>aligned(memory)
        cdef Slot* slot
        self.is_plain, self.memory = is_plain, new_table(&self.table, size)
        for n in range(size):
            word = Text(word.codes + word.size, PyUnicode_GET_LENGTH(texts[n]))
            self.longest = max(self.longest, word.size)
            slots[n].key = as_key(hashed(1, word, is_plain))
            slots[n].value = <int>values[n] if values else 1 | IN_LOWER_CASE * is_lower(word)
        for n in range(size):
            prefetch_slot(&self.table, slots[min(n + AHEAD, size - 1)].key)
            slot = find(&self.table, slots[n].key)
            slot.key = slots[n].key
            slot.value = slots[n].value | (slot.value if values is None else 0)
