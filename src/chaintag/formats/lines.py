"""A file as numbered lines of text."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from chaintag._support.files import FilePath
from chaintag._support.limits import MAX_LINE_CHARACTERS, MAX_SENTENCE_WORDS, check_sentence_size
from chaintag.data import CorpusError

BLANK = " \t\f\v"  # and nothing else: a no-break space can be a word

_CHUNK_BYTES = 2**16
_HEAD_LINES = 1000
_HEAD_CHUNKS = 16
_MOST_BLOCK_LINES = MAX_SENTENCE_WORDS * 3 // 2  # room for comments and multiword ranges
_ENCODING_HINT = "name the file's encoding with `encoding=`"


class Lines:
    """Iterate once. Only LF, CRLF and CR end a line. `head` holds the first lines."""

    def __init__(self, stream: Any, name: str, encoding: str) -> None:
        self.name = name
        self._chunks = self._decode(stream, encoding)
        self._first: list[str] = []
        for count, chunk in enumerate(self._chunks, 1):
            self._first += chunk
            if len(self._first) >= _HEAD_LINES or (count >= _HEAD_CHUNKS and self._first):
                break
        self.head = self._first[:_HEAD_LINES]

    def __iter__(self) -> Iterator[str]:
        return chain(self._first, chain.from_iterable(self._chunks))

    def error(self, line: int | None, cause: object) -> CorpusError:
        return CorpusError(f"{self.name}{'' if line is None else f', line {line}'}: {cause}")

    def check_length(self, line: int, n_words: int) -> None:
        try:
            if n_words > MAX_SENTENCE_WORDS:
                check_sentence_size(n_words)
        except ValueError as error:
            raise self.error(line, error) from None

    def blocks(self) -> Iterator[tuple[int, list[str]]]:
        """Each run of lines that are not blank, after the number of its first line."""
        block: list[str] = []
        first = 1
        for chunk in chain([self._first], self._chunks):
            for line in chunk:
                if line.strip(BLANK):
                    block.append(line)
                elif block:
                    size = len(block)
                    yield first, block
                    first, block = first + size + 1, []
                else:
                    first += 1
            if len(block) > _MOST_BLOCK_LINES:
                self.check_length(first, len(block))
        if block:
            yield first, block

    def _decode(self, stream: Any, encoding: str) -> Iterator[list[str]]:
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), True)
        unfinished: list[str] = []
        line, unfinished_size = 1, 0
        while True:
            try:
                data = stream.read(_CHUNK_BYTES)
                text = decoder.decode(data, final=not data)
            except UnicodeError as error:
                line += getattr(error, "object", b"")[: getattr(error, "start", 0)].count(b"\n")
                raise self.error(line, f"not valid {encoding}; {_ENCODING_HINT}") from None
            except (gzip.BadGzipFile, EOFError, zlib.error) as error:
                raise self.error(line, f"not a whole gzip file: {error}") from None
            if "\0" in text:
                line += text.count("\n", 0, text.index("\0"))
                raise self.error(line, f"a NUL byte; if this is text, {_ENCODING_HINT}")
            if line == 1 and not unfinished_size:
                text = text.removeprefix("\ufeff")
            *whole, rest = text.split("\n")
            if unfinished_size + len(whole[0] if whole else rest) > MAX_LINE_CHARACTERS:
                raise self.error(
                    line, f"longer than the limit of {MAX_LINE_CHARACTERS:,} characters"
                )
            if whole:
                whole[0] = "".join([*unfinished, whole[0]])
                unfinished, unfinished_size = [], 0
                line += len(whole)
            unfinished.append(rest)
            unfinished_size += len(rest)
            if not data:
                yield [*whole, "".join(unfinished)] if unfinished_size else whole
                return
            yield whole


def check_encoding(encoding: str | None) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding or "utf-8")
    except LookupError:
        raise ValueError(f"{encoding!r} is not a known text encoding") from None
    return encoding or "utf-8"


def is_gzip(path: FilePath) -> bool:
    return os.fspath(path).lower().endswith(".gz")


@contextmanager
def open_lines(path: FilePath, encoding: str | None) -> Iterator[Lines]:
    """The path "-" is standard input."""
    with ExitStack() as stack:
        if path == "-":
            stream, name = sys.stdin.buffer, "standard input"
        else:
            stream, name = stack.enter_context(Path(path).open("rb")), os.fspath(path)
        source = stack.enter_context(gzip.GzipFile(fileobj=stream)) if is_gzip(path) else stream
        yield Lines(source, name, check_encoding(encoding))
