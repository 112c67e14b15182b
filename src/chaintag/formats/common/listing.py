"""The files of a folder that may be part of a corpus."""

import os
from pathlib import Path

from chaintag._support.patterns import pattern
from chaintag.data import CorpusError

_STRAY = pattern(
    r"(?i)[.~].*|.*~|__\w+__|__macosx|thumbs\.db|desktop\.ini"
    r"|_(success|(common_)?metadata|(started|committed)_\w+)"  # of Spark and Dask
    r"|(readme([._-][a-z]+)?|licen[cs]e|copying|notice|changelog)(\.(txt|rst))?"
    r"|source\.txt|.*\.(md|conf|cfg|ini|toml|log|bak|tmp|py|ipynb|sh|pdf|dtd|xsd|chaintag)"
)
_OF_DATA = pattern(r"(?i).*\.(jsonl?|csv|tsv|conll\w*|iob2?|bio|xml|ann|spacy|parquet|xlsx|gz)")
_LOGS = ("_delta_log", ".hoodie")  # beside files whose rows may be void
_NULL = "__HIVE_DEFAULT_PARTITION__"
_NUMBER = pattern(r"([0-9]{1,18})")


def files_in(folder: Path) -> list[Path]:
    """At any depth, with doc2 ahead of doc10. Links to folders are not followed."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=_raise):
        folders[:] = [x for x in folders if not x.startswith((".", "__", "_temporary"))]
        found += (Path(parent, x) for x in names if not _is_stray(x, names))
    return sorted((x for x in found if x.is_file() or not x.exists()), key=_place)


def parts_in(folder: Path) -> list[Path]:
    """The files of a table that is saved as a folder."""
    if any((folder / x).is_dir() for x in _LOGS):
        cause = "its log says which files are current, and that is not read"
        raise CorpusError(f"{folder}: {cause}; export the table as plain Parquet")
    return [x for x in files_in(folder) if x.stat().st_size]


def partitions_of(part: Path, folder: Path) -> dict[str, str | None]:
    """The values in a path such as year=2024/, which the file itself does not hold."""
    from urllib.parse import unquote

    pairs = (x.partition("=") for x in part.relative_to(folder).parent.parts)
    return {unquote(x): None if y == _NULL else unquote(y) for x, mark, y in pairs if x and mark}


def _raise(error: OSError) -> None:
    raise error


def _is_stray(name: str, beside: list[str]) -> bool:
    """A corpus too may be called readme.jsonl, or license.txt beside license.ann."""
    if not _STRAY.fullmatch(name):
        return False
    is_data = _OF_DATA.fullmatch(name) or f"{name.removesuffix('.txt')}.ann" in beside
    return name[0] in ".~" or not is_data


def _place(path: Path) -> list[list[object]]:
    parts = (enumerate(_NUMBER.split(part)) for part in path.parts)
    return [[(int(x), x) if n % 2 else x for n, x in part] for part in parts]
