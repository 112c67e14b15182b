"""Data augmentation: copies of a corpus's sentences in lower, upper and title case."""

from dataclasses import replace

import numpy as np

from chaintag._support.arrays import Integers, offsets_from
from chaintag._support.unicode import composed
from chaintag.data import Sentence
from chaintag.data.batch import MATCHES, batches
from chaintag.data.column import Column
from chaintag.data.source import Values
from chaintag.models.training_set import Copied, Labels, TrainingSet
from chaintag.rules import Rules
from chaintag.training.casing import CASINGS

_SHARES = (0.15, 0.1, 0.025)  # of the sentences, for each of CASINGS; more costs cased text more


def with_recased_copies(corpus: TrainingSet, seed: int, rules: Rules | None) -> TrainingSet:
    """A sentence that a casing would leave as it is gets no such copy."""
    random, lengths = np.random.default_rng(seed), np.diff(corpus.offsets)
    numbers = {word: n for n, word in enumerate(corpus.vocabulary)}
    sources, words = [], []
    for casing, share in zip(CASINGS, _SHARES, strict=True):
        forms = [composed(casing(word)) for word in corpus.vocabulary]
        differs = np.array([x != y for x, y in zip(forms, corpus.vocabulary, strict=True)])
        changed = np.flatnonzero(np.logical_or.reduceat(differs[corpus.words], corpus.offsets[:-1]))
        sources.append(np.sort(random.permutation(changed)[: int(np.ceil(share * len(changed)))]))
        types, rows = np.unique(corpus.words[corpus.words_of(sources[-1])], return_inverse=True)
        recased = [numbers.setdefault(forms[n], len(numbers)) for n in types.tolist()]
        words.append(np.array(recased, np.int32)[rows])
    if not len(copied := np.concatenate(sources)):
        return corpus
    copies = Column(numbers, np.concatenate(words))
    places, offsets = corpus.words_of(copied), offsets_from(lengths[copied])
    columns = {name: [x[t] for t in places.tolist()] for name, x in corpus.columns.items()}
    if rules and MATCHES in columns:  # a term or a pattern may mind the case
        columns[MATCHES] = _matches(copies.by_sentence(offsets), rules)
    return replace(
        corpus,
        vocabulary=list(numbers),
        words=np.append(corpus.words, copies.numbers),
        offsets=np.append(corpus.offsets, offsets[1:] + len(corpus.words)),
        documents=_documents(corpus.documents, sources),
        labels=[_extended(labels, corpus, places, copies) for labels in corpus.labels],
        columns={name: [*x, *columns[name]] for name, x in corpus.columns.items()},
        copied=Copied(corpus, np.append(np.arange(len(lengths)), copied)),
    )


def _documents(own: Integers, sources: list[Integers]) -> Integers:
    """A document's copies in one case make a document too."""
    sizes = (np.unique(np.searchsorted(own, x, "right"), return_counts=True)[1] for x in sources)
    return offsets_from(np.concatenate([np.diff(own), *sizes]))


def _matches(sentences: list[list[str]], rules: Rules) -> Values:
    parts = batches(map(Sentence, sentences), whole_documents=True)
    return [tag for _, batch in parts for tag in rules.column(batch)]


def _extended(labels: Labels, corpus: TrainingSet, places: Integers, copies: Column) -> Labels:
    """A recased word keeps its lemma, which may take another edit, or one that the layer lacks."""
    tags = labels.tags[places]
    if (edits := labels.layer.edits) is not None:
        uses = np.column_stack([corpus.words[places], tags, copies.numbers])
        distinct, rows = np.unique(uses, axis=0, return_inverse=True)
        found = []
        for word, tag, copy in distinct.tolist():
            lemma = edits.lemmas(corpus.vocabulary[word]).get(tag)
            number = edits.number_of(copies.values[copy], lemma) if lemma else None
            found.append(-1 if number is None else number)
        tags = np.array(found, np.int32)[rows.ravel()]
    return labels._replace(tags=np.append(labels.tags, tags))
