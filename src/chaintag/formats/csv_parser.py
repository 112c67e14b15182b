"""The standard parser of CSV, with room for a cell as long as a line.

Its limit belongs to the module, so this is a second instance: the caller's `csv` keeps its own.
"""

import _csv
from importlib.util import module_from_spec
from typing import Any

from chaintag._support.limits import MAX_LINE_CHARACTERS

assert _csv.__spec__ is not None and _csv.__spec__.loader is not None
_own: Any = module_from_spec(_csv.__spec__)
_csv.__spec__.loader.exec_module(_own)
_own.field_size_limit(MAX_LINE_CHARACTERS)

reader = _own.reader
Error: type[Exception] = _own.Error


def cause_of(error: Exception) -> str:
    if "field limit" in str(error):
        limit = f"the limit of {MAX_LINE_CHARACTERS:,} characters"
        return f"a quote is not closed, or a cell is past {limit}"
    return f"a quote is not closed or not doubled ({error})"
