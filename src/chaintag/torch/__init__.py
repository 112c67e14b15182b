"""A CRF layer for PyTorch, on the `Chain` kernels."""

from chaintag.extras import require

require("torch", extra="torch")

from chaintag.torch.layer import CRF  # noqa: E402

__all__ = ["CRF"]
