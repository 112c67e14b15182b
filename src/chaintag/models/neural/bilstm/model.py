"""The BiLSTM-CRF as a kind of model."""

import numpy as np
import torch

from chaintag._support.arguments import whole_number
from chaintag._support.files import FilePath
from chaintag.formats.resources.vectors import read_vectors
from chaintag.models.base import Run
from chaintag.models.kinds import MAX_HIDDEN_SIZE
from chaintag.models.neural.bilstm.encoder import BiLstm, Sizes
from chaintag.models.neural.bilstm.inputs import Alphabet
from chaintag.models.neural.devices import usable_device
from chaintag.models.neural.encoder import Encoder
from chaintag.models.neural.model import NeuralModel
from chaintag.models.neural.trainer import Settings, train_network
from chaintag.models.training_set import TrainingSet
from chaintag.storage import Fields, Record

_WORDS_IN_ALL_EPOCHS = 3_500_000
_EPOCH_RANGE = (6, 60)
_NAME_LISTS = ("forms", "letters", "vector_words")


class BiLstmCrf(NeuralModel):
    kind = "bilstm-crf"

    @classmethod
    def fit(
        cls,
        corpus: TrainingSet,
        dev: TrainingSet | None,
        run: Run,
        *,
        epochs: int | None,
        learning_rate: float,
        dropout: float,
        batch_words: int,
        hidden_size: int,
        vectors: FilePath | None,
        device: str | torch.device,
    ) -> list[NeuralModel]:
        if epochs is None:
            epochs = int(np.clip(_WORDS_IN_ALL_EPOCHS // len(corpus.words), *_EPOCH_RANGE))
        settings = Settings(epochs, learning_rate, batch_words, usable_device(device))
        names, table = (
            read_vectors(vectors, corpus.vocabulary) if vectors else ([], np.zeros((0, 0)))
        )

        def new_encoder() -> BiLstm:
            sizes = Sizes(hidden=hidden_size, vector=table.shape[1])
            encoder = BiLstm(Alphabet.of(corpus.vocabulary, names), sizes, dropout)
            encoder.prepare(table, corpus.vocabulary, np.bincount(corpus.words))
            return encoder

        trained = train_network(new_encoder, corpus, dev, settings, run)
        return cls.of(corpus.as_written.vocabulary, *trained)

    @classmethod
    def new_encoder(cls, record: Record) -> BiLstm:
        given = record.part("sizes")
        sizes = (
            whole_number(x, given.value(x, int), least=int(x != "vector"), most=MAX_HIDDEN_SIZE)
            for x in Sizes._fields
        )
        return BiLstm(Alphabet(*map(record.strings, _NAME_LISTS)), Sizes(*sizes))

    @classmethod
    def encoder_fields(cls, encoder: Encoder) -> Fields:
        assert isinstance(encoder, BiLstm)
        names = {name: getattr(encoder.alphabet, name) for name in _NAME_LISTS}
        return names | {"sizes": encoder.sizes._asdict()}
