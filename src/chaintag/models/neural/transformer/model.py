"""The fine-tuned transformer as a kind of model."""

import numpy as np
import torch

from chaintag._support.arguments import real_number, whole_number
from chaintag._support.files import FilePath
from chaintag.models.base import Run
from chaintag.models.neural.devices import usable_device
from chaintag.models.neural.encoder import Encoder
from chaintag.models.neural.model import NeuralModel
from chaintag.models.neural.trainer import Settings, train_network
from chaintag.models.neural.transformer.encoder import Transformer
from chaintag.models.training_set import TrainingSet
from chaintag.storage import Record
from chaintag.storage.record import Fields

_WORDS_IN_ALL_EPOCHS = 450_000
_EPOCH_RANGE = (2, 12)


class TransformerCrf(NeuralModel):
    kind = "transformer"
    saves_half_precision = True

    @classmethod
    def train(
        cls,
        corpus: TrainingSet,
        dev: TrainingSet | None,
        run: Run,
        *,
        encoder: FilePath | None = None,
        epochs: int | None = None,
        learning_rate: float = 1e-4,
        batch_words: int = 400,
        device: str | torch.device = "cpu",
    ) -> list[NeuralModel]:
        if encoder is None:
            raise ValueError(
                "a transformer needs `encoder=`: a folder, or a name on the Hugging Face hub, "
                "such as distilbert/distilroberta-base for English"
            )
        if epochs is None:
            epochs = int(np.clip(_WORDS_IN_ALL_EPOCHS // len(corpus.words), *_EPOCH_RANGE))
        settings = Settings(
            whole_number("epochs", epochs, least=1),
            real_number("learning_rate", learning_rate, positive=True, below=1),
            whole_number("batch_words", batch_words, least=1),
            usable_device(device),
            is_pretrained=True,
        )
        trained = train_network(lambda: Transformer.pretrained(encoder), corpus, dev, settings, run)
        for parameter in trained[0].encoder.parameters():  # as a file will have it
            parameter.data = parameter.data.half().float()
        return cls.of(corpus.vocabulary, *trained)

    @classmethod
    def new_encoder(cls, record: Record) -> Transformer:
        return Transformer.from_record(record)

    @classmethod
    def encoder_fields(cls, encoder: Encoder) -> Fields:
        assert isinstance(encoder, Transformer)
        return encoder.fields()
