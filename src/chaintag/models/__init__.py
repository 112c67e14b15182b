"""Models turn words into scores. `kinds.py` lists them."""

from chaintag.models.base import Model, Run
from chaintag.models.kinds import KINDS, model_class

__all__ = ["KINDS", "Model", "Run", "model_class"]
