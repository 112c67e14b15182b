"""From a model's chain to tags and entities."""

from chaintag.inference.decoding import DECODERS, Decoding, DecodingOptions, check_decoder
from chaintag.inference.entities import Entity
from chaintag.inference.extraction import TextEntity, check_text, extract
from chaintag.inference.streams import decode_stream, predict, tag_stream
from chaintag.inference.tokens import Token, annotate, tokens_of

__all__ = [
    "DECODERS",
    "Decoding",
    "DecodingOptions",
    "Entity",
    "TextEntity",
    "Token",
    "annotate",
    "check_decoder",
    "check_text",
    "decode_stream",
    "extract",
    "predict",
    "tag_stream",
    "tokens_of",
]
