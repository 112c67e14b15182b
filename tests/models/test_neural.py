"""The neural trainer, on an encoder that is not the package's own."""

import numpy as np
import pytest
import toy

from chaintag import Sentence, Tagger
from chaintag._support.progress import silent
from chaintag.data import Layer
from chaintag.data.pieces import words_in
from chaintag.formats import sentences_of
from chaintag.inference.pipeline import Pipeline
from chaintag.models import Run
from chaintag.training.dataset import Wanted, read_dataset

torch = pytest.importorskip("torch")

from chaintag.models.neural.encoder import Encoder  # noqa: E402
from chaintag.models.neural.loss import CrfLoss  # noqa: E402
from chaintag.models.neural.model import NeuralModel  # noqa: E402
from chaintag.models.neural.trainer import Settings, train_network  # noqa: E402


class Table(Encoder):
    """A vector for each word, whatever its neighbours."""

    width, longest, overlap = 16, 5, 1

    def __init__(self, words):
        super().__init__()
        self.words, self.rows = words, torch.nn.Embedding(len(words), self.width)

    def read(self, batch):
        return torch.tensor([self.words.index(word) for words in batch.words for word in words])

    def forward(self, read, pieces):
        return self.rows(read[words_in(pieces)])


class TableModel(NeuralModel):
    kind = "table"

    @classmethod
    def new_encoder(cls, record):
        return Table(record.strings("words"))

    @classmethod
    def encoder_fields(cls, encoder):
        return {"words": encoder.words}


def test_any_encoder_trains_several_layers_and_is_saved(monkeypatch):
    sentences = [
        Sentence(x.words, columns={"ner": x.tags, "long": [str(len(w) > 4) for w in x.words]})
        for x in sentences_of(toy.entities())
    ]
    corpus = read_dataset(sentences, Wanted(["ner", "long"])).corpus
    settings, run = Settings(8, 0.05, 64, torch.device("cpu")), Run(0, None, silent)
    trained = train_network(lambda: Table(corpus.vocabulary), corpus, None, settings, run)
    tagger = Tagger(Pipeline(tuple(TableModel.of(corpus.vocabulary, *trained))))
    monkeypatch.setattr("chaintag.inference.loading.model_class", lambda kind: TableModel)
    layers = Tagger.from_bytes(tagger.to_bytes()).evaluate(sentences).layers
    assert layers["ner"].f1 > 0.95 and layers["long"].word_accuracy == 1


@pytest.mark.parametrize("sentences_each", [1, 10, 100])
@pytest.mark.parametrize("name", ["bilstm-crf", "transformer"])
def test_it_learns_at_any_sequence_length(name, sentences_each, request):
    options, sentences = {"hidden_size": 16}, toy.entities(100)
    if name == "transformer":
        options = {"encoder": request.getfixturevalue("tiny_encoder")}
    corpus = [
        [pair for pairs in sentences[n : n + sentences_each] for pair in pairs]
        for n in range(0, len(sentences), sentences_each)
    ]
    dev = toy.entities(60, seed=2)
    tagger = Tagger.train(corpus, kind=name, dev=dev, epochs=8, learning_rate=0.01, **options)
    assert tagger.evaluate(corpus).f1 > 0.95


@pytest.mark.parametrize("tags", [[1, 2, 0, 1, 0], [1, -1, 0, -1, -1]])
def test_the_losss_gradient(tags):
    torch.manual_seed(0)
    loss = CrfLoss(Layer("ner", ("O", "B-X", "I-X"), "IOB2")).double()
    emissions = torch.randn(5, 3, dtype=torch.float64, requires_grad=True)
    labels = np.array(tags), np.array([0, 3, 5])
    assert torch.autograd.gradcheck(
        lambda scores, _: 2 * loss(scores, *labels), (emissions, loss.moves), atol=1e-4
    )
