from chaintag._support.arrays import Floats
from chaintag.data import Batch
from chaintag.features.attributes import Attribute
from chaintag.features.lookup import Lookup
from chaintag.features.word_types import WordTypes

def by_offset(templates: list[str]) -> tuple[dict[int, list[str]], list[str]]: ...

class SumScorer:
    def __init__(
        self,
        word_types: WordTypes,
        lookup: Lookup,
        templates: list[str],
        context: dict[str, Attribute],
    ) -> None: ...
    def emissions(self, batch: Batch) -> Floats: ...
