"""A kind is imported only when it is used."""

import subprocess
import sys


def test_only_numpy_is_loaded_and_missing_extras_are_named():
    program = """
import sys
from chaintag import *
Tagger.pretrained("en").annotate("Hello there.")
Tagger.train([[("a", "A")]], encoder="en").annotate("Hello there.")
assert not {"torch", "sklearn", "spacy", "scipy", "rich"} & sys.modules.keys()
sys.modules["torch"] = None
Tagger.train([[("a", "A")]], kind="bilstm-crf")
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "Install chaintag[torch]" in ended.stderr
