"""The model file. docs/formats.md gives its layout."""

from chaintag.storage.modelfile import read, write
from chaintag.storage.record import Contents, ModelFileError, Record

__all__ = ["Contents", "ModelFileError", "Record", "read", "write"]
