"""Tokens are joined, cut further or marked, where a corpus's were."""

from chaintag.data.segmentation import Segmentation

cimport numpy as cnp
from libc.stdint cimport uint8_t
from libc.string cimport memset

from chaintag.data.spans_view cimport Span, SpansView, view_of
from chaintag.tokenizer._text cimport ALNUM, VISIBLE, CodePoints, Text, has, part
from chaintag.tokenizer._tokens cimport (
    Tokens,
    add_token,
    end_sentence,
    release_tokens,
    segmentation_of,
)
from chaintag.tokenizer._word_set cimport WordSet, value_of

cnp.import_array()


cdef bint is_made_of(Text text, Span span, str marks):
    cdef Py_ssize_t n
    for n in range(span.start, span.end):
        if text.codes[n] not in marks:
            return False
    return True


def rejoined(CodePoints string not None, segmentation, str parted not None):
    """Tokens that touch become one, unless either is made of the `parted` marks or of Markdown's.

    Nor do they join where a sentence ends with ! or ?.
    """
    cdef SpansView own = view_of(segmentation, string.text.size)
    cdef Py_ssize_t n = 0, b = 0, first
    cdef Tokens tokens
    parted += "*_~`"
    memset(&tokens, 0, sizeof(tokens))
    try:
        while n < own.n_tokens:
            while own.offsets[b] <= n:
                end_sentence(&tokens, tokens.size)
                b += 1
            first, n = n, n + 1
            if not is_made_of(string.text, own.spans[first], parted):
                while n < own.n_tokens and own.spans[n].start == own.spans[n - 1].end:
                    if is_made_of(string.text, own.spans[n], parted):
                        break
                    if n == own.offsets[b] and is_made_of(string.text, own.spans[n - 1], "!?"):
                        break
                    n += 1
            add_token(&tokens, own.spans[first].start, own.spans[n - 1].end)
        return segmentation_of(&tokens)
    finally:
        release_tokens(&tokens)


def cut_further(CodePoints string not None, segmentation, finer):
    """Wherever one of the `finer` tokens ends inside a token, and no white space follows."""
    cdef SpansView own = view_of(segmentation, string.text.size)
    cdef SpansView others = view_of(finer, string.text.size)
    cdef Py_ssize_t k = 0, b, n, start, cut
    cdef Tokens tokens
    memset(&tokens, 0, sizeof(tokens))
    try:
        for b in range(own.n_sentences):
            for n in range(own.offsets[b], own.offsets[b + 1]):
                start = own.spans[n].start
                while k < others.n_tokens and others.spans[k].end < own.spans[n].end:
                    cut, k = others.spans[k].end, k + 1
                    if cut > start and has(string.text, cut, VISIBLE):
                        add_token(&tokens, start, cut)
                        start = cut
                add_token(&tokens, start, own.spans[n].end)
            end_sentence(&tokens, tokens.size)
        return segmentation_of(&tokens)
    finally:
        release_tokens(&tokens)


def with_clitics(CodePoints string not None, segmentation, WordSet clitics not None):
    """Each of those that touches a word of its sentence shares that word's token."""
    cdef SpansView own = view_of(segmentation, string.text.size)
    cdef cnp.npy_intp size = own.n_tokens
    cdef uint8_t* marks = NULL
    cdef Py_ssize_t b, n
    cdef Span span
    for b in range(own.n_sentences):
        for n in range(own.offsets[b] + 1, own.offsets[b + 1]):
            span = own.spans[n]
            if span.start == own.spans[n - 1].end and has(string.text, span.start - 1, ALNUM):
                if value_of(clitics, part(string.text, span.start, span.end)):
                    if not marks:
                        is_later = cnp.PyArray_ZEROS(1, &size, cnp.NPY_BOOL, 0)
                        marks = <uint8_t*>cnp.PyArray_DATA(is_later)
                    marks[n] = True
    if not marks:
        return segmentation
    return Segmentation(segmentation.spans, segmentation.offsets, is_later)


def tokens_among(CodePoints string not None, segmentation, WordSet words not None):
    """The numbers of those that are."""
    cdef SpansView own = view_of(segmentation, string.text.size)
    cdef Py_ssize_t n
    return [
        n
        for n in range(own.n_tokens)
        if value_of(words, part(string.text, own.spans[n].start, own.spans[n].end))
    ]
