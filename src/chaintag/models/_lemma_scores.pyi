from chaintag._support.arrays import Array, Floats, Integers
from chaintag.data import Batch
from chaintag.features.lookup import Lookup
from chaintag.models._lemma_choices import Choices

AMBIGUOUS: str

def rivals_of(marginals: Floats, best: Integers, sureness: Floats) -> Integers: ...

class LemmaScorer:
    def __init__(
        self,
        choices: Choices,
        templates: list[str],
        helpers: list[str],
        lookup: Lookup,
        bias: Floats,
        temperature: float,
        ambiguous: list[int],
    ) -> None: ...
    def score(
        self,
        batch: Batch,
        best: list[Array],
        rivals: list[Array],
        sureness: Floats,
        only_best: bool,
    ) -> Array: ...
