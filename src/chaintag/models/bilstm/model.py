"""The BiLSTM-CRF as a `Model`."""

from typing import Any

import numpy as np
import torch

from chaintag.arguments import real_number, whole_number
from chaintag.arrays import Floats, Integers
from chaintag.chain import Moves
from chaintag.files import FilePath
from chaintag.modelfile import Record
from chaintag.models.base import Model
from chaintag.models.bilstm.inputs import Alphabet, vector_table
from chaintag.models.bilstm.network import Network, Sizes
from chaintag.models.bilstm.trainer import Settings, Trainer
from chaintag.models.bilstm.vectors import read_vectors
from chaintag.models.training_set import TrainingSet
from chaintag.progress import Progress

_LARGEST_SIZE = 2**14
_WORDS_IN_ALL_EPOCHS = 3_500_000
_EPOCH_RANGE = (6, 60)


class BiLstmCrf(Model):
    kind = "bilstm-crf"
    scores_in_threads = False  # PyTorch has threads of its own

    def __init__(
        self, words: list[str], moves: Moves, alphabet: Alphabet, sizes: Sizes, network: Network
    ) -> None:
        super().__init__(words, moves)
        self._alphabet, self._sizes, self._network = alphabet, sizes, network.eval()

    @classmethod
    def train(
        cls,
        corpus: TrainingSet,
        dev: TrainingSet | None,
        seed: int,
        progress: Progress,
        *,
        epochs: int | None = None,
        learning_rate: float = 0.005,
        dropout: float = 0.35,
        batch_words: int = 512,
        hidden_size: int = 128,
        vectors: FilePath | None = None,
        device: str | torch.device = "cpu",
    ) -> "BiLstmCrf":
        if epochs is None:
            epochs = int(np.clip(_WORDS_IN_ALL_EPOCHS // len(corpus.words), *_EPOCH_RANGE))
        settings = Settings(
            whole_number("epochs", epochs, least=1),
            real_number("learning_rate", learning_rate, positive=True, below=1),
            whole_number("batch_words", batch_words, least=1),
            _usable(device),
        )
        dropout = real_number("dropout", dropout, below=1)
        hidden_size = whole_number("hidden_size", hidden_size, least=1, most=_LARGEST_SIZE)
        names, table = (
            read_vectors(vectors, corpus.vocabulary) if vectors else ([], np.zeros((0, 0)))
        )
        alphabet = Alphabet.of(corpus.vocabulary, names)
        sizes = Sizes(hidden=hidden_size, vector=table.shape[1])
        gpus = [settings.device] * (settings.device.type == "cuda")
        with torch.random.fork_rng(gpus), torch.enable_grad():
            torch.default_generator.manual_seed(seed)
            for gpu in gpus:
                with torch.cuda.device(gpu):
                    torch.cuda.manual_seed(seed)
            network = Network(alphabet, sizes, len(corpus.tagset), dropout).float()
            network.vectors.copy_(torch.from_numpy(vector_table(table)))
            network, moves = Trainer(network, alphabet, corpus, settings, seed).run(dev, progress)
        return cls(corpus.vocabulary, moves, alphabet, sizes, network)

    @classmethod
    def from_record(cls, record: Record, words: list[str], moves: Moves) -> "BiLstmCrf":
        alphabet = Alphabet(*map(record.strings, ("forms", "letters", "vector_words")))
        given = record.part("sizes")
        sizes = Sizes(
            *(
                whole_number(x, given.value(x, int), least=int(x != "vector"), most=_LARGEST_SIZE)
                for x in Sizes._fields
            )
        )
        with torch.device(
            "meta"
        ):  # takes no memory until the file has shown that it has the arrays
            network = Network(alphabet, sizes, moves.n_tags)
        stored = record.part("network")
        arrays = {name: stored.finite(name, *x.shape) for name, x in network.state_dict().items()}
        tensors = {
            name: torch.from_numpy(array.astype(np.float32)) for name, array in arrays.items()
        }
        network.load_state_dict(tensors, assign=True)
        return cls(words, moves, alphabet, sizes, network)

    def fields(self) -> dict[str, Any]:
        arrays = {name: tensor.numpy() for name, tensor in self._network.state_dict().items()}
        return {
            "forms": self._alphabet.forms,
            "letters": self._alphabet.letters,
            "vector_words": self._alphabet.vector_words,
            "sizes": self._sizes._asdict(),
            "network": arrays | {"vectors": arrays["vectors"].astype(np.float16)},
        }

    def score(self, sentences: list[list[str]]) -> tuple[Floats, Integers]:
        numbers, offsets, new_words = self.lexicon.numbers(sentences)
        distinct, words = np.unique(numbers, return_inverse=True)
        known = self.lexicon.words
        spelled = [
            known[n] if n < len(known) else new_words[n - len(known)] for n in distinct.tolist()
        ]
        return self._network.emissions(words, offsets, self._alphabet.spell(spelled)), offsets


def _usable(device: str | torch.device) -> torch.device:
    try:
        return torch.zeros(1, device=device).device
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).partition("\n")[0]
        raise ValueError(f"device {str(device)!r} cannot be used here: {cause}") from None
