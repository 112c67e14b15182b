import numpy as np
import pytest

from chaintag._support.arrays import distinct


@pytest.mark.parametrize("values", [[], [3], [0, 0, 2, 5, 5, 5], [4, -1, 4, 0]])
def test_distinct_is_unique(values):
    found = distinct(np.array(values, np.int32))
    assert found.tolist() == sorted(set(values)) and found.dtype == np.int32
