"""Finds word clusters in untagged text, or among word vectors."""

import numpy as np

from chaintag._support.arrays import Floats, Integers
from chaintag._support.progress import Progress, added_up
from chaintag._support.threads import thread_map
from chaintag.features.word_types import class_keys, vector_keys
from chaintag.models.resources import Entries
from chaintag.training.clusters.bigrams import Bigrams
from chaintag.training.clusters.sampling import find_clusters

# Coarse and fine, by form and then by plain spelling.
_SIZES = ((48, 200), (24, 128))
_WORDS_PER_CLUSTER = 2000  # of text; with fewer, the clusters are noise
_FEWEST_CLUSTERS = 12
_MOST_WORDS = 500_000
_VECTOR_SIZES = (64, 512)
_VECTORS_PER_CLUSTER = 10
_ROUNDS = 12


def _packed(coarse: Integers, fine: Integers) -> Integers:
    return np.asarray(coarse + 1 | (fine + 1) << 16, np.int32)


def of_text(bigrams: Bigrams, seed: int, threads: int | None, progress: Progress) -> Entries | None:
    """None if the text is too short to say anything."""
    most = int(bigrams.frequencies.sum()) // _WORDS_PER_CLUSTER
    if most < _FEWEST_CLUSTERS:
        return None
    firsts: dict[int, str] = {}
    alike = class_keys(bigrams.words)[:, 1].tolist()
    plain = bigrams.respelt(
        [firsts.setdefault(x, y.lower()) for x, y in zip(alike, bigrams.words, strict=True)]
    )
    texts = bigrams, plain
    jobs = [(text, min(size, most)) for n, text in enumerate(texts) for size in _SIZES[n]]
    steps = added_up(
        lambda _, done, total: progress("Finding word clusters", done, total), len(jobs)
    )
    found = thread_map(lambda n: find_clusters(*jobs[n], seed, steps[n]), range(len(jobs)), threads)
    keys = [class_keys(x.words[:_MOST_WORDS])[:, n] for n, x in enumerate(texts)]
    values = [_packed(*found[n : n + 2])[:_MOST_WORDS] for n in (0, 2)]
    return np.concatenate(keys), np.concatenate(values)


def of_vectors(words: list[str], vectors: Floats, seed: int, progress: Progress) -> Entries:
    """A word without a vector of its own takes that of the first with its plain spelling."""
    centred = vectors.astype(np.float32) - vectors.mean(axis=0, dtype=np.float32)
    directions = centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-9)
    most = max(len(words) // _VECTORS_PER_CLUSTER, 2)
    values = _packed(*(_k_means(directions, min(n, most), seed, progress) for n in _VECTOR_SIZES))
    keys = vector_keys(class_keys(words))
    plain_keys, firsts = np.unique(keys[:, 1], return_index=True)
    return np.append(keys[:, 0], plain_keys), np.append(values, values[firsts])


def _k_means(directions: Floats, n: int, seed: int, progress: Progress) -> Integers:
    """By cosine."""
    centres = np.random.default_rng(seed).choice(directions, min(n, len(directions)), False)
    for done in range(1, _ROUNDS + 1):
        parts = np.array_split(directions, len(directions) // 8192 + 1)
        nearest: Integers = np.concatenate([(part @ centres.T).argmax(axis=1) for part in parts])
        order = np.argsort(nearest, kind="stable")
        used, firsts = np.unique(nearest[order], return_index=True)
        sums = np.add.reduceat(directions[order], firsts)
        centres[used] = sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-9)
        progress(f"Finding {n} clusters of vectors", done, _ROUNDS)
    return nearest
