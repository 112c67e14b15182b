"""A text is split in one form, so that its encoding and its markup have no say.

That form is NFC, with LF line ends, without tags, and with the characters that references,
ligatures and odd apostrophes stand for.
"""

from unicodedata import is_normalized

import numpy as np

from chaintag._support.unicode import PARAGRAPH_BREAK
from chaintag.data.stand_ins import STAND_IN as STAND_IN_PATTERN
from chaintag.data.stand_ins import characters_for
from chaintag.tokenizer.markup import tag_at
from chaintag.tokenizer.nfc import in_nfc

cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t, uint32_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from chaintag._support.buffer cimport Buffer, appended, n_items
from chaintag._support.runtime cimport count_work
from chaintag.data.spans_view cimport Span, SpansView, view_of
from chaintag.tokenizer._text cimport (
    A_TO_Z,
    ALNUM,
    CLASSES,
    LETTER,
    MAY_COMPOSE,
    SPACE,
    STAND_IN,
    VISIBLE,
    CodePoints,
    Text,
    at,
    has,
    part,
    skip,
    skip_back,
)
from chaintag.tokenizer._tokens cimport (
    Tokens,
    add_token,
    end_sentence,
    release_tokens,
    segmentation_of,
)

cdef extern from "Python.h":
    str PyUnicode_FromKindAndData(int kind, const void* characters, Py_ssize_t size)

cnp.import_array()

cdef struct Edit:  # a stretch of the text as given, and what it became
    Span old, new

cdef struct Tag:
    Span span
    bint opens


