"""AdaGrad's updates, one for each piece of a corpus.

    squares += gradient^2        weight -= rate * gradient / sqrt(squares + FIRST_SQUARES)

A piece may be a part of a sentence. Its loss is then conditional on the tags on either side of it,
as in block pseudo-likelihood, so a cut teaches nothing false about how sentences start or end.
"""

import numpy as np

cimport numpy as cnp
from libc.math cimport fabsf, sqrtf
from libc.stdint cimport int32_t, int64_t, uint16_t

from chaintag._support.runtime cimport count_work, memory_of, prefetch
from chaintag.chain.vectors cimport SPARE
from chaintag.linear._dense cimport DenseDescent
from chaintag.linear._dropout cimport Dropout
from chaintag.linear._loss cimport SentenceLoss
from chaintag.linear._shortlist cimport Shortlist
from chaintag.linear.placed cimport PlacedFeatures
from chaintag.linear.weights cimport LAST_ENTRY, PIECE, TAG_BITS, Terms, WeightsView, part, tag_at

cnp.import_array()

FIRST_SQUARES = 0.1
cdef float first_squares = FIRST_SQUARES

cdef enum:
    QUEUE = 8 * PIECE  # steps


cdef struct Queue:  # steps wait here, in order, while their accumulators come from memory
    Py_ssize_t size
    int32_t[QUEUE] cells
    float[QUEUE] gradients
    float[QUEUE] squares


cdef struct Border:  # the moves between each tag and the tag beside a piece, as cells of the square
    bint is_known
    Py_ssize_t first
    Py_ssize_t stride


cdef inline void step(float* weight, float* squares, float gradient, float rate) noexcept nogil:
    squares[0] += gradient * gradient
    weight[0] -= rate * gradient / sqrtf(squares[0] + first_squares)


