# A float64 build has all that a float32 one has, and the entry points that work in log space.

ctypedef double real

include "_entry_points.pxi"
include "_logspace.pxi"


cdef class LogKernels(Kernels):
    def forward_backward_in_log_space(
        self, emissions, offsets, weights, log_partition,
        log_alpha=None, marginals=None, pair_counts=None, entropy=None,
    ):
        """An impossible sentence gets its log Z of -inf and its log alpha, and nothing else."""
        cdef Py_ssize_t n_tags = self.n_tags, width = self.moves.width
        cdef Batch batch = open_batch(emissions, offsets, n_tags)
        cdef const double* weight = <double*>memory_of(weights, REAL, batch.n_sentences)
        cdef double* log_z = <double*>memory_of(log_partition, REAL, batch.n_sentences)
        cdef double* alpha = <double*>memory_of(log_alpha, REAL, batch.n_words * n_tags)
        cdef double* gamma = <double*>memory_of(marginals, REAL, batch.n_words * n_tags)
        cdef double* pairs = <double*>memory_of(pair_counts, REAL, n_tags * n_tags)
        cdef double* entropies = <double*>memory_of(entropy, REAL, batch.n_sentences)
        cdef Py_ssize_t b, first, length, t, k, work_done = 0
        cdef LogSpace work
        _memory = new_log_space(&work, batch.longest, width)
        with nogil:
            for b in range(batch.n_sentences):
                first, length = batch.offsets[b], batch.offsets[b + 1] - batch.offsets[b]
                if length == 0:
                    log_z[b] = 0
                    continue
                log_forward(
                    &self.moves, batch.emissions + first * n_tags, length, n_tags, &work, &work_done
                )
                log_z[b] = log_total(&self.moves, &work, length)
                for t in range(length if alpha else 0):
                    for k in range(n_tags):
                        alpha[(first + t) * n_tags + k] = work.alpha[t * width + k] + work.offset[t]
                if (gamma or entropies) and log_z[b] > -INFINITY:
                    log_backward(
                        &self.moves, length, &work, weight[b] if weight else 1,
                        gamma + first * n_tags if gamma else NULL, pairs,
                        entropies + b if entropies else NULL, &work_done,
                    )

    def sample(self, emissions, offsets, uint64_t seed, uint64_t first_sentence, samples):
        """Returns whether every sentence has a possible path."""
        cdef Py_ssize_t n_tags = self.n_tags, n_samples = len(samples), all_words = len(emissions)
        cdef Batch batch = open_batch(emissions, offsets, n_tags)
        cdef int64_t* drawn = <int64_t*>memory_of(samples, cnp.NPY_INT64, n_samples * all_words)
        cdef Py_ssize_t b, first, length, n, work_done = 0
        cdef bint possible = True
        cdef uint64_t random
        cdef LogSpace work
        _memory = new_log_space(&work, batch.longest, self.moves.width)
        with nogil:
            for b in range(batch.n_sentences):
                first, length = batch.offsets[b], batch.offsets[b + 1] - batch.offsets[b]
                random = stream(seed, first_sentence + b)
                log_forward(
                    &self.moves, batch.emissions + first * n_tags, length, n_tags, &work, &work_done
                )
                for n in range(n_samples):
                    possible &= sample_backward(
                        &self.moves, length, n_tags, &work, &random,
                        drawn + n * all_words + first, NULL, &work_done,
                    )
        return possible

    cdef object new_block_work(self, void** block_work, Py_ssize_t longest):
        header = scratch(sizeof(LogSpace))
        block_work[0] = aligned(header)
        return header, new_log_space(<LogSpace*>block_work[0], longest, self.moves.width)

    cdef int sweep(
        self, Sampler* sampler, void* block_work, Py_ssize_t block, bint first_sweep,
        real* conditional_sums, Py_ssize_t* work_done,
    ) except -1 nogil:
        if block == 1:
            return Kernels.sweep(self, sampler, NULL, 1, first_sweep, conditional_sums, work_done)
        return sweep_blocks(
            &self.moves, sampler, <LogSpace*>block_work, block, first_sweep, conditional_sums,
            work_done,
        )
