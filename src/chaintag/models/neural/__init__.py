"""Any PyTorch encoder under a CRF for each layer."""

import os

from chaintag._support.extras import require

require("torch", extra="torch")

import torch  # noqa: E402

if hasattr(os, "register_at_fork"):
    # PyTorch's OpenMP threads do not survive a fork, and a child that waits for them hangs.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))
