"""Writing a file so that a failure or a kill leaves the old one whole."""

import errno
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]


_STANDARD_STREAMS = {"/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2}
_DESCRIPTOR = re.compile(r"/(?:dev|proc/self)/fd/([0-9]{1,9})")


def descriptor_of(path: FilePath) -> int | None:
    """For a name of one of this process's open files, such as /dev/stdout."""
    name = Path(path).as_posix()
    return int(match[1]) if (match := _DESCRIPTOR.fullmatch(name)) else _STANDARD_STREAMS.get(name)


def is_same_file(source: FilePath, target: FilePath) -> bool:
    """Whether both are one regular file. "-" is standard input and standard output in turn."""
    try:
        read = os.fstat(0) if source == "-" else Path(source).stat()
        written = os.fstat(1) if target == "-" else Path(target).stat()
    except OSError:
        return False
    return stat.S_ISREG(read.st_mode) and os.path.samestat(read, written)


def has_content(path: FilePath) -> bool:
    """Whether `replacing` would take the place of a file that is not empty."""
    return Path(path).is_file() and not _is_stream(path) and Path(path).stat().st_size > 0


def check_writable(path: FilePath) -> None:
    """Raise now what writing would raise later."""
    if not _is_stream(path):
        draft, file = _open_draft(path)
        file.close()
        draft.unlink()


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete and on disk."""
    if _is_stream(path):
        # Opening /dev/stdout anew would empty a file that the shell has opened for appending.
        number = descriptor_of(path)
        with Path(path).open("wb") if number is None else os.fdopen(os.dup(number), "wb") as stream:
            yield stream
        return
    draft, file = _open_draft(path)
    target = Path(path).resolve()
    try:
        with file:
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _is_stream(path: FilePath) -> bool:
    """A device or a pipe is written in place; renaming would replace the device itself."""
    file = Path(path)
    is_special = file.exists() and not file.is_file() and not file.is_dir()
    return is_special or descriptor_of(path) is not None


def _open_draft(path: FilePath) -> tuple[Path, BinaryIO]:
    target, name = Path(path).resolve(), os.fspath(path)
    if target.is_dir() or name.endswith(("/", os.sep)):
        raise IsADirectoryError(errno.EISDIR, "this is a folder, not a file", name)
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "this file is read-only", name)
    draft = target.with_name(f".chaintag-{os.urandom(8).hex()}.tmp")
    try:
        return draft, draft.open("xb")
    except FileNotFoundError:
        raise FileNotFoundError(errno.ENOENT, "its folder does not exist", name) from None
    except OSError as error:
        raise OSError(error.errno, error.strerror, name) from None
