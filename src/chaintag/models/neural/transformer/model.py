"""The fine-tuned transformer as a kind of model."""

import numpy as np
import torch

from chaintag._support.files import FilePath
from chaintag.models.base import Run
from chaintag.models.neural.devices import usable_device
from chaintag.models.neural.encoder import Encoder
from chaintag.models.neural.model import NeuralModel
from chaintag.models.neural.trainer import Settings, train_network
from chaintag.models.neural.transformer.encoder import Transformer
from chaintag.models.training_set import TrainingSet
from chaintag.storage import Fields, Record

_WORDS_IN_ALL_EPOCHS = 450_000
_EPOCH_RANGE = (2, 12)


class TransformerCrf(NeuralModel):
    kind = "transformer"
    saves_half_precision = True

    @classmethod
    def fit(
        cls,
        corpus: TrainingSet,
        dev: TrainingSet | None,
        run: Run,
        *,
        encoder: FilePath | None,
        epochs: int | None,
        learning_rate: float,
        batch_words: int,
        device: str | torch.device,
    ) -> list[NeuralModel]:
        if encoder is None:
            raise ValueError(
                "a transformer needs `encoder=`: a folder, or a name on the Hugging Face hub, "
                "such as distilbert/distilroberta-base for English"
            )
        if epochs is None:
            epochs = int(np.clip(_WORDS_IN_ALL_EPOCHS // len(corpus.words), *_EPOCH_RANGE))
        settings = Settings(
            epochs, learning_rate, batch_words, usable_device(device), is_pretrained=True
        )
        trained = train_network(lambda: Transformer.pretrained(encoder), corpus, dev, settings, run)
        for parameter in trained[0].encoder.parameters():  # as a file will have it
            parameter.data = parameter.data.half().float()
        return cls.of(corpus.as_written.vocabulary, *trained)

    @classmethod
    def new_encoder(cls, record: Record) -> Transformer:
        return Transformer.from_record(record)

    @classmethod
    def encoder_fields(cls, encoder: Encoder) -> Fields:
        assert isinstance(encoder, Transformer)
        return encoder.fields()
