"""The BiLSTM-CRF as a kind of model."""

import numpy as np
import torch

from chaintag._support.arguments import real_number, whole_number
from chaintag._support.files import FilePath
from chaintag.formats.vectors import read_vectors
from chaintag.models.base import Run
from chaintag.models.neural.bilstm.encoder import BiLstm, Sizes
from chaintag.models.neural.bilstm.inputs import Alphabet
from chaintag.models.neural.devices import usable_device
from chaintag.models.neural.encoder import Encoder
from chaintag.models.neural.model import NeuralModel
from chaintag.models.neural.trainer import Settings, train_network
from chaintag.models.training_set import TrainingSet
from chaintag.storage import Record
from chaintag.storage.record import Fields

_LARGEST_SIZE = 2**14
_WORDS_IN_ALL_EPOCHS = 3_500_000
_EPOCH_RANGE = (6, 60)
_NAME_LISTS = ("forms", "letters", "vector_words")


class BiLstmCrf(NeuralModel):
    kind = "bilstm-crf"

    @classmethod
    def train(
        cls,
        corpus: TrainingSet,
        dev: TrainingSet | None,
        run: Run,
        *,
        epochs: int | None = None,
        learning_rate: float = 0.005,
        dropout: float = 0.35,
        batch_words: int = 512,
        hidden_size: int = 128,
        vectors: FilePath | None = None,
        device: str | torch.device = "cpu",
    ) -> list[NeuralModel]:
        if epochs is None:
            epochs = int(np.clip(_WORDS_IN_ALL_EPOCHS // len(corpus.words), *_EPOCH_RANGE))
        settings = Settings(
            whole_number("epochs", epochs, least=1),
            real_number("learning_rate", learning_rate, positive=True, below=1),
            whole_number("batch_words", batch_words, least=1),
            usable_device(device),
        )
        dropout = real_number("dropout", dropout, below=1)
        hidden_size = whole_number("hidden_size", hidden_size, least=1, most=_LARGEST_SIZE)
        names, table = (
            read_vectors(vectors, corpus.vocabulary) if vectors else ([], np.zeros((0, 0)))
        )

        def new_encoder() -> BiLstm:
            sizes = Sizes(hidden=hidden_size, vector=table.shape[1])
            encoder = BiLstm(Alphabet.of(corpus.vocabulary, names), sizes, dropout)
            encoder.prepare(table, corpus.vocabulary, np.bincount(corpus.words))
            return encoder

        return cls.of(corpus.vocabulary, *train_network(new_encoder, corpus, dev, settings, run))

    @classmethod
    def new_encoder(cls, record: Record) -> BiLstm:
        given = record.part("sizes")
        sizes = (
            whole_number(x, given.value(x, int), least=int(x != "vector"), most=_LARGEST_SIZE)
            for x in Sizes._fields
        )
        return BiLstm(Alphabet(*map(record.strings, _NAME_LISTS)), Sizes(*sizes))

    @classmethod
    def encoder_fields(cls, encoder: Encoder) -> Fields:
        assert isinstance(encoder, BiLstm)
        names = {name: getattr(encoder.alphabet, name) for name in _NAME_LISTS}
        return names | {"sizes": encoder.sizes._asdict()}
