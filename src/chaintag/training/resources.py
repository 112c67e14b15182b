from typing import Any, NamedTuple


class Resources(NamedTuple):
    gazetteers: Any
    base: Any
    mentions: bool
    untagged: Any
    teacher: Any = None
    teacher_words: int = 1
    teacher_labels: Any = None
    base_is_general: bool = False
    abbreviations: Any = ()
