"""The quick form of scripts/fuzz.py."""

import random

import fuzzing
import pytest


def mutated(content, generator):
    content = bytearray(content)
    for _ in range(generator.choice([1, 1, 4])):
        place, size = generator.randrange(len(content)), generator.choice([1, 1, 2, 4])
        new = generator.choice([generator.randbytes(size), b"\xff" * size, bytes(size), b"9", b""])
        content[place : place + size] = new
    return bytes(content)


@pytest.mark.parametrize(("target", "n_tries"), [("crfsuite", 600), ("model", 100)])
def test_a_damaged_file_opens_and_works_or_is_refused(target, n_tries):
    (seeds, opens), generator = fuzzing.TARGETS[target], random.Random(0)
    for seed in seeds():
        assert opens(seed)
        assert not all([opens(mutated(seed, generator)) for _ in range(n_tries)])  # noqa: C419
