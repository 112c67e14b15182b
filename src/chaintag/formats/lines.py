"""A file as numbered lines. Only here is input opened, decompressed, decoded and waited for."""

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
from types import SimpleNamespace
from typing import IO, Any, NamedTuple, TypeAlias

from chaintag._support.files import FilePath
from chaintag._support.limits import MAX_LINE_CHARACTERS, MAX_SENTENCE_WORDS, check_sentence_size
from chaintag._support.patterns import pattern
from chaintag.data import CorpusError
from chaintag.data.batch import PAUSE
from chaintag.formats import binary

BLANK = " \t\f\v"  # and nothing else: a no-break space can be a word

_READ_BYTES = 2**16
_HEAD_LINES = 1000
_HEAD_CHARACTERS = 2**20
_MOST_BLOCK_LINES = MAX_SENTENCE_WORDS * 3 // 2  # room for comments and multiword ranges
_MOST_BAD = 0.5  # a greater share of bad pieces shows that the others fit only by chance
_MARKS = {  # the first that a file starts with is its own
    "UTF-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "UTF-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}
_GZIP = b"\x1f\x8b"
ENCODING_HINT = "name the file's encoding with `encoding=`"
_TOO_LONG = f"longer than the limit of {MAX_LINE_CHARACTERS:,} characters"
# Files that were joined end to end bring their marks along.
_BYTE_ORDER_MARK = pattern(r"^\ufeff(?![ \t])")

OnBad: TypeAlias = Callable[[CorpusError], object]
# A line or more after its number; or why those cannot be read; or None, where input pauses.
Piece: TypeAlias = tuple[int, Any] | CorpusError | None


class Live(NamedTuple):
    """Input that arrives bit by bit, from a pipe or a terminal."""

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

    def __init__(
        self,
        stream: Any,
        name: str,
        encoding: str,
        live: Live | None = None,
        close: Callable[[], None] = lambda: None,
    ) -> None:
        self.name, self.encoding, self.has_byte_order_mark = name, encoding, False
        self._close = close  # called at the end, as Windows cannot replace a file that is open
        self.unit = "line"  # what the numbers in errors count
        self.on_bad: OnBad | None = None  # if set, a bad piece is reported to it and left out
        self.most_bad = _MOST_BAD
        self._line = 1  # on which the text that is being decoded starts
        self.head: list[str] = []
        rest, first, size = self._whole_lines(self._decode(stream, live)), [], 0
        for text in rest:
            first.append(text)
            self.head += _split(text or "")[: _HEAD_LINES - len(self.head)]
            size += len(text or "")
            if len(self.head) == _HEAD_LINES or size >= _HEAD_CHARACTERS:
                break
            is_telling = (x.strip(BLANK) and x[0] != "#" for x in self.head)
            if text is None and live and sum(map(bool, is_telling)) >= live.fewest_lines:
                break
        self._texts: Iterator[str | None] = chain(first, rest)

    @classmethod
    def made(cls, parts: Iterable[str], name: str, close: Callable[[], None]) -> "Lines":
        """Those that stand for the rows of a binary file."""
        rest = (x.encode() for x in parts if x)
        lines = cls(SimpleNamespace(read1=lambda _: next(rest, b"")), name, "utf-8", None, close)
        lines.unit = "row"
        return lines

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(map(_split, filter(None, self._texts)))

    def with_pauses(self) -> Iterator[str | None]:
        return chain.from_iterable([None] if x is None else _split(x) for x in self._texts)

    def runs(self) -> Iterator[list[str] | None]:
        """The lines that came with each read."""
        return (None if x is None else _split(x) for x in self._texts)

    def verbatim(self) -> Iterator[str | None]:
        """Each line with its own ending, so that offsets stay true."""
        runs = ([None] if x is None else io.StringIO(x, newline="") for x in self._texts)
        return chain.from_iterable(runs)

    def text(self) -> str:
        return "".join(filter(None, self._texts))

    def replace_line(self, index: int, line: str) -> None:
        """One of the `head`, before any are read."""
        first: list[str] = []
        while len(first) <= index:
            first += io.StringIO(next(self._texts) or "", newline="")
        self.head[index], first[index] = line, f"{line}\n"
        self._texts = chain(["".join(first)], self._texts)

    def twin(self) -> "Lines":
        """The same lines, for a second reader that keeps step with the first."""
        twin = copy.copy(self)
        self._texts, twin._texts = tee(self._texts)
        return twin

    def filled(self) -> Iterator[tuple[int, str] | None]:
        """Each line that is not blank, after its number."""
        number = 0
        for line in self.with_pauses():
            number += line is not None
            if line is None or line.strip(BLANK):
                yield None if line is None else (number, line)

    def parsed(self, parse: Callable[[int, Any], Any], pieces: Iterable[Piece]) -> Iterator[Any]:
        """What `parse` makes of each piece, be that one item or a list, and PAUSE for each pause.

        For a bad piece it raises a ValueError, to which the file and the line are added.
        """
        return skipping(parse, pieces, self.on_bad, self.most_bad, self.error)

    def error(self, line: int | None, cause: object) -> CorpusError:
        return CorpusError(f"{self.name}{'' if line is None else f', {self.unit} {line}'}: {cause}")

    @contextmanager
    def at(self, line: int | None) -> Iterator[None]:
        """Adds the file and the line to a ValueError."""
        try:
            yield
        except ValueError as error:
            raise self.error(line, error) from None

    def check_length(self, line: int, n_words: int) -> None:
        if n_words > MAX_SENTENCE_WORDS:
            with self.at(line):
                check_sentence_size(n_words)

    def blocks(self) -> Iterator[tuple[int, list[str]] | None]:
        """Each run of lines that are not blank, after the number of its first line."""
        block: list[str] = []
        first = 1
        for text in self._texts:
            if text is None:
                yield None
            for line in _split(text or ""):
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
        decoder, is_first, start = codecs.getincrementaldecoder(self.encoding)(), True, b""
        while True:
            if live is not None and live.pauses(stream):
                yield None
                live.before_waiting()
            line = self._line
            try:
                data = stream.read1(_READ_BYTES)  # one read, so one Ctrl-D ends a terminal's input
                start += data[: binary.HEAD_BYTES - len(start)]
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
            yield text
            is_first, self._line = is_first and not text, line + text.count("\n")
            if not data:
                return self._close()

    def _undecoded(self, line: int, cause: str, start: bytes) -> CorpusError:
        marked = next((name for name, marks in _MARKS.items() if start.startswith(marks)), None)
        if not marked and (refusal := binary.refusal(start)):
            return self.error(None, refusal)
        if marked and not codecs.lookup(self.encoding).name.startswith(marked.lower()):
            cause = f"not valid {self.encoding}, as it starts with a {marked} byte-order mark;"
        return self.error(line, f"{cause} {ENCODING_HINT}")

    def _whole_lines(self, texts: Iterable[str | None]) -> Iterator[str | None]:
        """The same text, cut only after lines. A last CR waits, as LF may follow it."""
        unfinished, size = list[str](), 0
        for text in texts:
            if text is None:
                yield None
                continue
            end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
            if size + len(text) > MAX_LINE_CHARACTERS:
                lines = _split("".join([*unfinished, text]))
                if max(map(len, lines)) > MAX_LINE_CHARACTERS:
                    raise self.error(self._line, _TOO_LONG)
            if end or (text and unfinished and unfinished[-1].endswith("\r")):
                yield "".join([*unfinished, text[:end]])
                unfinished, size = [], 0
            unfinished += filter(None, [text[end:]])
            size += len(text) - end
        yield "".join(unfinished)


