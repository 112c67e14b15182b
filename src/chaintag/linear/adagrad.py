"""The trainer of the built-in models: AdaGrad, with feature dropout and a margin."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from chaintag._support.arrays import Array, Floats, Integers, offsets_from
from chaintag._support.progress import Progress, silent
from chaintag.chain import Chain, Moves
from chaintag.chain.calibration import affordable_words, fit_temperature
from chaintag.data.pieces import hold_back, short_pieces, words_in
from chaintag.linear._counts import seen_pairs, uses
from chaintag.linear.examples import Examples
from chaintag.linear.table import Table
from chaintag.linear.trainer import DenseWeights, Fit, Start, Trainer
from chaintag.linear.weights import Weights

if TYPE_CHECKING:
    from chaintag.linear.placed import PlacedFeatures

# In steps of the learning rate: the least weight kept, and the least for a feature's largest.
_SMALLEST_WEIGHT, _SMALLEST_FEATURE = 0.35, 0.9
_FEWEST_USES_OF_A_DENSE_ROW = 3
_NEGLIGIBLE_GRADIENT = 0.01
_USUAL_TEMPERATURE = 1.43  # what dev sets ask of models trained on too little to hold any back
_WEIGHTS_AT_A_TIME = 2**18
# All the words of a piece are scored before any weight moves, so a long one would overshoot.
_LONGEST_PIECE = 64
_DENSE_RATE, _DENSE_DROPOUT, _DENSE_FIRST_SQUARES = 1.5, 0.03, 1.0  # the rate is a share
_DENSE_BESIDE_A_BASE = 10.0
_PADDING = 16  # the tags of a row of dense weights are a multiple of this


@dataclass(frozen=True)
class AdaGrad(Trainer):
    """With `calibrate`, some sentences stay out until the last epochs, to fit the temperature."""

    epochs: int
    rate: float
    dropout: float = 0.0
    margin: float = 0.0
    seed: int = 0
    calibrate: bool = False
    start: Start | None = None  # its keys are the numbers of features

    def fit_by_key(
        self, examples: Examples, names: Array, start: Start | None, progress: Progress = silent
    ) -> Fit:
        """`names` has each feature's key. Those of `start` that the examples lack stay the same."""
        if start is None:
            fit = self.fit(examples, progress)
            return fit._replace(table=fit.table.renamed(names))
        used, unused = start.among(names)
        fit = replace(self, start=used).fit_by_key(examples, names, None, progress)
        kept = unused.table._replace(values=unused.table.values.astype(np.float16))
        table = Table(*map(np.concatenate, zip(fit.table, kept, strict=True)))
        assert fit.accumulators is not None
        return fit._replace(
            table=table, accumulators=np.append(fit.accumulators, unused.accumulators)
        )

    def fit(self, examples: Examples, progress: Progress = silent) -> Fit:
        random = np.random.default_rng(self.seed)
        pieces = short_pieces(examples.offsets, examples.tags, _LONGEST_PIECE)
        weights, start_cells = _new_weights(examples, self.start)
        # Tagging starts sooner without these.
        from chaintag.linear._dense import DenseDescent
        from chaintag.linear._descent import Descent
        from chaintag.linear._dropout import Dropout
        from chaintag.linear._loss import SentenceLoss
        from chaintag.linear._shortlist import Shortlist
        from chaintag.linear.placed import PlacedFeatures

        features = PlacedFeatures(examples.features, weights)
        moves = examples.legal.scores()
        longest, seeds = int(np.diff(pieces).max()), random.integers(2**63, size=2).tolist()
        loss = SentenceLoss(Shortlist(examples.n_tags, longest, seeds[0]), longest, self.margin)
        dropout = Dropout(self.dropout, seeds[1])
        shares = examples.features.shares
        rates = None if shares is None else _by_cell(weights, self.rate * shares)
        dense, of_dense = None, None
        if examples.dense is not None:
            dense, values, squares = _new_dense_weights(examples, self.start)
            how = self.rate * _DENSE_RATE, _DENSE_FIRST_SQUARES, _DENSE_DROPOUT, seeds[1] + 1
            of_dense = DenseDescent(examples.dense, values, squares, examples.n_tags, longest, *how)
        settings = self.rate, _NEGLIGIBLE_GRADIENT, rates
        descent = Descent(features, examples.tags, moves, dropout, loss, *settings, of_dense)
        if self.start is not None:
            weights.values[start_cells] = self.start.table.values
            _hold_missing_weights(descent.squares, weights, self.start, examples.n_tags)
            descent.squares[start_cells] = self.start.accumulators
            moves += np.nan_to_num(self.start.moves, neginf=0)
            descent.squares_of_moves[:] = self.start.move_accumulators

        holds_back = self.calibrate and self.epochs > 1
        held_back, chosen = hold_back(
            pieces,
            examples.offsets,
            examples.originals,
            affordable_words(examples.n_tags) * holds_back,
        )
        temperature = _USUAL_TEMPERATURE if self.calibrate else 1.0
        for epoch in range(self.epochs):
            if epoch == self.epochs - max(self.epochs // 5, 1) and len(held_back):
                temperature = _temperature(features, dense, moves, held_back, examples)
                chosen = np.concatenate([pieces, held_back])  # twice an epoch, to catch up
            order = random.permutation(chosen)
            descent.run(order, examples.borders_of(order), examples.weights_of(order[:, 0]))
            progress("Training", epoch + 1, self.epochs)
        table, cells = _large_weights(features.weights, self.rate, rates)
        return Fit(
            table, Moves.from_square(moves), temperature, descent.squares[cells], dense=dense
        )


def _new_weights(examples: Examples, start: Start | None) -> tuple[Weights, Integers | None]:
    """A common feature has a weight for every tag, and a rare one for those it was seen with.

    Also returns the place of each value of `start`.
    """
    counts = uses(examples.features)
    is_common = counts >= max(_FEWEST_USES_OF_A_DENSE_ROW, examples.n_tags // 8)
    common = np.flatnonzero(is_common)
    # The commonest come first, so that they share the cache.
    order = np.argsort(-np.minimum(counts[common], 2**15 - 1).astype(np.int16), kind="stable")
    n_entries, tags, _ = seen_pairs(examples, counts * ~is_common)
    n_tags = examples.n_tags
    if start is None:
        return Weights(n_entries, tags, common[order], n_tags, np.float32), None
    earlier = start.table.entry_keys() * n_tags + start.table.tags
    pairs = np.union1d(np.repeat(np.arange(len(counts)), n_entries) * n_tags + tags, earlier)
    n_entries = np.bincount(pairs // n_tags, minlength=len(counts)).astype(n_entries.dtype)
    tags = (pairs % n_tags).astype(np.uint16)
    weights = Weights(n_entries, tags, common[order], n_tags, np.float32)
    return weights, weights.cells_of(n_entries, tags)[np.searchsorted(pairs, earlier)]


def _new_dense_weights(
    examples: Examples, start: Start | None
) -> tuple[DenseWeights, Floats, Floats]:
    """They are views of the two arrays after them, which are laid out for the descent."""
    assert examples.dense is not None
    width, n_tags = examples.dense.shape[1], examples.n_tags
    values = np.zeros((width, n_tags + -n_tags % _PADDING), np.float32)
    squares = np.zeros((n_tags, width), np.float32)
    dense = DenseWeights(values[:, :n_tags], squares.T)
    if start is not None and start.dense is not None:
        dense.values[:], dense.accumulators[:] = start.dense
    elif (
        start is not None
    ):  # they must not outrun the base's weights, which a few words barely move
        squares[:] = _DENSE_BESIDE_A_BASE * start.move_accumulators.sum() / len(examples.tags)
    return dense, values, squares


def _by_cell(weights: Weights, values: Floats) -> Floats:
    """From a value for each feature, to one for each of its weights."""
    placed = np.flatnonzero(weights.places)
    placed = placed[np.argsort(weights.places[placed])]
    sizes = np.diff(weights.places[placed], prepend=0, append=len(weights.values))
    return np.repeat(np.append(1, values[placed]).astype(np.float32), sizes)


def _hold_missing_weights(squares: Floats, weights: Weights, start: Start, n_tags: int) -> None:
    """One that `start` lacks was too small to keep. Its corpus still held it near zero."""
    keys = start.table.entry_keys().astype(np.int64)
    accumulators = np.bincount(keys, start.accumulators, len(weights.places))
    common = weights.dense_features
    squares[weights.places[common, None] + np.arange(n_tags)] = accumulators[common, None]


def _temperature(
    features: "PlacedFeatures",
    dense: DenseWeights | None,
    moves: Floats,
    pieces: Integers,
    examples: Examples,
) -> float:
    emissions = np.concatenate([features.scores(first, end) for first, end in pieces.tolist()])
    words = words_in(pieces)
    if dense is not None and examples.dense is not None:
        emissions += np.einsum("ti,ik->tk", examples.dense[words], dense.values)  # with no threads
    offsets = offsets_from(pieces[:, 1] - pieces[:, 0])
    chain = Chain.from_moves(emissions, Moves.from_square(moves), offsets)
    return fit_temperature([(chain, examples.tags[words])])


def _large_weights(weights: Weights, rate: float, rates: Floats | None) -> tuple[Table, Integers]:
    """Those that matter, in half precision, and their places among all."""
    values, tables, kept_cells = weights.values, [], []
    matters = np.zeros(len(weights.places), bool)
    for part in weights.parts(_WEIGHTS_AT_A_TIME):  # so that memory does not peak at the very end
        steps = np.abs(values[part]) / (rate if rates is None else rates[part])
        large = np.flatnonzero(steps > _SMALLEST_WEIGHT)
        cells = part.start + large
        features, tags = weights.owners_of(cells)
        matters[features[steps[large] > _SMALLEST_FEATURE]] = True
        kept = matters[features]
        halved = values[cells[kept]].astype(np.float16)
        tables.append(Table.from_entries(features[kept], tags[kept], halved))
        kept_cells.append(cells[kept].astype(np.int32))
    return Table(*map(np.concatenate, zip(*tables, strict=True))), np.concatenate(kept_cells)
