"""Training, as a list of steps that each take a `Job` and return one."""

import copy
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from chaintag._support.progress import counted
from chaintag._support.tables import as_rows
from chaintag._support.threads import thread_map
from chaintag.data import Sentence
from chaintag.data.adjustments import warn_of
from chaintag.data.depths import Depths
from chaintag.data.stacked import unstacked
from chaintag.encoder import WordEncoder
from chaintag.formats import items_of, sentences_of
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
from chaintag.training.nesting import choose_inner_spans, fit_nesting
from chaintag.training.provenance import facts_of, of_job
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
        fit_nesting,
        fit_lemmatizers,
    ):
        job = step(job)
    credit = _credit(given.base.credit if given.base else None, job.run.resources.encoder)
    trained = Pipeline(tuple(job.models), job.tokenizer, credit, job.summary)
    rules = given.rules_for([x.layer for x in job.models])
    trained = trained.with_rules(rules) if rules else trained
    return replace(trained, provenance=of_job(job, trained))


def _credit(of_base: str | None, encoder: WordEncoder | None) -> str | None:
    own = encoder.credit if encoder else None
    if own and of_base and own not in of_base:
        return f"{of_base}. {own}"
    return of_base or own


def read_corpus(given: Arguments) -> Job:
    run, base = given.run(), given.base.tokenizer if given.base else None
    wanted = given.wanted(run.resources)
    counts, depths = Counter[str](), given.depths()
    sentences = _sentences(given.corpus, given, depths, counts)
    read = read_dataset(counted(sentences, run.progress, "Reading sentences"), wanted)
    tokenizer = TokenizerTrainer(read, base, given.abbreviations, run.seed)
    options = given.kind.defaults() | given.options
    job = Job(given, options, run, read.corpus, read.corpus, tokenizer, read.summary)
    unused = [x for x in read.summary["unused_columns"] if not (depths and x in depths.columns)]
    job = choose_inner_spans(job.noting(unused_columns=unused), read.inner)
    _warn_of(counts, job)
    return job._replace(corpus_facts=facts_of(read.corpus, job.inner))


def _warn_of(counts: Counter[str], job: Job) -> None:
    """Once it is known that the inner spans are not lost."""
    if counts["texts"]:
        n_nested = job.summary["texts"].get("nested", 0) if job.inner else counts["nested"]
        warn_of({**counts, "nested": n_nested})


def _sentences(
    source: Any, given: Arguments, depths: Depths | None, counts: Counter[str]
) -> Iterable[Sentence]:
    """Texts are cut as the base cuts them, into sentences that the reader joins if need be."""
    split = replace(given.base.tokenizer, sentences=True).split if given.base else None
    sentences = sentences_of(as_rows(source), split, counts)
    sentences = depths.read(unstacked(sentences)) if depths else sentences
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
    given, counts = copy.copy(job.given), Counter[str]()
    given.dev = list(items_of(as_rows(given.dev)))  # it is read again for the final score
    sentences = _sentences(given.dev, given, given.depths(), counts)
    splits = job.tokenizer_trainer.splits_sentences
    read = read_dev_set(sentences, job.corpus, splits, given.unmarked, bool(job.inner))
    if counts["texts"]:
        warn_of(counts - Counter(nested=counts["nested"] if job.inner else 0))
    dev = read.corpus.apart_from(job.corpus)
    job = job._replace(given=given, dev=dev, dev_facts=facts_of(read.corpus, read.inner))
    return job.noting(dev_copies=len(read.corpus.offsets) - (len(dev.offsets) if dev else 1))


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
