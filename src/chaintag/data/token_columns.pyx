"""One text's share of a batch's `Annotations`, and the Python objects that are made from it."""

from itertools import chain

from chaintag.data.layer import Layer

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject, PyTypeObject
from libc.stdint cimport int64_t

from chaintag._support.runtime cimport memory_of
from chaintag.data.column cimport Column, value_at
from chaintag.data.spans_view cimport Span, SpansView, view_of

cnp.import_array()

cdef extern from "Python.h":
    int PyObject_GenericSetDict(object item, object attributes, void* context) except -1
    void PyObject_GC_UnTrack(PyObject* item)
    int PyGC_Disable()
    int PyGC_Enable()
    const unsigned long PY_VERSION_HEX

cdef Py_ssize_t ANY_SIZE = (<size_t>-1) >> 1


cdef inline object record(type kind, tuple fields):
    """As `kind._make(fields)`."""
    arguments = (fields,)
    return (<PyTypeObject*>tuple).tp_new(kind, <PyObject*>arguments, NULL)


@cython.final
cdef class TokenColumns:
    cdef readonly object annotations
    cdef const Span* spans        # of the batch's tokens
    cdef const int64_t* bounds    # of its own sentences among those
    cdef Py_ssize_t first_sentence, n_sentences, first, end
    cdef Py_ssize_t shift         # of its text in the batch's

    def __len__(self):
        return self.n_sentences

    @property
    def layers(self):
        return self.annotations.layers

    def segmentation(self):
        end = self.first_sentence + self.n_sentences
        return self.annotations.segmentation.part(self.first_sentence, end, self.shift)

    def offsets(self):
        cdef cnp.npy_intp[2] shape = [self.end - self.first, 2]
        result = cnp.PyArray_EMPTY(2, shape, cnp.NPY_INT64, 0)
        cdef Span* out = <Span*>cnp.PyArray_DATA(result)
        cdef Py_ssize_t n
        for n in range(shape[0]):
            out[n].start = self.spans[self.first + n].start - self.shift
            out[n].end = self.spans[self.first + n].end - self.shift
        return result

    def column(self, name):
        """A layer's values for all the tokens."""
        return self.annotations.named(name).tolist(self.first, self.end)

    cdef list by_sentence(self, column):
        cdef Py_ssize_t b
        return [column.tolist(self.bounds[b], self.bounds[b + 1]) for b in range(self.n_sentences)]

    def words(self):
        return self.by_sentence(self.annotations.words)

    def values(self, layer):
        return self.by_sentence(self.annotations.column(layer))

    def confidences(self):
        return self.annotations.confidences[self.first:self.end]

    def entities(self, type kind not None, str text=None):
        """Tuples of that `kind`: (start, end, label), or with its text a `TextEntity`."""
        cdef list result = []
        spans, probabilities, labels = self.annotations.spans
        cdef Py_ssize_t size = len(spans[0]), low = 0, high = size, n, start, end
        if not size:
            return result
        cdef const int64_t* firsts = <int64_t*>memory_of(spans[0], cnp.NPY_INT64, size)
        cdef const int64_t* lasts = <int64_t*>memory_of(spans[1], cnp.NPY_INT64, size)
        cdef const int64_t* numbers = <int64_t*>memory_of(spans[2], cnp.NPY_INT64, size)
        cdef const double* probability = <double*>memory_of(probabilities, cnp.NPY_FLOAT64, size)
        if not issubclass(kind, tuple) or (text is not None and not probability):
            raise ValueError("these entities cannot be made")
        while low < high:
            n = (low + high) // 2
            low, high = (n + 1, high) if firsts[n] < self.first else (low, n)
        for n in range(low, size):
            if not self.first <= firsts[n] <= lasts[n] < self.end:
                break
            start = self.spans[firsts[n]].start - self.shift
            end, label = self.spans[lasts[n]].end - self.shift, labels[numbers[n]]
            if text is None:
                result.append(record(kind, (start, end, label or "span")))
            else:
                result.append(record(kind, (text[start:end], label, start, end, probability[n])))
        return result

    def tokens(self, type kind not None, str text not None):
        """Before Python 3.12, every 700th token would set off a collection."""
        if not issubclass(kind, tuple):
            raise TypeError("a token is a tuple")
        rows, confidences = self.annotations.rows, self.annotations.confidences
        was_collecting = PY_VERSION_HEX < 0x030C0000 and PyGC_Disable()
        try:
            return self.sentences_of(kind, text, self.annotations.words, rows, confidences)
        finally:
            if was_collecting:
                PyGC_Enable()

    cdef list sentences_of(self, type kind, str text, Column words, Column rows, confidences):
        """A row is a tag and a dict of attributes."""
        cdef const float* confidence = <float*>memory_of(confidences, cnp.NPY_FLOAT32, self.end)
        cdef Py_ssize_t b, n, start, end
        cdef list result = [], tokens
        cdef str word
        if not confidence or min(len(words), len(rows)) < self.end:
            raise ValueError("each token needs a word, a row and a confidence")
        forms = self.annotations.segmentation.forms
        for b in range(self.n_sentences):
            tokens = []
            for n in range(self.bounds[b], self.bounds[b + 1]):
                start, end = self.spans[n].start - self.shift, self.spans[n].end - self.shift
                word = value_at(words, n)
                if len(word) != end - start or (len(word) > 2 and " " in word):
                    if forms is None or forms[n] is None:
                        word = text[start:end]
                tag, attributes = <tuple?>value_at(rows, n)
                token = record(kind, (word, start, end, tag, <double>confidence[n]))
                PyObject_GenericSetDict(token, attributes, NULL)
                PyObject_GC_UnTrack(<PyObject*>token)  # it holds only strings and numbers
                tokens.append(token)
            result.append(tokens)
        return result

    def __reduce__(self):
        """Without the rest of its batch, or more of the model than its layers' names."""
        layers = [Layer(x.name, x.tags if x.scheme else (), x.scheme, x.blank) for x in self.layers]
        values = [list(chain(*self.values(n))) for n in range(len(layers))]
        own = self.segmentation(), layers, list(chain(*self.words())), values, self.confidences()
        return type(self.annotations).alone, own


def shares_of(annotations, list shifts not None):
    """One for each text. The `shifts` say where those start in the batch's text."""
    cdef SpansView view = view_of(annotations.segmentation, ANY_SIZE)
    cdef Py_ssize_t b = 0, n, next_shift
    cdef list result = []
    cdef TokenColumns own
    for n in range(len(shifts)):
        own = TokenColumns.__new__(TokenColumns)
        own.annotations, own.shift, own.first_sentence = annotations, shifts[n], b
        next_shift = shifts[n + 1] if n + 1 < len(shifts) else ANY_SIZE
        while b < view.n_sentences and (
            view.offsets[b] == view.n_tokens or view.spans[view.offsets[b]].start < next_shift
        ):
            b += 1
        own.spans, own.bounds = view.spans, view.offsets + own.first_sentence
        own.n_sentences, own.first, own.end = b - own.first_sentence, own.bounds[0], view.offsets[b]
        result.append(own)
    return result


def rows_of(list names not None, list columns not None, list firsts not None):
    """For each of those tokens, its tag and its attributes."""
    cdef Py_ssize_t n, k
    cdef list rows = []
    for n in firsts:
        pairs = []
        for k in range(min(len(names), len(columns))):
            if not 0 <= n < len(<Column?>columns[k]):
                raise ValueError("that token is not in the column")
            pairs.append((names[k], value_at(columns[k], n)))
        rows.append((pairs[0][1], {"_columns": tuple(pairs)}))
    return rows
