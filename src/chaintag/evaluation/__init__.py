"""Word, sentence and span scores."""

from chaintag.evaluation.report import Confusion, Report, Row
from chaintag.evaluation.tally import Tally, score_tags

__all__ = ["Confusion", "Report", "Row", "Tally", "score_tags"]
