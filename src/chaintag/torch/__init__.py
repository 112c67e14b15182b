"""A CRF layer for PyTorch, on the `Chain` kernels."""

from chaintag._support.extras import require

require("torch", extra="torch")

from chaintag.torch.layer import CRF  # noqa: E402

__all__ = ["CRF"]
