"""The part that wants a GPU: a teacher labels the pool, and the encoder learns from it."""

from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import torch

from chaintag import Chain, WordEncoder
from chaintag._support.arrays import Array, split_evenly
from chaintag.chain import Moves
from chaintag.data import Layer
from chaintag.encoder.learnt import sketch
from chaintag.training.pretrain.checkpoints import Checkpoint
from chaintag.training.pretrain.descent import Setting
from chaintag.training.pretrain.distillation import Size, train_student
from chaintag.training.pretrain.pool import Pool
from chaintag.training.pretrain.table import choose_rows
from chaintag.training.pretrain.targets import Targets, read_targets
from chaintag.training.pretrain.teacher import BOTTLENECK, Schedule, Teacher, fine_tune

from .scheme import TAGS

TEACHER = "FacebookAI/roberta-large"
SCHEDULE = Schedule(n_words=10_000_000, batch_pieces=5120, rate=3e-5, has_dropout=True)
SIZE = Size(width=128, depth=6, epochs=20)
TEACHERS_WEIGHT, STUDENTS_WEIGHT = 2.0, 8.0  # of the shared head; each other has 1
CREDIT = (
    "The English encoder was trained on public corpora and model-labelled text, and distilled from "
    "RoBERTa (MIT); CC BY-SA 4.0. chaintag's pretrained/NOTICE.txt has each credit"
)
_WORDS_AT_A_TIME = 200_000


def teach(pool: Pool, n_layers: int, folder: Path, setting: Setting) -> tuple[Array, WordEncoder]:
    """Gives [layers, words], the teacher's tags for the first heads, and the encoder."""
    teacher = Teacher(TEACHER)
    rows = choose_rows(pool, teacher.pieces())
    for_teacher = weighted(pool, TEACHERS_WEIGHT)
    work = fine_tune(teacher, for_teacher, SCHEDULE, Checkpoint(folder), setting)
    with read_targets(teacher, pool, work, setting) as targets:
        tags = best_tags(pool, targets, n_layers, setting.device)
        student = train_student(weighted(pool, STUDENTS_WEIGHT), rows, targets, SIZE, work, setting)
    learnt = sketch(chain.from_iterable(map(pool.spelt, pool.corpora)))
    return tags, student.compiled(rows.keys, CREDIT, learnt)


def weighted(pool: Pool, weight: float) -> Pool:
    return replace(pool, heads=[replace(pool.heads[0], weight=weight), *pool.heads[1:]])


def best_tags(pool: Pool, targets: Targets, n_layers: int, device: torch.device) -> Array:
    """The entities are well formed and, as far as they can be, among those that a label allows."""
    moves = Moves.from_square(Layer("ner", TAGS, "IOB2").legal.scores())
    found = np.empty((n_layers, len(pool.words)), np.uint8)
    for run in split_evenly(pool.offsets, max(len(pool.words) // _WORDS_AT_A_TIME, 1)):
        offsets = pool.offsets[run.start : run.stop + 1]
        rows = np.arange(offsets[0], offsets[-1])
        bottlenecks = torch.from_numpy(targets.at(rows)).to(device)[:, :BOTTLENECK]
        entities, *others = targets.scores(bottlenecks.float()).split(
            [x.n_tags for x in pool.heads]
        )
        for n, scores in enumerate(others[: n_layers - 1], 1):
            found[n, rows] = scores.argmax(0).numpy(force=True)
        emissions = entities.log_softmax(0).T.contiguous().numpy(force=True)
        words, allowed = pool.labelled(rows)[0]
        emissions[words] -= 100 * ~allowed.T
        found[0, rows] = Chain.from_moves(emissions, moves, offsets - offsets[0]).viterbi()[0]
    return found
