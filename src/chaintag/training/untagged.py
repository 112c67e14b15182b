"""The steps that put untagged text and word vectors to use: word clusters, and pseudo-labels."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from chaintag._support.progress import counted
from chaintag.formats.resources.vectors import read_vectors
from chaintag.formats.untagged import untagged_sentences
from chaintag.models.resources import Entries
from chaintag.models.training_set import TrainingSet
from chaintag.training.clusters.bigrams import Bigrams
from chaintag.training.clusters.fit import of_text, of_vectors
from chaintag.training.distill import teachers_for
from chaintag.training.job import Job
from chaintag.training.pseudo_labels import Reservoir, labelled


def read_untagged(job: Job) -> Job:
    """In one pass, which the tokenizer, the clusters and the teacher share."""
    given, run, counts = job.given, job.run, Counter(untagged_copies=0)
    if given.untagged is None:
        return job
    teachers = given.teacher and teachers_for(job.corpus, given.teacher, given.kind.name)
    reservoir = Reservoir(given.teacher_words)
    sentences = _apart(
        untagged_sentences(given.untagged, job.tokenizer_trainer.split), job.corpus, counts
    )
    sentences = counted(sentences, run.progress, "Reading untagged sentences")
    bigrams = Bigrams.of(reservoir.passing(sentences) if teachers else sentences)
    counts["untagged_words"] = int(bigrams.frequencies.sum())
    if not counts.total():
        raise ValueError("`untagged=` has no words")
    if "untagged" in given.kind.inputs and not _keeps_clusters(job, "text"):
        job = _with_clusters(job, "text", of_text(bigrams, run.seed, run.threads, run.progress))
    del bigrams
    if teachers:
        if not (chosen := reservoir.sentences()):
            raise ValueError("`untagged=` has no new sentence that fits in `teacher_words=`")
        found = labelled(teachers, chosen, given.teacher_labels, run.progress)
        job, counts["taught_words"] = job._replace(pseudo_labelled=found), sum(map(len, found))
    return job.noting(**counts)


def cluster_vectors(job: Job) -> Job:
    if "untagged" not in job.given.kind.inputs or job.options.get("vectors") is None:
        return job
    if _keeps_clusters(job, "vectors"):
        warnings.warn("`vectors=` is not read, as the base's weights are for its own", stacklevel=4)
        return job
    vectors = read_vectors(job.options["vectors"], job.corpus.vocabulary)
    return _with_clusters(job, "vectors", of_vectors(*vectors, job.run.seed, job.run.progress))


def _keeps_clusters(job: Job, source: str) -> bool:
    """A fine-tuned model keeps its base's, since its weights are for those."""
    return any(job.run.bases) and source in job.run.resources.clusters


def _with_clusters(job: Job, source: str, entries: Entries | None) -> Job:
    if entries is None:
        return job
    clusters = {**job.run.resources.clusters, source: entries}
    return job.with_run(resources=replace(job.run.resources, clusters=clusters))


def _apart(
    sentences: Iterable[list[str]], corpus: TrainingSet, counts: Counter[str]
) -> Iterator[list[str]]:
    """Without the corpus's own: if all its words had clusters, a model could not do without."""
    own = {hash("".join(x)) for x in corpus.batch.words}
    for words in sentences:
        if hash("".join(words)) in own:
            counts["untagged_copies"] += 1
        else:
            yield words
