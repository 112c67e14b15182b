"""A scikit-learn CRF for features of your own, in place of `sklearn_crfsuite.CRF`."""

from chaintag._support.extras import require

require("sklearn", extra="sklearn")

from chaintag.sklearn import metrics, scorers  # noqa: E402
from chaintag.sklearn.estimator import CRF  # noqa: E402

__all__ = ["CRF", "metrics", "scorers"]
