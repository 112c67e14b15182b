"""python-crfsuite's interface, and CRFsuite's model files."""

from chaintag.crfsuite.items import ItemSequence
from chaintag.crfsuite.tagger import Tagger
from chaintag.crfsuite.trainer import BaseTrainer, CRFSuiteError, Trainer

CRFSUITE_VERSION = "0.12.2"  # whose files these are

__all__ = ["CRFSUITE_VERSION", "BaseTrainer", "CRFSuiteError", "ItemSequence", "Tagger", "Trainer"]
