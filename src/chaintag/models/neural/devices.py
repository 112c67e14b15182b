"""What differs between the CPU, CUDA and Apple's MPS."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import torch


def usable_device(device: str | torch.device) -> torch.device:
    try:
        return torch.zeros(1, dtype=torch.float32, device=device).device
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).partition("\n")[0]
        raise ValueError(f"device {str(device)!r} cannot be used here: {cause}") from None


@contextmanager
def seeded(device: torch.device, seed: int) -> Iterator[None]:
    """PyTorch's random state is seeded, and then put back."""
    is_gpu = device.type in ("cuda", "mps")
    with torch.random.fork_rng([device] * is_gpu, device_type=device.type if is_gpu else "cuda"):
        torch.default_generator.manual_seed(seed)
        if device.type == "cuda":
            with torch.cuda.device(device):
                torch.cuda.manual_seed(seed)
        elif device.type == "mps":
            torch.mps.manual_seed(seed)
        yield


@contextmanager
def without_cudnn_attention() -> Iterator[None]:
    """It plans anew for each shape of batch, and has given NaN gradients for padded ones."""
    was_enabled = torch.backends.cuda.cudnn_sdp_enabled()
    torch.backends.cuda.enable_cudnn_sdp(False)
    try:
        yield
    finally:
        torch.backends.cuda.enable_cudnn_sdp(was_enabled)


def has_bfloat16(device: torch.device) -> bool:
    """In hardware: emulated, it is over twenty times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    probe = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)
    return device.type == "cpu" and bool(probe())


def has_batched_updates(device: torch.device) -> bool:
    """Kernels that clip or update all the parameters in one call."""
    return device.type in ("cpu", "cuda")


def precision(device: torch.device, in_bfloat16: bool = False) -> AbstractContextManager[Any]:
    """Float32 unless told, whatever autocast the caller has on. PyTorch 2.4 has none for MPS."""
    if not torch.amp.is_autocast_available(device.type):
        return nullcontext()
    return torch.autocast(device.type, torch.bfloat16, in_bfloat16)
