"""The PyTorch layer beside pytorch-crf: one thread, a batch of 32 sentences of 24 words.

They take turns call by call, as in training each call follows other work.
"""

from collections.abc import Iterator
from functools import partial

import torch
import torchcrf
from measure import best_times, print_table, versus

from chaintag.torch import CRF

BATCH, LENGTH = 32, 24


def learn(layer: torch.nn.Module, emissions: torch.Tensor, *targets: torch.Tensor) -> None:
    emissions.grad = None
    layer.zero_grad()
    (-layer(emissions, *targets)).backward()


def decode(layer: CRF, emissions: torch.Tensor, _: torch.Tensor, mask: torch.Tensor) -> None:
    with torch.no_grad():
        layer.decode(emissions, mask)


def compare(n_tags: int) -> Iterator[list[object]]:
    layers = [kind(n_tags, batch_first=True) for kind in (CRF, torchcrf.CRF)]
    emissions = torch.randn(BATCH, LENGTH, n_tags, requires_grad=True)
    tags, mask = torch.randint(n_tags, (BATCH, LENGTH)), torch.ones(BATCH, LENGTH, dtype=torch.bool)
    for name, work in (("Loss with backward", learn), ("`decode`", decode)):
        times = best_times(*(partial(work, x, emissions, tags, mask) for x in layers), rounds=300)
        yield [name, n_tags, *versus(BATCH * LENGTH, *times)]


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.manual_seed(0)
    rows = (row for n_tags in (17, 49) for row in compare(n_tags))
    print_table(["Work", "Tags", "Ours", "pytorch-crf", "Ratio"], rows)
