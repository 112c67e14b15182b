"""A file as numbered lines of text."""

import codecs
import copy
import gzip
import io
import os
import select
import stat
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, tee
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeVar

from chaintag._support.files import FilePath
from chaintag._support.limits import MAX_LINE_CHARACTERS, MAX_SENTENCE_WORDS, check_sentence_size
from chaintag._support.patterns import pattern
from chaintag.data import CorpusError, Sentence
from chaintag.data.batch import PAUSE

BLANK = " \t\f\v"  # and nothing else: a no-break space can be a word

_CHUNK_BYTES = 2**16
_HEAD_LINES = 1000
_HEAD_CHARACTERS = 2**20
_MOST_BLOCK_LINES = MAX_SENTENCE_WORDS * 3 // 2  # room for comments and multiword ranges
_MOST_BAD = 0.5
_MARKS = {  # the first that a file starts with is its own
    "UTF-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "UTF-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}
ENCODING_HINT = "name the file's encoding with `encoding=`"
_TOO_LONG = f"longer than the limit of {MAX_LINE_CHARACTERS:,} characters"
_AFTER_LINE = pattern(r"(?<=\n)|(?<=\r)(?=[^\n])")
# Files that were joined end to end bring their marks along.
_BYTE_ORDER_MARK = pattern(r"^\ufeff(?![ \t])")

OnBad: TypeAlias = Callable[[CorpusError], object]
_Parsed = TypeVar("_Parsed")


class Live(NamedTuple):
    patience: float  # the seconds without input that make a pause
    before_waiting: Callable[[], object]
    fewest_lines: int = 1  # to tell a layout by, besides blank lines and those that start with #

    def pauses(self, stream: Any) -> bool:
        """Whether reading has to wait. Windows cannot tell for a pipe, so there it always may."""
        return os.name == "nt" or not select.select([stream], [], [], self.patience)[0]


class Lines:
    """Iterate once. Only LF, CRLF and CR end a line. `head` holds the first lines.

    With `live`, None stands between the lines wherever input pauses.
    """

    def __init__(self, stream: Any, name: str, encoding: str, live: Live | None = None) -> None:
        self.name, self.encoding, self.has_byte_order_mark = name, encoding, False
        self.on_bad: OnBad | None = None  # if set, a bad sentence is reported to it and left out
        self._texts, self._first_texts = self._decode(stream, live), list[str | None]()
        self._is_in_head = True
        rest = self._split()
        first: list[list[str] | None] = []
        self.head: list[str] = []
        size = 0
        for chunk in rest:
            first.append(chunk)
            self.head += (chunk or [])[: _HEAD_LINES - len(self.head)]
            size += sum(map(len, chunk or []))
            if len(self.head) == _HEAD_LINES or size >= _HEAD_CHARACTERS:
                break
            is_telling = (x.strip(BLANK) and x[0] != "#" for x in self.head)
            if chunk is None and live and sum(map(bool, is_telling)) >= live.fewest_lines:
                break
        self._is_in_head = False
        self._chunks: Iterator[list[str] | None] = chain(first, rest)

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(filter(None, self._chunks))

    def with_pauses(self) -> Iterator[str | None]:
        return chain.from_iterable([None] if x is None else x for x in self._chunks)

    def verbatim(self) -> Iterator[str | None]:
        """In place of iterating: each line with its own ending, so that offsets stay true."""
        pending: list[str] = []
        size = 0
        for text in chain(self._first_texts, self._texts):
            if text is None:
                yield None
                continue
            pending.append(text)
            if "\n" in text or "\r" in text:
                *whole, rest = _AFTER_LINE.split("".join(pending))
                pending, size = [rest], len(rest)
                yield from whole
            elif (size := size + len(text)) > MAX_LINE_CHARACTERS:
                raise self.error(None, f"a line is {_TOO_LONG}")
        yield from filter(None, ["".join(pending)])

    def twin(self) -> "Lines":
        """The same lines, for a second reader that keeps step with the first."""
        twin = copy.copy(self)
        self._chunks, twin._chunks = tee(self._chunks)
        return twin

    def filled(self) -> Iterator[tuple[int, str] | None]:
        """Each line that is not blank, after its number."""
        number = 0
        for line in self.with_pauses():
            if line is None:
                yield None
                continue
            number += 1
            if line.strip(BLANK):
                yield number, line

    def parsed(
        self,
        parse: Callable[..., _Parsed],
        pieces: Iterable[tuple[Any, ...] | None],
        most_bad: float = _MOST_BAD,
    ) -> Iterator[_Parsed | Sentence]:
        return skipping(parse, pieces, self.on_bad, most_bad)

    def error(self, line: int | None, cause: object) -> CorpusError:
        return CorpusError(f"{self.name}{'' if line is None else f', line {line}'}: {cause}")

    def check_length(self, line: int, n_words: int) -> None:
        try:
            if n_words > MAX_SENTENCE_WORDS:
                check_sentence_size(n_words)
        except ValueError as error:
            raise self.error(line, error) from None

    def blocks(self) -> Iterator[tuple[int, list[str]] | None]:
        """Each run of lines that are not blank, after the number of its first line."""
        block: list[str] = []
        first = 1
        for chunk in self._chunks:
            if chunk is None:
                yield None
            for line in chunk or []:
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

    def _decode(self, stream: Any, live: Live | None) -> Iterator[str | None]:
        decoder, line, is_first = codecs.getincrementaldecoder(self.encoding)(), 1, True
        start = b""
        while True:
            if live is not None and live.pauses(stream):
                yield None
                live.before_waiting()
            try:
                data = stream.read1(_CHUNK_BYTES)  # one read, so one Ctrl-D ends a terminal's input
                start += data[: 4 - len(start)]
                text = decoder.decode(data, final=not data)
            except UnicodeError as error:
                line += getattr(error, "object", b"")[: getattr(error, "start", 0)].count(b"\n")
                raise self._undecoded(line, f"not valid {self.encoding};", start) from None
            except (gzip.BadGzipFile, EOFError, zlib.error) as error:
                raise self.error(line, f"not a whole gzip file: {error}") from None
            if "\0" in text:
                line += text.count("\n", 0, text.index("\0"))
                raise self._undecoded(line, "a NUL byte; if this is text,", start)
            if is_first and text.startswith("\ufeff"):
                text, self.has_byte_order_mark = text[1:], True
            is_first, line = is_first and not text, line + text.count("\n")
            yield text
            if not data:
                return

    def _undecoded(self, line: int, cause: str, start: bytes) -> CorpusError:
        marked = next((name for name, marks in _MARKS.items() if start.startswith(marks)), None)
        if marked and not codecs.lookup(self.encoding).name.startswith(marked.lower()):
            cause = f"not valid {self.encoding}, as it starts with a {marked} byte-order mark;"
        return self.error(line, f"{cause} {ENCODING_HINT}")

    def _split(self) -> Iterator[list[str] | None]:
        newlines = io.IncrementalNewlineDecoder(None, True)
        unfinished: list[str] = []
        line, unfinished_size = 1, 0
        for piece in self._texts:
            if self._is_in_head:
                self._first_texts.append(piece)
            if piece is None:
                yield None
                continue
            text = newlines.decode(piece)
            *whole, rest = text.split("\n")
            if unfinished_size + len(whole[0] if whole else rest) > MAX_LINE_CHARACTERS:
                raise self.error(line, _TOO_LONG)
            if whole:
                whole[0] = "".join([*unfinished, whole[0]])
                unfinished, unfinished_size = [], 0
                line += len(whole)
                if "\ufeff" in text or whole[0].startswith("\ufeff"):
                    whole = [_BYTE_ORDER_MARK.sub("", x) for x in whole]
            unfinished.append(rest)
            unfinished_size += len(rest)
            yield whole
        if newlines.decode("", final=True) or unfinished_size:
            yield [_BYTE_ORDER_MARK.sub("", "".join(unfinished))]


