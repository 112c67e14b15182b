"""Writing a file so that a failure or a kill leaves the old one whole."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]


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
        with Path(path).open("wb") as stream:
            yield stream
        return
    draft, file = _open_draft(path)
    target = Path(path).resolve()
    try:
        with file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _is_stream(path: FilePath) -> bool:
    """A device or a pipe is written in place; renaming would replace the device itself."""
    file = Path(path)
    return file.exists() and not file.is_file() and not file.is_dir()


def _open_draft(path: FilePath) -> tuple[Path, BinaryIO]:
    target, name = Path(path).resolve(), os.fspath(path)
    if target.is_dir() or name.endswith(("/", os.sep)):
        raise IsADirectoryError(errno.EISDIR, "this is a folder, not a file", name)
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "this file is read-only", name)
    draft = target.with_name(f".chaintag-{secrets.token_hex(8)}.tmp")
    try:
        return draft, draft.open("xb")
    except FileNotFoundError:
        raise FileNotFoundError(errno.ENOENT, "its folder does not exist", name) from None
    except OSError as error:
        raise OSError(error.errno, error.strerror, name) from None
