"""The words of raw texts, each with its place and its tags."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from chaintag.inference._tokens import built
from chaintag.inference.decoding import Decoding
from chaintag.inference.streams import map_decodings
from chaintag.models import Model
from chaintag.tokenizer import Tokenizer

_CHARACTERS_AT_A_TIME = 2**17
_BETWEEN = "\n\n"


class _Token(NamedTuple):
    text: str  # as written, unless it is one of several words in a token that does not spell them
    start: int
    end: int  # exclusive
    tag: str  # of the first layer, as the confidence is
    confidence: float


class Token(_Token):
    """It unpacks as those five fields, and is read-only, as tokens share their attributes."""

    _columns: tuple[tuple[str, str], ...] = ()

    @property
    def columns(self) -> dict[str, str]:
        """The tag of every layer, by name."""
        return dict(self._columns)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a Token is read-only, and cannot take {name}")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"a Token is read-only, and cannot lose {name}")

    def _replace(self, **fields: Any) -> "Token":
        token = Token(*super()._replace(**fields))
        vars(token).update(vars(self))
        return token


Tokens = list[list[Token]]


def annotate(
    models: Sequence[Model], splitting: Tokenizer, texts: Iterable[str], threads: int | None
) -> Iterator[Tokens]:
    """One result for each text. They are split and tagged in batches."""
    for batch in _batches(texts):
        yield from tokens_of(models, splitting, batch, threads)


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        if (size := size + len(text) + len(_BETWEEN)) >= _CHARACTERS_AT_A_TIME:
            yield batch
            batch, size = [], 0
    yield from filter(None, [batch])


def tokens_of(
    models: Sequence[Model], splitting: Tokenizer, texts: list[str], threads: int | None = None
) -> list[Tokens]:
    """Each text is a document, and they are split as the paragraphs of one."""
    text, starts = _BETWEEN.join(texts), [0, *accumulate(len(x) + len(_BETWEEN) for x in texts)]
    places = splitting.split(text, starts[:-1])
    words = places.words(text)
    unspelt = set() if places.forms is None else set(np.flatnonzero(places.forms).tolist())
    bounds = np.searchsorted(places.spans[places.offsets[:-1], 0], starts).tolist()
    shifts, tokens = np.repeat(starts[:-1], np.diff(bounds)).tolist(), list[list[Token]]()
    for size, *results in map_decodings(partial(_results, models), models, words, bounds, threads):
        own = slice(len(tokens), len(tokens) + size)
        where = text, places.spans, unspelt, places.offsets[own.start], shifts[own]
        tokens += built(Token, *where, words[own], *results)
    return [tokens[first:end] for first, end in pairwise(bounds)]


def _results(models: Sequence[Model], decodings: list[Decoding]) -> tuple[Any, ...]:
    """How many sentences there are, and the last three arguments of `built`."""
    names, best = [x.layer.name for x in models], [x.tags("viterbi") for x in decodings]
    if len(models) == 1 and models[0].layer.edits is None:
        keys: list[Any] = best[0].tolist()
        rows: dict[Any, tuple[str, ...]] = {n: (models[0].layer.tags[n],) for n in set(keys)}
    else:
        layers = (chain.from_iterable(x.named(y)) for x, y in zip(decodings, best, strict=True))
        keys = list(zip(*layers, strict=True))
        rows = {row: row for row in keys}
    shared = {
        key: (row[0], {"_columns": tuple(zip(names, row, strict=True))})
        for key, row in rows.items()
    }
    return len(decodings[0].batch.words), keys, shared, decodings[0].confidences(best[0])