def _split(text: str) -> list[str]:
    lines = (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).split("\n")
    if not lines[-1]:
        lines.pop()
    return [_BYTE_ORDER_MARK.sub("", x) for x in lines] if "\ufeff" in text else lines


def changed(
    change: Callable[[int, Any], Iterable[Piece]], pieces: Iterable[Piece]
) -> Iterator[Any]:
    """The pieces that each becomes. Pauses and errors pass as they are."""
    for piece in pieces:
        yield from change(*piece) if isinstance(piece, tuple) else (piece,)


def skipping(
    parse: Callable[[int, Any], Any],
    pieces: Iterable[Piece],
    on_bad: OnBad | None,
    most_bad: float = _MOST_BAD,
    locate: Callable[[int | None, object], CorpusError] = lambda _, cause: CorpusError(cause),
) -> Iterator[Any]:
    first, n_bad, n_good = None, 0, 0
    for piece in pieces:
        try:
            if isinstance(piece, CorpusError):
                raise piece
            result = PAUSE if piece is None else parse(*piece)
        except (TypeError, ValueError) as cause:
            number = piece[0] if isinstance(piece, tuple) else None
            error = cause if isinstance(cause, CorpusError) else locate(number, cause)
            if on_bad is None:
                raise error from None
            on_bad(error)
            first, n_bad = first or str(error), n_bad + 1
            continue
        n_good += piece is not None
        if type(result) is list:
            yield from result
        else:
            yield result
    if n_bad > 1 and n_bad > most_bad * (n_bad + n_good):
        raise CorpusError(
            f"{first}. So many cannot be read ({n_bad:,} of {n_bad + n_good:,}) that the file "
            "is not in the format that it was read as; check `format=` and `column=`"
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


def suffix_of(path: FilePath) -> str:
    return Path(os.fspath(path).lower().removesuffix(".gz")).suffix


def is_gzip(path: FilePath) -> bool:
    return os.fspath(path).lower().endswith(".gz")


def _opened(path: FilePath, stack: ExitStack) -> tuple[Any, str]:
    """With its name. The path "-" is standard input."""
    if path != "-":
        return stack.enter_context(Path(path).open("rb")), os.fspath(path)
    if sys.stdin is None:
        raise CorpusError("standard input is closed")
    return sys.stdin.buffer, "standard input"


@contextmanager
def open_seekable(path: FilePath) -> Iterator[tuple[IO[bytes], str]]:
    """With its name. A pipe or a compressed file is copied first."""
    import shutil  # these are slow to import, and only binary formats come here
    import tempfile

    with ExitStack() as stack:
        stream, name = _opened(path, stack)
        if path == "-" or not _is_file(stream) or stream.peek(2).startswith(_GZIP):
            given, stream = stream, stack.enter_context(tempfile.TemporaryFile())
            try:
                shutil.copyfileobj(gzip.GzipFile(fileobj=given) if is_gzip(path) else given, stream)
            except (gzip.BadGzipFile, EOFError, zlib.error) as error:
                raise CorpusError(f"{name}: not a whole gzip file: {error}") from None
            stream.seek(0)
        yield stream, name


@contextmanager
def open_lines(path: FilePath, encoding: str | None, live: Live | None = None) -> Iterator[Lines]:
    with ExitStack() as stack:
        stream, name = _opened(path, stack)
        source = stack.enter_context(gzip.GzipFile(fileobj=stream)) if is_gzip(path) else stream
        may_pause = live is not None and source is stream and not _is_file(stream)
        yield Lines(
            source, name, check_encoding(encoding), live if may_pause else None, stack.close
        )
