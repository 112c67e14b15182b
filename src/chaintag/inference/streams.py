"""Many sentences through a tagger's models: all at once in threads, or lazily in flat memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise, repeat
from typing import TypeVar

from chaintag._support.threads import thread_map
from chaintag.data import Batch, Sentence
from chaintag.data.batch import Needs, batches
from chaintag.data.matching import Destinations
from chaintag.data.sentence import Prediction
from chaintag.inference.decoding import Decoding, DecodingOptions
from chaintag.inference.hidden_types import WithoutHiddenTypes
from chaintag.inference.markup import AroundMarkup, without_markup
from chaintag.models import Model

_SCORES_PER_TASK = (2**16, 2**20)  # fewer do not repay a thread; more take too much memory
_WORDS_PER_TASK = (256, 2**15)
_FEW_TASKS = 16

Result = TypeVar("Result")


def needs_of(models: Sequence[Model]) -> Needs:
    documents = any(model.needs.documents for model in models)
    rules = next((model.needs.rules for model in models if model.needs.rules), None)
    return models[0].needs._replace(documents=documents, rules=rules)


def decode_batch(
    models: Sequence[Model],
    batch: Batch,
    options: DecodingOptions,
    use: Callable[[list[Decoding]], Result],
    threads: int | None,
) -> list[Result]:
    """What `use` makes of each run of the batch, with a decoding for each model."""
    n_words = batch.offsets.item(-1)
    if n_words <= _WORDS_PER_TASK[0]:
        return [use(decodings_of(models, batch, options, threads))]
    n_tags = max(len(model.layer.tags) for model in models)
    fewest, most = (sorted([n // n_tags, *_WORDS_PER_TASK])[1] for n in _SCORES_PER_TASK)
    n_shares = 0 if threads == 1 else min(n_words // fewest, _FEW_TASKS)
    runs = batch.runs(max(n_shares, n_words // most))
    if len(runs) == 1:
        return [use(decodings_of(models, batch, options, threads))]
    return thread_map(
        lambda run: use(decodings_of(models, batch.part(run), options, 1)),
        runs,
        threads if all(model.scores_in_threads for model in models) else 1,
    )


def decode_stream(
    models: Sequence[Model], sentences: Iterable[Sentence], options: DecodingOptions
) -> Iterator[tuple[Sequence[Sentence], list[Decoding]]]:
    """A batch at a time, with a decoding for each model."""
    n_tags, needs = max(len(model.layer.tags) for model in models), needs_of(models)
    for first, items in batches(sentences, n_tags, needs.documents):
        yield items, decodings_of(models, Batch.of(items, n_tags, needs, first), options, None)


def decodings_of(
    models: Sequence[Model], batch: Batch, options: DecodingOptions, threads: int | None
) -> list[Decoding]:
    """The models share the work on the batch's words."""
    if batch.markup is not None and len(batch.markup):
        inner, order = without_markup(batch, models[0].lexicon)
        return [
            AroundMarkup(batch, x, order) for x in decodings_of(models, inner, options, threads)
        ]
    decodings = [
        (WithoutHiddenTypes if x.state.hidden_types else Decoding)(x, batch, options, threads)
        for x in models
    ]
    if len(models) > 1:
        helpers = {helper for model in models for helper in model.helpers}
        for model, decoding in zip(models, decodings, strict=True):
            if model in helpers:
                batch.shared[model] = decoding.chain
    return decodings


def predict(
    model: Model, batch: Batch, decoder: str, options: DecodingOptions, threads: int | None
) -> list[list[str]]:
    runs = decode_batch([model], batch, options, lambda x: x[0].named(x[0].tags(decoder)), threads)
    return runs[0] if len(runs) == 1 else [tags for run in runs for tags in run]


def tag_stream(
    models: Sequence[Model],
    sentences: Iterable[Sentence],
    decoder: str,
    confidence: bool,
    options: DecodingOptions,
) -> Iterator[Sentence]:
    """A copy of each sentence, with every layer in its own column."""
    layers = [model.layer for model in models]
    destinations = Destinations(layers)
    for items, decodings in decode_stream(models, sentences, options):
        columns = zip(*destinations.of(items), strict=True)
        of_layers = (
            map(Prediction, repeat(layer), own, *_results(decoding, decoder, confidence))
            for layer, own, decoding in zip(layers, columns, decodings, strict=True)
        )
        yield from map(Sentence.with_predictions, items, zip(*of_layers, strict=True))


def _results(
    decoding: Decoding, decoder: str, confidence: bool
) -> tuple[list[list[str]], Iterable[list[float] | None]]:
    """Each sentence's tags, and each one's confidences."""
    tags = decoding.tags(decoder)
    if not confidence:
        return decoding.named(tags), repeat(None)
    values, bounds = decoding.confidences(tags).tolist(), pairwise(decoding.batch.offsets.tolist())
    return decoding.named(tags), [values[first:end] for first, end in bounds]
