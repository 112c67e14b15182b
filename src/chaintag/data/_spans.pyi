from chaintag._support.arrays import Booleans, Integers

def find_spans(
    tags: Integers, offsets: Integers, labels: Integers, leaves_open: Booleans, carries_on: Booleans
) -> Integers: ...
