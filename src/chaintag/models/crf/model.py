"""A linear-chain CRF over built-in features that assume no language."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from chaintag._support.arrays import Array, Floats, offsets_from
from chaintag._support.progress import added_up
from chaintag._support.threads import thread_map
from chaintag._support.unicode import normalized
from chaintag.chain.calibration import fit_temperature
from chaintag.data import Batch
from chaintag.data.batch import Needs
from chaintag.features.context import attributes_in
from chaintag.features.index import number_keys
from chaintag.features.lexicon import Lexicon
from chaintag.features.lookup import Lookup
from chaintag.features.spelling import spell
from chaintag.features.sums import SumScorer, by_offset
from chaintag.features.templates import Templates
from chaintag.features.word_types import ATTRIBUTES, class_keys
from chaintag.linear import AdaGrad, Examples
from chaintag.models.base import Model, Run
from chaintag.models.clusters import WordClusters
from chaintag.models.crf import ambiguity
from chaintag.models.crf.keys import TrainingKeys
from chaintag.models.crf.state import FIRST_VERSIONS_TEMPERATURE, CrfState, in_bytes
from chaintag.models.crf.templates import all_templates
from chaintag.models.gazetteers import Gazetteers, gazetteer_fields, saved_gazetteers
from chaintag.models.kinds import KINDS
from chaintag.models.state import LayerState
from chaintag.models.training_set import TrainingSet, is_enough
from chaintag.models.warm_start import earlier_counts
from chaintag.storage import Record
from chaintag.storage.record import Fields
from chaintag.storage.weights import square_of

_MARGIN = 4.0
# With many tags most features have weights for few of them, which restrains them already.
_DROPOUT, _MANY_TAGS, _DROPOUT_WITH_MANY_TAGS = 0.25, 128, 0.1
_DROPOUT_WITH_GROUPS = 0.33
_LESSON_EPOCHS, _MOST_LESSON_WEIGHTS = 5, 1_000_000
_RATE_AFTER_LESSONS = 0.5  # as a share: the corpus is to correct the teacher, not to erase it


class Crf(Model):
    kind = "crf"

    def __init__(
        self,
        state: LayerState,
        lexicon: Lexicon,
        word_keys: Array,
        own: CrfState,
        gazetteers: Gazetteers,
        groups: WordClusters,
    ) -> None:
        """`word_keys` are the `class_keys` of the lexicon's words."""
        super().__init__(state, lexicon)
        context = self._context = attributes_in(own.templates, own.columns, gazetteers)
        self._own, self.gazetteers, self.groups = own, gazetteers, groups
        reads_documents = any(x.of_document for x in context.values())
        self.needs = Needs(own.columns, self.needs.documents or reads_documents)
        lookup = Lookup(own.weights.keys, own.weights.laid_out(self.moves, state.temperature))
        types = ambiguity.word_types(word_keys, own.classes, groups.table)
        self._lookup, self._types = lookup, types
        self._scorer = SumScorer(lexicon, types, lookup, own.templates, context)

    @classmethod
    def train(cls, corpus: TrainingSet, dev: None, run: Run) -> list[Model]:
        return KINDS["crf"].fit(corpus, dev, run)

    @classmethod
    def fit(
        cls,
        corpus: TrainingSet,
        dev: TrainingSet | None,
        run: Run,
        *,
        epochs: int,
        learning_rate: float,
        dropout: float | None,
        templates: list[str] | None,
        vectors: object,  # training has made them into `run.groups`
    ) -> list["Crf"]:
        if run.temperatures or not is_enough(dev):
            dev = None
        trainer = AdaGrad(
            epochs,
            learning_rate,
            dropout or 0.0,
            _MARGIN,
            run.seed,
            calibrate=dev is None and not run.temperatures,
        )
        if run.is_lesson:
            trainer = replace(trainer, epochs=min(trainer.epochs, _LESSON_EPOCHS))
        if run.had_lessons:
            trainer = replace(trainer, rate=trainer.rate * _RATE_AFTER_LESSONS)
        more = templates or []
        for base in filter(None, map(run.base_of, range(len(corpus.labels)))):
            corpus, more = corpus.after(base.lexicon.words), base._own.templates + more
        templates = all_templates(corpus.columns, run.gazetteers, run.groups.sources, more)
        columns = {name: corpus.may_be_empty(name) for name in corpus.columns}
        word_keys = class_keys(corpus.vocabulary)
        keys = TrainingKeys(corpus, spell(corpus.vocabulary), templates, run)
        lexicon = _lexicon(
            corpus.vocabulary, [(len(x.layer.tags), templates) for x in corpus.labels]
        )
        progress = added_up(run.progress, len(corpus.labels))

        def train_layer(n: int) -> Crf:
            labels, base = corpus.labels[n], run.base_of(n)
            earlier, counts = earlier_counts(base, labels.layer), None
            classes: ambiguity.AmbiguityClasses | ambiguity.FixedClasses
            if base is not None and earlier is None:
                classes = ambiguity.FixedClasses(word_keys, base._own.classes)
            else:
                pairs = None if earlier is None else earlier.word_tags
                classes = ambiguity.AmbiguityClasses(word_keys, corpus.words, labels, pairs)
                counts = labels.counts(corpus.words, corpus.offsets).plus(earlier)
            batches, shares = keys.batches(classes, progress[n]), keys.rate_shares(labels.tags)
            features, names = number_keys(batches, len(corpus.words), len(templates), shares)
            tags, legal = labels.tags[corpus.words_of(keys.order)], labels.layer.legal
            offsets = offsets_from(np.diff(corpus.offsets)[keys.order])
            examples = Examples(features, tags, offsets, legal, None, corpus.families[keys.order])
            usual = _DROPOUT_WITH_GROUPS if run.groups.sources else _DROPOUT
            usual = usual if examples.n_tags <= _MANY_TAGS else _DROPOUT_WITH_MANY_TAGS
            chosen = replace(trainer, dropout=usual) if dropout is None else trainer
            start = base and base._own.start(base, labels.layer)
            fit = chosen.fit_by_key(examples, names, start, progress[n])
            del features, examples
            fit = fit.largest(_MOST_LESSON_WEIGHTS) if run.is_lesson else fit
            own = CrfState(templates, columns, classes.by_word(), fit.table, in_bytes(fit.evidence))
            temperature = run.temperatures[n] if run.temperatures else fit.temperature
            state = LayerState(labels.layer, square_of(fit.moves), temperature, counts)
            if dev is not None:
                chain = cls(state, lexicon, word_keys, own, run.gazetteers, run.groups).chain(
                    dev.batch
                )
                state = state._replace(temperature=fit_temperature([(chain, dev.labels[n].tags)]))
            return cls(state, lexicon, word_keys, own, run.gazetteers, run.groups)

        # Those with the most tags take longest, so they start first.
        order = sorted(range(len(corpus.labels)), key=lambda n: -len(corpus.labels[n].layer.tags))
        models = thread_map(train_layer, order, run.threads)
        return [models[order.index(n)] for n in range(len(order))]

    @classmethod
    def load(cls, shared: Record, layers: Sequence[tuple[LayerState, Record]]) -> list["Crf"]:
        words = shared.strings("words")
        parts = [(x, CrfState.from_record(own, len(words), len(x.layer.tags))) for x, own in layers]
        lexicon = _lexicon(words, [(len(x.layer.tags), own.templates) for x, own in parts])
        word_keys, known = (
            class_keys(words),
            (saved_gazetteers(shared), WordClusters.from_record(shared)),
        )
        return [cls(state, lexicon, word_keys, own, *known) for state, own in parts]

    def shared_fields(self) -> Fields:
        return super().shared_fields() | {
            "gazetteers": gazetteer_fields(self.gazetteers),
            "groups": self.groups.fields(),
        }

    def fields(self) -> Fields:
        return self._own.fields()

    def emissions(self, batch: Batch) -> Floats:
        return self._scorer.emissions(batch)

    def temperature_to_go_on(self) -> float:
        return FIRST_VERSIONS_TEMPERATURE if self._own.evidence is None else self.state.temperature

    def reasons(self, batch: Batch) -> dict[str, Floats]:
        words = [normalized("NFC", word) for words in batch.words for word in words]
        columns = dict(zip(ATTRIBUTES, self._types.attributes(spell(words)), strict=True))
        for name, attribute in self._context.items():
            columns[name] = attribute.find(batch, *(columns[x] for x in attribute.reads))
        keys = Templates(self._own.templates, tuple(columns)).keys(columns.values(), batch.offsets)
        return {
            template: self._lookup.emissions(np.ascontiguousarray(keys[:, n : n + 1]))
            for n, template in enumerate(self._own.templates)
        }


def _lexicon(words: list[str], layers: list[tuple[int, list[str]]]) -> Lexicon:
    """For layers with so many tags and those templates."""
    return Lexicon(words, max(n * len(by_offset(templates)[0]) for n, templates in layers))
