"""What the trainer asks of an encoder."""

from abc import ABC, abstractmethod
from typing import Any

from torch import Tensor, nn

from chaintag._support.arrays import Integers
from chaintag.data import Batch
from chaintag.storage import Record


class Encoder(nn.Module, ABC):
    """Turns words into vectors. It does its own dropout."""

    width: int  # of a vector
    longest = 4096  # it is given a longer sentence in pieces,
    overlap = 128  # each with so many more words on either side

    @abstractmethod
    def read(self, batch: Batch) -> Any:
        """Whatever `forward` needs to know of these sentences. This is done once for a corpus."""

    @abstractmethod
    def forward(self, read: Any, pieces: Integers) -> Tensor:
        """[words, width], for the words of each (first, end) in turn. They have similar lengths."""

    def check_is_as_saved(self, record: Record, weights: Record) -> None:
        """Raises if, built from this record and these weights, it is not what was saved."""
