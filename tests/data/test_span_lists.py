import gc

import numpy as np
import pytest

from chaintag.data.lists import span_lists


@pytest.mark.parametrize("was_on", [True, False])
def test_the_garbage_collector_is_left_as_it_was(was_on):
    spans = np.array([[0, 2], [3, 5]])
    (gc.enable if was_on else gc.disable)()
    try:
        assert span_lists(spans, np.array([0, 1, 2])) == [[(0, 2)], [(3, 5)]]
        assert gc.isenabled() == was_on
        with pytest.raises(ValueError, match="must not decrease"):
            span_lists(spans, np.array([0, 3]))
        assert gc.isenabled() == was_on
    finally:
        gc.enable()
