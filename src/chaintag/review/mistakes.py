"""Each mistake that a model makes on a corpus, in its sentence."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from chaintag._support.unicode import composed
from chaintag.data import Layer, Sentence
from chaintag.data.document import TextSpan
from chaintag.data.layer import EMPTY_CELL
from chaintag.data.marks import OUTSIDE_TAGS
from chaintag.data.matching import gold_columns
from chaintag.data.nesting import WordSpan, holds, word_spans
from chaintag.data.source import NO_VALUE, Values
from chaintag.evaluation.corpus import GoldCorpus
from chaintag.evaluation.gold_types import GoldTypes
from chaintag.evaluation.span_counts import gold_spans, on_labelled_words
from chaintag.evaluation.texts import Compared, compared
from chaintag.inference import DecodingOptions, Entity, decode_stream
from chaintag.inference.pipeline import Pipeline
from chaintag.models import Model

MISSED, SPURIOUS, WRONG_TYPE, WRONG_EDGES = "missed", "spurious", "wrong type", "wrong edges"
WRONG_TAG = "wrong tag"

_WHOLE = 1000  # characters; a longer sentence is shown only around each mistake
_CONTEXT = 200

Guess = tuple[TextSpan, float]


class Mistake(NamedTuple):
    kind: str
    place: str | None
    sentence: str  # or, of a long one, the part around the mistake
    gold: TextSpan | None  # in characters of the sentence, as the prediction is
    predicted: TextSpan | None
    probability: float | None  # of the prediction

    def to_dict(self) -> dict[str, Any]:
        spans = {"gold": self.gold, "predicted": self.predicted}
        return self._asdict() | {
            name: x and {"text": self.sentence[x.start : x.end], **x._asdict()}
            for name, x in spans.items()
        }


@dataclass
class Judgement:
    """`probabilities` has one for each predicted span, or for each word if there are no spans."""

    mistakes: list[Mistake] = field(default_factory=list)
    # By the number of a mistake: the other gold spans around it or inside it, in its `sentence`.
    nested: dict[int, list[TextSpan]] = field(default_factory=dict)
    probabilities: list[float] = field(default_factory=list)
    are_right: list[bool] = field(default_factory=list)

    def note(self, probability: float, is_right: bool) -> None:
        self.probabilities.append(probability)
        self.are_right.append(is_right)

    def add(self, mistake: Mistake, start: int, end: int, gold: Sequence[TextSpan] = ()) -> None:
        """One whose `sentence` is a whole text, in which its sentence has these offsets.

        The `gold` spans are in order.
        """
        text, spans = mistake.sentence, [x for x in (mistake.gold, mistake.predicted) if x]
        first, last = min(x.start for x in spans), max(x.end for x in spans)
        if end - start > _WHOLE:
            start, end = max(start, first - _CONTEXT), min(end, last + _CONTEXT)

        def moved(span: TextSpan) -> TextSpan:
            return TextSpan(span.start - start, span.end - start, span.label)

        near = gold[bisect_left(gold, (start,)) : bisect_left(gold, (last,))]
        others = (x for x in near if x != mistake.gold and x.end <= end)
        if nested := [moved(x) for x in others if holds(x, spans[0]) or holds(spans[0], x)]:
            self.nested[len(self.mistakes)] = nested
        truth, guess = (x and moved(x) for x in (mistake.gold, mistake.predicted))
        self.mistakes.append(
            mistake._replace(sentence=text[start:end], gold=truth, predicted=guess)
        )


def judge(
    pipeline: Pipeline,
    corpus: Any,
    options: DecodingOptions,
    decoder: str = "viterbi",
    types: Any = None,
) -> Judgement:
    pipeline, are_texts, items, chosen = GoldCorpus.of(corpus, pipeline, options, types)
    judgement = Judgement()
    if are_texts:
        for text in compared(pipeline, map(chosen.in_text, items), decoder, options, Counter()):
            _judge_text(text, judgement)
    else:
        is_of_spans = options.threshold is not None or types is not None
        model = pipeline.span_model() if is_of_spans else pipeline.models[0]
        _judge_sentences(model, list(items), chosen, decoder, options, judgement)
    chosen.check_all_exist()
    return judgement


def _pairs(
    gold: Sequence[TextSpan], found: Sequence[Guess], judgement: Judgement
) -> Iterator[tuple[str, TextSpan | None, TextSpan | None, float | None]]:
    """In order. A gold span that was not found goes with each wrong guess that overlaps it.

    The guesses are in the order of their starts.
    """
    reaches = list(accumulate((x.end for x, _ in found), max))
    truths, guesses, met, pairs = set(gold), {x for x, _ in found}, set[TextSpan](), list[Any]()
    for truth in (x for x in gold if x not in guesses):
        n, n_pairs = bisect_right(reaches, truth.start), len(pairs)
        while n < len(found) and found[n][0].start < truth.end:
            guess, probability = found[n]
            # A very long span is listed once, and not with each of the many that lie within it.
            is_repeat = (_is_long(guess) and guess in met) or (_is_long(truth) and pairs[n_pairs:])
            if guess not in truths and guess.end > truth.start and not is_repeat:
                met.add(guess)
                kind = WRONG_TYPE if truth[:2] == guess[:2] else WRONG_EDGES
                pairs.append((kind, truth, guess, probability))
            n += 1
        if len(pairs) == n_pairs:
            pairs.append((MISSED, truth, None, None))
    for guess, probability in found:
        judgement.note(probability, guess in truths)
        if guess not in truths and guess not in met:
            pairs.append((SPURIOUS, None, guess, probability))
    return iter(sorted(pairs, key=lambda x: x[1] or x[2]))


def _is_long(span: TextSpan) -> bool:
    return span.end - span.start > _CONTEXT


def _judge_text(text: Compared, judgement: Judgement) -> None:
    document, gold, _, segmentation, entities = text
    sentences = list(segmentation)
    found = [(TextSpan(x.start, x.end, x.label), x.probability) for x in entities]
    starts = [tokens[0][0] for tokens in sentences]
    for kind, truth, guess, probability in _pairs(gold, found, judgement):
        spans = [x for x in (truth, guess) if x is not None]
        start = starts[max(bisect_right(starts, min(x.start for x in spans)) - 1, 0)]
        end = sentences[bisect_right(starts, max(x.end for x in spans) - 1) - 1][-1][1]
        mistake = Mistake(kind, document.place, document.text, truth, guess, probability)
        judgement.add(mistake, start, end, gold)


def _judge_sentences(
    model: Model,
    sentences: list[Sentence],
    types: GoldTypes,
    decoder: str,
    options: DecodingOptions,
    judgement: Judgement,
) -> None:
    layer, sentences = model.layer, [x for x in sentences if x.words]
    gold = iter(types.in_cells(_gold_tags(layer, sentences), layer))
    for items, (decoding,) in decode_stream([model], sentences, options):
        if layer.scheme is not None:
            for sentence, entities in zip(items, decoding.entities(decoder), strict=True):
                own = next(gold)
                is_nested = model.nesting is not None
                spans = (
                    gold_spans(sentence, own, layer, types)
                    if is_nested
                    else word_spans(own, layer.scheme)
                )
                _judge_spans(sentence, spans, on_labelled_words(entities, own), judgement)
            continue
        tags = decoding.tags(decoder)
        confidences, bounds = decoding.confidences(tags).tolist(), pairwise(decoding.batch.offsets)
        for sentence, guesses, (first, end) in zip(
            items, decoding.named(tags), bounds, strict=True
        ):
            _judge_tags(
                sentence, zip(next(gold), guesses, confidences[first:end], strict=True), judgement
            )


def _gold_tags(layer: Layer, sentences: list[Sentence]) -> list[Values]:
    cells = [x.cells(gold_columns([layer.name], x)[0]) for x in sentences]
    if layer.scheme and not any(tag in own for own in cells for tag in OUTSIDE_TAGS):
        return [["O" if x in (EMPTY_CELL, NO_VALUE) else x for x in own] for own in cells]
    return list(map(layer.tags_of, cells))


def _spaced(sentence: Sentence) -> tuple[str, list[int]]:
    """Its words as a text, and where each starts."""
    return " ".join(sentence.words), [0, *accumulate(len(word) + 1 for word in sentence.words)]


def _judge_spans(
    sentence: Sentence, spans: list[WordSpan], entities: list[Entity], judgement: Judgement
) -> None:
    text, starts = _spaced(sentence)
    gold = sorted(TextSpan(starts[first], starts[end] - 1, label) for first, end, label in spans)
    found = [
        (TextSpan(starts[x.start], starts[x.end] - 1, x.label), x.probability) for x in entities
    ]
    for kind, truth, guess, probability in _pairs(gold, found, judgement):
        word = bisect_right(starts, min(x.start for x in (truth, guess) if x)) - 1
        mistake = Mistake(kind, sentence.place(word), text, truth, guess, probability)
        judgement.add(mistake, 0, len(text), gold)


def _judge_tags(
    sentence: Sentence, words: Iterable[tuple[str | None, str, float]], judgement: Judgement
) -> None:
    text, starts = _spaced(sentence)
    for n, (truth, guess, probability) in enumerate(words):
        if truth is not None:
            judgement.note(probability, is_right := guess in (truth, composed(truth)))
            if not is_right:
                gold, found = (TextSpan(starts[n], starts[n + 1] - 1, x) for x in (truth, guess))
                mistake = Mistake(WRONG_TAG, sentence.place(n), text, gold, found, probability)
                judgement.add(mistake, 0, len(text))
