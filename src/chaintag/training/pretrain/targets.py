"""The teacher reads the pool, and what it makes of each word is kept on disk."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from chaintag._support.arrays import Floats, Integers, offsets_from
from chaintag._support.files import replacing
from chaintag.data.pieces import words_in
from chaintag.models.neural.devices import has_bfloat16, precision
from chaintag.models.neural.network import by_length
from chaintag.training.pretrain.checkpoints import Checkpoint
from chaintag.training.pretrain.descent import Setting
from chaintag.training.pretrain.feeding import fed
from chaintag.training.pretrain.pool import Pool
from chaintag.training.pretrain.teacher import BOTTLENECK, Teacher

COMPONENTS = 192  # which sum up the hidden states

_WORDS_PER_SHARD, _WORDS_FOR_COMPONENTS = 100_000, 30_000
_PIECES_PER_PASS, _PIECES_PER_GPU_PASS = 2048, 16_384


class Targets:
    """The teacher's vector for each word of the pool, in files that are read as they are needed."""

    def __init__(self, paths: Sequence[Path], weights: Tensor, biases: Tensor) -> None:
        """The weights and biases are those of the teacher's heads."""
        self._shards: list[Floats] = [np.load(path, mmap_mode="r") for path in paths]
        self._firsts = offsets_from([len(x) for x in self._shards])
        self._weights, self._biases = weights, biases

    def __enter__(self) -> "Targets":
        return self

    def __exit__(self, *_: object) -> None:
        self._shards.clear()  # Windows cannot delete a file that is mapped

    def at(self, rows: Integers) -> Floats:
        """[rows, BOTTLENECK + COMPONENTS]"""
        found = np.empty((len(rows), BOTTLENECK + COMPONENTS), np.float16)
        owners = np.searchsorted(self._firsts, rows, side="right") - 1
        order = np.argsort(owners, kind="stable")
        for own in np.split(order, np.flatnonzero(np.diff(owners[order])) + 1):
            n = owners[own[0]]
            found[own] = np.asarray(self._shards[n]).take(rows[own] - self._firsts[n], 0)
        return found

    def scores(self, bottlenecks: Tensor) -> Tensor:
        """[tags, words]: those of all the teacher's heads."""
        return torch.addmm(self._biases[:, None], self._weights, bottlenecks.T).float()


def read_targets(teacher: Teacher, pool: Pool, work: Checkpoint, setting: Setting) -> Targets:
    if has_bfloat16(setting.device):  # which spares a cast of every weight in every pass
        teacher.transformer.to(torch.bfloat16)
    basis, work = _components(teacher, pool, work, setting.device)
    starts = np.searchsorted(pool.offsets, np.arange(0, pool.offsets[-1], _WORDS_PER_SHARD))
    bounds = list(pairwise(np.unique(np.append(starts, len(pool.offsets) - 1)).tolist()))

    def shard(n: int) -> tuple[Path, list[Any]]:
        spelt = pool.spelt(np.arange(*bounds[n]))
        path = work.then("targets", spelt).path(".npy")
        return path, [] if path.is_file() else _passes(teacher, spelt, setting.device)

    paths, n_done = [], 0
    shards = fed(shard, range(len(bounds)), setting.device)
    for (first, _), (path, passes) in zip(bounds, shards, strict=True):
        paths.append(path)
        n_done, parts = int(pool.offsets[first]), []
        for rows, inputs in passes:
            bottleneck, states = _read(teacher, inputs, setting.device)
            with precision(setting.device):
                parts.append(torch.cat([bottleneck, states @ basis[:-1] + basis[-1]], 1).half())
            n_done += len(rows)
            setting.progress("The teacher reads words", n_done, len(pool.words))
        if passes:
            order = torch.cat([rows for rows, _ in passes]).argsort()
            with replacing(path) as file:
                np.save(file, torch.cat(parts)[order].numpy(force=True))
    return Targets(paths, *(x.detach() for x in teacher.top[1].parameters()))


def _components(
    teacher: Teacher, pool: Pool, work: Checkpoint, device: torch.device
) -> tuple[Tensor, Checkpoint]:
    """[width + 1, COMPONENTS]: an affine map to the standardised states' principal axes."""
    # From the tagged sentences, if they are enough, so that more text changes nothing.
    n_words = max(len(pool.gold), _WORDS_FOR_COMPONENTS)
    order = np.random.default_rng(0).permutation(np.searchsorted(pool.offsets[:-1], n_words))
    sample = pool.spelt(order[: _WORDS_FOR_COMPONENTS * len(order) // n_words + 1])
    work = work.then("components", sample)
    if not (path := work.path(".npy")).is_file():
        passes = _passes(teacher, sample, device)
        each = fed(lambda n: passes[n][1], range(len(passes)), device)
        states = torch.cat([_read(teacher, inputs, device)[1].cpu() for inputs in each]).double()
        mean, spread = states.mean(0), states.std(0, correction=0).clamp(1e-6)
        standard = (states - mean) / spread
        axes = torch.linalg.eigh(standard.T @ standard)[1].flip(1)[:, :COMPONENTS]
        axes = functional.pad(axes, (0, COMPONENTS - axes.shape[1])) / spread[:, None]
        with replacing(path) as file:
            np.save(file, torch.cat([axes, -mean[None] @ axes]).float().numpy())
    return torch.from_numpy(np.load(path)).to(device), work


def _passes(teacher: Teacher, sentences: list[list[str]], device: torch.device) -> list[Any]:
    """Sentences of like sizes go together: the positions of their words, and the inputs."""
    offsets = offsets_from([len(x) for x in sentences])
    runs = np.column_stack([offsets[:-1], offsets[1:]])
    size = _PIECES_PER_GPU_PASS if device.type == "cuda" else _PIECES_PER_PASS
    return [
        (words_in(runs[group]), teacher.transformer.whole([sentences[n] for n in group]))
        for group in by_length(teacher.sizes(sentences), size)
    ]


def _read(teacher: Teacher, inputs: list[Tensor], device: torch.device) -> list[Tensor]:
    with torch.no_grad(), precision(device, has_bfloat16(device)):
        return [x.float() for x in teacher(inputs)]
