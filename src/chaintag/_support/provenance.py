"""Tells a command's untouched output from a file that someone has made or corrected.

Predicted labels look like gold ones, so the file carries a checksum in an extended attribute.
Where the system has none, no file is recognised, and callers take the careful course.
"""

import hashlib
import os
import sys
from contextlib import suppress
from pathlib import Path

from chaintag._support.files import FilePath, has_content

_ATTRIBUTE = "user.chaintag.output"
_CHUNK_BYTES = 2**20


def record(path: FilePath, maker: str, labels_from: FilePath | None = None) -> None:
    """`labels_from` is the input, if labels of the user's were carried over from it."""
    if sys.platform == "linux" and has_content(path):
        with suppress(OSError):
            source = b"" if labels_from is None else _of_input(labels_from) or b"a stream"
            os.setxattr(path, _ATTRIBUTE, _checksum(path, maker) + b" " + source)


def was_written_by(path: FilePath, maker: str, source: FilePath | None = None) -> bool:
    """With a `source`, any labels that were carried into it must also be there still."""
    if sys.platform == "linux":
        with suppress(OSError):
            own, _, carried = os.getxattr(path, _ATTRIBUTE).partition(b" ")
            is_safe = source is None or not carried or carried == _of_input(source)
            return is_safe and own == _checksum(path, maker)
    return False


def _of_input(path: FilePath) -> bytes | None:
    return _checksum(path, "") if path != "-" and has_content(path) else None


def _checksum(path: FilePath, maker: str) -> bytes:
    """It covers the name too, as a file that was moved has been put to another use."""
    digest = hashlib.sha256(ascii((maker, os.fspath(Path(path).resolve()))).encode())
    with Path(path).open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            digest.update(chunk)
    return digest.hexdigest().encode()