@cython.final
cdef class Canonical:
    cdef readonly CodePoints text
    cdef CodePoints given
    cdef Buffer codes, edits, tags
    cdef const int64_t[::1] before_nfc  # for each offset, if NFC changed anything
    cdef bint is_composed

    def __cinit__(self, string):
        self.given = self.text = CodePoints(string)
        if self.text.classes & STAND_IN:
            self.rewrite()
        if self.text.classes & MAY_COMPOSE and not is_normalized("NFC", self.text.string):
            string, self.before_nfc = in_nfc(self.text.string)
            self.text, self.is_composed = CodePoints(string), True

    def __dealloc__(self):
        free(self.codes.data)
        free(self.edits.data)
        free(self.tags.data)

    cdef rewrite(self):
        cdef Text text = self.given.text
        cdef const uint32_t* classes = CLASSES
        cdef Py_ssize_t n = 0, end, done = 0, work_done = 0
        cdef Py_UCS4 c
        while True:
            while n < text.size and not classes[text.codes[n]] & STAND_IN:
                n += 1
            if n == text.size:
                break
            c, new = text.codes[n], None
            if c == "\r":
                end, new = n + 1 + (at(text, n + 1) == "\n"), "\n"
            elif c == "<":
                if has(text, n + 1, A_TO_Z) or at(text, n + 1) in "/!":
                    end, new = self.read_tag(n)
            elif has(text, n + 1, LETTER) or at(text, n + 1) == "#" or c > 0xFF:
                if (match := STAND_IN_PATTERN.match(self.given.string, n)) is not None:
                    end, new = match.end(), characters_for(match)
                    new = None if new == match[0] else new
            if new is None:
                n += 1
            else:
                self.copy(part(text, done, n))
                self.replace(n, end, new)
                n = done = end
            count_work(&work_done, 4096)
        if done:
            self.copy(part(text, done, text.size))
            self.text = CodePoints(
                PyUnicode_FromKindAndData(sizeof(Py_UCS4), self.codes.data, self.codes.size // 4)
            )

    cdef tuple read_tag(self, Py_ssize_t start):
        """Its end, and what takes its place."""
        if (found := tag_at(self.given.string, start)) is None:
            return start, None
        end, ends_sentence, opens = found
        cdef Tag* tag = <Tag*>appended(&self.tags, sizeof(Tag))
        tag.span.start, tag.span.end, tag.opens = start, end, opens
        parts_words = has(self.given.text, start - 1, VISIBLE) and has(self.given.text, end, ALNUM)
        return end, "\n\n" if ends_sentence else " " * parts_words

    cdef copy(self, Text text):
        memcpy(appended(&self.codes, 4 * text.size), text.codes, 4 * text.size)

    cdef replace(self, Py_ssize_t old_start, Py_ssize_t old_end, str new):
        cdef Py_ssize_t start = self.codes.size // 4
        cdef Py_UCS4 c
        cdef Edit* edit = <Edit*>appended(&self.edits, sizeof(Edit))
        edit.old.start, edit.old.end = old_start, old_end
        edit.new.start, edit.new.end = start, start + len(new)
        for c in new:
            (<Py_UCS4*>appended(&self.codes, 4))[0] = c

    cdef inline Py_ssize_t given_offset(
        self, Py_ssize_t n, bint is_start, Py_ssize_t* n_passed
    ) noexcept:
        """`n_passed` counts the edits before it, and is quickest to find for a nearby offset."""
        cdef const Edit* edits = <Edit*>self.edits.data
        cdef Py_ssize_t n_edits = n_items(&self.edits, sizeof(Edit)), k = n_passed[0]
        if self.is_composed:
            n = self.before_nfc[n]
        while k > 0 and not has_passed(edits + k - 1, n, is_start):
            k -= 1
        while k < n_edits and has_passed(edits + k, n, is_start):
            k += 1
        n_passed[0] = k
        return edits[k - 1].old.end + max(n - edits[k - 1].new.end, 0) if k else n

    def ends(self):
        """For each offset, where what ends there ends in the text as given."""
        cdef Py_ssize_t n, n_passed = 0
        cdef int64_t[::1] result = np.empty(self.text.text.size + 1, np.int64)
        for n in range(result.shape[0]):
            result[n] = self.given_offset(n, False, &n_passed)
        return np.asarray(result)

    def as_given(self, segmentation):
        """With the tags. A token goes if it was cut from what is one character there."""
        if self.text is self.given:
            return segmentation
        cdef SpansView own = view_of(segmentation, self.text.text.size)
        cdef Placer placer = Placer.__new__(Placer)
        cdef Py_ssize_t n_passed = 0, b, n, start
        placer.text, placer.tag = self.given, <Tag*>self.tags.data
        placer.tags_end = placer.tag + n_items(&self.tags, sizeof(Tag))
        for b in range(own.n_sentences):
            placer.starts_sentence = True
            for n in range(own.offsets[b], own.offsets[b + 1]):
                start = self.given_offset(own.spans[n].start, True, &n_passed)
                placer.place(n, start, self.given_offset(own.spans[n].end, False, &n_passed))
        while placer.tag < placer.tags_end:
            placer.place_tag()
        return placer.result(segmentation)


cdef inline bint has_passed(const Edit* edit, Py_ssize_t n, bint is_start) noexcept:
    """What was deleted lies before a start, and after an end."""
    return edit.new.start < n or (is_start and edit.new.end == n)


@cython.final
cdef class Placer:
    """Puts the tags among the tokens. An opening one goes with the sentence that it opens."""

    cdef CodePoints text
    cdef const Tag* tag
    cdef const Tag* tags_end
    cdef Tokens tokens
    cdef Buffer sources  # the number that each token had, or -1
    cdef Py_ssize_t end, tag_end  # of the last token, and of the last tag
    cdef Py_ssize_t first_opening  # of the tags that the tokens end in
    cdef bint starts_sentence, has_words  # with its next word; in the paragraph so far

    def __dealloc__(self):
        release_tokens(&self.tokens)
        free(self.sources.data)

    cdef int place(self, Py_ssize_t source, Py_ssize_t start, Py_ssize_t end) except -1:
        while self.tag < self.tags_end and self.tag.span.start < end:
            self.place_word(source, start, self.tag.span.start)
            self.place_tag()
        return self.place_word(source, start, end)

    cdef int place_word(self, Py_ssize_t source, Py_ssize_t start, Py_ssize_t end) except -1:
        cdef Text text = part(self.text.text, 0, end)
        start = skip(text, max(start, self.tag_end), SPACE)
        if start >= end:
            return 0
        if self.tag_end == self.end:
            self.pass_gap(start)
        if self.starts_sentence and self.has_words:
            end_sentence(&self.tokens, self.first_opening)
        self.add(source, start, skip_back(text, end, SPACE))
        self.starts_sentence, self.has_words, self.first_opening = False, True, self.tokens.size
        return 0

    cdef int place_tag(self) except -1:
        self.pass_gap(self.tag.span.start)
        self.add(-1, self.tag.span.start, self.tag.span.end)
        self.first_opening = self.first_opening if self.tag.opens else self.tokens.size
        self.tag, self.tag_end = self.tag + 1, self.end
        return 0

    cdef int pass_gap(self, Py_ssize_t start) except -1:
        """A blank line ends a sentence, whatever tags stand around it."""
        if start > self.end and PARAGRAPH_BREAK.search(self.text.string, self.end, start):
            end_sentence(&self.tokens, self.tokens.size)
            self.has_words = False
        return 0

    cdef int add(self, Py_ssize_t source, Py_ssize_t start, Py_ssize_t end) except -1:
        (<int64_t*>appended(&self.sources, 8))[0], self.end = source, end
        return add_token(&self.tokens, start, end)

    cdef result(self, old):
        new = segmentation_of(&self.tokens)
        if old.is_later is not None and self.sources.size:
            sources = np.frombuffer(self.sources.data[:self.sources.size], np.int64)
            new.is_later = np.append(old.is_later, False)[sources]
            new.forms = None if old.forms is None else np.append(old.forms, None)[sources]
        return new
