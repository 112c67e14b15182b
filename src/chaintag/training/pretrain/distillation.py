"""Trains the student on the corpora's tags and, if there is a teacher, on its tags and states."""

from collections.abc import Iterable
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from chaintag._support.arrays import Integers, offsets_from, split_evenly
from chaintag.data.words import word_types
from chaintag.encoder.vocabulary import Vocabulary
from chaintag.models.neural.devices import seeded
from chaintag.training.pretrain.checkpoints import Checkpoint
from chaintag.training.pretrain.descent import Objective, Setting, descend
from chaintag.training.pretrain.heads import tag_loss
from chaintag.training.pretrain.noise import masked, with_noise
from chaintag.training.pretrain.pool import Pool
from chaintag.training.pretrain.student import Student
from chaintag.training.pretrain.table import Rows
from chaintag.training.pretrain.targets import COMPONENTS, Targets
from chaintag.training.pretrain.teacher import BOTTLENECK

_DILATIONS = (1, 2, 1, 4)  # and then the same again
_RATE, _ROW_RATE = 4e-3, 1e-2
_BATCH_WORDS, _FEWEST_STEPS, _MOST_STEPS = (256, 4096), 3000, 25_000
_LEAST_TAGGED_SHARE = 0.2
_STATE_WEIGHT = 16.0  # of the cosine with the teacher's states, beside the sum of the heads' losses
# A word's own row is hidden this often, and more if the word is rare, so that the encoder learns
# to do without it.
_HIDDEN, _HIDDEN_USES = 0.1, 2.0


class Size(NamedTuple):
    width: int
    depth: int
    epochs: int


def train_student(
    pool: Pool, rows: Rows, targets: Targets | None, size: Size, work: Checkpoint, setting: Setting
) -> Student:
    dilations, vocabulary = np.resize(_DILATIONS, size.depth).tolist(), Vocabulary(rows.keys)
    n_features, device = len(rows.keys) - len(rows.piece_vectors), setting.device
    with seeded(torch.device("cpu"), setting.seed):
        student = Student(rows.piece_vectors, n_features, size.width, dilations).to(device)
        heads = nn.Linear(size.width, pool.n_tags + COMPONENTS).to(device)
    hidden = np.where(rows.uses < np.inf, _HIDDEN + _HIDDEN_USES / (_HIDDEN_USES + rows.uses), 0)

    def arrays(sentences: Integers, random: np.random.Generator) -> tuple[Any, ...]:
        spelt, places = with_noise(pool.spelt(sentences), random), pool.rows(sentences)
        words = word_types(masked(spelt, random) if targets is None else spelt)
        found = vocabulary.rows(list(words.values))
        found *= random.random((len(found), 1)) >= hidden[found]
        inputs = student.arrays(found, words.numbers, offsets_from([len(x) for x in spelt]))
        return inputs, pool.labelled(places), None if targets is None else targets.at(places)

    def loss(inputs: list[Tensor], labelled: list[list[Tensor]], taught: Tensor | None) -> Tensor:
        outputs = torch.addmm(heads.bias[:, None], heads.weight, student(*inputs).T).float()
        (scores, states), n_words = outputs.split([pool.n_tags, COMPONENTS]), outputs.shape[1]
        if targets is None or taught is None:
            return tag_loss(pool.heads, scores, labelled, None) / n_words
        likeness = functional.cosine_similarity(states, taught[:, BOTTLENECK:].T.float(), 0).mean()
        theirs = targets.scores(taught[:, :BOTTLENECK].float())
        return tag_loss(pool.heads, scores, labelled, theirs) / n_words - _STATE_WEIGHT * likeness

    rest = nn.ModuleList([student.projection, student.layers, heads])
    inputs = pool.vocabulary, pool.words, pool.offsets, *pool.labelling, rows.keys, size
    path = work.then("student", *inputs, setting.seed).path(".pt")
    batches = _batches(pool, size.epochs, np.random.default_rng(setting.seed))
    rates = {student.features: _ROW_RATE, rest: _RATE}
    descend("Training the encoder", rates, Objective(arrays, loss), batches, path, setting)
    return student


def learns_tagged(pool: Pool) -> bool:
    """A few tagged sentences reach it only through the teacher, or it would learn them by heart."""
    return len(pool.gold) >= _LEAST_TAGGED_SHARE * len(pool.words)


def _batches(pool: Pool, epochs: int, random: np.random.Generator) -> list[Integers]:
    untagged = np.arange(pool.n_tagged, len(pool.offsets) - 1)
    each: Iterable[Integers]
    each = (np.append(pool.tagged_sample(len(pool.gold), random), untagged) for _ in range(epochs))
    each = each if learns_tagged(pool) else repeat(untagged, epochs)
    sentences = np.concatenate([random.permutation(x) for x in each])
    offsets = offsets_from(pool.lengths[sentences])
    n_words = max(np.clip(offsets[-1] // _FEWEST_STEPS, *_BATCH_WORDS), offsets[-1] // _MOST_STEPS)
    return [sentences[run] for run in split_evenly(offsets, max(offsets[-1] // n_words, 1))]
