"""The teacher: a transformer, fine-tuned on all the corpora at once, that then reads the pool."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from chaintag._support.arrays import Floats, Integers, offsets_from
from chaintag._support.files import FilePath, replacing
from chaintag.models.neural.devices import has_bfloat16, precision, seeded
from chaintag.models.neural.network import by_length
from chaintag.models.neural.transformer.encoder import Transformer
from chaintag.training.pretrain.checkpoints import Checkpoint
from chaintag.training.pretrain.descent import Setting, batches_of, descend
from chaintag.training.pretrain.pool import Pool
from chaintag.training.pretrain.table import Pieces

# What is kept of a word: all heads read the bottleneck, and the rest sums up the hidden states.
BOTTLENECK, COMPONENTS = 128, 192

_MOST_WORDS, _ENOUGH_WORDS, _MOST_EPOCHS = 1_700_000, 450_000, 12  # of fine-tuning
_BATCH_PIECES, _FEWEST_BATCHES = 1024, 20
_RATE, _HEAD_RATE = 8e-5, 1e-3
_RECASED = 0.05  # the share of sentences in lower case, as some of the untagged ones will be
_WORDS_PER_SHARD, _WORDS_FOR_COMPONENTS, _PIECES_PER_PASS = 100_000, 30_000, 2048


class Teacher(nn.Module):
    def __init__(self, name: FilePath) -> None:
        super().__init__()
        self.transformer, self.top = Transformer.pretrained(name, "teacher"), nn.Sequential()
        self.transformer.freeze_lowest_third()
        self.eval()  # dropout would cost a third more time, and most text is seen once

    def forward(self, sentences: list[list[str]]) -> tuple[Tensor, Tensor]:
        """For each word, the bottleneck and the mean of the upper layers' states."""
        last, upper = self.transformer.states(sentences)
        return self.top[0](last), upper

    def pieces(self) -> Pieces:
        return Pieces(self.transformer.piecer.texts(), self.transformer.piece_vectors.cpu().clone())

    def sizes(self, sentences: list[list[str]]) -> Integers:
        """In pieces. Batches of like sizes have the least padding."""
        ends = self.transformer.piecer.pieces(sentences).offsets
        return np.diff(ends[offsets_from([len(x) for x in sentences])])


