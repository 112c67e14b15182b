"""Parameters that a loader leaves as raw memory get their first values."""

import sys
import traceback
from typing import Any

import torch
from torch import nn


class FillsWhatWasNotLoaded(nn.Module):
    """`from_pretrained` builds a model on the meta device, and makes room for what the checkpoint
    lacks. It then asks each module whether it is initialised, and fills only the kinds it knows.
    """

    def note_unfilled(self) -> None:
        """For the end of `__init__`."""
        self._unfilled = {name for name, x in self.named_parameters(recurse=False) if x.is_meta}

    @staticmethod
    def fill(parameter: torch.Tensor) -> None:
        with torch.no_grad():  # not through `nn.init`, which such loaders switch off
            parameter.uniform_(-0.1, 0.1)

    @property
    def _is_hf_initialized(self) -> bool:
        # Tracing and `inspect` read every attribute, and must change nothing.
        is_loader = sys._getframe(1).f_globals.get("__name__", "").startswith("transformers.")
        for name in sorted(vars(self).get("_unfilled", ()) if is_loader else ()):
            parameter = getattr(self, name)
            if not parameter.is_meta:
                self._unfilled.remove(name)
                if not getattr(parameter, "_is_hf_initialized", False):
                    self.fill(parameter)
        return bool(vars(self).get("_was_initialised"))

    @_is_hf_initialized.setter
    def _is_hf_initialized(self, value: bool) -> None:
        self._was_initialised = value

    def _load_from_state_dict(
        self, state_dict: Any, prefix: str, *others: Any, **named: Any
    ) -> None:
        # Transformers 4 makes that room by loading raw memory, as if from a checkpoint.
        callers = (frame.f_code.co_name for frame, _ in traceback.walk_stack(sys._getframe()))
        if vars(self).get("_unfilled") and "_move_missing_keys_from_meta_to_cpu" not in callers:
            self._unfilled = {x for x in self._unfilled if prefix + x not in state_dict}
        super()._load_from_state_dict(state_dict, prefix, *others, **named)
