"""Training, as a list of steps that each take a `Job` and return one."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from chaintag._support.progress import counted
from chaintag._support.tables import as_rows
from chaintag._support.threads import thread_map
from chaintag.data import Sentence
from chaintag.encoder import WordEncoder
from chaintag.formats import sentences_of
from chaintag.inference.pipeline import Pipeline
from chaintag.models.base import Model
from chaintag.models.lemmatizer import Lemmatizer
from chaintag.training.arguments import Arguments
from chaintag.training.base_types import inherit_types, mark_hidden_types_in_dev
from chaintag.training.baseline import check_beats_baseline
from chaintag.training.calibrate import find_temperatures
from chaintag.training.dataset import read_dataset, read_dev_set
from chaintag.training.distill import distill, try_options
from chaintag.training.finetune import choose_encoder, keep_base_resources, match_base
from chaintag.training.gazetteers import words_in_names
from chaintag.training.job import Job
from chaintag.training.rules import compare_rules, with_matches
from chaintag.training.sequences import SHARE_OF_CHUNKS, in_enough_sequences
from chaintag.training.tokenizer import TokenizerTrainer
from chaintag.training.untagged import cluster_vectors, read_untagged

_AGREEMENT = 2.5  # how far a name's other mentions count


def train(given: Arguments) -> Pipeline:
    job = read_corpus(given)
    for step in (
        match_base,
        compare_rules,
        set_lemmas_aside,
        keep_base_resources,
        choose_encoder,
        match_gazetteers,
        read_dev,
        mark_hidden_types_in_dev,
        try_options,
        read_untagged,
        cluster_vectors,
        fit_models_beside_tokenizer,
        check_beats_baseline,
        use_mentions,
        inherit_types,
        fit_lemmatizers,
    ):
        job = step(job)
    credit = _credit(given.base.credit if given.base else None, job.run.resources.encoder)
    trained = Pipeline(tuple(job.models), job.tokenizer, credit, job.summary)
    rules = given.rules_for([x.layer for x in job.models])
    return trained.with_rules(rules) if rules else trained


def _credit(of_base: str | None, encoder: WordEncoder | None) -> str | None:
    own = encoder.credit if encoder else None
    if own and of_base and own not in of_base:
        return f"{of_base}. {own}"
    return of_base or own


def read_corpus(given: Arguments) -> Job:
    run, base = given.run(), given.base.tokenizer if given.base else None
    wanted = given.wanted(run.resources)
    sentences = counted(_sentences(given.corpus, given), run.progress, "Reading sentences")
    read = read_dataset(sentences, wanted)
    tokenizer = TokenizerTrainer(read, base, given.abbreviations, run.seed)
    options = given.kind.defaults() | given.options
    return Job(given, options, run, read.corpus, read.corpus, tokenizer, read.summary)


def _sentences(source: Any, given: Arguments) -> Iterable[Sentence]:
    """Texts are cut as the base cuts them, into sentences that the reader joins if need be."""
    split = replace(given.base.tokenizer, sentences=True).split if given.base else None
    sentences = sentences_of(as_rows(source), split)
    return with_matches(sentences, given.rules) if given.rules else sentences


def set_lemmas_aside(job: Job) -> Job:
    given, whole = job.given, job.whole
    corpus = in_enough_sequences(whole.with_layers([x.layer.edits is None for x in whole.labels]))
    others = given.options, given.untagged, given.features, job.run.resources.gazetteers
    if not corpus.labels and (given.dev is not None or any(others)):
        raise ValueError("lemmas alone are learnt with no options; add their POS to `layers=`")
    bases = [job.bases.get(x.layer.name) for x in corpus.labels]
    return job._replace(corpus=corpus).with_run(bases=bases)


def match_gazetteers(job: Job) -> Job:
    found = words_in_names(job.corpus, job.run)
    return job.noting(words_in_names=found) if found else job


def read_dev(job: Job) -> Job:
    """Without the corpus's near-duplicates."""
    if job.given.dev is None or not job.corpus.labels:
        return job
    sentences = _sentences(job.given.dev, job.given)
    splits = job.tokenizer_trainer.splits_sentences
    read = read_dev_set(sentences, job.corpus, splits, job.given.unmarked)
    dev = read.apart_from(job.corpus)
    return job._replace(dev=dev).noting(
        dev_copies=len(read.offsets) - (len(dev.offsets) if dev else 1)
    )


def fit_models_beside_tokenizer(job: Job) -> Job:
    tasks: list[Callable[[], Any]] = [lambda: _fit_models(job), job.tokenizer_trainer.tokenizer]
    models, tokenizer = thread_map(lambda task: task(), tasks, job.run.threads)
    return job._replace(models=models, tokenizer=tokenizer)


def _fit_models(job: Job) -> list[Model]:
    if not job.corpus.labels:
        return []
    final = find_temperatures(distill(job))
    return final.fit(final.corpus, final.dev)


def use_mentions(job: Job) -> Job:
    """For layers of names. A base that knows its corpus has settled that already."""
    for model, (layer, tags, _) in zip(job.models, job.corpus.labels, strict=True):
        if (base := job.bases.get(layer.name)) and base.state.counts.has_words:
            agreement = base.state.agreement
        else:
            inside = (layer.spans.label[tags[tags >= 0]] >= 0).mean() if layer.scheme else 1
            agreement = _AGREEMENT if inside < SHARE_OF_CHUNKS else 0.0
        model.use_mentions(agreement if job.given.mentions else 0.0)
    return job


def fit_lemmatizers(job: Job) -> Job:
    """They read the other layers' tags."""
    if not any(labels.layer.edits for labels in job.whole.labels):
        return job
    whole, others, models = job.augmented(job.whole), iter(job.models), []
    for labels in whole.labels:
        if labels.layer.edits is None:
            models.append(next(others))
        else:
            run = job.run._replace(bases=[job.bases.get(labels.layer.name)])
            models.append(Lemmatizer.fit_after(job.models, whole, labels, run))
    return job._replace(models=models)
