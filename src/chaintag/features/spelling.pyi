from chaintag._support.arrays import Array

ATTRIBUTES: tuple[str, ...]

def spell(words: list[str]) -> Array: ...
