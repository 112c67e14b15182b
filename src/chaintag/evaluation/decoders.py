"""Scores a tagger's decoders on a tagged corpus, with the log probability of their taggings."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import repeat

import numpy as np

from chaintag._support.arrays import Booleans, Floats, Integers, offsets_from
from chaintag.chain import Chain, as_labels
from chaintag.chain.partial import UNLABELLED
from chaintag.data import Layer, Sentence
from chaintag.data.layer import EMPTY_CELL
from chaintag.data.matching import gold_columns
from chaintag.data.schemes import AUTO, NONE
from chaintag.data.source import NO_VALUE, Values
from chaintag.evaluation.gold import in_terms_of
from chaintag.evaluation.gold_types import GoldTypes
from chaintag.evaluation.report import Report, share
from chaintag.evaluation.span_counts import SpanCounts, gold_spans, on_labelled_words
from chaintag.evaluation.tally import Tally
from chaintag.inference import Decoding, DecodingOptions, decode_stream
from chaintag.models import Model

_FOREIGN = -2
_MOST_TAGS_TO_SUM = 2048  # beyond this, log Z takes milliseconds a word
_NO_VALUES = {None, NO_VALUE, EMPTY_CELL}


def score_decoders(
    models: Sequence[Model],
    sentences: Iterable[Sentence],
    decoders: Sequence[str],
    strict: bool,
    options: DecodingOptions,
    types: GoldTypes,
) -> dict[str, Report]:
    """For each decoder, the first layer's report, which holds those of all the layers."""
    names, lexicon = [model.layer.name for model in models], models[0].lexicon
    spans = next((x for x in models if x.layer.scheme), None)
    scores = [
        _LayerScores(x, decoders, strict, types if x is spans else GoldTypes()) for x in models
    ]
    for items, decodings in decode_stream(models, sentences, options):
        known = lexicon.knows(decodings[0].batch.types)
        columns = [gold_columns(names, x) if x.words else [None] * len(names) for x in items]
        for n, (own, decoding) in enumerate(zip(scores, decodings, strict=True)):
            cells = (
                x.cells(found[n]) if x.words else []
                for x, found in zip(items, columns, strict=True)
            )
            own.add(items, list(cells), decoding, known)
    reports = {x: {own.layer.name: own.report(x) for own in scores} for x in decoders}
    return {x: replace(layers[names[0]], layers=layers) for x, layers in reports.items()}


def log_probabilities(chain: Chain, log_z: Floats, tags: Values, layer: Layer) -> Floats:
    """log p(tags | words) of each sentence, summed over the tags of unlabelled words."""
    columns: dict[str | None, int] = {tag: n for n, tag in enumerate(layer.tags)}
    columns[None] = UNLABELLED
    numbers = np.fromiter(map(columns.get, tags, repeat(_FOREIGN)), np.int64, len(tags))
    scores, offsets, lengths = chain.path_score(numbers.clip(0)), chain.offsets, chain.lengths
    has_foreign, is_partial = (
        np.diff(np.append(0, np.cumsum(numbers == mark))[offsets]) > 0
        for mark in (_FOREIGN, UNLABELLED)
    )
    is_partial &= ~has_foreign
    if is_partial.any():  # only these need a sum over paths, which is slow with many tags
        words = np.repeat(is_partial, lengths)
        own = Chain.from_moves(
            chain.emissions[words], chain.moves, offsets_from(lengths[is_partial])
        )
        scores[is_partial] = own.constrain(
            as_labels(numbers[words], len(layer.tags))
        ).log_partition()
    return np.where(has_foreign, -np.inf, np.minimum(scores - log_z, 0))


class _LayerScores:
    def __init__(
        self, model: Model, decoders: Sequence[str], strict: bool, types: GoldTypes
    ) -> None:
        self.layer = layer = model.layer
        self._types = types
        self._spans = {decoder: SpanCounts() for decoder in decoders if model.nesting}
        scheme = {None: NONE, "IO": "IO"}.get(layer.scheme, AUTO)
        self._tallies = {decoder: Tally(strict=strict, scheme=scheme) for decoder in decoders}
        is_whole = types.names is None and not model.state.hidden_types  # as the chain is
        self._has_log_probs = is_whole and len(layer.tags) <= _MOST_TAGS_TO_SUM
        self._log_probs = dict.fromkeys(decoders, 0.0)
        self._gold_log_prob, self._impossible, self._has_values = 0.0, 0, False

    def add(
        self, items: Sequence[Sentence], cells: list[Values], decoding: Decoding, known: Booleans
    ) -> None:
        self._has_values = self._has_values or any(set(x) - _NO_VALUES for x in cells)
        cells = self._types.in_cells(cells, self.layer)
        cells = in_terms_of(self.layer, list(map(self.layer.tags_for, decoding.batch.words, cells)))
        gold = counted = list(map(self.layer.tags_of, cells))
        if self.layer.scheme and not self.layer.blank and gold != cells:
            # This corpus may leave blank what lies outside, though the model's own did not.
            counted = [[EMPTY_CELL if cell == NO_VALUE else cell for cell in x] for x in cells]
        paths = {decoder: decoding.tags(decoder) for decoder in self._tallies}
        for decoder, tally in self._tallies.items():
            tally.add(counted, decoding.batch.named(paths[decoder], self.layer.tags), known)
        for decoder, counts in self._spans.items():
            for item, tags, found in zip(items, counted, decoding.entities(decoder), strict=True):
                own = [(x.start, x.end, x.label) for x in on_labelled_words(found, tags)]
                counts.add(gold_spans(item, tags, self.layer, self._types), own)
        if self._has_log_probs:
            self._add_log_probs(gold, decoding.chain, paths)

    def _add_log_probs(self, gold: list[Values], chain: Chain, paths: dict[str, Integers]) -> None:
        flat = [tag for tags in gold for tag in tags]
        scored = np.array([tags.count(None) < len(tags) for tags in gold])
        log_z = chain.log_partition()
        gold_log_probs = log_probabilities(chain, log_z, flat, self.layer)[scored]
        possible = np.isfinite(gold_log_probs)
        self._gold_log_prob += float(gold_log_probs[possible].sum())
        self._impossible += int(np.count_nonzero(~possible))
        for decoder, tags in paths.items():
            self._log_probs[decoder] += float((chain.path_score(tags) - log_z)[scored].sum())

    def report(self, decoder: str) -> Report:
        if not self._has_values:
            raise ValueError(
                f"the corpus has no tagged words to compare {self.layer.name} with; if it should, "
                "check its format and column (`format=`, `column=`), or else choose `layers=`"
            )
        report = self._tallies[decoder].report()
        if self._spans:
            report = replace(report, **self._spans[decoder].scores())
        counts = {tag: row.gold for tag, row in report.per_tag.items() if row.gold}
        if self._types.names is None:
            self.layer.check_fits(counts, "corpus")
        if not self._has_log_probs:
            return report
        return replace(
            report,
            mean_log_prob=share(self._log_probs[decoder], report.n_sentences),
            gold_log_prob=share(self._gold_log_prob, report.n_sentences - self._impossible),
            n_impossible_gold=self._impossible,
        )
