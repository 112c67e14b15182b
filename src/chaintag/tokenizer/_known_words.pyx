"""The word lists of a tokenizer's `SentenceSettings`, and its model's vocabulary."""

from chaintag.tokenizer.sentence_settings import COMMON, Use, abbreviation

cimport cython

from chaintag.tokenizer._word_set cimport IN_LOWER_CASE, value_of, value_of_joined

_USES = {Use.ANYWHERE: ANYWHERE, Use.BEFORE_NUMBERS: BEFORE_NUMBERS, Use.LEADS: LEADS}


cdef bint is_odd(str word):
    """As Dipl.-Ing. is."""
    return not word.replace(".", "").replace("_", "").isalnum()


cdef class KnownWords:
    def __cinit__(self, settings, vocabulary):
        uses = COMMON | dict(map(abbreviation, settings.abbreviations + settings.given))
        titles = [x for x, use in uses.items() if use is Use.LEADS and x[2:]]
        capitals = {x.upper(): Use.ANYWHERE for x in titles}
        uses = capitals | {x.capitalize(): use for x, use in uses.items() if x[2:]} | uses
        values = {x: _USES[use] | IS_ODD * is_odd(x) for x, use in uses.items()}
        self.abbreviations, self.has_odd = WordSet(values), max(values.values()) > USE
        self.given = WordSet([abbreviation(entry)[0] for entry in settings.given], is_plain=True)
        self.starters, self.inner = WordSet(settings.starters), WordSet(settings.inner)
        self.open_words, self.vocabulary = WordSet(settings.open_words), vocabulary

    cdef int read_vocabulary(self) except -1 nogil:
        """When it is first needed, which in most short runs is never."""
        if self.vocabulary is not None:
            with gil:
                if (vocabulary := self.vocabulary) is not None:
                    words = WordSet(vocabulary(), is_plain=True)
                    with cython.critical_section(self):
                        if self.vocabulary is not None:  # no set that is in use may be freed
                            self.in_any_case, self.vocabulary = words, None
        return 0

    cdef bint has_in_lower_case(self, Text word) except -1 nogil:
        self.read_vocabulary()
        return value_of(self.in_any_case, word) & IN_LOWER_CASE != 0

    cdef bint has_joined(self, Text first, Text second) except -1 nogil:
        """Whether the vocabulary has the two as one word, in any case."""
        self.read_vocabulary()
        return value_of_joined(self.in_any_case, first, second) != 0
