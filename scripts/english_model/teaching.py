"""The part that wants a GPU: two teachers label the pool, and the encoder learns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from chaintag import Chain, WordEncoder
from chaintag._support.arrays import Array, Integers, split_evenly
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

from .pool import LAYERS
from .scheme import TAGS

TEACHER = "FacebookAI/roberta-large"
SCHEDULE = Schedule(n_words=10_000_000, batch_pieces=5120, rate=3e-5, has_dropout=True)
TREEBANK_SCHEDULE = Schedule(n_words=2_000_000, batch_pieces=2048, rate=4e-5, has_dropout=True)
SIZE = Size(width=128, depth=6, epochs=20)
TEACHERS_WEIGHT, STUDENTS_WEIGHT = 2.0, 24.0  # of the shared head; each other has 1
CREDIT = (
    "The English encoder was trained on public corpora and model-labelled text, and distilled from "
    "RoBERTa (MIT); CC BY-SA 4.0. chaintag's pretrained/NOTICE.txt has each credit"
)
_WORDS_AT_A_TIME, _FORBIDDEN = 200_000, 100


def teach(pool: Pool, folder: Path, setting: Setting) -> tuple[Array, WordEncoder]:
    """Gives each word's entity tag, from a teacher that learnt every corpus, and the encoder."""
    teacher = Teacher(TEACHER)
    rows = choose_rows(pool, teacher.pieces())
    work = fine_tune(
        teacher, _weighted(pool, TEACHERS_WEIGHT), SCHEDULE, Checkpoint(folder), setting
    )
    with read_targets(teacher, pool, work, setting) as targets:
        tags = np.concatenate([_entities(pool, *x) for x in _scores(pool, targets, setting.device)])
        student = train_student(
            _weighted(pool, STUDENTS_WEIGHT), rows, targets, SIZE, work, setting
        )
    learnt = sketch(chain.from_iterable(map(pool.spelt, pool.corpora)))
    return tags, student.compiled(rows.keys, CREDIT, learnt)


def treebank_tags(pool: Pool, first: int, folder: Path, setting: Setting) -> Array:
    """[layers, words], from that sentence on. A teacher of the treebank alone errs less."""
    own, offsets, heads = pool.corpora[0], pool.offsets, slice(1, len(LAYERS))
    end, start = offsets[len(own)], offsets[first]
    gold = np.ascontiguousarray(pool.gold[:end, heads])
    treebank = Pool(
        pool.vocabulary, pool.words[:end], offsets[: len(own) + 1], [own], pool.heads[heads], gold
    )
    text = Pool(
        pool.vocabulary, pool.words[start:], offsets[first:] - start, [], treebank.heads, gold[:0]
    )
    teacher = Teacher(TEACHER)
    work = fine_tune(teacher, treebank, TREEBANK_SCHEDULE, Checkpoint(folder), setting)
    with read_targets(teacher, text, work, setting) as targets:
        parts = _scores(text, targets, setting.device)
        best = [torch.stack([x.argmax(0) for x in scores]).byte().cpu() for _, scores in parts]
    return torch.cat(best, 1).numpy()


def _weighted(pool: Pool, weight: float) -> Pool:
    return replace(pool, heads=[replace(pool.heads[0], weight=weight), *pool.heads[1:]])


def _scores(
    pool: Pool, targets: Targets, device: torch.device
) -> Iterator[tuple[Integers, Sequence[Tensor]]]:
    """The offsets of some sentences, and [tags, their words] for each head."""
    for run in split_evenly(pool.offsets, max(len(pool.words) // _WORDS_AT_A_TIME, 1)):
        offsets = pool.offsets[run.start : run.stop + 1]
        vectors = torch.from_numpy(targets.at(np.arange(offsets[0], offsets[-1]))).to(device)
        scores = targets.scores(vectors[:, :BOTTLENECK].float())
        yield offsets, scores.split([x.n_tags for x in pool.heads])


def _entities(pool: Pool, offsets: Integers, scores: Sequence[Tensor]) -> Array:
    """They are well formed and, as far as they can be, among those that a label allows."""
    emissions = scores[0].log_softmax(0).T.contiguous().numpy(force=True)
    words, allowed = pool.labelled(np.arange(offsets[0], offsets[-1]))[0]
    emissions[words] -= _FORBIDDEN * ~allowed.T
    moves = Moves.from_square(Layer("ner", TAGS, "IOB2").legal.scores())
    return Chain.from_moves(emissions, moves, offsets - offsets[0]).viterbi()[0].astype(np.uint8)
