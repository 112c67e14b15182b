"""Pretraining of a `WordEncoder`, in PyTorch. `steps.py` lists the steps."""

from chaintag._support.extras import require

require("torch", extra="transformer")
require("transformers", extra="transformer")
