"""Updates after each sentence, for the trainers of online.py.

The parameters are the weights' values and then the transitions. A `cell` is a place among them.
"""

import numpy as np

from chaintag.chain import Moves

cimport numpy as cnp
from libc.math cimport INFINITY, pow
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t

from chaintag._support.runtime cimport count_work
from chaintag.chain.kernels cimport Kernels
from chaintag.chain.vectors cimport SPARE, widest_row
from chaintag.linear.placed cimport PlacedFeatures
from chaintag.linear.weights cimport (
    LAST_ENTRY,
    TAG_BITS,
    Terms,
    WeightsView,
    prefetch_weights,
    tag_at,
)

cnp.import_array()

cpdef enum Rule:
    PERCEPTRON
    PASSIVE_AGGRESSIVE
    AROW


cdef class Sentences:
    """Scores one sentence after another, under parameters that change in between."""

    cdef PlacedFeatures features
    cdef Kernels kernels
    cdef const int32_t[::1] gold
    cdef const int64_t[::1] offsets
    cdef const double[::1] sentence_weights
    cdef const uint8_t[::1] has_weight  # for each transition
    cdef double[::1] states, transitions, scaled_transitions, edges, emissions, work
    cdef Py_ssize_t n_tags, n_states, longest, length, work_done
    cdef Terms terms
    cdef const int32_t* tags

    def __cinit__(self, PlacedFeatures features not None, examples, transitions, has_weight, *_):
        """Changes the features' float64 weights and the flat `transitions`. Dense rows are full."""
        self.features, self.gold, self.offsets = features, examples.tags, examples.offsets
        self.n_tags, self.states = features.weights.view.n_tags, features.weights.values
        self.n_states, self.transitions = len(self.states), transitions
        self.has_weight, lengths = has_weight.view(np.uint8), np.diff(examples.offsets)
        self.sentence_weights = examples.weights_of(examples.offsets[:len(lengths)])
        if not (
            len(examples.tags) == features.n_words == examples.offsets[len(lengths)]
            and examples.offsets[0] == 0 < lengths.min()
            and 0 <= examples.tags.min() <= examples.tags.max() < self.n_tags
            and len(transitions) == len(has_weight) == self.n_tags * self.n_tags
        ):
            raise ValueError("these trainers need every word's tag, and no empty sentence")
        self.kernels = Moves(self.n_tags, np.zeros((self.n_tags,) * 2), dtype=np.float64).kernels
        self.longest, self.edges = lengths.max(), np.zeros(self.n_tags)
        self.scaled_transitions = np.zeros(len(transitions))
        self.emissions = np.zeros(self.longest * self.n_tags + SPARE)
        self.work = np.zeros((3 * self.longest + 3) * widest_row(self.n_tags))

    cdef int open(self, Py_ssize_t sentence, double scale) except -1 nogil:
        """Leaves its emissions under the weights times `scale`."""
        if not 0 <= sentence < self.sentence_weights.shape[0]:
            raise ValueError("there is no such sentence")
        cdef Py_ssize_t first = self.offsets[sentence], n
        self.length, self.tags = self.offsets[sentence + 1] - first, &self.gold[first]
        self.features.open_terms(first, first + self.length, &self.terms)
        for n in range(self.terms.starts[0], self.terms.starts[self.length]):
            prefetch_weights(&self.features.weights.view, self.terms.places[n])
        self.features.weights.score(self.terms, self.length, NULL, 0, &self.emissions[0])
        for n in range(self.length * self.n_tags if scale != 1 else 0):
            self.emissions[n] *= scale
        return count_work(&self.work_done, 64 * self.length * self.n_tags)

    cdef void load_moves(self, double scale) noexcept nogil:
        cdef Py_ssize_t n
        cdef double* moves = &self.scaled_transitions[0]
        for n in range(self.n_tags * self.n_tags):
            moves[n] = scale * self.transitions[n]
        self.kernels.set_moves(self.n_tags, moves, &self.edges[0], &self.edges[0])


