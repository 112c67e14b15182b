from collections.abc import Iterable

from chaintag._support.arrays import Array, Floats
from chaintag.linear import Features

def number_keys(
    key_batches: Iterable[Array],
    n_words: int,
    n_templates: int,
    shares: Floats | None = None,
    threads: int | None = 1,
) -> tuple[Features, Array]: ...
