"""Scores each word's edits, from its spelling, its other layers' tags and a dictionary."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from chaintag._support.arrays import Array, Booleans, Floats, Integers, split_evenly
from chaintag._support.patterns import pattern
from chaintag.chain import Moves
from chaintag.chain.calibration import fit_temperature
from chaintag.data import Batch, Layer
from chaintag.features import spelling
from chaintag.features.attributes import column_attribute
from chaintag.features.index import number_keys
from chaintag.features.lexicon import Lexicon
from chaintag.features.lookup import Lookup
from chaintag.features.templates import Templates
from chaintag.linear import AdaGrad, Examples, Start, Table
from chaintag.models._lemma_choices import Choices
from chaintag.models._lemma_scores import AMBIGUOUS, LemmaScorer, rivals_of
from chaintag.models.base import Model, Run
from chaintag.models.state import LayerState
from chaintag.models.training_set import Labels, TrainingSet
from chaintag.storage import Fields, Record
from chaintag.storage.weights import read_table

_HELPS = pattern(r"[ux]?pos([\W_]?tags?)?", re.IGNORECASE)
_OF_THE_WORD = ["", "form", "plain", "shape", "case", "prefix2"]
_OF_THE_WORD += (f"suffix{n}" for n in range(1, 7))
_WITH_A_TAG = ["$", "$ plain", "$ case", "$ form", "$ case case[-1]"]
_WITH_A_TAG += (f"$ suffix{n}" for n in range(1, 6))
_NEIGHBOURS = ("plain[-1]", "plain[+1]", "suffix2[-1]", "suffix2[+1]")
_WITHOUT_TAGS = [
    *("plain[-1] plain", "plain plain[+1]", "case[-1] case case[+1]"),
    *("case suffix1", "case suffix2"),
    *(f"{x} suffix{n}" for x in _NEIGHBOURS for n in (1, 2)),
    *("plain[-1] case", "plain[+1] case", "plain[-2] suffix2", "suffix1[-1] suffix3"),
]
# For the few words whose tags leave their lemma open, as with 's for "is" or "has". The other words
# have no such features, so their scores can still be cached.
_IN_CONTEXT = ["plain[-1]", "plain[+1]", "plain[+2]"]
_IN_CONTEXT += ("$[+1]", "$[+1] $[+2]", "$[+1] plain[+2]", "$[+1] $[+2] $[+3]")
_FEWEST_OF_A_RIVAL = 10  # uses of the second lemma
_TRAINER = AdaGrad(epochs=5, rate=0.25, dropout=0.2, margin=2.0)
_FOLDS, _FEWEST_TO_JUDGE, _USUAL_TEMPERATURE = 5, 100, 2.0
_MOST_TO_JUDGE, _BATCH_WORDS = 10_000, 8192
_PLAIN = spelling.ATTRIBUTES.index("plain")


def helps(layer: Layer) -> bool:
    return layer.scheme is None and bool(_HELPS.fullmatch(layer.name))


class Lemmatizer(Model):
    """Of any kind of tagger. Its words are independent, given the tags of its `helpers`."""

    kind = "crf"

    def __init__(
        self,
        state: LayerState,
        lexicon: Lexicon,
        helpers: Sequence[Model],
        templates: list[str],
        weights: Table,
        dictionary: dict[str, list[str]],
        ambiguous: list[str],
    ) -> None:
        """The `dictionary` has the words of each known lemma, in lower case, as `ambiguous` are."""
        super().__init__(state, lexicon)
        self.helpers, self._weights, self._dictionary = tuple(helpers), weights, dictionary
        self._templates, self._tag_hashes = templates, list(map(_tag_hashes, helpers))
        self._ambiguous = ambiguous
        assert self.layer.edits is not None
        self._scorer = LemmaScorer(
            Choices(self.layer.edits.rewrites, len(self.layer.tags), dictionary),
            templates,
            [x.layer.name for x in helpers],
            Lookup(weights.keys, weights.laid_out(self.moves)),
            self.moves.start,
            state.temperature,
            _plain_hashes(ambiguous).tolist(),
        )
        if helpers:
            self.needs, self.scores_in_threads = helpers[0].needs, helpers[0].scores_in_threads

    @classmethod
    def fit_after(
        cls, models: Sequence[Model], corpus: TrainingSet, labels: Labels, run: Run
    ) -> "Lemmatizer":
        """`models` are those of the corpus's other layers."""
        helpers = [x for x in models if helps(x.layer)]
        earlier: Lemmatizer | None = run.base_of(0)
        own = {x.layer.name: x for x in corpus.labels}
        tags = [_tags_to_learn_from(x, own[x.layer.name], corpus) for x in helpers]
        names = (column_attribute(x.layer.name) for x in helpers)
        with_tags = [x.replace("$", name) for name in names for x in _WITH_A_TAG]
        templates = _OF_THE_WORD + (with_tags or _WITHOUT_TAGS)
        ambiguous = _ambiguous_words(corpus.as_written, labels, tags) if helpers else []
        ambiguous = sorted({*ambiguous, *(earlier._ambiguous if earlier and helpers else ())})
        if ambiguous:
            finest = column_attribute(max(helpers, key=lambda x: len(x.layer.tags)).layer.name)
            templates += (f"{AMBIGUOUS} {x.replace('$', finest)}" for x in _IN_CONTEXT)
        columns = _columns(spelling.spell(corpus.vocabulary), corpus.words, helpers, tags)
        is_ambiguous = np.isin(columns[_PLAIN], _plain_hashes(ambiguous))
        columns = np.vstack([columns, columns[_PLAIN] * is_ambiguous])
        is_kept = _thinned(corpus.words, labels.tags, *tags, seed=run.seed) | is_ambiguous
        batches = _key_batches(_compiled(templates, helpers), columns, corpus.offsets)
        keys = np.concatenate([x[is_kept[words]] for words, x in batches])
        lexicon = models[0].lexicon if models else Lexicon(corpus.as_written.vocabulary)

        def trained(is_used: Booleans, temperature: float) -> Lemmatizer:
            gold = labels.tags[is_kept & is_used]
            features, names = number_keys([keys[is_used[is_kept]]], len(gold), len(templates))
            examples = Examples(features, gold, np.arange(len(gold) + 1), labels.layer.legal)
            start = earlier._start(labels.layer) if earlier else None
            fit = replace(_TRAINER, seed=run.seed).fit_by_key(examples, names, start, run.progress)
            state = LayerState(labels.layer, _as_moves(fit.moves), temperature)
            pairs = np.column_stack([corpus.words, labels.tags])[is_used]
            known = earlier._dictionary if earlier else {}
            dictionary = _dictionary_of(pairs, corpus.vocabulary, labels.layer, known)
            return cls(state, lexicon, helpers, templates, fit.table, dictionary, ambiguous)

        is_labelled = labels.tags >= 0
        temperature = earlier.state.temperature if earlier else _USUAL_TEMPERATURE
        unseen = corpus.folds(_FOLDS)[-1]
        unseen = np.sort(unseen[:: len(corpus.words) // _FOLDS // _MOST_TO_JUDGE + 1])
        held = corpus.words_of(unseen)
        if _FEWEST_TO_JUDGE <= is_labelled[held].sum() <= is_labelled.sum() / 2:
            rest = is_labelled.copy()
            rest[held] = False
            chain = trained(rest, 1.0).chain(corpus.part(unseen).batch)
            temperature = fit_temperature([(chain, labels.tags[held])])
        return trained(is_labelled, temperature)

    def _start(self, layer: Layer) -> Start:
        weights = self._weights._replace(tags=self.layer.numbers_in(layer)[self._weights.tags])
        return Start.from_weights(weights, self.state.widened(self.state.moves, layer))

    @classmethod
    def from_record(
        cls, state: LayerState, record: Record, lexicon: Lexicon, helpers: Sequence[Model]
    ) -> "Lemmatizer":
        weights = read_table(record.part("weights"), np.uint64, len(state.layer.tags))
        known = record.part("dictionary")
        dictionary = {lemma: known.strings(lemma) for lemma in known.fields}
        templates = record.strings("templates")
        ambiguous = record.strings("ambiguous") if "ambiguous" in record.fields else []
        return cls(state, lexicon, helpers, templates, weights, dictionary, ambiguous)

    def fields(self) -> Fields:
        return {
            "templates": self._templates,
            "weights": self._weights._asdict(),
            "dictionary": self._dictionary,
            "ambiguous": self._ambiguous,
        }

    def emissions(self, batch: Batch) -> Floats:
        return self._scores(batch, only_best=False)

    def best_tags(self, batch: Batch) -> Integers:
        return self._scores(batch, only_best=True)

    def _scores(self, batch: Batch, only_best: bool) -> Array:
        best, rivals, sureness = [], [], np.ones(len(batch.types), np.float32)
        for helper, hashes in zip(self.helpers, self._tag_hashes, strict=True):
            chain = batch.shared[helper] if helper in batch.shared else helper.chain(batch, 1)
            tags = chain.viterbi()[0]
            best.append(hashes[tags])
            rivals.append(hashes[rivals_of(chain.marginals(), tags, sureness)])
        return self._scorer.score(batch, best, rivals, sureness, only_best)


def _dictionary_of(
    pairs: Integers, vocabulary: list[str], layer: Layer, earlier: dict[str, list[str]]
) -> dict[str, list[str]]:
    """The words of each lemma, in lower case, from pairs of a word and its tag."""
    assert layer.edits is not None
    known = defaultdict(set, {lemma: {*own} for lemma, own in earlier.items()})
    for word, tag in np.unique(pairs, axis=0).tolist():
        known[layer.edits.lemmas(vocabulary[word]).get(tag) or ""].add(vocabulary[word].lower())
    return {lemma: sorted(known[lemma]) for lemma in sorted(known)}


def _ambiguous_words(corpus: TrainingSet, labels: Labels, tags: Sequence[Integers]) -> list[str]:
    """Those that often have another lemma with the same tags, and not just in another case."""
    assert labels.layer.edits is not None
    uses = np.column_stack([corpus.words, *(x[: len(corpus.words)] for x in (labels.tags, *tags))])
    distinct, counts = np.unique(uses[uses[:, 1] >= 0], axis=0, return_counts=True)
    found: dict[tuple[str, tuple[int, ...]], Counter[str]] = defaultdict(Counter)
    for (number, edit, *own), count in zip(distinct.tolist(), counts.tolist(), strict=True):
        word = corpus.vocabulary[number]
        found[word.lower(), tuple(own)][labels.layer.edits.lemmas(word)[edit].lower()] += count
    return [
        x for (x, _), y in found.items() if sum(n >= _FEWEST_OF_A_RIVAL for n in y.values()) > 1
    ]


def _plain_hashes(words: list[str]) -> Array:
    return spelling.spell(words)[:, _PLAIN]


def _as_moves(of_one_word: Moves) -> Floats:
    """Each word was learnt as a sentence, so its start and stop scores go with its tag anywhere."""
    bias = np.pad(of_one_word.start + of_one_word.stop, (0, 1)).astype(np.float32)
    return np.tile(bias, (len(bias), 1))


def _compiled(templates: list[str], helpers: Sequence[Model]) -> Templates:
    of_tags = (column_attribute(x.layer.name) for x in helpers)
    return Templates(templates, (*spelling.ATTRIBUTES, *of_tags, AMBIGUOUS))


def _tag_hashes(helper: Model) -> Array:
    """A tag goes by its name, so that it keeps its weights in another tag set."""
    return spelling.spell(list(helper.layer.tags))[:, spelling.ATTRIBUTES.index("form")].copy()


def _tags_to_learn_from(model: Model, labels: Labels, corpus: TrainingSet) -> Integers:
    """The corpus's own, and the model's where it has none."""
    if labels.tags.min() >= 0:
        return labels.tags
    parts = map(corpus.batch.part, corpus.batch.runs(len(corpus.words) // _BATCH_WORDS))
    guesses = np.concatenate([model.chain(part).viterbi()[0] for part in parts])
    return np.where(labels.tags >= 0, labels.tags, guesses)


def _columns(
    spellings: Array, words: Integers, helpers: Sequence[Model], tags: Sequence[Integers]
) -> Array:
    """[attributes, N]"""
    of_tags = map(np.take, map(_tag_hashes, helpers), tags)
    of_types = np.ascontiguousarray(spellings.T[: len(spelling.ATTRIBUTES)])
    return np.vstack([of_types.take(words, axis=1), *of_tags])


def _key_batches(
    templates: Templates, columns: Array, offsets: Integers
) -> Iterator[tuple[slice, Array]]:
    for run in split_evenly(offsets, offsets[-1] // _BATCH_WORDS):
        bounds = offsets[run.start : run.stop + 1]
        words = slice(bounds[0], bounds[-1])
        yield words, templates.keys(columns[:, words], bounds - bounds[0])


def _thinned(*columns: Integers, seed: int) -> Booleans:
    """Of n words that agree in every column, the square root of n are enough to learn from."""
    order = np.lexsort([np.random.default_rng(seed).random(len(columns[0])), *columns])
    firsts = np.flatnonzero(np.append(True, np.diff(np.array(columns)[:, order]).any(axis=0)))
    sizes, is_kept = np.diff(firsts, append=len(order)), np.empty(len(order), bool)
    is_kept[order] = np.arange(len(order)) - firsts.repeat(sizes) < np.sqrt(sizes).repeat(sizes)
    return is_kept
