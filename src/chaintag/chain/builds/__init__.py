"""The kernels, compiled once for each instruction set and float width, and the choice of one."""

import os
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, cast

import numpy as np

from chaintag.chain._processor import supported_builds

if TYPE_CHECKING:
    from chaintag.chain.kernels import Build

# A cross-compiled or non-x86 wheel holds the baseline alone.
AVAILABLE = [name for name in supported_builds() if find_spec(f"{__name__}.{name}_float32")]
HAS_VNNI = "vnni" in supported_builds()


def load(name: str) -> dict[type, "Build"]:
    """The modules of one build, by NumPy scalar type."""
    if name not in AVAILABLE:
        raise ValueError(
            f"CHAINTAG_KERNELS is {name!r}, but this machine can run only: {', '.join(AVAILABLE)}"
        )
    return {
        width: cast("Build", import_module(f"{__name__}.{name}_{width.__name__}"))
        for width in (np.float32, np.float64)
    }


NAME = os.environ.get("CHAINTAG_KERNELS") or AVAILABLE[-1]
MODULES = load(NAME)
