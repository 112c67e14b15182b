"""Scores a model's decoders on a tagged corpus, with the log probability of their taggings."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from chaintag.arrays import Booleans, Floats
from chaintag.chain import Chain
from chaintag.corpus import Sentence
from chaintag.decoding import Decoding
from chaintag.evaluation.report import Report, share
from chaintag.evaluation.tally import Tally
from chaintag.features._lexicon import tag_lists


def log_probabilities(
    chain: Chain, log_z: Floats, tags: Sequence[str | None], tagset: Sequence[str]
) -> Floats:
    """log p(tags | words) of each sentence, summed over the tags of unlabelled words."""
    columns: dict[str | None, int] = {tag: n for n, tag in enumerate(tagset)} | {None: -1}
    numbers = np.fromiter((columns.get(tag, -2) for tag in tags), np.int64, len(tags))
    if (numbers >= 0).all():
        return np.minimum(chain.path_score(numbers) - log_z, 0)
    allowed = (numbers[:, None] == np.arange(len(tagset))) | (numbers[:, None] == -1)
    return np.minimum(chain.constrain(allowed).log_partition() - log_z, 0)


class DecoderScores:
    def __init__(self, decoders: Sequence[str], tagset: tuple[str, ...], strict: bool) -> None:
        self._tagset = tagset
        self._tallies = {decoder: Tally(strict=strict) for decoder in decoders}
        self._log_probs = dict.fromkeys(decoders, 0.0)
        self._gold_log_prob, self._impossible = 0.0, 0

    def add(self, sentences: list[Sentence], decoding: Decoding, known: Booleans) -> None:
        chain, gold = decoding.chain, [sentence.tags for sentence in sentences]
        scored = np.array([tags.count(None) < len(tags) for tags in gold])
        log_z = chain.log_partition()
        flat = [tag for tags in gold for tag in tags]
        gold_log_probs = log_probabilities(chain, log_z, flat, self._tagset)[scored]
        possible = np.isfinite(gold_log_probs)
        self._gold_log_prob += float(gold_log_probs[possible].sum())
        self._impossible += int(np.count_nonzero(~possible))
        for decoder, tally in self._tallies.items():
            tags = decoding.tags(decoder)
            tally.add(gold, tag_lists(tags, chain._offsets, self._tagset), known)
            self._log_probs[decoder] += float((chain.path_score(tags) - log_z)[scored].sum())

    def reports(self) -> dict[str, Report]:
        reports = {decoder: tally.report() for decoder, tally in self._tallies.items()}
        if not all(report.n_words for report in reports.values()):
            raise ValueError(
                "the corpus has no tagged words to compare with; if it should, check its format "
                "and column (--format, --column)"
            )
        return {
            decoder: replace(
                report,
                mean_log_prob=share(self._log_probs[decoder], report.n_sentences),
                gold_log_prob=share(self._gold_log_prob, report.n_sentences - self._impossible),
                n_impossible_gold=self._impossible,
            )
            for decoder, report in reports.items()
        }