cdef class Descent:
    cdef PlacedFeatures features
    cdef DenseDescent dense
    cdef Dropout dropout
    cdef SentenceLoss loss
    cdef Shortlist shortlist
    cdef const int32_t[::1] gold
    cdef float rate, negligible
    cdef readonly object squares, squares_of_moves
    cdef float* weight_squares
    cdef object rate_array
    cdef const float* rates  # at each feature's place; NULL if all are `rate`
    cdef float[:, ::1] moves, move_squares
    cdef float[::1] emissions
    cdef float[::1] gradient  # of one word's scores, by tag; 0 between words
    cdef int32_t[::1] moved   # the tags where it is not
    cdef Queue queue

    def __cinit__(
        self, PlacedFeatures features not None, gold, moves, Dropout dropout not None,
        SentenceLoss loss not None, float rate, float negligible, rates=None,
        DenseDescent dense=None,
    ):
        """Changes the features' float32 weights, and `moves`, a square as `Moves` takes one.

        A score's gradient is skipped if it is `negligible`: most words are soon right.
        `rates`, laid out like the weights, replaces `rate` for the features.
        """
        cdef Py_ssize_t n_tags = features.weights.view.n_tags
        self.features, self.dropout, self.loss = features, dropout, loss
        self.shortlist, self.rate, self.negligible = loss.shortlist, rate, negligible
        self.gold, self.moves, self.squares_of_moves = gold, moves, np.zeros_like(moves)
        self.move_squares = self.squares_of_moves
        if len(gold) != features.n_words or gold.max(initial=0) >= n_tags:
            raise ValueError("the tags do not fit the words or the weights")
        if moves.shape != (n_tags + 1, n_tags + 1) or self.shortlist.n_tags != n_tags:
            raise ValueError("the moves or the loss do not fit the weights")
        if dense is not None and (
            (len(dense.features), dense.n_tags, len(dense.inputs))
            != (len(gold), n_tags, loss.longest)
        ):
            raise ValueError("the dense features do not fit the words, the tags or the loss")
        self.dense, self.squares = dense, np.zeros_like(features.weights.values)
        self.weight_squares = <float*>memory_of(self.squares, cnp.NPY_FLOAT32, 0)
        self.rate_array = rates
        self.rates = <float*>memory_of(rates, cnp.NPY_FLOAT32, len(self.squares))
        self.emissions = np.zeros(loss.longest * n_tags + SPARE, np.float32)
        self.gradient, self.moved = np.zeros(n_tags, np.float32), np.zeros(n_tags, np.int32)

    def run(
        self, const int64_t[:, ::1] pieces, const int32_t[:, ::1] borders,
        const double[::1] piece_weights,
    ):
        """One update for each (first word, end) of `pieces`, in order.

        `borders` has the tags before and after each: K for a sentence's edge, -1 if unknown.
        """
        cdef Py_ssize_t n, length, waiting = 0, work_done = 0
        if not (
            pieces.shape[1] == borders.shape[1] == 2
            and len(pieces) == len(borders) == len(piece_weights)
            and np.max(borders, initial=0) <= self.shortlist.n_tags
        ):
            raise ValueError("each piece needs a first word, an end, two borders and a weight")
        with nogil:
            self.loss.load_moves(&self.moves[0, 0])
            for n in range(pieces.shape[0]):
                length = pieces[n, 1] - pieces[n, 0]
                if not 0 < length <= self.loss.longest:
                    raise ValueError("a piece is empty or too long")
                if n + 2 < pieces.shape[0]:
                    self.ask_for(&pieces[n + 1, 0], &pieces[n + 2, 0])
                self.learn(pieces[n, 0], length, &borders[n, 0], piece_weights[n], &work_done)
                # The moves cost K^2, so they wait until that is small beside the words' own work.
                waiting += length
                if waiting >= 4 * self.shortlist.size or not self.shortlist.is_whole:
                    self.update_moves()
                    waiting = 0
            self.update_moves()

    cdef int ask_for(self, const int64_t* following, const int64_t* later) except -1 nogil:
        """The features of one piece, and where those of another lie. Pieces come at random."""
        cdef Terms terms
        cdef Py_ssize_t n
        self.features.open_terms(later[0], later[1], &terms)
        for n in range(0, later[1] - later[0] + 8, 8):
            prefetch(terms.starts + n)
        prefetch(&self.gold[0] + later[0])
        self.features.open_terms(following[0], following[1], &terms)
        for n in range(terms.starts[0], terms.starts[following[1] - following[0]], 16):
            prefetch(terms.places + n)
        return 0

    cdef int learn(
        self, Py_ssize_t first, Py_ssize_t length, const int32_t* borders, float weight,
        Py_ssize_t* work_done,
    ) except -1 nogil:
        cdef const WeightsView* view = &self.features.weights.view
        cdef Terms terms
        self.features.open_terms(first, first + length, &terms)
        cdef const int32_t* gold = &self.gold[first]
        cdef float* emissions = &self.emissions[0]
        cdef Py_ssize_t n_tags = view.n_tags, last = length - 1, t
        cdef Border entry = Border(borders[0] >= 0, borders[0] * (n_tags + 1), 1)
        cdef Border exit = Border(borders[1] >= 0, borders[1], n_tags + 1)
        self.dropout.thin_out(&terms, length, view)
        self.features.weights.score(terms, length, NULL, 0, emissions)
        if self.dense is not None:
            self.dense.add_scores(first, length, 1 / self.dropout.scale, emissions)
        count_work(work_done, terms.starts[length] * (view.n_tags + 16))
        if not self.shortlist.is_whole:
            self.shortlist.choose(emissions, gold, length)
            self.loss.load_moves(&self.moves[0, 0])
        self.add_border(entry, emissions)
        self.add_border(exit, emissions + last * n_tags)
        if self.loss.differentiate(emissions, self.dropout.scale, gold, length, weight, work_done):
            for t in range(length):
                self.update_word(terms, t, &self.loss.of_emissions[t * self.shortlist.size])
            self.take_steps()
            if self.dense is not None:
                self.dense.update(
                    &self.loss.of_emissions[0], length, self.shortlist, self.negligible
                )
            self.update_border(entry, &self.loss.of_emissions[0])
            self.update_border(exit, &self.loss.of_emissions[last * self.shortlist.size])
        return 0

    cdef void add_border(self, Border border, float* emissions) noexcept nogil:
        cdef const float* moves = &self.moves[0, 0]
        cdef Py_ssize_t k
        for k in range(self.shortlist.n_tags if border.is_known else 0):
            emissions[k] += moves[border.first + k * border.stride] / self.dropout.scale

    cdef void update_border(self, Border border, const float* of_listed) noexcept nogil:
        cdef float* moves = &self.moves[0, 0]
        cdef float* squares = &self.move_squares[0, 0]
        cdef Py_ssize_t k, cell
        for k in range(self.shortlist.size if border.is_known else 0):
            if fabsf(of_listed[k]) > self.negligible:
                cell = border.first + self.shortlist.tags[k] * border.stride
                step(moves + cell, squares + cell, of_listed[k], self.rate)

    cdef void update_word(self, Terms terms, Py_ssize_t t, const float* of_listed) noexcept nogil:
        cdef Py_ssize_t n_moved = 0, k, first, size
        cdef const float* factors
        cdef int32_t* moved = &self.moved[0]
        cdef float negligible = self.negligible
        for k in range(self.shortlist.size):
            moved[n_moved] = k
            n_moved += fabsf(of_listed[k]) > negligible
        if not n_moved:
            return
        for k in range(n_moved):
            self.gradient[self.shortlist.tags[moved[k]]] = of_listed[moved[k]]
            moved[k] = self.shortlist.tags[moved[k]]
        for first from terms.starts[t] <= first < terms.starts[t + 1] by PIECE:
            size = min(terms.starts[t + 1] - first, PIECE)
            factors = <const float*>terms.factors + first if terms.factors else <const float*>NULL
            self.queue_steps(terms.places + first, factors, size, n_moved)
        for k in range(n_moved):
            self.gradient[moved[k]] = 0

    cdef inline void queue_steps(
        self, const int32_t* places, const float* factors, Py_ssize_t size, Py_ssize_t n_moved
    ) noexcept nogil:
        cdef WeightsView view = self.features.weights.view
        cdef const float* gradient = &self.gradient[0]
        cdef const int32_t* moved = &self.moved[0]
        cdef Queue* queue = &self.queue
        cdef float factor, own
        cdef Py_ssize_t n, k, place
        cdef uint16_t tag
        cdef float* rows[PIECE]
        cdef float[PIECE] row_factors
        cdef int32_t[PIECE] sparse
        cdef float* squares = self.weight_squares
        cdef Py_ssize_t n_dense = part(
            &view, squares, places, factors, size, &rows[0], &row_factors[0], &sparse[0]
        )
        for k in range(n_moved):
            if queue.size + n_dense > QUEUE:
                self.take_steps()
            own, place = gradient[moved[k]], moved[k]
            for n in range(n_dense):
                prefetch(rows[n] + place)
                queue.cells[queue.size + n] = rows[n] + place - squares
                queue.gradients[queue.size + n] = row_factors[n] * own if factors else own
            queue.size += n_dense
        for n in range(size - n_dense):
            factor = factors[sparse[n]] if factors else 1
            place, tag = places[sparse[n]], 0
            prefetch(squares + place)
            while not tag & LAST_ENTRY:
                if queue.size == QUEUE:
                    self.take_steps()
                tag = tag_at(&view, place)
                queue.cells[queue.size] = place
                queue.gradients[queue.size] = factor * gradient[tag & TAG_BITS]
                queue.size += gradient[tag & TAG_BITS] != 0
                place += 1

    cdef void take_steps(self) noexcept nogil:
        """As `step`, in three loops, so that the roots and divisions go in vectors."""
        cdef float* weights = <float*>self.features.weights.view.values
        cdef float* squares = self.weight_squares
        cdef const float* rates = self.rates
        cdef float rate = self.rate, first = first_squares
        cdef Queue* queue = &self.queue
        cdef float* changes = queue.gradients
        cdef Py_ssize_t n
        for n in range(queue.size):
            squares[queue.cells[n]] += changes[n] * changes[n]
            queue.squares[n] = squares[queue.cells[n]]
            changes[n] *= rates[queue.cells[n]] if rates else rate
        for n in range(queue.size):
            changes[n] /= sqrtf(queue.squares[n] + first)
        for n in range(queue.size):
            weights[queue.cells[n]] -= changes[n]
        queue.size = 0

    cdef void update_moves(self) noexcept nogil:
        cdef Py_ssize_t n = self.shortlist.size, i, j
        cdef const int32_t* listed = &self.shortlist.tags[0]
        cdef const double* of_transitions = &self.loss.of_transitions[0]
        cdef float* row
        cdef float* squares
        cdef float rate = self.rate
        for i in range(n):
            row, squares = &self.moves[listed[i], 0], &self.move_squares[listed[i], 0]
            for j in range(n):
                step(row + listed[j], squares + listed[j], of_transitions[i * n + j], rate)
        self.loss.clear_move_gradients()
        if self.shortlist.is_whole:
            self.loss.load_moves(&self.moves[0, 0])
