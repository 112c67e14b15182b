"""A linear-chain CRF over built-in features that assume no language."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from chaintag._support.arrays import Array, Floats, offsets_from
from chaintag._support.progress import added_up
from chaintag._support.threads import default_threads, thread_map
from chaintag.chain.calibration import fit_temperature
from chaintag.data import Batch
from chaintag.data.batch import Needs
from chaintag.features.attributes import attributes_in
from chaintag.features.index import number_keys
from chaintag.features.lexicon import Lexicon
from chaintag.features.lookup import Lookup
from chaintag.features.spelling import spell
from chaintag.features.sums import SumScorer
from chaintag.features.templates import Templates
from chaintag.features.word_types import ATTRIBUTES, class_keys
from chaintag.linear import AdaGrad, Examples
from chaintag.models.base import OF_ENCODER, Model, Run
from chaintag.models.crf.ambiguity import AmbiguityClasses, FixedClasses, word_types
from chaintag.models.crf.state import CrfState
from chaintag.models.resources import Resources
from chaintag.models.state import NO_COUNTS, LayerState
from chaintag.storage import Fields, Record
from chaintag.storage.weights import accumulators_to_bytes, square_of

if TYPE_CHECKING:
    from chaintag.models.training_set import TrainingSet

_MARGIN = 4.0
# With many tags most features have weights for few of them, which restrains them already.
_DROPOUT, _MANY_TAGS, _DROPOUT_WITH_MANY_TAGS = 0.25, 128, 0.1
_DROPOUT_WITH_CLUSTERS, _DROPOUT_WITH_AN_ENCODER = 0.33, 0.65


class Crf(Model):
    kind = "crf"

    def __init__(
        self, state: LayerState, own: CrfState, lexicon: Lexicon, word_keys: Array, given: Resources
    ) -> None:
        """`word_keys` are the `class_keys` of the lexicon's words."""
        super().__init__(state, lexicon)
        context = self._context = attributes_in(own.templates, own.columns, given.gazetteers)
        self._own, self.resources = own, given
        reads_documents = any(x.of_document for x in context.values())
        self.needs = Needs(own.columns, self.needs.documents or reads_documents)
        lookup = Lookup(own.weights.keys, own.weights.laid_out(self.moves, state.temperature))
        types = word_types(word_keys, own.classes, given.cluster_table)
        self._lookup, self._types = lookup, types
        self._scorer = SumScorer(types, lookup, own.templates, context)
        self._add_dense_scores = None
        if own.dense is not None:
            if given.encoder is None or given.encoder.width != len(own.dense.values):
                raise ValueError("the dense weights do not fit the encoder")
            self.encoder = given.encoder
            self._add_dense_scores = given.encoder.scorer(own.dense.values / state.temperature)

    @classmethod
    def fit(
        cls,
        corpus: "TrainingSet",
        dev: "TrainingSet | None",
        run: Run,
        *,
        epochs: int,
        learning_rate: float,
        dropout: float | None,
        templates: list[str] | None,
        vectors: object,  # training has made them into the clusters of `run.resources`
        encoder: object,  # and it has put this there too, or else the base's
    ) -> list["Crf"]:
        from chaintag.models.crf.keys import TrainingKeys  # tagging starts sooner without these
        from chaintag.models.crf.templates import all_templates
        from chaintag.models.training_set import is_enough

        if run.temperatures or not is_enough(dev):
            dev = None
        calibrates = dev is None and not run.temperatures
        more, resources = templates or [], run.resources
        for base in filter(None, map(run.base_of, range(len(corpus.labels)))):
            corpus, more = corpus.after(base.lexicon.words), base._own.templates + more
        templates = all_templates(corpus.columns, resources.gazetteers, resources.clusters, more)
        columns = {name: corpus.may_be_empty(name) for name in corpus.columns}
        written = corpus.as_written
        word_keys = class_keys(written.vocabulary)
        keys = TrainingKeys(corpus, templates, resources)
        dense = None
        if resources.encoder is not None:
            dense = resources.encoder.vectors(corpus.batch_in(keys.order))
        sizes = [len(x.layer.tags) for x in corpus.labels]
        lexicon = Lexicon(written.vocabulary)
        progress = added_up(run.progress, len(corpus.labels))
        threads_a_layer = max((run.threads or default_threads()) // len(sizes), 1)

        def fit_layer(n: int) -> Crf:
            labels, base = corpus.labels[n], run.base_of(n)
            earlier = base.counts_for(labels.layer) if base else NO_COUNTS
            counts = written.labels[n].counts(written.words, written.offsets).plus(earlier)
            classes: AmbiguityClasses | FixedClasses
            if base and not earlier.has_words:  # the new counts alone would give other classes
                classes = FixedClasses(word_keys, base._own.classes)
                counts = counts._replace(word_tags=earlier.word_tags)
            else:
                classes = AmbiguityClasses(
                    word_keys, written.words, written.labels[n], earlier.word_tags
                )
            batches, shares = keys.batches(classes, progress[n]), keys.rate_shares(labels.tags)
            features, names = number_keys(
                batches, len(corpus.words), len(templates), shares, threads_a_layer
            )
            tags, legal = labels.tags[corpus.words_of(keys.order)], labels.layer.legal
            offsets = offsets_from(np.diff(corpus.offsets)[keys.order])
            originals = corpus.originals[keys.order]
            vectors = dense if encoder or base is None or base.encoder else None
            examples = Examples(features, tags, offsets, legal, None, originals, vectors)
            usual = _DROPOUT_WITH_CLUSTERS if resources.clusters else _DROPOUT
            usual = usual if vectors is None else _DROPOUT_WITH_AN_ENCODER
            usual = usual if examples.n_tags <= _MANY_TAGS else _DROPOUT_WITH_MANY_TAGS
            share = usual if dropout is None else dropout
            trainer = AdaGrad(epochs, learning_rate, share, _MARGIN, run.seed, calibrates)
            start = base and base._own.start(base, labels.layer)
            fit = trainer.fit_by_key(examples, names, start, progress[n])
            del features, examples
            fit = fit.largest(run.most_weights) if run.most_weights else fit
            assert fit.accumulators is not None
            accumulators = accumulators_to_bytes(fit.accumulators)
            own = CrfState(
                templates, columns, classes.by_word(), fit.table, accumulators, fit.dense
            )
            temperature = run.temperatures[n] if run.temperatures else fit.temperature
            state = LayerState(labels.layer, square_of(fit.moves), temperature, counts)
            if dev is not None:
                chain = cls(state, own, lexicon, word_keys, resources).chain(dev.batch)
                state = state._replace(temperature=fit_temperature([(chain, dev.labels[n].tags)]))
            return cls(state, own, lexicon, word_keys, resources)

        # Those with the most tags take longest, so they start first.
        order = sorted(range(len(sizes)), key=lambda n: -sizes[n])
        models = thread_map(fit_layer, order, run.threads)
        return [models[order.index(n)] for n in range(len(order))]

    @classmethod
    def load(cls, shared: Record, layers: Sequence[tuple[LayerState, Record]]) -> list["Crf"]:
        words = shared.strings("words")
        parts = [(x, CrfState.from_record(own, len(words), len(x.layer.tags))) for x, own in layers]
        shared_parts = Lexicon(words), class_keys(words), Resources.from_record(shared)
        return [cls(state, own, *shared_parts) for state, own in parts]

    def shared_fields(self) -> Fields:
        return super().shared_fields() | self.resources.fields()

    def fields(self) -> Fields:
        return self._own.fields()

    def emissions(self, batch: Batch) -> Floats:
        emissions = self._scorer.emissions(batch)
        if self._add_dense_scores is not None:
            self._add_dense_scores(batch, emissions)
        return emissions

    def reasons(self, batch: Batch) -> dict[str, Floats]:
        words = batch.types.tolist()
        columns = dict(zip(ATTRIBUTES, self._types.attributes(spell(words)), strict=True))
        for name, attribute in self._context.items():
            columns[name] = attribute.find(batch, *(columns[x] for x in attribute.reads))
        keys = Templates(self._own.templates, tuple(columns)).keys(columns.values(), batch.offsets)
        found = {
            template: self._lookup.emissions(np.ascontiguousarray(keys[:, n : n + 1]))
            for n, template in enumerate(self._own.templates)
        }
        if self._add_dense_scores is not None:
            found[OF_ENCODER] = np.zeros((len(words), len(self.layer.tags)), np.float32)
            self._add_dense_scores(batch, found[OF_ENCODER])
        return found
