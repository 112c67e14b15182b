"""An HMM whose tags are classes of words, from no labels at all."""

from typing import Any

import numpy as np

from chaintag._support.progress import counted
from chaintag.data import Layer
from chaintag.formats.untagged import untagged_sentences
from chaintag.inference.pipeline import Pipeline
from chaintag.linear import Table
from chaintag.models.base import Run
from chaintag.models.hmm import Hmm
from chaintag.models.state import Counts
from chaintag.tokenizer import Tokenizer
from chaintag.training.clusters.bigrams import Bigrams
from chaintag.training.clusters.sampling import find_classes, moves_between

LAYER = "class"


def induce(source: Any, n_classes: int, run: Run, encoding: str | None = None) -> Pipeline:
    splitting = Tokenizer()
    sentences = untagged_sentences(source, splitting.split, encoding)
    bigrams = Bigrams.of(counted(sentences, run.progress, "Reading sentences"))
    if (n_words := len(bigrams.words)) < n_classes:
        raise ValueError(
            f"the text has {n_words:,} different words, too few for {n_classes} classes"
        )
    classes = find_classes(bigrams, n_classes, run.seed, run.progress)
    frequencies, moves = (
        bigrams.frequencies.astype(np.float32),
        moves_between(bigrams, classes, n_classes),
    )
    before, after = np.nonzero(moves)
    counts = Counts(
        Table.from_entries(np.arange(n_words, dtype=np.int32), classes, frequencies),
        Table.from_entries(before.astype(np.int32), after, moves[before, after].astype(np.float32)),
    )
    layer = Layer(LAYER, tuple(f"C{n:0{len(str(n_classes))}}" for n in range(1, n_classes + 1)))
    summary = {"sentences": int(moves[-1].sum()), "words": int(bigrams.frequencies.sum())}
    return Pipeline(
        tuple(Hmm.from_counts(bigrams.words, [(layer, counts, 1.0)])), splitting, summary=summary
    )
