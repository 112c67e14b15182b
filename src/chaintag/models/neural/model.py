"""One layer of a network, as a `Model`."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from chaintag._support.arrays import Floats
from chaintag.data import Batch
from chaintag.features.lexicon import Lexicon
from chaintag.models.base import Model
from chaintag.models.neural.encoder import Encoder
from chaintag.models.neural.network import Network
from chaintag.models.state import LayerState
from chaintag.storage import Fields, Record


class NeuralModel(Model):
    """A kind says how to save its encoder, and has a `fit` that calls `train_network`."""

    scores_in_threads = False  # PyTorch has threads of its own
    saves_half_precision = False

    def __init__(self, state: LayerState, lexicon: Lexicon, network: Network, number: int) -> None:
        super().__init__(state, lexicon)
        self._network, self._number = network.eval(), number

    @classmethod
    def of(
        cls, words: list[str], network: Network, layers: Sequence[LayerState]
    ) -> list["NeuralModel"]:
        lexicon = Lexicon(words)
        return [cls(state, lexicon, network, number) for number, state in enumerate(layers)]

    @classmethod
    @abstractmethod
    def new_encoder(cls, record: Record) -> Encoder:
        """The encoder whose `encoder_fields` these are, with any weights."""

    @classmethod
    @abstractmethod
    def encoder_fields(cls, encoder: Encoder) -> Fields:
        """All but its weights."""

    @classmethod
    def load(
        cls, shared: Record, layers: Sequence[tuple[LayerState, Record]]
    ) -> list["NeuralModel"]:
        # This takes no memory until the file has shown that it has the arrays.
        with torch.device("meta"):
            encoder = cls.new_encoder(shared.part("encoder"))
            network = Network(encoder, [len(state.layer.tags) for state, _ in layers])
        _load_weights(encoder, shared.part("weights"))
        if any(buffer.is_meta for buffer in encoder.buffers()):  # only its constructor fills those
            with torch.random.fork_rng([]):
                network.encoder = cls.new_encoder(shared.part("encoder"))
            network.encoder.load_state_dict(_saved(encoder), strict=False, assign=True)
        network.encoder.eval().check_is_as_saved(shared.part("encoder"), shared.part("weights"))
        for output, (_, record) in zip(network.outputs, layers, strict=True):
            _load_weights(output, record)
        return cls.of(shared.strings("words"), network, [state for state, _ in layers])

    def shared_fields(self) -> Fields:
        encoder = self._network.encoder
        weights = _weights(encoder, self.saves_half_precision)
        own = {"encoder": self.encoder_fields(encoder), "weights": weights}
        return super().shared_fields() | own

    def fields(self) -> Fields:
        return _weights(self._network.outputs[self._number])

    def emissions(self, batch: Batch) -> Floats:
        network = self._network
        if network not in batch.shared:
            pieces = np.column_stack([batch.offsets[:-1], batch.offsets[1:]])
            batch.shared[network] = network.emissions(network.encoder.read(batch), pieces)
        return np.asarray(batch.shared[network][self._number] / self.state.temperature)


def _saved(module: nn.Module) -> dict[str, torch.Tensor]:
    return {name: x for name, x in module.state_dict().items() if x.is_floating_point()}


def _weights(module: nn.Module, halved: bool = False) -> Fields:
    learnt = dict(module.named_parameters()) if halved else {}
    return {name: (x.half() if name in learnt else x).numpy() for name, x in _saved(module).items()}


def _load_weights(module: nn.Module, record: Record) -> None:
    """The tensors take over the arrays' memory. Only buffers may stay in half precision."""
    arrays = {name: record.finite(name, *x.shape) for name, x in _saved(module).items()}
    tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
    tensors |= {name: tensors[name].float() for name, _ in module.named_parameters()}
    module.load_state_dict(tensors, strict=False, assign=True)
