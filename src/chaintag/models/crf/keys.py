"""The keys of a training set's features, as new text will have them."""

from collections.abc import Iterator

import numpy as np

from chaintag._support.arrays import Array, Booleans, Floats, Integers, offsets_from, split_evenly
from chaintag._support.progress import Progress
from chaintag.data.copies import folds
from chaintag.features.context import attributes_in, is_given
from chaintag.features.templates import Templates
from chaintag.features.word_types import ATTRIBUTES, WordTypes
from chaintag.models.base import Run
from chaintag.models.crf.ambiguity import AmbiguityClasses, FixedClasses
from chaintag.models.crf.rates import rate_shares, usefulness_of
from chaintag.models.crf.templates import all_templates
from chaintag.models.gazetteers import share_to_hide
from chaintag.models.training_set import TrainingSet

_FOLDS = 10
_BATCH_WORDS = 8192


class TrainingKeys:
    """What does not depend on the tags is found once, for all the layers."""

    def __init__(
        self, corpus: TrainingSet, spellings: Array, templates: list[str], run: Run
    ) -> None:
        self._corpus, self._spellings = corpus, spellings
        self._groups, gazetteers = run.groups.table, run.gazetteers
        self._folds = folds(corpus.families, corpus.offsets, _FOLDS)
        self.order = np.concatenate(self._folds)  # of the sentences, as their keys come
        plain = np.unique(spellings[:, ATTRIBUTES.index("plain")], return_inverse=True)[1]
        self._in_copies, self._is_borrowed = _words_of_copies(corpus, plain[corpus.words])
        hidden = {label: share_to_hide(names, corpus) for label, names in gazetteers.items()}
        context = attributes_in(templates, corpus.columns, gazetteers, hidden)
        self._templates = Templates(templates, (*ATTRIBUTES, *context))
        self._in_context = {
            name: x.find(
                corpus.batch, *(spellings[:, ATTRIBUTES.index(y)][corpus.words] for y in x.reads)
            )
            for name, x in context.items()
        }
        self._words, self._texts = plain[corpus.words], templates
        standard = {*all_templates((), (), run.groups.sources, ())}
        self._is_added = [x not in standard for x in templates]
        self._given = {x: y for x, y in self._in_context.items() if is_given(x)}

    def rate_shares(self, tags: Integers) -> Floats | None:
        """For each template, in learning these tags."""
        cases = self._spellings[:, ATTRIBUTES.index("case")].astype(np.int64)[self._corpus.words]
        usefulness = usefulness_of(self._given, self._words, cases, tags)
        return rate_shares(self._texts, self._is_added, usefulness)

    def batches(
        self, classes: AmbiguityClasses | FixedClasses, progress: Progress
    ) -> Iterator[Array]:
        """Each tenth of the corpus gets its classes from the rest, which has no copy of it.

        So the model learns how far to trust a class, and what to do for a word that has none.
        """
        corpus, lengths = self._corpus, np.diff(self._corpus.offsets)
        for done, fold in enumerate(self._folds, 1):
            words, offsets = corpus.words_of(fold), offsets_from(lengths[fold])
            types, rows = np.unique(corpus.words[words], return_inverse=True)
            known = classes.without(np.union1d(words, self._in_copies), self._groups)
            borrowed = np.flatnonzero(self._is_borrowed[words])
            as_new = WordTypes(groups=self._groups).attributes(
                self._spellings[types[rows[borrowed]]]
            )
            of_types = np.hstack([known.attributes(self._spellings[types]), as_new])
            rows[borrowed] = len(types) + np.arange(len(borrowed))
            for run in split_evenly(offsets, len(rows) // _BATCH_WORDS):
                bounds = offsets[run.start : run.stop + 1]
                own = slice(bounds[0], bounds[-1])
                in_context = (column[words[own]] for column in self._in_context.values())
                columns = [*of_types.take(rows[own], axis=1), *in_context]
                yield self._templates.keys(columns, bounds - bounds[0])
            progress("Finding features", done, len(self._folds))


def _words_of_copies(corpus: TrainingSet, types: Integers) -> tuple[Integers, Booleans]:
    """Those after the first of their family, and which words they borrow from one other family.

    Augmentation swaps names between sentences. If that made each name known, no name in training
    would be new. So copies vouch for no word, and a borrowed word counts as new.
    """
    lengths = np.diff(corpus.offsets)
    family = np.repeat(corpus.families, lengths)
    is_copy = family != np.repeat(np.arange(len(lengths)), lengths)
    first, last = np.full(types.max() + 1, -1), np.full(types.max() + 1, -2)
    first[types[~is_copy][::-1]], last[types[~is_copy]] = family[~is_copy][::-1], family[~is_copy]
    return np.flatnonzero(is_copy), is_copy & (first == last)[types] & (first[types] != family)
