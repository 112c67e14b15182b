"""The one pipeline: from texts or sentences, through the models' chains, to tags and entities."""

from chaintag.inference.decoding import DECODERS, Decoding, DecodingOptions, check_decoder
from chaintag.inference.entities import Entity, TextEntity
from chaintag.inference.streams import decode_stream, decodings_of, predict, tag_stream

__all__ = [
    "DECODERS",
    "Decoding",
    "DecodingOptions",
    "Entity",
    "TextEntity",
    "check_decoder",
    "decode_stream",
    "decodings_of",
    "predict",
    "tag_stream",
]
