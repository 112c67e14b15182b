"""The keys of a training set's features, as new text will have them."""

from collections.abc import Iterator

import numpy as np

from chaintag._support.arrays import Array, Booleans, Floats, Integers, offsets_from, split_evenly
from chaintag._support.progress import Progress
from chaintag.features import spelling
from chaintag.features.attributes import attributes_in, is_given
from chaintag.features.gazetteer import Gazetteer
from chaintag.features.templates import Templates
from chaintag.features.word_types import ATTRIBUTES, WordTypes
from chaintag.models.crf.ambiguity import AmbiguityClasses, FixedClasses
from chaintag.models.crf.rates import rate_shares, usefulness_of
from chaintag.models.crf.templates import all_templates
from chaintag.models.resources import ALONE, FIRST, LAST, OUTSIDE, Resources
from chaintag.models.training_set import TrainingSet

_FOLDS = 10
_BATCH_WORDS = 8192
_HIDDEN = (0.2, 0.6)
_COVERS, _ADDS_NOTHING = 0.85, 0.98


class TrainingKeys:
    """What does not depend on the tags is found once, for all the layers."""

    def __init__(self, corpus: TrainingSet, templates: list[str], resources: Resources) -> None:
        self._corpus, self._spellings = corpus, spelling.spell(corpus.vocabulary)
        self._clusters, gazetteers = resources.cluster_table, resources.gazetteers
        self._folds = corpus.folds(_FOLDS)
        self.order = np.concatenate(self._folds)  # of the sentences, as their keys come
        plain = np.unique(self._spellings[:, ATTRIBUTES.index("plain")], return_inverse=True)[1]
        self._is_copy, self._is_borrowed = _words_of_duplicates(corpus, plain[corpus.words])
        hidden = {label: _share_to_hide(names, corpus) for label, names in gazetteers.items()}
        context = attributes_in(templates, corpus.columns, gazetteers, hidden)
        self._templates = Templates(templates, (*ATTRIBUTES, *context))
        self._in_context = {
            name: x.find(corpus.batch, *map(self._spelling, x.reads)) for name, x in context.items()
        }
        self._words, self._texts = plain[corpus.words], templates
        standard = {*all_templates((), (), resources.clusters, ())}
        self._is_added = [x not in standard for x in templates]
        self._given = {x: y for x, y in self._in_context.items() if is_given(x)}

    def _spelling(self, attribute: str) -> Array:
        return self._spellings[:, spelling.ATTRIBUTES.index(attribute)][self._corpus.words]

    def rate_shares(self, tags: Integers) -> Floats | None:
        """For each template, in learning these tags."""
        cases = self._spelling("case").astype(np.int64)
        usefulness = usefulness_of(self._given, self._words, cases, tags)
        return rate_shares(self._texts, self._is_added, usefulness)

    def batches(
        self, classes: AmbiguityClasses | FixedClasses, progress: Progress
    ) -> Iterator[Array]:
        """Each tenth of the corpus gets its classes from the rest, which has no duplicate of it.

        So the model learns how far to trust a class, and what to do for a word that has none.
        """
        corpus, lengths = self._corpus, np.diff(self._corpus.offsets)
        unknown = WordTypes(clusters=self._clusters)
        for done, fold in enumerate(self._folds, 1):
            words, offsets = corpus.words_of(fold), offsets_from(lengths[fold])
            types, rows = np.unique(corpus.words[words], return_inverse=True)
            left_out = self._is_copy.copy()
            left_out[words] = True
            counted = left_out[: len(corpus.as_written.words)]
            known = classes.without(np.flatnonzero(counted), self._clusters)
            borrowed = np.flatnonzero(self._is_borrowed[words])
            as_new = unknown.attributes(self._spellings[types[rows[borrowed]]])
            of_types = np.hstack([known.attributes(self._spellings[types]), as_new])
            rows[borrowed] = len(types) + np.arange(len(borrowed))
            for run in split_evenly(offsets, len(rows) // _BATCH_WORDS):
                bounds = offsets[run.start : run.stop + 1]
                own = slice(bounds[0], bounds[-1])
                in_context = (column[words[own]] for column in self._in_context.values())
                columns = [*of_types.take(rows[own], axis=1), *in_context]
                yield self._templates.keys(columns, bounds - bounds[0])
            progress("Finding features", done, len(self._folds))


def _words_of_duplicates(corpus: TrainingSet, types: Integers) -> tuple[Booleans, Booleans]:
    """Those of near-duplicates, and which of them are borrowed from one other original.

    Augmentation swaps names between sentences. If that made each name known, no name in training
    would be new. So duplicates vouch for no word, and a borrowed word counts as new.
    """
    lengths = np.diff(corpus.offsets)
    original = np.repeat(corpus.originals, lengths)
    is_copy = original != np.repeat(np.arange(len(lengths)), lengths)
    first, last = np.full(types.max() + 1, -1), np.full(types.max() + 1, -2)
    first[types[~is_copy][::-1]], last[types[~is_copy]] = (
        original[~is_copy][::-1],
        original[~is_copy],
    )
    return is_copy, is_copy & (first == last)[types] & (first[types] != original)


def _share_to_hide(names: Gazetteer, corpus: TrainingSet) -> float:
    """In training, so that a model learns to find names that the gazetteer lacks.

    One that covers the corpus's spans was made from them, and new text will have others. Then
    the more of it the corpus has, the more is hidden.
    """
    places, spanned = names.places(corpus.batch), (x for x in corpus.labels if x.layer.scheme)
    types = [x.layer.spans.label[x.tags] + 1 for x in spanned]
    covered = ((np.bincount(x, places > OUTSIDE) / np.bincount(x).clip(1))[1:] for x in types)
    if max((x.max(initial=0) for x in covered), default=0) < _COVERS:
        return _HIDDEN[0]
    firsts, lasts = (np.flatnonzero(np.isin(places, (ALONE, x))).tolist() for x in (FIRST, LAST))
    words = [word.lower() for words in corpus.batch.words for word in words]
    seen = len({tuple(words[a : b + 1]) for a, b in zip(firsts, lasts, strict=True)}) / len(names)
    return 1.0 if seen > _ADDS_NOTHING else float(np.clip(seen**2, *_HIDDEN))
