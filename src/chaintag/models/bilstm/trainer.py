"""Trains the network and its CRF layer with Adam, and stops early on held-out data."""

import copy
import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from chaintag.arrays import Integers, offsets_from
from chaintag.chain import Chain, Moves
from chaintag.chain.calibration import fit_sharpness
from chaintag.evaluation import score_tags
from chaintag.features.sampling import hold_back, training_spans
from chaintag.models.bilstm.inputs import PADDING, UNKNOWN, Alphabet, by_length, inputs_for
from chaintag.models.bilstm.network import Network
from chaintag.models.training_set import TrainingSet
from chaintag.progress import Progress
from chaintag.torch import CRF

_FEWEST_BATCHES = 20  # an epoch, so that a small corpus still gets enough updates
_PATIENCE_STEPS = 1500
_PATIENCE_EPOCHS = 4
_CATCH_UP_EPOCHS = 2
_WORD_DROPOUT = 2.0  # a form seen n times is hidden with probability 2 / (2 + n), or 5%
_WEIGHT_DECAY = 0.1
_AVERAGED_STEPS = 500


class Settings(NamedTuple):
    epochs: int
    learning_rate: float
    batch_words: int
    device: torch.device


class Trainer:
    """The weights that count are a running average of those that Adam visits."""

    def __init__(
        self,
        network: Network,
        alphabet: Alphabet,
        corpus: TrainingSet,
        settings: Settings,
        seed: int,
    ) -> None:
        self._corpus, self._alphabet, self._settings = corpus, alphabet, settings
        self._spellings = alphabet.spell(corpus.vocabulary)
        self._random = np.random.default_rng(seed)
        names = corpus.tagset if corpus.scheme else None
        self._crf = CRF(len(corpus.tagset), True, tagset=names, scheme=corpus.scheme)
        self._network = network
        self._live = nn.ModuleList([network, self._crf]).to(settings.device)
        self._average = copy.deepcopy(self._live).eval().requires_grad_(False)
        self._optimiser = torch.optim.AdamW(
            self._live.parameters(),
            settings.learning_rate,
            betas=(0.9, 0.98),
            weight_decay=_WEIGHT_DECAY,
            fused=True,
        )
        rows = np.column_stack([self._spellings.forms, self._spellings.parts])[corpus.words]
        counts = np.bincount(rows.ravel())
        hidden = np.maximum(_WORD_DROPOUT / (_WORD_DROPOUT + counts), 0.05)
        hidden[PADDING] = 0
        self._hide = torch.from_numpy(hidden).to(settings.device, torch.float32)
        self._steps = 0

    def run(self, dev: TrainingSet | None, progress: Progress) -> tuple[Network, Moves]:
        spans = training_spans(self._corpus.tags, self._corpus.offsets, self._corpus.legal)
        held_back, rest = hold_back(spans) if dev is None else (spans[:0], spans)
        if len(held_back):
            dev = _part(self._corpus, held_back)
        best_score, best_epoch, best_step, best = -1.0, 0, 0, None
        for epoch in range(1, self._settings.epochs + 1):
            self._epoch(rest, f"Epoch {epoch} of at most {self._settings.epochs}", progress)
            if dev is None:
                continue
            score = self._score(dev)
            # Within half a standard error of the best, the later weights are the safer bet.
            if score >= best_score - math.sqrt(score * (1 - score) / len(dev.words)) / 2:
                best = [x.clone() for x in self._average.parameters()]
            if score > best_score:
                best_score, best_epoch, best_step = score, epoch, self._steps
            waited = self._steps - best_step >= _PATIENCE_STEPS
            if waited and epoch - best_epoch >= _PATIENCE_EPOCHS:
                break
        sharpness = 1.0
        if dev is not None and best is not None:
            with torch.no_grad():
                for modules in (self._average, self._live):
                    for parameter, value in zip(modules.parameters(), best, strict=True):
                        parameter.copy_(value)
            sharpness = fit_sharpness(self._chain(dev), dev.tags)
        for _ in range(_CATCH_UP_EPOCHS if len(held_back) else 0):
            self._epoch(np.concatenate([spans, held_back]), "Last epochs", progress)
        network, crf = self._average.cpu()
        assert isinstance(network, Network)
        for parameter in (*network.output.parameters(), *crf.parameters()):
            parameter.mul_(sharpness)
        return network, self._moves()

    def _epoch(self, spans: Integers, task: str, progress: Progress) -> None:
        n_words = int((spans[:, 1] - spans[:, 0]).sum())
        size = min(self._settings.batch_words, n_words // _FEWEST_BATCHES)
        batches = list(by_length(spans, size, self._random))
        for done, index in enumerate(self._random.permutation(len(batches)), 1):
            self._optimiser.zero_grad()
            (self._loss(batches[index]) / max(size, 1)).backward()
            nn.utils.clip_grad_norm_(self._live.parameters(), 1.0, foreach=True)
            self._optimiser.step()
            self._steps += 1
            share = max(1 / _AVERAGED_STEPS, 9 / (8 + self._steps))
            with torch.no_grad():
                for mean, now in zip(
                    self._average.parameters(), self._live.parameters(), strict=True
                ):
                    mean.lerp_(now, share)
            progress(task, done, len(batches))

    def _loss(self, spans: Integers) -> Tensor:
        corpus, device = self._corpus, self._settings.device
        inputs, places = inputs_for(spans, corpus.words, self._spellings, device)
        forms, parts = (
            rows.masked_fill(torch.rand(rows.shape, device=device) < self._hide[rows], UNKNOWN)
            for rows in (inputs.forms, inputs.parts)
        )
        emissions = self._network(inputs._replace(forms=forms, parts=parts))
        tags = corpus.tags[places]
        if (tags < 0).any():
            tags = (tags[..., None] == np.arange(len(corpus.tagset))) | (tags[..., None] < 0)
        return self._crf.loss(emissions, torch.from_numpy(tags), inputs.mask, "sum")

    def _moves(self) -> Moves:
        crf = self._average[1]
        assert isinstance(crf, CRF)
        return Moves(crf.num_tags, *(scores.numpy(force=True) for scores in crf.moves()))

    def _chain(self, data: TrainingSet) -> Chain:
        network = self._average[0]
        assert isinstance(network, Network)
        own = data.vocabulary is self._corpus.vocabulary
        spellings = self._spellings if own else self._alphabet.spell(data.vocabulary)
        emissions = network.emissions(data.words, data.offsets, spellings)
        return Chain._from_parts(emissions, self._moves(), data.offsets)

    def _score(self, dev: TrainingSet) -> float:
        names = np.array([*dev.tagset, None], object)
        gold, found = (
            np.split(names[tags], dev.offsets[1:-1])
            for tags in (dev.tags, self._chain(dev).viterbi()[0])
        )
        report = score_tags(gold, found)
        return (report.word_accuracy if report.f1 is None else report.f1) or 0.0


def _part(corpus: TrainingSet, spans: Integers) -> TrainingSet:
    places = np.concatenate([np.arange(first, end) for first, end in spans.tolist()])
    offsets = offsets_from(spans[:, 1] - spans[:, 0])
    return replace(corpus, words=corpus.words[places], tags=corpus.tags[places], offsets=offsets)
