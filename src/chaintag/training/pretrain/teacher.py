"""The teacher: a transformer, fine-tuned on all the corpora at once."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from chaintag._support.arrays import Integers, offsets_from
from chaintag._support.files import FilePath
from chaintag.models.neural.devices import seeded
from chaintag.models.neural.transformer.encoder import Transformer
from chaintag.training.pretrain.checkpoints import Checkpoint
from chaintag.training.pretrain.descent import Objective, Setting, batches_of, descend
from chaintag.training.pretrain.heads import tag_loss
from chaintag.training.pretrain.pool import Pool
from chaintag.training.pretrain.table import Pieces

BOTTLENECK = 128  # which all heads read

_MOST_WORDS, _ENOUGH_WORDS, _MOST_EPOCHS = 1_700_000, 450_000, 12  # of fine-tuning
_BATCH_PIECES, _FEWEST_BATCHES = 1024, 20
_RATE, _HEAD_RATE = 8e-5, 1e-3
_RECASED = 0.05  # the share of sentences in lower case, as some of the untagged ones will be


class Schedule(NamedTuple):
    n_words: int
    batch_pieces: int
    rate: float
    has_dropout: bool

    @classmethod
    def brief(cls, pool: Pool) -> "Schedule":
        """For a CPU. Dropout would cost a third more time, and most text is seen once."""
        n_tagged = len(pool.gold)
        n_words = min(_MOST_WORDS, _MOST_EPOCHS * n_tagged, max(_ENOUGH_WORDS, n_tagged))
        return cls(n_words, min(_BATCH_PIECES, max(n_tagged // _FEWEST_BATCHES, 1)), _RATE, False)


class Teacher(nn.Module):
    def __init__(self, name: FilePath) -> None:
        super().__init__()
        self.transformer, self.top = Transformer.pretrained(name, "teacher"), nn.Sequential()
        self.transformer.freeze_lowest_third()

    def forward(self, inputs: list[Tensor]) -> tuple[Tensor, Tensor]:
        """For each word, the bottleneck and the mean of the upper layers' states."""
        last, upper = self.transformer.states(*inputs)
        return self.top[0](last), upper

    def pieces(self) -> Pieces:
        return Pieces(self.transformer.piecer.texts(), self.transformer.piece_vectors.cpu().clone())

    def sizes(self, sentences: list[list[str]]) -> Integers:
        """In pieces. Batches of like sizes have the least padding."""
        ends = self.transformer.piecer.pieces(sentences).offsets
        return np.diff(ends[offsets_from([len(x) for x in sentences])])


def fine_tune(
    teacher: Teacher, pool: Pool, schedule: Schedule, work: Checkpoint, setting: Setting
) -> Checkpoint:
    """Gives it a head for each of the pool's, and trains it."""
    with seeded(torch.device("cpu"), setting.seed):
        teacher.top.append(nn.Linear(teacher.transformer.width, BOTTLENECK))
        teacher.top.append(nn.Linear(BOTTLENECK, max(pool.n_tags, 1)))
    teacher.to(setting.device)
    tagged = pool.words[: len(pool.gold)]
    spellings = pool.vocabulary[: int(tagged.max(initial=-1)) + 1]
    # A pooler that the teacher's file lacks gets new random weights at each loading.
    loaded = (x for name, x in teacher.transformer.named_parameters() if "pooler" not in name)
    weights = sum(float(x.detach().cpu().double().sum()) for x in loaded)
    sentences = pool.offsets[: pool.n_tagged + 1], *pool.corpora
    inputs = spellings, tagged, *sentences, *pool.labelling, schedule, setting.seed
    work = work.then("teacher", f"{weights:.6g}", *inputs)
    if not pool.corpora:
        return work

    def arrays(sentences: Integers, random: np.random.Generator) -> tuple[Any, ...]:
        spelt = pool.spelt(sentences)
        spelt = [[*map(str.lower, x)] if random.random() < _RECASED else x for x in spelt]
        return teacher.transformer.whole(spelt), pool.labelled(pool.rows(sentences))

    def loss(inputs: list[Tensor], labelled: list[list[Tensor]]) -> Tensor:
        scores = teacher.top[1](teacher(inputs)[0]).float().T
        return tag_loss(pool.heads, scores, labelled, None) / schedule.batch_pieces

    random = np.random.default_rng(setting.seed)
    sizes = teacher.sizes(pool.spelt(np.arange(pool.n_tagged)))
    sample = pool.tagged_sample(schedule.n_words, random)
    batches = batches_of(sample, sizes, schedule.batch_pieces, random)
    rates = {teacher.transformer: schedule.rate, teacher.top: _HEAD_RATE}
    teacher.train(schedule.has_dropout)
    task, objective = "Fine-tuning the teacher", Objective(arrays, loss)
    descend(task, rates, objective, batches, work.path(".pt"), setting)
    teacher.eval()
    return work
