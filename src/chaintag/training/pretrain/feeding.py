"""Makes each step's arrays and moves them to the device."""

import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader

_MOST_WORKERS = 4
_ALIGNMENT = 64


def fed(make: Callable[[int], Any], steps: range, device: torch.device) -> Iterator[Any]:
    """`make(step)` for each, with its arrays as tensors. A GPU would wait on a single process."""
    is_ahead = device.type == "cuda" and sys.platform == "linux"  # closures need `fork`
    n_workers = min(len(os.sched_getaffinity(0)) - 1, _MOST_WORKERS) if is_ahead else 0
    loader: DataLoader[Any] = DataLoader(
        steps,  # type: ignore[arg-type]
        batch_size=None,
        collate_fn=lambda step: _packed(make(step)),  # type: ignore[arg-type]
        num_workers=n_workers,
        pin_memory=is_ahead,
        multiprocessing_context="fork" if n_workers else None,
        generator=torch.Generator(),  # or it draws from the caller's
    )
    for memory, layout in loader:
        yield _unpacked(memory.to(device, non_blocking=is_ahead), layout)


class _Place:
    def __init__(self, start: int, array: Tensor) -> None:
        self.bytes = slice(start, start + array.nbytes)
        self.dtype, self.shape = array.dtype, array.shape


def _packed(value: Any) -> tuple[Tensor, Any]:
    """All its arrays in one, as each tensor costs a process a round trip to hand over."""
    parts, size = [], 0

    def place(array: Any) -> _Place:
        nonlocal size
        own = _Place(size, tensor := torch.from_numpy(np.ascontiguousarray(array)))
        parts.append((own, tensor))
        size += -(-tensor.nbytes // _ALIGNMENT) * _ALIGNMENT
        return own

    layout, memory = _mapped(place, value, np.ndarray), torch.empty(size, dtype=torch.uint8)
    for own, tensor in parts:
        _unpacked(memory, own).copy_(tensor)
    return memory, layout


def _unpacked(memory: Tensor, layout: Any) -> Any:
    return _mapped(lambda x: memory[x.bytes].view(x.dtype).view(x.shape), layout, _Place)


def _mapped(function: Callable[[Any], Any], value: Any, kind: type) -> Any:
    if isinstance(value, list | tuple):
        return [_mapped(function, x, kind) for x in value]
    return function(value) if isinstance(value, kind) else value
