from chaintag._support.arrays import Integers

class Sampler:
    clusters: Integers
    def __init__(
        self,
        firsts: Integers,
        seconds: Integers,
        counts: Integers,
        spellings: Integers,
        start: Integers,
        n_clusters: int,
        seed: int,
    ) -> None: ...
    def sweep(self, temperature: float) -> None: ...
