"""Reads a corpus once, and trains a model and a segmenter from it side by side."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from chaintag.corpus import Sentence, conllu, sentences_of
from chaintag.models import model_class
from chaintag.models.training_set import TrainingSet
from chaintag.parallel import thread_map
from chaintag.parts import Parts
from chaintag.progress import Progress
from chaintag.text.segmenter import MOST_TRAINING_LETTERS, Segmenter

# With less text than this, rules split better than a segmenter would.
_FEWEST_WRITTEN_SENTENCES = 20


class _Observer:
    """Notes what a corpus says besides its words and tags, as it streams by."""

    def __init__(self) -> None:
        self.written: list[conllu.Surface] = []
        self.conllu_column: str | None = None

    def watch(self, sentences: Iterable[Sentence], progress: Progress) -> Iterator[Sentence]:
        n_letters = 0
        for number, sentence in enumerate(sentences):
            if number % 1000 == 0:
                self.conllu_column = self.conllu_column or conllu.column_name(sentence)
                progress("Reading sentences", number, None)
            if n_letters < MOST_TRAINING_LETTERS and (written := conllu.surface(sentence)):
                self.written.append(written)
                n_letters += len(written.text)
            yield sentence


def train_parts(
    corpus: Any,
    kind: str,
    dev: Any,
    seed: int,
    threads: int | None,
    progress: Progress,
    options: dict[str, Any],
) -> Parts:
    train = model_class(kind).train
    parameters = inspect.signature(train).parameters.values()
    known = [option.name for option in parameters if option.kind is option.KEYWORD_ONLY]
    if unknown := sorted(options.keys() - known):
        raise TypeError(f"kind {kind!r} has no option {unknown[0]!r}; it has {', '.join(known)}")

    observer = _Observer()
    data = TrainingSet.read(observer.watch(sentences_of(corpus), progress))
    column = observer.conllu_column
    dev_data = None if dev is None else TrainingSet.read(sentences_of(dev, column), like=data)
    jobs: list[Callable[[], Any]] = [lambda: train(data, dev_data, seed, progress, **options)]
    if len(observer.written) >= _FEWEST_WRITTEN_SENTENCES:
        jobs.append(lambda: Segmenter.train(observer.written, seed))
    model, *segmenter = thread_map(lambda job: job(), jobs, threads)
    return Parts(model, tuple(data.tagset), data.scheme, next(iter(segmenter), None), column)
