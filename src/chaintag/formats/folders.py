"""A folder as one corpus: which of its files belong to that, and the format of each."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

from chaintag._support.patterns import pattern
from chaintag.data import CorpusError, Sentence
from chaintag.formats import registry
from chaintag.formats.common.listing import files_in, partitions_of, parts_in
from chaintag.formats.lines import suffix_of
from chaintag.formats.opening import is_parquet_folder
from chaintag.formats.standoff.brat import BRAT

_SPLIT = pattern(r"(?<![a-z])(train|dev|valid|test)(?:ing|ation|el|[ab])?(?![a-z])")
_MOST_TRIED = 5  # files with one suffix, to see whether those are a corpus
_MOST_ITEMS = 1000
_MOST_NAMED = 5

Detect = Callable[[Path], str | None]  # gives a file's format, if the file itself shows one
Read = Callable[[Path, str | None], Any]  # gives a generator of its items
Member = tuple[Path, str | None]


def is_partitioned(folder: Path) -> bool:
    """Then its paths hold some of the columns, and it is one table."""
    return is_parquet_folder(folder) and any(partitions_of(x, folder) for x in parts_in(folder))


def members(folder: Path, format: str | None, detect: Detect, read: Read) -> list[Member]:
    """Files with one suffix go together, so that a bad one is an error and is not passed over."""
    files = files_in(folder)
    if format in (None, BRAT.name) and any(x.suffix == ".ann" for x in files):
        _warn_of_strays(folder, [x for x in files if x.suffix not in (".ann", ".txt")], "brat's")
        return [(folder, BRAT.name)]  # which is validated as a whole
    companions = {other for x in files for other in registry.companions(x) if other != x}
    groups = dict[str, list[Path]]()
    for file in (x for x in files if x not in companions and x.stat().st_size):
        groups.setdefault(suffix_of(file), []).append(file)
    if not groups:
        raise CorpusError(f"{folder}: the folder has no file that could be a corpus")
    found = [_with_formats(x, format, detect) for x in groups.values()]
    worths = [_worth(x, read) for x in found] if found[1:] else [0]
    kept = dict(x for own, n in zip(found, worths, strict=True) if n == max(worths) for x in own)
    _warn_of_strays(folder, [x for own in found for x, _ in own if x not in kept], "a corpus")
    warn_of_splits(folder, list(kept))
    return [(x, kept[x]) for x in files if x in kept]


def _with_formats(files: list[Path], format: str | None, detect: Detect) -> list[Member]:
    """One that is too short to show its format has that of the others."""
    own = [format or detect(x) for x in files]
    known = set(filter(None, own))
    usual = known.pop() if len(known) == 1 else None
    return [(file, name or usual) for file, name in zip(files, own, strict=True)]


def _worth(group: list[Member], read: Read) -> int:
    """2 if any has labels, 1 if any can be read at all, and otherwise 0."""
    worth = 0
    for file, format in group[:_MOST_TRIED]:
        try:
            with warnings.catch_warnings(), closing(read(file, format)) as items:
                warnings.simplefilter("ignore")
                if any(_labelled(islice(items, _MOST_ITEMS))):
                    return 2
            worth = 1
        except CorpusError:
            continue
    return worth


def _labelled(items: Iterator[Any]) -> Iterator[bool]:
    for item in items:
        if isinstance(item, Sentence):
            yield bool(item.schema and (item.schema.tags or item.schema.doubt))
        else:
            yield item.origin.is_labelled


def warn_of_splits(folder: Path, files: list[Path]) -> None:
    splits = {x for file in files for x in _SPLIT.findall(str(file.relative_to(folder)).lower())}
    if splits > {"train"}:
        message = f"{folder}: its {', '.join(sorted(splits))} files are all read as one corpus"
        warnings.warn(f"{message}; name the files to keep them apart", stacklevel=3)


def _warn_of_strays(folder: Path, strays: list[Path], kind: str) -> None:
    if strays:
        names = [str(x.relative_to(folder)) for x in strays[:_MOST_NAMED]]
        more = f" and {len(strays) - len(names):,} more" * (len(strays) > len(names))
        message = f"{folder}: left out as not {kind}: {', '.join(names)}{more}"
        warnings.warn(f"{message}; name such a file to read it, or to see why", stacklevel=3)