cdef class Corrections(Sentences):
    """With d = the features of the gold path less those of the best, after each mistake:

    PERCEPTRON           w += d
    PASSIVE_AGGRESSIVE   w += min(most, cost / (|d|^2 + slack)) * d
    AROW                 w += cost / (d'Sd + slack) * Sd,   1 / S += d^2 / slack

    The cost is the best path's lead, plus (its wrong tags) ^ power. `spread` is the diagonal S for
    AROW. For the others it sums each change times the number of its step, which gives the mean.
    """

    cdef Rule rule
    cdef double power, most, slack
    cdef double[::1] spread, difference, changes
    cdef int64_t[::1] best, touched
    cdef Py_ssize_t n_touched
    cdef readonly double step

    def __cinit__(self, _1, _2, _3, _4, Rule rule, spread, double power, double most, double slack):
        self.rule, self.spread, self.step = rule, spread, 1
        self.power, self.most, self.slack = power, most, slack
        self.difference = np.zeros(self.n_states + self.n_tags * self.n_tags)
        self.best = np.zeros(self.longest, np.int64)
        sizes = np.diff(self.features.arrays[0][np.asarray(self.offsets)])
        self.touched = np.zeros(2 * (sizes.max() + self.longest), np.int64)
        self.changes = np.zeros(len(self.touched))
        if len(spread) != len(self.difference):
            raise ValueError("`spread` needs a value for each parameter")

    def run(self, const int64_t[::1] order):
        """Returns the sum of the losses."""
        cdef double loss = 0
        cdef Py_ssize_t n
        with nogil:
            self.load_moves(1)
            for n in range(order.shape[0]):
                self.open(order[n], 1)
                self.kernels.viterbi_one(
                    &self.emissions[0], self.length, &self.work[0], &self.best[0], &self.work_done
                )
                loss += self.correct(self.sentence_weights[order[n]])
                self.step += 1
        return loss

    cdef double correct(self, double weight) noexcept nogil:
        cdef Py_ssize_t n_wrong = 0, t, n, cell
        cdef double lead = 0, size = 0, change, cost, rate
        self.n_touched = 0
        for t in range(self.length):
            n_wrong += self.best[t] != self.tags[t]
            self.note_word(t)
        if not n_wrong:
            return 0
        for n in range(self.n_touched):  # a cell that comes again has no further change
            cell = self.touched[n]
            change, self.difference[cell] = self.difference[cell], 0
            self.changes[n] = change
            lead -= change * self.parameter(cell)[0]
            size += change * change * (self.spread[cell] if self.rule == AROW else 1)
        cost = lead + pow(n_wrong, self.power)
        rate = min(self.most, cost / (size + self.slack)) if size else 0
        rate = 1 if self.rule == PERCEPTRON else rate
        for n in range(self.n_touched):
            cell, change = self.touched[n], self.changes[n]
            if self.rule == AROW:
                self.parameter(cell)[0] += weight * rate * change * self.spread[cell]
                self.spread[cell] /= 1 + self.spread[cell] * weight * change * change / self.slack
            else:
                self.parameter(cell)[0] += weight * rate * change
                self.spread[cell] += self.step * weight * rate * change
        self.load_moves(1)
        return weight * (<double>n_wrong / self.length if self.rule == PERCEPTRON else cost)

    cdef inline double* parameter(self, Py_ssize_t cell) noexcept nogil:
        if cell < self.n_states:
            return &self.states[cell]
        return &self.transitions[cell - self.n_states]

    cdef inline void note(self, Py_ssize_t cell, double change) noexcept nogil:
        self.touched[self.n_touched] = cell
        self.n_touched += 1
        self.difference[cell] += change

    cdef inline void note_move(self, Py_ssize_t before, Py_ssize_t tag, int change) noexcept nogil:
        if self.has_weight[before * self.n_tags + tag]:
            self.note(self.n_states + before * self.n_tags + tag, change)

    cdef inline void note_word(self, Py_ssize_t t) noexcept nogil:
        cdef const WeightsView* view = &self.features.weights.view
        cdef const double* factors = <const double*>self.terms.factors
        cdef Py_ssize_t right = self.tags[t], wrong = self.best[t], n, place
        cdef double factor
        cdef uint16_t tag
        if t and (right != wrong or self.tags[t - 1] != self.best[t - 1]):
            self.note_move(self.tags[t - 1], right, 1)
            self.note_move(self.best[t - 1], wrong, -1)
        if right == wrong:
            return
        for n in range(self.terms.starts[t], self.terms.starts[t + 1]):
            place, factor, tag = self.terms.places[n], factors[n] if factors else 1, 0
            if place < view.dense_size:
                self.note(place + right, factor)
                self.note(place + wrong, -factor)
                continue
            while not tag & LAST_ENTRY:
                tag = tag_at(view, place)
                if tag & TAG_BITS == right or tag & TAG_BITS == wrong:
                    self.note(place, factor if tag & TAG_BITS == right else -factor)
                place += 1


cdef class Gradients(Sentences):
    """Stochastic gradient descent on -log p(tags) + decay / 2 * |w|^2, a sentence at a time:

    rate = 1 / (decay * time)      w = (1 - rate * decay) * w - rate * gradient

    The weights are kept divided by the product of those factors, so that only a few change.
    """

    cdef double[::1] marginals, pairs

    def __cinit__(self, *_):
        self.marginals = np.zeros(self.longest * self.n_tags + SPARE)
        self.pairs = np.zeros(self.n_tags * self.n_tags)

    def run(self, const int64_t[::1] order, double decay, double time):
        """Returns the sum of -log p, which is not finite if the weights diverged."""
        cdef double loss = 0, scale = 1, rate
        cdef Py_ssize_t n
        with nogil:
            for n in range(order.shape[0]):
                rate = 1 / (decay * (time + n))
                scale *= 1 - rate * decay
                self.open(order[n], scale)
                self.load_moves(scale)
                loss += self.learn(self.sentence_weights[order[n]], rate / scale)
            for n in range(self.n_states):
                self.states[n] *= scale
            for n in range(self.n_tags * self.n_tags):
                self.transitions[n] *= scale
        return loss

    cdef double learn(self, double weight, double rate) except? -1 nogil:
        cdef Py_ssize_t n_tags = self.n_tags, t, n
        cdef double loss, share = -rate * weight
        if not self.kernels.forward_backward_one(
            &self.emissions[0], self.length, share, &self.work[0], &self.marginals[0],
            &self.pairs[0], &loss, &self.work_done,
        ):
            return INFINITY
        for t in range(self.length):
            loss -= self.emissions[t * n_tags + self.tags[t]]
            self.marginals[t * n_tags + self.tags[t]] -= share
            if t:
                loss -= self.scaled_transitions[self.tags[t - 1] * n_tags + self.tags[t]]
                self.pairs[self.tags[t - 1] * n_tags + self.tags[t]] -= share
        self.features.weights.add_gradient(
            self.terms, self.length, &self.marginals[0], &self.states[0]
        )
        for n in range(n_tags * n_tags):
            self.transitions[n] += self.pairs[n] * self.has_weight[n]
            self.pairs[n] = 0
        return weight * loss
