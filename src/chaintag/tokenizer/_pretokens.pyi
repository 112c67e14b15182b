from chaintag._support.arrays import Array, Integers

def pretokens_in(text: str) -> tuple[Integers, Integers, Integers]: ...
def spread(
    entries: dict[str, bytes],
    text: str,
    starts: Integers,
    ends: Integers,
    numbers: Integers,
    attributes: Array,
    boundaries: Array,
) -> tuple[Integers, list[str]]: ...
def tokens_of(boundaries: Array) -> tuple[Integers, Integers]: ...
def sentences_by_rule(
    text: str, spans: Integers, allowed: Array, breaks: list[int], stops: str, closers: str
) -> Integers: ...
def touching(text: str, spans: Integers, letters: str) -> list[tuple[int, str]]: ...
