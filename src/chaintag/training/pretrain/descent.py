"""Gradient descent that can be stopped, and that resumes to the same result."""

import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from chaintag._support.arrays import Integers
from chaintag._support.files import replacing
from chaintag._support.progress import Progress
from chaintag.models.neural.devices import has_batched_updates, has_bfloat16, precision, seeded
from chaintag.models.neural.network import by_length
from chaintag.training.pretrain.feeding import fed

_SECONDS_BETWEEN_SAVES = 120
_WARM_UP = 0.04  # as a share of the steps
_WEIGHT_DECAY = 0.05


class Objective(NamedTuple):
    arrays: Callable[[Integers, np.random.Generator], Any]  # of some sentences, with its own noise
    loss: Callable[..., Tensor]  # of those, as tensors


class Setting(NamedTuple):
    device: torch.device
    seed: int
    progress: Progress


def batches_of(
    sentences: Integers, lengths: Integers, n_words: int, random: np.random.Generator
) -> list[Integers]:
    """In random order, each of sentences with similar lengths."""
    sentences = random.permutation(sentences)
    groups = list(by_length(lengths[sentences], n_words, random))
    return [sentences[groups[n]] for n in random.permutation(len(groups))]


def descend(
    task: str,
    rates: Mapping[nn.Module, float],
    objective: Objective,
    batches: Sequence[Integers],
    path: Path,
    setting: Setting,
) -> None:
    """AdamW, at a rate for each module that rises and then falls in a straight line to zero."""
    groups = [[x for x in module.parameters() if x.requires_grad] for module in rates]
    learnt, is_batched = [x for own in groups for x in own], has_batched_updates(setting.device)
    optimiser = torch.optim.AdamW(
        [{"params": own} for own in groups],
        betas=(0.9, 0.98),
        weight_decay=_WEIGHT_DECAY,
        fused=is_batched,
    )
    first, saved_at = _resume(path, learnt, optimiser), time.monotonic()
    steps = range(first, len(batches))

    def arrays(step: int) -> Any:
        random = np.random.default_rng([setting.seed, step])
        return int(random.integers(2**62)), objective.arrays(batches[step], random)

    for step, (seed, tensors) in zip(steps, fed(arrays, steps, setting.device), strict=True):
        share = min((step + 1) / (_WARM_UP * len(batches)), 1 - step / len(batches))
        for group, rate in zip(optimiser.param_groups, rates.values(), strict=True):
            group["lr"] = share * rate
        optimiser.zero_grad()
        with seeded(setting.device, seed), torch.enable_grad():
            with precision(setting.device, has_bfloat16(setting.device)):
                value = objective.loss(*tensors)
            value.backward()
        if not nn.utils.clip_grad_norm_(learnt, 1.0, foreach=is_batched).isfinite():
            raise ValueError(f"{task}: the gradient is no longer finite, at step {step + 1}")
        optimiser.step()
        is_last = step + 1 == len(batches)
        if is_last or time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES:
            state = None if is_last else optimiser.state_dict()
            with replacing(path) as file:
                torch.save((step + 1, [x.data for x in learnt], state), file)
            saved_at = time.monotonic()
        setting.progress(task, step + 1, len(batches))


def _resume(path: Path, learnt: Sequence[Tensor], optimiser: torch.optim.Optimizer) -> int:
    """The number of steps that are done."""
    if not path.is_file():
        return 0
    done, values, state = torch.load(path, map_location="cpu", weights_only=True)
    for parameter, value in zip(learnt, values, strict=True):
        parameter.data.copy_(value)
    if state is not None:
        optimiser.load_state_dict(state)
    return int(done)
