"""Trains any encoder, with a CRF for each layer, by AdamW, and stops early on held-out data."""

import copy
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from chaintag._support.arrays import Integers, offsets_from
from chaintag._support.progress import Progress
from chaintag.chain import Chain, Moves
from chaintag.chain.calibration import fit_temperature
from chaintag.data.pieces import hold_back, training_pieces, words_in
from chaintag.models.base import Run
from chaintag.models.neural.devices import has_batched_updates, has_bfloat16, precision, seeded
from chaintag.models.neural.encoder import Encoder
from chaintag.models.neural.loss import CrfLoss
from chaintag.models.neural.network import Network, by_length
from chaintag.models.state import LayerState
from chaintag.models.training_set import Labels, TrainingSet

_FEWEST_BATCHES = 20  # an epoch, so that a small corpus still gets enough updates
_PIECE_WORDS = (32, 256)  # long sequences are cut to a batch's size, within this range
_PATIENCE_STEPS = 1500
_PATIENCE_EPOCHS = 4
_CATCH_UP_EPOCHS = 2
_WEIGHT_DECAY = 0.1
_AVERAGED_STEPS = 500
# Beside a pretrained encoder, what starts from nothing needs longer steps.
_OUTPUT_RATE, _MOVE_RATE = 1e-3, 1e-2
_WARM_UP_STEPS = 40


class Settings(NamedTuple):
    epochs: int
    learning_rate: float
    batch_words: int
    device: torch.device
    is_pretrained: bool = False  # the encoder


def train_network(
    new_encoder: Callable[[], Encoder],
    corpus: TrainingSet,
    dev: TrainingSet | None,
    settings: Settings,
    run: Run,
) -> tuple[Network, list[LayerState]]:
    """The network ends on the CPU."""
    with seeded(settings.device, run.seed), torch.enable_grad():
        return _Trainer(new_encoder(), corpus, settings, run.seed).run(dev, run)


class _Pieces(NamedTuple):
    """Some pieces of a corpus."""

    read: Any
    labels: list[Labels]
    pieces: Integers

    def offsets(self) -> Integers:
        return offsets_from(self.pieces[:, 1] - self.pieces[:, 0])

    def tags(self) -> list[Integers]:
        words = words_in(self.pieces)
        return [labels.tags[words] for labels in self.labels]


class _Learner(nn.Module):
    def __init__(self, encoder: Encoder, labels: list[Labels]) -> None:
        super().__init__()
        self.network = Network(encoder, [len(x.layer.tags) for x in labels])
        self.losses = [CrfLoss(x.layer) for x in labels]
        self.registered = nn.ModuleList(self.losses)

    def forward(self, part: _Pieces) -> Any:
        scores, offsets = self.network(part.read, part.pieces), part.offsets()
        layers = zip(self.losses, scores, part.tags(), strict=True)
        return sum(loss(emissions, tags, offsets) for loss, emissions, tags in layers)

    def chains(self, part: _Pieces) -> list[Chain]:
        layers = zip(self.losses, self.network.emissions(part.read, part.pieces), strict=True)
        return [
            Chain.from_moves(emissions, Moves.from_square(loss.square()), part.offsets())
            for loss, emissions in layers
        ]


