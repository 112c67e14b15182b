"""A small pretrained encoder, whose vectors are dense features of the CRF. It needs only NumPy."""

from chaintag.encoder.word_encoder import WordEncoder

__all__ = ["WordEncoder"]
