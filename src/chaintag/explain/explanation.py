"""The figures behind one sentence's tags."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from chaintag._support.arrays import Floats
from chaintag.chain import Chain
from chaintag.data import Batch
from chaintag.features.grammar import terms_of
from chaintag.inference import Decoding, DecodingOptions, Entity
from chaintag.inference.markup import without_markup
from chaintag.models.base import OF_ENCODER
from chaintag.tagger import Tagger

_N_BEST = 5
_SWEEP_COUNTS = tuple(2**power for power in range(1, 13))
_RUNS = 8
_SURE = 0.95
_REASONS, _LEAST_WEIGHT = 4, 0.05
_MENTIONS = "its other mentions"


class Choice(NamedTuple):
    word: str
    tag: str
    confidence: float
    runner_up: str | None = None
    runner_up_confidence: float | None = None
    reasons: Sequence[tuple[str, float]] = ()  # the strongest for the tag, then against it


@dataclass(frozen=True)
class Explanation:
    tagset: list[str]
    chain: Chain
    marginals: Floats
    choices: list[Choice]
    nbest: list[tuple[list[str], float]]  # with their probabilities, best first
    entities: list[Entity]
    path: list[int]  # the best, as columns of the marginals

    @property
    def gibbs_shows_something(self) -> bool:
        """Not if no word is in doubt, nor if constraints make each sweep an exact draw."""
        in_doubt = min(choice.confidence for choice in self.choices) < _SURE
        return in_doubt and len(self.choices) > 1 and not self.chain.moves.constrained

    def gibbs_errors(self) -> dict[int, float]:
        """By number of sweeps: the largest error in any marginal, as a mean over a few runs."""

        def error(sweeps: int, seed: int) -> float:
            estimate = self.chain.gibbs(sweeps=sweeps, samples=0, seed=seed).marginals
            return float(np.abs(estimate - self.marginals).max())

        return {n: sum(error(n, seed) for seed in range(_RUNS)) / _RUNS for n in _SWEEP_COUNTS}


def explain_text(tagger: Tagger, text: str) -> list[Explanation]:
    """For the first layer, with any hidden types. The text is one document, as in `annotate`."""
    model, sentences = tagger.models.models[0].hiding(()), tagger.models.sentences_in(text)
    batch, tagset = Batch.of(sentences, len(model.layer.tags), model.needs), tagger.tagset
    batch, _ = without_markup(batch, model.lexicon)
    decoding, reasons = Decoding(model, batch, DecodingOptions()), model.reasons(batch)
    emissions, tags = decoding.chain.emissions, decoding.tags("viterbi")
    if reasons and model.state.agreement:
        reasons[_MENTIONS] = emissions - sum(reasons.values())
    entities = decoding.entities() if model.layer.scheme else [[]] * len(sentences)
    explanations, layer, own_words = [], model.layer, batch.words[: len(sentences)]
    for words, first, found in zip(own_words, batch.offsets.tolist(), entities, strict=False):
        if not words:
            continue
        own = slice(first, first + len(words))
        chain, path = Chain.from_moves(emissions[own], model.moves), tags[own].tolist()
        marginals, choices = chain.marginals(), []
        for t, (word, tag, row) in enumerate(zip(words, path, marginals, strict=True)):
            choice = Choice(word, layer.value_of(word, tag), float(row[tag]))
            if others := [k for k in np.argsort(-row)[:2].tolist() if k != tag and row[k] > 0]:
                k = others[0]
                weights = {x: float(y[own][t, tag] - y[own][t, k]) for x, y in reasons.items()}
                is_plain = row[tag] >= _SURE and layer.scheme and layer.spans.label[tag] < 0
                strongest = [] if is_plain else _strongest(weights, words, t)
                choice = Choice(*choice[:3], layer.value_of(word, k), float(row[k]), strongest)
            choices.append(choice)
        log_z, paths = chain.log_partition()[0], chain.nbest(_N_BEST)[0]
        nbest = [
            (list(map(layer.value_of, words, x.tolist())), min(np.exp(score - log_z), 1.0))
            for x, score in paths
        ]
        explanations.append(Explanation(tagset, chain, marginals, choices, nbest, found, path))
    return explanations


def _strongest(weights: dict[str, float], words: list[str], t: int) -> list[tuple[str, float]]:
    """Each template is named with the words that it looks at."""

    def name(template: str) -> str:
        if template in ("", _MENTIONS, OF_ENCODER):
            return template or "any word"
        places = sorted({t + term.offset for term in terms_of(template)})
        seen = " ".join(words[n] if 0 <= n < len(words) else "(edge)" for n in places)
        return f"{template}: {seen}"

    ranked = sorted(weights, key=lambda template: -weights[template])
    chosen = [x for x in ranked[: _REASONS - 1] if weights[x] > _LEAST_WEIGHT]
    chosen += [x for x in ranked[-1:] if weights[x] < -_LEAST_WEIGHT]
    return [(name(template), weights[template]) for template in chosen]
