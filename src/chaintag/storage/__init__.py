"""The model file. docs/formats.md gives its layout."""

from chaintag.storage.modelfile import check_replaceable, read, read_encoder, write
from chaintag.storage.record import Contents, Fields, ModelFileError, Record

__all__ = [
    "Contents",
    "Fields",
    "ModelFileError",
    "Record",
    "check_replaceable",
    "read",
    "read_encoder",
    "write",
]
