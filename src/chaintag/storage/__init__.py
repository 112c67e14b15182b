"""The model file. docs/formats.md gives its layout."""

from chaintag.storage.modelfile import read, read_encoder, write
from chaintag.storage.record import Contents, Fields, ModelFileError, Record

__all__ = ["Contents", "Fields", "ModelFileError", "Record", "read", "read_encoder", "write"]
