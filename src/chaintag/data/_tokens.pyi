from typing import Any

from chaintag._support.arrays import Floats
from chaintag.data.segmentation import Segmentation

def built(
    kind: type,
    text: str,
    segmentation: Segmentation,
    first_span: int,
    shift: int,
    words: list[list[str]],
    rows: list[tuple[str, dict[str, Any]]],
    confidences: Floats,
    first_row: int,
) -> list[list[Any]]: ...
