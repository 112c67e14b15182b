"""From a model's chain to tags and entities."""

from chaintag.inference.decoding import DECODERS, Decoding, Sweeps, check_decoder
from chaintag.inference.entities import Entity, find_entities
from chaintag.inference.streams import decode_stream, predict, tag_stream
from chaintag.inference.tokens import Token, tokens_of

__all__ = [
    "DECODERS",
    "Decoding",
    "Entity",
    "Sweeps",
    "Token",
    "check_decoder",
    "decode_stream",
    "find_entities",
    "predict",
    "tag_stream",
    "tokens_of",
]
