"""Regular expressions that are compiled when they are first used, as a short run needs few."""

import re
from typing import Any, cast


class _Pending:
    def __init__(self, source: str, flags: int) -> None:
        self.pattern, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return vars(self).setdefault(name, getattr(re.compile(self.pattern, self._flags), name))


def pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    return cast("re.Pattern[str]", _Pending(source, flags))
