"""Words that can be looked up without the GIL. They are told apart by a 63-bit hash."""

from itertools import repeat

from chaintag._support.hash_table cimport Slot, new_table
from chaintag.tokenizer._text cimport CodePoints


cdef class WordSet:
    def __cinit__(self, words, bint is_plain=False):
        """A dict gives each a number other than 0. `is_plain` ignores case, and takes ’ for '."""
        cdef list texts = list(words)
        cdef CodePoints joined = CodePoints("".join(texts))
        cdef Text word = Text(joined.text.codes, 0)
        cdef uint64_t key
        self.is_plain, self.memory = is_plain, new_table(&self.table, len(texts))
        for text, value in zip(texts, words.values() if isinstance(words, dict) else repeat(1)):
            word = Text(word.codes + word.size, len(str.__str__(text)))
            key, self.longest = as_key(hashed(1, word, is_plain)), max(self.longest, word.size)
            find(&self.table, key)[0] = Slot(key, value, 0)
