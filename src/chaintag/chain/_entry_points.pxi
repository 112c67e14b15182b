# The entry points of a build. Each takes a batch: emissions [N, K] and the offsets [B + 1] of
# some of its sentences. Results per word are indexed like emissions, results per sentence
# like offsets.

import numpy as np

include "_rows.pxi"
include "_batch.pxi"
include "_product.pxi"
include "_moves.pxi"
include "_viterbi.pxi"
include "_scaled.pxi"
include "_bundles.pxi"
include "_scaled_bundles.pxi"
include "_padded.pxi"
include "_gibbs.pxi"
include "_vectors.pxi"

from chaintag.chain cimport kernels

cdef enum:
    STREAMS = 8      # memory gives up several runs at once faster than one
    SWEEP_RUN = 256  # sweeps whose conditionals are summed in `real` before they move to double


# Above this, sums of scores could overflow.
LARGEST_SCORE = 1e30 if sizeof(real) == 4 else 1e290
cdef real largest_score = LARGEST_SCORE


cdef inline bint none_above(const real* values, Py_ssize_t n, real limit) noexcept nogil:
    cdef unsigned fine = ALL_LANES
    cdef Py_ssize_t part = n // (STREAMS * LANES) * LANES, stream, j
    for j from 0 <= j < part by LANES:
        for stream in range(STREAMS):
            fine &= v_at_least(v_splat(limit), v_load(values + stream * part + j))
    for j from STREAMS * part <= j < n - LANES by LANES:
        fine &= v_at_least(v_splat(limit), v_load(values + j))
    if n:
        fine &= v_at_least(v_splat(limit), load_scores(values, (n - 1) // LANES * LANES, n))
    return fine == ALL_LANES


cpdef bint are_scores(cnp.ndarray scores):
    """False if any is NaN or above LARGEST_SCORE."""
    cdef const real* values = <const real*>memory_of(scores, REAL, 0)
    cdef Py_ssize_t n = cnp.PyArray_SIZE(scores) if values else 0
    if n < FEW * LANES:
        return none_above(values, n, largest_score)
    with nogil:
        return none_above(values, n, largest_score)


cdef bint is_array(array, int type_number, int n_dimensions):
    return (
        cnp.PyArray_CheckExact(array) and cnp.PyArray_ISCARRAY_RO(array)
        and cnp.PyArray_TYPE(array) == type_number and cnp.PyArray_NDIM(array) == n_dimensions
    )


cdef object as_matrix(const void* values, int type_number, Py_ssize_t n_rows, Py_ssize_t width):
    cdef cnp.npy_intp[2] shape = [n_rows, width]
    return cnp.PyArray_SimpleNewFromData(2, shape, type_number, <void*>values)


cdef double redo_in_log_space(
    const Moves* moves, const real* emissions, Py_ssize_t length, double weight, real* marginals,
    double* pair_counts,
) except? -1:
    """For a sentence that underflowed. Returns its log Z. Only a float64 build can do this."""
    from chaintag.chain.builds import MODULES

    cdef Py_ssize_t n = moves.n_tags
    out_of = as_matrix(moves.out_of, REAL, n + 1, moves.width)[:, :n].astype(np.float64)
    stop = as_matrix(moves.into, REAL, n + 1, moves.width)[n, :n].astype(np.float64)
    log_z, gamma = np.empty(1), np.zeros((length, n))
    MODULES[np.float64].LogKernels(out_of[:n], out_of[n], stop).forward_backward_in_log_space(
        as_matrix(emissions, REAL, length, n).astype(np.float64), np.array([0, length], np.int64),
        np.array([weight]), log_z, None, gamma, as_matrix(pair_counts, cnp.NPY_FLOAT64, n, n),
    )
    as_matrix(marginals, REAL, length, n)[:] = gamma
    return log_z[0]


cdef class Kernels(kernels.Kernels):
    cdef Moves moves
    cdef object memory
    cdef real* layout

    def __cinit__(
        self, cnp.ndarray transitions not None, cnp.ndarray start not None,
        cnp.ndarray stop not None,
    ):
        self.n_tags = max(cnp.PyArray_SIZE(start), 1)
        self.memory = scratch(moves_size(self.n_tags) * sizeof(real))
        self.layout = <real*>aligned(self.memory)
        self.set_moves(
            self.n_tags, memory_of(transitions, REAL, self.n_tags * self.n_tags),
            memory_of(start, REAL, self.n_tags), memory_of(stop, REAL, self.n_tags),
        )

    cdef void set_moves(
        self, Py_ssize_t n_tags, const void* transitions, const void* start, const void* stop
    ) noexcept nogil:
        lay_out(
            &self.moves, self.layout, n_tags,
            <const real*>transitions, <const real*>start, <const real*>stop,
        )

    cdef int forward_backward_one(
        self, const void* emissions, Py_ssize_t length, double weight, void* work, void* marginals,
        double* pair_counts, double* log_z, Py_ssize_t* work_done,
    ) except -1 nogil:
        cdef Scaled one
        scaled_forward(
            self.moves, <const real*>emissions, alone(length), <real*>work, &one, work_done
        )
        add_expectations(&self.moves, &one, weight, <real*>marginals, pair_counts, work_done)
        if not one.trusted:
            with gil:
                one.log_z = redo_in_log_space(
                    &self.moves, <const real*>emissions, length, weight, <real*>marginals,
                    pair_counts,
                )
        if log_z:
            log_z[0] = one.log_z
        return one.log_z > -INFINITY

    cdef int filter_one(
        self, const void* emissions, Py_ssize_t length, void* work, void* marginals, void* alpha,
        Py_ssize_t* work_done,
    ) except -1 nogil:
        cdef Py_ssize_t n_tags = self.n_tags, width = self.moves.width, t
        cdef Scaled one
        scaled_forward(
            self.moves, <const real*>emissions, alone(length), <real*>work, &one, work_done
        )
        add_expectations(&self.moves, &one, 1, <real*>marginals, NULL, work_done)
        for t in range(length if one.trusted else 0):
            memcpy(<real*>alpha + t * n_tags, one.alpha + t * width, n_tags * sizeof(real))
        return one.trusted

    cdef int viterbi_one(
        self, const void* emissions, Py_ssize_t length, void* work, int64_t* tags,
        Py_ssize_t* work_done,
    ) except -1 nogil:
        cdef Trellis trellis = trellis_in(<real*>work, length, self.moves.width)
        return decode(self.moves, <const real*>emissions, alone(length), trellis, tags, work_done)

    def adopt(self, emissions, offsets):
        """A view of the emissions and a copy of the offsets, if both are fit for the kernels as
        they are, and else None. For one sentence, checking in Python takes longer than Viterbi."""
        if not (is_array(emissions, REAL, 2) and is_array(offsets, cnp.NPY_INT64, 1)):
            return None
        emissions = emissions.view()
        offsets = cnp.PyArray_Copy(offsets)
        cdef const cnp.npy_intp* shape = cnp.PyArray_DIMS(emissions)
        cdef const int64_t* bounds = <int64_t*>cnp.PyArray_DATA(offsets)
        cdef Py_ssize_t last = cnp.PyArray_SIZE(offsets) - 1, b
        cdef bint fits = last >= 0 and bounds[0] == 0 and bounds[last] == shape[0]
        for b in range(last):
            fits &= bounds[b] <= bounds[b + 1]
        if fits and shape[1] == self.n_tags and are_scores(emissions):
            return emissions, offsets

    def path_score(self, emissions, offsets, tags, scores):
        cdef Batch batch = open_batch(emissions, offsets, self.n_tags)
        cdef const int64_t* path = open_tags(tags, &batch, self.n_tags)
        cdef double* out = <double*>memory_of(scores, cnp.NPY_FLOAT64, batch.n_sentences)
        cdef Py_ssize_t b
        for b in range(batch.n_sentences):
            out[b] = score_path(&self.moves, &batch, b, path + batch.offsets[b])

    def add_path_counts(
        self, emissions, offsets, tags, weights, pair_counts, start_counts, stop_counts
    ):
        """Add the gradient of the weighted path scores to each array, `emissions` included."""
        cdef Py_ssize_t n_tags = self.n_tags
        cdef Batch batch = open_batch(emissions, offsets, n_tags)
        add_path_counts(
            &batch, n_tags, open_tags(tags, &batch, n_tags),
            <double*>memory_of(weights, cnp.NPY_FLOAT64, batch.n_sentences), <real*>batch.emissions,
            <real*>memory_of(pair_counts, REAL, n_tags * n_tags),
            <real*>memory_of(start_counts, REAL, n_tags),
            <real*>memory_of(stop_counts, REAL, n_tags),
        )

    def viterbi(self, emissions, offsets, tags, scores):
        """Returns whether every best score is near enough to 0 to show that no row is masked."""
        cdef Batch batch = open_batch(emissions, offsets, self.n_tags)
        cdef int64_t* path = <int64_t*>memory_of(tags, cnp.NPY_INT64, batch.n_words)
        cdef double* out = <double*>memory_of(scores, cnp.NPY_FLOAT64, batch.n_sentences)
        cdef Py_ssize_t b = 0, s, first, work_done = 0
        cdef bint ordinary = True
        cdef Group group
        cdef Trellis trellis
        cdef Bundles bundles
        cdef real* work
        if self.moves.width <= FEW_TAGS:
            _chosen = choose_bundles(&bundles, &batch, self.n_tags)
            if bundles.size:
                memory = scratch(3 * bundles.n_scores * sizeof(real))
                work = <real*>aligned(memory)
                with nogil:
                    decode_bundles(&self.moves, &batch, &bundles, work, path, out, &work_done)
        memory = new_trellis(&trellis, batch.group_words, self.moves.width)
        with nogil:
            while b < batch.n_sentences:
                if is_done(&batch, b):
                    b += 1
                    continue
                group, first = group_at(&batch, b), batch.offsets[b]
                decode(
                    self.moves, batch.emissions + first * self.n_tags, group, trellis,
                    path + first, &work_done,
                )
                for s in range(b, b + group.size):
                    out[s] = score_path(&self.moves, &batch, s, path + batch.offsets[s])
                b += group.size
            for b in range(batch.n_sentences):
                ordinary &= -FAR_FROM_ZERO < out[b] < FAR_FROM_ZERO
        return ordinary

    def nbest(self, emissions, offsets, Py_ssize_t n):
        cdef Batch batch = open_batch(emissions, offsets, self.n_tags)
        cdef Py_ssize_t b, work_done = 0
        cdef Trellis trellis
        _memory = new_trellis(&trellis, batch.longest, self.moves.width)
        return [
            best_paths(&self.moves, &batch, b, &trellis, n, &work_done)
            for b in range(batch.n_sentences)
        ]

    def forward_backward(self, emissions, offsets, weights, log_partition, marginals, pair_counts):
        """Returns whether all went well. A sentence that underflowed gets only a log Z of NaN."""
        cdef Py_ssize_t n_tags = self.n_tags
        cdef Batch batch = open_batch(emissions, offsets, n_tags)
        return forward_backward(
            &self.moves, batch, <double*>memory_of(weights, cnp.NPY_FLOAT64, batch.n_sentences),
            <double*>memory_of(log_partition, cnp.NPY_FLOAT64, batch.n_sentences),
            <real*>memory_of(marginals, REAL, batch.n_words * n_tags),
            <double*>memory_of(pair_counts, cnp.NPY_FLOAT64, n_tags * n_tags),
        )

    cdef int sweep(
        self, Sampler* sampler, void* block_work, Py_ssize_t block, bint first_sweep,
        real* conditional_sums, Py_ssize_t* work_done,
    ) except -1 nogil:
        count_work(work_done, 8 * sampler.length * self.moves.width)
        return sweep_words(&self.moves, sampler, conditional_sums)

    cdef object new_block_work(self, void** block_work, Py_ssize_t longest):
        return None

    def gibbs(
        self, emissions, offsets, init, Py_ssize_t block, Py_ssize_t sweeps, Py_ssize_t burn_in,
        uint64_t seed, uint64_t first_sentence, sample_sweeps, sample_rows, samples, marginals,
    ):
        """Row sample_rows[n] of `samples` takes sweep sample_sweeps[n]; those sweeps ascend."""
        cdef Py_ssize_t n_tags = self.n_tags, width = self.moves.width
        cdef Py_ssize_t n_samples = len(sample_sweeps), all_words = len(emissions)
        cdef Batch batch = open_batch(emissions, offsets, n_tags)
        cdef const int64_t* start = open_tags(init, &batch, n_tags)
        cdef const int64_t* wanted = <int64_t*>memory_of(sample_sweeps, cnp.NPY_INT64, n_samples)
        cdef const int64_t* rows = <int64_t*>memory_of(sample_rows, cnp.NPY_INT64, n_samples)
        cdef int64_t* drawn = <int64_t*>memory_of(samples, cnp.NPY_INT64, n_samples * all_words)
        cdef real* gamma = <real*>memory_of(marginals, REAL, batch.n_words * n_tags)
        cdef Py_ssize_t cells = batch.longest * width, work_done = 0
        cdef Py_ssize_t b, first, length, t, k, sweep, taken
        cdef void* block_work = NULL
        cdef Sampler sampler
        _block_memory = self.new_block_work(&block_work, min(block, batch.longest))
        memory = scratch((2 * cells + width) * sizeof(real) + (cells + batch.longest + 2) * 8)
        sampler.row = <real*>aligned(memory)
        sampler.odds = sampler.row + width
        cdef real* run_sums = sampler.odds + cells
        cdef double* sums = <double*>(run_sums + cells)
        sampler.tags = <int64_t*>(sums + cells) + 1

        with nogil:
            for b in range(batch.n_sentences):
                first, length = batch.offsets[b], batch.offsets[b + 1] - batch.offsets[b]
                if length == 0:
                    continue
                sampler.emissions, sampler.length = batch.emissions + first * n_tags, length
                sampler.random = stream(seed, first_sentence + b)
                (sampler.tags - 1)[0] = sampler.tags[length] = n_tags
                for t in range(length):
                    sampler.tags[t] = start[first + t]
                    exponentiate(sampler.emissions + t * n_tags, n_tags, sampler.odds + t * width)
                memset(run_sums, 0, length * width * sizeof(real))
                memset(sums, 0, length * width * sizeof(double))
                taken = 0
                for sweep in range(sweeps):
                    if not self.sweep(
                        &sampler, block_work, block, sweep == 0,
                        run_sums if sweep >= burn_in else NULL, &work_done,
                    ):
                        raise ValueError("Gibbs sampling reached a word with no possible tag")
                    while taken < n_samples and wanted[taken] == sweep:
                        memcpy(drawn + rows[taken] * all_words + first, sampler.tags, length * 8)
                        taken += 1
                    if sweep >= burn_in and (sweeps - 1 - sweep) % SWEEP_RUN == 0:
                        for k in range(length * width):
                            sums[k] += run_sums[k]
                            run_sums[k] = 0
                for t in range(length):
                    for k in range(n_tags):
                        gamma[(first + t) * n_tags + k] = sums[t * width + k] / (sweeps - burn_in)