def fine_tune(teacher: Teacher, pool: Pool, work: Checkpoint, setting: Setting) -> Checkpoint:
    """Gives it a head for each of the pool's, and trains it."""
    with seeded(torch.device("cpu"), setting.seed):
        teacher.top.append(nn.Linear(teacher.transformer.width, BOTTLENECK))
        teacher.top.append(nn.Linear(BOTTLENECK, max(sum(pool.tag_counts), 1)))
    teacher.to(setting.device)
    tagged = pool.words[: len(pool.gold)]
    spellings = pool.vocabulary[: int(tagged.max(initial=-1)) + 1]
    weights = sum(float(x.detach().cpu().double().sum()) for x in teacher.transformer.parameters())
    sentences = pool.offsets[: pool.n_tagged + 1], *pool.corpora
    inputs = spellings, tagged, *sentences, pool.gold, setting.seed
    work = work.then("teacher", f"{weights:.6g}", *inputs)
    if not pool.corpora:
        return work

    def loss(sentences: Integers, random: np.random.Generator) -> Tensor:
        spelt = pool.spelt(sentences)
        spelt = [[*map(str.lower, x)] if random.random() < _RECASED else x for x in spelt]
        scores = teacher.top[1](teacher(spelt)[0]).float().split(pool.tag_counts, 1)
        gold = torch.from_numpy(pool.gold_at(pool.rows(sentences))).to(setting.device)
        losses = (
            functional.cross_entropy(own, tags, ignore_index=-1, reduction="sum")
            for own, tags in zip(scores, gold.T, strict=True)
        )
        return torch.stack(list(losses)).sum() / size

    random, n_tagged = np.random.default_rng(setting.seed), len(pool.gold)
    n_words = min(_MOST_WORDS, _MOST_EPOCHS * n_tagged, max(_ENOUGH_WORDS, n_tagged))
    size = min(_BATCH_PIECES, max(n_tagged // _FEWEST_BATCHES, 1))
    sizes = teacher.sizes(pool.spelt(np.arange(pool.n_tagged)))
    batches = batches_of(pool.tagged_sample(n_words, random), sizes, size, random)
    rates = {teacher.transformer: _RATE, teacher.top: _HEAD_RATE}
    descend("Fine-tuning the teacher", rates, loss, batches, work.path(".pt"), setting)
    return work


class Targets:
    """The teacher's vector for each word of the pool, in files that are read as they are needed."""

    def __init__(self, teacher: Teacher, pool: Pool, work: Checkpoint, setting: Setting) -> None:
        self._teacher, self._pool, self._setting = teacher, pool, setting
        if has_bfloat16(setting.device):  # which spares a cast of every weight in every pass
            teacher.transformer.to(torch.bfloat16)
        self._basis, work = self._components(work)
        starts = np.searchsorted(pool.offsets, np.arange(0, pool.offsets[-1], _WORDS_PER_SHARD))
        bounds = np.unique(np.append(starts, len(pool.offsets) - 1))
        self._firsts, self._shards = pool.offsets[bounds], list[Floats]()
        for first, end in pairwise(bounds.tolist()):
            self._shards.append(self._shard(np.arange(first, end), work))

    def __enter__(self) -> "Targets":
        return self

    def __exit__(self, *_: object) -> None:
        self._shards.clear()  # Windows cannot delete a file that is mapped

    def at(self, rows: Integers) -> Floats:
        """[rows, BOTTLENECK + COMPONENTS]"""
        found = np.empty((len(rows), BOTTLENECK + COMPONENTS), np.float16)
        owners = np.searchsorted(self._firsts, rows, side="right") - 1
        for n in np.unique(owners).tolist():
            is_own = owners == n
            found[is_own] = self._shards[n][rows[is_own] - self._firsts[n]]
        return found

    @torch.no_grad()
    def scores(self, bottlenecks: Tensor) -> Tensor:
        """[tags, words]: those of all the teacher's heads."""
        weights, biases = self._teacher.top[1].parameters()
        return torch.addmm(biases[:, None], weights, bottlenecks.T).float()

    def _components(self, work: Checkpoint) -> tuple[Tensor, Checkpoint]:
        """[width + 1, COMPONENTS]: an affine map to the standardised states' principal axes."""
        pool = self._pool
        # From the tagged sentences, if they are enough, so that more text changes nothing.
        n_words = max(len(pool.gold), _WORDS_FOR_COMPONENTS)
        order = np.random.default_rng(0).permutation(np.searchsorted(pool.offsets[:-1], n_words))
        sample = pool.spelt(order[: _WORDS_FOR_COMPONENTS * len(order) // n_words + 1])
        work = work.then("components", sample)
        if not (path := work.path(".npy")).is_file():
            states = self._read(sample)[1].double()
            mean, spread = states.mean(0), states.std(0, correction=0).clamp(1e-6)
            standard = (states - mean) / spread
            axes = torch.linalg.eigh(standard.T @ standard)[1].flip(1)[:, :COMPONENTS]
            axes = functional.pad(axes, (0, COMPONENTS - axes.shape[1])) / spread[:, None]
            with replacing(path) as file:
                np.save(file, torch.cat([axes, -mean[None] @ axes]).float().numpy())
        return torch.from_numpy(np.load(path)), work

    def _shard(self, sentences: Integers, work: Checkpoint) -> Floats:
        spelt = self._pool.spelt(sentences)
        if not (path := work.then("targets", spelt).path(".npy")).is_file():
            bottleneck, states = self._read(spelt, int(self._pool.offsets[sentences[0]]))
            with precision(torch.device("cpu")):
                components = states @ self._basis[:-1] + self._basis[-1]
            with replacing(path) as file:
                np.save(file, torch.cat([bottleneck, components], 1).half().numpy())
        shard: Floats = np.load(path, mmap_mode="r")
        return shard

    def _read(self, sentences: list[list[str]], done: int = 0) -> tuple[Tensor, Tensor]:
        """`done` words of the pool came before them."""
        device, offsets = self._setting.device, offsets_from([len(x) for x in sentences])
        widths = BOTTLENECK, self._teacher.transformer.width
        found = [torch.empty(int(offsets[-1]), n, dtype=torch.float32) for n in widths]
        for group in by_length(self._teacher.sizes(sentences), _PIECES_PER_PASS):
            rows = torch.cat([torch.arange(offsets[n], offsets[n + 1]) for n in group])
            with torch.no_grad(), precision(device, has_bfloat16(device)):
                parts = self._teacher([sentences[n] for n in group])
            for whole, part in zip(found, parts, strict=True):
                whole[rows] = part.float().cpu()
            done += len(rows)
            self._setting.progress("The teacher reads words", done, len(self._pool.words))
        return found[0], found[1]
