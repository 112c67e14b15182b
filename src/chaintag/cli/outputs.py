"""Checks that what a command writes destroys nothing, unless `--overwrite` allows it."""

import gzip
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from chaintag._support import provenance
from chaintag._support.files import (
    FilePath,
    check_writable,
    descriptor_of,
    has_content,
    is_same_file,
    replacing,
)
from chaintag.formats import registry
from chaintag.formats.lines import is_gzip
from chaintag.formats.writing import check_name, write_texts
from chaintag.storage import check_replaceable

_Item = TypeVar("_Item")
_ADVICE = "choose another name, or pass --overwrite"


class Target:
    """Where a command's results go.

    A file is replaced only if it is the same command's output and unchanged since, or if the new
    one holds all of it. Where it is the `source` too, the command reports each loss to `losing`.
    """

    def __init__(
        self,
        path: str,
        command: str,
        overwrite: bool,
        source: str | None = None,
        inputs: Iterable[FilePath | None] = (),
    ) -> None:
        check_name(path)
        self.path = "-" if descriptor_of(path) == 1 else path
        if self.path == "-":
            check_printing(source, *inputs)
        elif descriptor_of(path) is None and not (source and Path(source).is_dir()):
            check_apart(path, *inputs)
        else:  # a descriptor is written as it goes, and a folder is never replaced in place
            check_apart(path, source, *inputs)
        is_at_stake = self.path != "-" and has_content(path)
        self.is_in_place = is_at_stake and source is not None and is_same_file(source, path)
        # What is made in place cannot be made again from another file.
        self._maker = f"{command} in place" if self.is_in_place else command
        self._overwrite, self._is_guarded = overwrite, is_at_stake
        self.has_users_labels = False  # if so, the result does not count as the command's own
        self._source = source
        self.carries_labels = False  # if so, only a run on the same source may replace it

    def filling(self, columns: str) -> None:
        """Says which columns are filled in place, so that only those count as its own."""
        self._maker += columns

    @property
    def is_own(self) -> bool:
        source = None if self.is_in_place else self._source
        return provenance.was_written_by(self.path, self._maker, source)

    def was_written_by(self, maker: str) -> bool:
        return provenance.was_written_by(self.path, maker)

    def losing(self, what: str | None) -> None:
        if what and not self._overwrite:
            cause = f"writing to {self.path} would destroy the input and lose {what}"
            raise ValueError(f"{cause}; {_ADVICE}")

    def carrying(self, items: Iterable[_Item], holds: Callable[[_Item], bool]) -> Iterable[_Item]:
        """Passes on what is to be written, and notes whether any of it `holds` labels."""
        return items if self.path == "-" else self._noting(items, holds)

    def _noting(self, items: Iterable[_Item], holds: Callable[[_Item], bool]) -> Iterator[_Item]:
        for item in items:
            self.carries_labels = self.carries_labels or holds(item)
            yield item

    def write(self, texts: Iterable[str | bytes]) -> None:
        is_free = self._overwrite or self.is_in_place or not self._is_guarded or self.is_own
        write_texts(texts if is_free else self._keeping_all(texts), self.path)
        if self.path != "-" and (self._overwrite or not self.has_users_labels):
            labels_from = self._source if self.carries_labels and not self.is_in_place else None
            provenance.record(self.path, self._maker, labels_from)

    def _keeping_all(self, texts: Iterable[str | bytes]) -> Iterator[str | bytes]:
        """Stops at the first difference from the file that is there."""
        refusal = ValueError(
            f"{self.path} holds labels or something other than this command's output, and writing "
            f"would destroy it; {_ADVICE}"
        )
        with (gzip.open if is_gzip(self.path) else open)(self.path, "rb") as old:

            def read(size: int) -> bytes:
                try:
                    return bytes(old.read(size))
                except (gzip.BadGzipFile, EOFError, zlib.error):
                    raise refusal from None

            for text in texts:
                new = text.encode(errors="replace") if isinstance(text, str) else text
                if not new.startswith(read(len(new))):
                    raise refusal
                yield text
            if read(1):
                raise refusal


def _is_among(output: str, inputs: Iterable[FilePath | None]) -> bool:
    paths = (x for path in filter(None, inputs) for x in (path, *registry.companions(path)))
    return any(is_same_file(path, output) for path in paths)


def check_apart(output: str, *inputs: FilePath | None) -> None:
    check_writable(output)
    if _is_among(output, inputs):
        raise ValueError(f"writing to {output} would destroy an input; choose another name")


def check_printing(*inputs: FilePath | None) -> None:
    if _is_among("-", inputs):
        raise ValueError("standard output is the input file; send it elsewhere")


def check_holds_model(output: str, overwrite: bool, is_encoder: bool = False) -> None:
    try:
        if not overwrite:
            check_replaceable(output, is_encoder)
    except FileExistsError as error:
        raise ValueError(f"{output}: {error.strerror}, or pass --overwrite") from None


def check_page(path: str, overwrite: bool, *inputs: FilePath | None) -> None:
    """A page holds no labels, so any of ours may give way to another."""
    from chaintag.explain.html import is_page

    check_apart(path, *inputs)
    if not overwrite and has_content(path) and not is_page(path):
        raise ValueError(f"{path} is not a page of chaintag's, and would be destroyed; {_ADVICE}")


def write_page(path: str, page: str) -> None:
    with replacing(path) as file:
        file.write(page.encode(errors="replace"))
