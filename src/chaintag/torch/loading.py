"""Parameters that Transformers' `from_pretrained` leaves as raw memory get their first values."""

from typing import Any

import torch
from torch import nn

_FLAG = "_is_hf_initialized"


class FillsWhatWasNotLoaded(nn.Module):
    """`from_pretrained` builds a model on the meta device, and makes room for what the checkpoint
    lacks. It then asks each module whether it is initialised, and fills only the kinds it knows.
    That question is all that it tells a module of another library.
    """

    _unfilled: frozenset[str] = frozenset()  # made on the meta device, and not loaded since
    _was_initialised = False

    def note_unfilled(self) -> None:
        self._unfilled = frozenset(x for x, y in self.named_parameters(recurse=False) if y.is_meta)

    @staticmethod
    def fill(parameter: torch.Tensor) -> None:
        with torch.no_grad():  # not through `nn.init`, which such loaders switch off
            parameter.uniform_(-0.1, 0.1)

    @property
    def _is_hf_initialized(self) -> bool:
        for name in sorted(self._unfilled):
            if not (parameter := getattr(self, name)).is_meta:
                self._unfilled -= {name}
                if not getattr(parameter, _FLAG, False):
                    self.fill(parameter)
        return self._was_initialised

    @_is_hf_initialized.setter
    def _is_hf_initialized(self, value: bool) -> None:
        self._was_initialised = value

    def __dir__(self) -> list[str]:
        """Tracing and `inspect` read every attribute listed, and must change nothing."""
        return [name for name in super().__dir__() if name != _FLAG]  # type: ignore[no-untyped-call]

    def _load_from_state_dict(self, state_dict: Any, prefix: str, *more: Any, **named: Any) -> None:
        # Transformers 4 makes its room by loading raw memory into the layer, a tensor at a time.
        if prefix or len(state_dict) > 1:
            self._unfilled = frozenset(x for x in self._unfilled if prefix + x not in state_dict)
        super()._load_from_state_dict(state_dict, prefix, *more, **named)
