from chaintag.data.duplicates import folds

__all__ = ["folds"]
