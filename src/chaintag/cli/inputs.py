"""How the commands read their input."""

import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, NamedTuple

from chaintag.cli import options
from chaintag.cli.messages import inert, with_flags
from chaintag.data import CorpusError
from chaintag.formats.corpus import Item, read_items, read_tagged
from chaintag.formats.format import Format
from chaintag.formats.lines import Live, OnBad
from chaintag.formats.tagging import open_for_model
from chaintag.tagger import Tagger

_PATIENCE = 0.1  # seconds; a busy writer's gaps are shorter, so its batches stay large


class BadSentences:
    """Stops at the first or, with `skip`, counts them all and says so at the end."""

    def __init__(self, skip: bool, noun: str = "sentence") -> None:
        self._skip, self._noun, self.count, self.first = skip, noun, 0, ""

    def add(self, error: CorpusError) -> None:
        if not self._skip:
            raise CorpusError(f"{error} (--skip-bad leaves out such {self._noun}s)") from None
        self.count, self.first = self.count + 1, self.first or str(error)

    def __enter__(self) -> None:
        return None

    def __exit__(self, *_: object) -> None:
        if self.count:
            which = f"{self._noun}:" if self.count == 1 else f"{self._noun}s. The first:"
            note = f"Left out {self.count:,} bad {which} {with_flags(self.first)}"
            print(inert(note), file=sys.stderr)


class Reading(NamedTuple):
    """The options that say how to read a corpus."""

    format: str | None
    column: str | None
    text: str | None
    encoding: str | None
    labels: str | None
    on_bad: OnBad | None = None

    def tagged(
        self, *paths: str, tagset: Collection[str] = (), formats: list[str] | None = None
    ) -> Iterator[Item]:
        how: dict[str, Any] = {"column": self.column, "encoding": self.encoding, "text": self.text}
        labels = options.names(self.labels)
        read = partial(read_items, **how, labels=labels, on_bad=self.on_bad, tagset=tagset)
        return read_tagged(paths, read, self.format, formats)


def live(by_line: bool) -> Live:
    return Live(0 if by_line else _PATIENCE, sys.stdout.flush)


def open_for(
    tagger: Tagger,
    path: str,
    format: str | None,
    column: str | None,
    text: str | None,
    encoding: str | None,
    by_line: bool = False,
    raw_layers: Callable[[Format], tuple[str, ...]] = lambda _: (),
) -> AbstractContextManager[tuple[Format, Iterator[Any]]]:
    if by_line and ((column, text) != (None, None) or format not in (None, "text", "tokens")):
        raise ValueError("--lines reads raw text, or words with --format tokens, and no columns")
    format = format or ("text" if by_line else None)
    how = tagger.tagset, tagger.models.tokenizer.split, live(by_line), by_line
    return open_for_model(path, format, column, encoding, *how, raw_layers, text)
