"""Many sentences through a tagger's models: all at once in threads, or lazily in flat memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise, repeat
from typing import TypeVar

from chaintag._support.threads import thread_map
from chaintag.data import Batch, Sentence
from chaintag.data.batch import batches
from chaintag.data.matching import Destinations
from chaintag.data.sentence import Prediction
from chaintag.inference.decoding import Decoding, DecodingOptions
from chaintag.models import Model

_SCORES_PER_TASK = (2**16, 2**18)  # fewer do not repay a thread; more fall out of the cache
_SCORES_PER_RUN = 2**17
_FEW_TASKS = 16

Result = TypeVar("Result")


def predict(
    model: Model, batch: Batch, decoder: str, sweeps: DecodingOptions, threads: int | None
) -> list[list[str]]:
    n_words = int(batch.offsets[-1])
    fewest, most = (max(n // len(model.layer.tags), 256) for n in _SCORES_PER_TASK)
    runs = batch.runs(max(min(n_words // fewest, _FEW_TASKS), n_words // most))

    def decode(part: Batch, threads: int | None = 1) -> list[list[str]]:
        decoding = Decoding(model, part, sweeps, threads)
        return decoding.named(decoding.tags(decoder))

    if len(runs) == 1:
        return decode(batch, threads)
    results = thread_map(
        lambda run: decode(batch.part(run)), runs, threads if model.scores_in_threads else 1
    )
    return [tags for result in results for tags in result]


def decode_stream(
    models: Sequence[Model], sentences: Iterable[Sentence], sweeps: DecodingOptions
) -> Iterator[tuple[Sequence[Sentence], list[Decoding]]]:
    """A batch at a time, with a decoding for each model. They share the work on its words."""
    n_tags, needs = max(len(model.layer.tags) for model in models), models[0].needs
    needs = needs._replace(documents=any(model.needs.documents for model in models))
    for first, items in batches(sentences, n_tags, needs.documents):
        batch = Batch.of(items, n_tags, needs, first)
        yield items, _decodings(models, batch, sweeps)


def _decodings(
    models: Sequence[Model], batch: Batch, sweeps: DecodingOptions, threads: int | None = None
) -> list[Decoding]:
    decodings = {}
    for model in sorted(models, key=lambda x: bool(x.helpers)):
        decodings[model] = Decoding(model, batch, sweeps, threads)
        batch.shared[model] = decodings[model].chain  # for a model that it helps
    return [decodings[model] for model in models]


def map_decodings(
    use: Callable[[list[Decoding]], Result],
    models: Sequence[Model],
    words: list[list[str]],
    bounds: list[int],
    threads: int | None = 1,
) -> list[Result]:
    """For each run of these lists of words, which are in documents with those offsets."""
    if not words:
        return []
    if any(model.needs.documents or model.needs.columns for model in models):
        sentences = list(map(Sentence, words))
        for number, (first, end) in enumerate(pairwise(bounds)):
            for sentence in sentences[first:end]:
                sentence.document = number
        return [
            use(decodings) for _, decodings in decode_stream(models, sentences, DecodingOptions())
        ]
    n_tags = max(len(model.layer.tags) for model in models)
    whole = Batch.of(words, n_tags, models[0].needs)
    return thread_map(
        lambda run: use(_decodings(models, whole.part(run), DecodingOptions(), 1)),
        whole.runs(int(whole.offsets[-1]) * n_tags // _SCORES_PER_RUN),
        threads if all(model.scores_in_threads for model in models) else 1,
    )


def values_of(models: Sequence[Model], words: list[list[str]]) -> list[list[list[str]]]:
    """For each layer, the best values of each of these sentences, which stand alone."""

    def values(decodings: list[Decoding]) -> list[list[list[str]]]:
        return [x.named(x.tags("viterbi")) for x in decodings]

    runs = map_decodings(values, models, words, list(range(len(words) + 1)))
    return [[tags for run in runs for tags in run[n]] for n in range(len(models))]


def tag_stream(
    models: Sequence[Model],
    sentences: Iterable[Sentence],
    decoder: str,
    confidence: bool,
    sweeps: DecodingOptions,
) -> Iterator[Sentence]:
    """A copy of each sentence, with every layer in its own column."""
    layers = [model.layer for model in models]
    destinations = Destinations(layers)
    for items, decodings in decode_stream(models, sentences, sweeps):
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