class _Trainer:
    """The weights that count are a running average of those that AdamW visits."""

    def __init__(
        self, encoder: Encoder, corpus: TrainingSet, settings: Settings, seed: int
    ) -> None:
        self._corpus, self._settings = corpus, settings
        self._random = np.random.default_rng(seed)
        self._live = _Learner(encoder, corpus.labels).train()
        for parameter in self._live.parameters():  # whatever the default is; MPS has no float64
            parameter.data = parameter.data.float()
        self._live.to(settings.device)
        self._is_batched = has_batched_updates(settings.device)
        self._average = copy.deepcopy(self._live).eval().requires_grad_(False)
        network, is_pretrained = self._live.network, settings.is_pretrained
        rates = {
            network.encoder: 0,
            network.outputs: _OUTPUT_RATE,
            self._live.registered: _MOVE_RATE,
        }
        groups = [
            {
                "params": [x for x in module.parameters() if x.requires_grad],
                "lr": max(settings.learning_rate, rate * is_pretrained),
            }
            for module, rate in rates.items()
        ]
        self._optimiser = torch.optim.AdamW(
            groups, betas=(0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=self._is_batched
        )
        self._warm_up = torch.optim.lr_scheduler.LambdaLR(
            self._optimiser, lambda n: min((n + 1) / _WARM_UP_STEPS, 1) if is_pretrained else 1
        )
        self._in_bfloat16, self._steps = is_pretrained and has_bfloat16(settings.device), 0

    def run(self, dev: TrainingSet | None, run: Run) -> tuple[Network, list[LayerState]]:
        corpus, progress = self._corpus, run.progress
        whole = self._pieces_of(corpus, self._batch_words(len(corpus.words)))
        sentences = np.searchsorted(corpus.offsets, whole.pieces[:, 0], side="right") - 1
        is_pseudo_labelled, written = corpus.is_pseudo_labelled[sentences], corpus.as_written
        held_back, rest = hold_back(
            whole.pieces[~is_pseudo_labelled], corpus.offsets, corpus.originals
        )
        rest = np.concatenate([whole.pieces[is_pseudo_labelled], rest])
        if dev is not None:
            held_back, rest = held_back[:0], whole.pieces
        check = whole._replace(pieces=held_back) if dev is None else self._pieces_of(dev)
        self._until_no_gain(whole._replace(pieces=rest), check, progress)
        temperatures = run.temperatures or [1.0] * len(corpus.labels)
        if len(check.pieces) and not run.temperatures:
            pairs = zip(self._average.chains(check), check.tags(), strict=True)
            temperatures = [fit_temperature([pair]) for pair in pairs]
        if len(held_back):
            self._catch_up(whole, held_back, progress)
        layers = zip(written.labels, self._average.cpu().losses, temperatures, strict=True)
        return self._average.network, [
            LayerState(
                x.layer, loss.square(), temperature, x.counts(written.words, written.offsets)
            )
            for x, loss, temperature in layers
        ]

    def _catch_up(self, whole: _Pieces, held_back: Integers, progress: Progress) -> None:
        """A pretrained encoder learns them at one sight, and its epochs are dear."""
        others, epochs = whole.pieces, _CATCH_UP_EPOCHS
        if self._settings.is_pretrained:
            others, epochs = self._random.permutation(others)[: len(held_back)], 1
        for _ in range(epochs):
            pieces = np.concatenate([others, held_back])
            self._epoch(whole._replace(pieces=pieces), "Last epochs", progress)

    def _batch_words(self, n_words: int) -> int:
        return min(self._settings.batch_words, n_words // _FEWEST_BATCHES)

    def _pieces_of(self, corpus: TrainingSet, piece_words: int = _PIECE_WORDS[1]) -> _Pieces:
        layers = [(x.tags, x.layer.legal) for x in corpus.labels]
        pieces = training_pieces(corpus.offsets, layers, int(np.clip(piece_words, *_PIECE_WORDS)))
        return _Pieces(self._live.network.encoder.read(corpus.batch), corpus.labels, pieces)

    def _until_no_gain(self, part: _Pieces, check: _Pieces, progress: Progress) -> None:
        """Leaves the weights that did best on `check`, unless that is empty."""
        best_score, best_epoch, best_step, best = -1.0, 0, 0, None
        for epoch in range(1, self._settings.epochs + 1):
            self._epoch(part, f"Epoch {epoch} of at most {self._settings.epochs}", progress)
            if not len(check.pieces):
                continue
            layers = zip(self._average.chains(check), check.tags(), check.labels, strict=True)
            score = float(np.mean([_quality(*layer) for layer in layers]))
            # Within half a standard error of the best, the later weights are the safer bet.
            if score >= best_score - math.sqrt(score * (1 - score) / check.offsets()[-1]) / 2:
                best = [x.clone() for x in self._average.parameters()]
            if score > best_score:
                best_score, best_epoch, best_step = score, epoch, self._steps
            waited = self._steps - best_step >= _PATIENCE_STEPS
            if waited and epoch - best_epoch >= _PATIENCE_EPOCHS:
                break
        with torch.no_grad():
            for learner in (self._average, self._live) if best else ():
                for parameter, value in zip(learner.parameters(), best or (), strict=True):
                    parameter.copy_(value)

    def _epoch(self, part: _Pieces, task: str, progress: Progress) -> None:
        lengths = np.diff(part.offsets())
        size = self._batch_words(int(lengths.sum()))
        groups = list(by_length(lengths, size, self._random))
        for done, index in enumerate(self._random.permutation(len(groups)), 1):
            self._optimiser.zero_grad()
            with precision(self._settings.device, self._in_bfloat16):
                loss = self._live(part._replace(pieces=part.pieces[groups[index]]))
            (loss / max(size, 1)).backward()
            nn.utils.clip_grad_norm_(self._live.parameters(), 1.0, foreach=self._is_batched)
            self._optimiser.step()
            self._warm_up.step()
            self._steps += 1
            share = max(1 / _AVERAGED_STEPS, 9 / (8 + self._steps))
            with torch.no_grad():
                for mean, now in zip(
                    self._average.parameters(), self._live.parameters(), strict=True
                ):
                    mean.lerp_(now, share)
            progress(task, done, len(groups))


def _quality(chain: Chain, gold: Integers, labels: Labels) -> float:
    """F1 for spans, and accuracy for other tags."""
    best = np.where(gold >= 0, chain.viterbi()[0], -1)
    if labels.layer.scheme is None:
        return float((best == gold)[gold >= 0].sum() / max((gold >= 0).sum(), 1))
    wanted, found = (labels.layer.spans.find(x, chain.offsets) for x in (gold, best))
    right = found.among(wanted, len(gold)).sum()
    return float(2 * right / max(len(wanted.first) + len(found.first), 1))
