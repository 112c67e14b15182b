from typing import Protocol, type_check_only

from chaintag._support.arrays import Array, Floats, Integers
from chaintag.chain.vectors import Vectors

class Kernels:
    n_tags: int
    def __init__(self, transitions: Floats, start: Floats, stop: Floats) -> None: ...
    def adopt(self, emissions: object, offsets: object) -> tuple[Floats, Integers] | None: ...
    def path_score(
        self, emissions: Floats, offsets: Integers, tags: Integers, scores: Floats
    ) -> None: ...
    def add_path_counts(
        self, emissions: Floats, offsets: Integers, tags: Integers, weights: Floats, *moves: Floats
    ) -> None: ...
    def viterbi(
        self, emissions: Floats, offsets: Integers, tags: Integers, scores: Floats
    ) -> bool: ...
    def nbest(
        self, emissions: Floats, offsets: Integers, n: int
    ) -> list[list[tuple[Integers, float]]]: ...
    def forward_backward(
        self,
        emissions: Floats,
        offsets: Integers,
        weights: Floats | None,
        log_partition: Floats,
        marginals: Floats | None,
        pair_counts: Floats | None,
    ) -> bool: ...
    def gibbs(
        self,
        emissions: Floats,
        offsets: Integers,
        init: Integers,
        block: int,
        sweeps: int,
        burn_in: int,
        seed: int,
        first_sentence: int,
        sample_sweeps: Integers,
        sample_rows: Integers,
        samples: Integers,
        marginals: Floats,
    ) -> None: ...

@type_check_only
class LogKernels(Kernels):
    def forward_backward_in_log_space(
        self,
        emissions: Floats,
        offsets: Integers,
        weights: Floats | None,
        log_partition: Floats,
        log_alpha: Floats | None = None,
        marginals: Floats | None = None,
        pair_counts: Floats | None = None,
        entropy: Floats | None = None,
    ) -> None: ...
    def sample(
        self,
        emissions: Floats,
        offsets: Integers,
        seed: int,
        first_sentence: int,
        samples: Integers,
    ) -> bool: ...

@type_check_only
class Build(Protocol):
    """A module in `builds`. Only the float64 ones have `LogKernels`."""

    Vectors: type[Vectors]
    Kernels: type[Kernels]
    LogKernels: type[LogKernels]
    LARGEST_SCORE: float
    def are_scores(self, scores: Floats) -> bool: ...
    def padded_likelihood(
        self,
        scores: list[Floats],
        tags: Array,
        mask: Array | None,
        batch_first: bool,
        factor: float,
    ) -> tuple[Floats, list[Floats]] | None: ...
    def times(self, array: Floats, factor: float) -> Floats: ...
