"""An HMM whose tags are word clusters, from no labels at all."""

from typing import Any

import numpy as np

from chaintag._support.arguments import whole_number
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
from chaintag.training.clusters.sampling import MAX_CLUSTERS, find_clusters, moves_between
from chaintag.training.provenance import provenance, sha256_of

LAYER = "class"


def induce(source: Any, n_classes: int, run: Run, encoding: str | None = None) -> Pipeline:
    n_classes = whole_number("n_classes", n_classes, least=2, most=MAX_CLUSTERS)
    tokenizer = Tokenizer()
    sentences = untagged_sentences(source, tokenizer.split, encoding)
    bigrams = Bigrams.of(counted(sentences, run.progress, "Reading sentences"))
    if (n_words := len(bigrams.words)) < n_classes:
        raise ValueError(
            f"the text has {n_words:,} different words, too few for {n_classes} classes"
        )
    clusters = find_clusters(bigrams, n_classes, run.seed, run.progress)
    frequencies = bigrams.frequencies.astype(np.float32)
    moves = moves_between(bigrams, clusters, n_classes)
    before, after = np.nonzero(moves)
    counts = Counts(
        Table.from_entries(np.arange(n_words, dtype=np.int32), clusters, frequencies),
        Table.from_entries(before.astype(np.int32), after, moves[before, after].astype(np.float32)),
    )
    layer = Layer(LAYER, tuple(f"C{n:0{len(str(n_classes))}}" for n in range(1, n_classes + 1)))
    summary = {"sentences": int(moves[-1].sum()), "words": int(bigrams.frequencies.sum())}
    models = Hmm.from_counts(bigrams.words, [(layer, counts, 1.0)])
    corpus = {"sha256": sha256_of([bigrams.words, bigrams.frequencies]), **summary, "spans": 0}
    made = provenance(run.seed, {"kind": Hmm.kind, "n_classes": n_classes}, corpus)
    return Pipeline(tuple(models), tokenizer, summary=summary, provenance=made)
