"""Scores in, answers out. Nothing here knows about words or files."""

from chaintag.chain.chain import Chain, ExpectedCounts, GibbsResult, NoPathError
from chaintag.chain.moves import Moves
from chaintag.chain.partial import as_labels

__all__ = ["Chain", "ExpectedCounts", "GibbsResult", "Moves", "NoPathError", "as_labels"]
