from chaintag._support.arrays import Array, Integers

ATTRIBUTES: tuple[str, ...]

def class_keys(words: list[str]) -> Array: ...
def vector_keys(keys: Array) -> Array: ...

class ClusterTable:
    keys: Array
    values: Integers
    def __init__(self, keys: Array, values: Integers) -> None: ...

class WordTypes:
    def __init__(
        self,
        keys: Array | None = None,
        classes: Integers | None = None,
        clusters: ClusterTable | None = None,
    ) -> None: ...
    def attributes(self, spellings: Array) -> Array: ...
