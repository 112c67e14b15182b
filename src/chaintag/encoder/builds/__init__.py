"""The encoder's network, compiled once for each instruction set. All give the same bytes."""

from importlib import import_module
from typing import TYPE_CHECKING, cast

from chaintag.chain import builds

if TYPE_CHECKING:
    from chaintag.encoder.network import Build

# Without VNNI, AVX-512 multiplies bytes little faster than AVX2 does.
_BESIDE = {"baseline": "baseline", "avx2": "avx2", "avx512": "vnni" if builds.HAS_VNNI else "avx2"}


def load(chain_build: str = builds.NAME) -> "Build":
    """The one that goes with that build of the chain's kernels."""
    return cast("Build", import_module(f"{__name__}.{_BESIDE[chain_build]}_network"))
