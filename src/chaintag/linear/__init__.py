"""The linear engine: any numbered features, one layout of weights, and the trainers.

Examples -> Trainer -> Fit, whose Table a model keeps and lays out as Weights to score with
"""

from chaintag.linear.adagrad import AdaGrad
from chaintag.linear.examples import Examples, Features
from chaintag.linear.table import Table
from chaintag.linear.trainer import DenseWeights, Fit, Start, Trainer

__all__ = ["AdaGrad", "DenseWeights", "Examples", "Features", "Fit", "Start", "Table", "Trainer"]