def skipping(
    parse: Callable[..., _Parsed],
    pieces: Iterable[tuple[Any, ...] | None],
    on_bad: OnBad | None,
    most_bad: float = _MOST_BAD,
) -> Iterator[_Parsed | Sentence]:
    """`parse(*piece)` for each piece that is not bad, and PAUSE for each pause.

    If more than the share `most_bad` are bad, the others fit only by chance, and that is an error.
    """
    first, n_bad, n_good = None, 0, 0
    for piece in pieces:
        try:
            result = PAUSE if piece is None else parse(*piece)
        except CorpusError as error:
            if on_bad is None:
                raise
            on_bad(error)
            first, n_bad = first or str(error), n_bad + 1
        else:
            n_good += piece is not None
            yield result
    if n_bad > 1 and n_bad > most_bad * (n_bad + n_good):
        raise CorpusError(
            f"{first}. So many cannot be read ({n_bad:,} of {n_bad + n_good:,}) that the file is "
            "not in the format that it was read as; check `format=` and `column=`"
        )


def _is_file(stream: Any) -> bool:
    """Not by `seekable`, which on Windows is true of a pipe."""
    try:
        return stat.S_ISREG(os.fstat(stream.fileno()).st_mode)
    except io.UnsupportedOperation:  # it is in memory
        return True


def check_encoding(encoding: str | None) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding or "utf-8")
    except LookupError:
        raise ValueError(f"{encoding!r} is not a known text encoding") from None
    # That codec would hide the mark, which is kept for writing.
    return encoding if encoding and codecs.lookup(encoding).name != "utf-8-sig" else "utf-8"


def is_gzip(path: FilePath) -> bool:
    return os.fspath(path).lower().endswith(".gz")


@contextmanager
def open_lines(path: FilePath, encoding: str | None, live: Live | None = None) -> Iterator[Lines]:
    """The path "-" is standard input."""
    with ExitStack() as stack:
        if path == "-":
            if sys.stdin is None:
                raise CorpusError("standard input is closed")
            stream, name = sys.stdin.buffer, "standard input"
        else:
            stream, name = stack.enter_context(Path(path).open("rb")), os.fspath(path)
        source = stack.enter_context(gzip.GzipFile(fileobj=stream)) if is_gzip(path) else stream
        may_pause = live is not None and source is stream and not _is_file(stream)
        yield Lines(source, name, check_encoding(encoding), live if may_pause else None)
