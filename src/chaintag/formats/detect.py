"""Tells a corpus's format from its name or else by asking each format whether the lines fit it."""

import os
from collections.abc import Callable, Collection
from functools import partial
from pathlib import PurePath

from chaintag._support.files import FilePath
from chaintag.formats import conllu, csv_layout, csv_records, inline, json_array, jsonl, parallel
from chaintag.formats.columns import layout as column_layout
from chaintag.formats.common.head import Head
from chaintag.formats.lines import Lines
from chaintag.formats.standoff import brat, webanno

_EXTENSIONS = {".conllu": "conllu", ".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv"}
_EXTENSIONS_TO_READ = {".tokens": "tokens"}
_LIKELY_EXTENSIONS = {".pairs": "pairs", ".slash": "slash"} | dict.fromkeys(
    (".conll", ".conllup", ".iob", ".iob2", ".bio", ".tsv"), "columns"
)
# These have marks of their own, so they are asked first.
_MARKED = {
    "json": json_array.fits,
    "jsonl": jsonl.fits,
    "webanno": webanno.fits,
    "brat": brat.fits,
    "conllu": conllu.fits,
    "csv": csv_layout.fits,
}
_PLAIN: dict[str, Callable[[Head], bool]] = {
    "columns": column_layout.fits,
    "pairs": inline.fits_pairs,
    "parallel": parallel.fits,
    **{name: partial(inline.fits_joined, joint) for name, joint in inline.JOINTS.items()},
}


def format_of_name(path: FilePath, *, likely: bool = False) -> str | None:
    """With `likely`, also the extensions that other formats sometimes use."""
    suffix = _suffix(path)
    return _EXTENSIONS.get(suffix) or (_LIKELY_EXTENSIONS.get(suffix) if likely else None)


def format_without_lines(path: FilePath) -> str | None:
    """That of a path which is no single file of text."""
    return "docbin" if _suffix(path) == ".spacy" else "brat" if brat.is_named(path) else None


def _suffix(path: FilePath) -> str:
    return PurePath(os.fspath(path).lower().removesuffix(".gz")).suffix


def detect_format(
    path: FilePath, lines: Lines, tagset: Collection[str] = (), may_be_prose: bool = False
) -> str:
    """Lines that fit no format are `tokens` or, if they `may_be_prose`, `text`."""
    named = format_of_name(path) or _EXTENSIONS_TO_READ.get(_suffix(path))
    if certain := named or (parallel.tags_beside(path) and "parallel"):
        return certain
    named = format_of_name(path, likely=True)
    sample = Head(lines.head, named, tagset, may_be_prose)
    if marked := next((name for name, fits in _MARKED.items() if fits(sample)), None):
        return marked
    if not may_be_prose and csv_records.has_spans(lines):
        return "csv"
    if sample.is_markup():  # whose </name> would pass for word/TAG
        return "text" if may_be_prose else "tokens"
    fitting = [name for name, fits in _PLAIN.items() if fits(sample)]
    if named is not None and (named in fitting or named != "columns"):
        return named
    if len(fitting) > 1:
        raise lines.error(None, f"the format could be {' or '.join(fitting)}; use `format=`")
    if fitting:
        return fitting[0]
    csv_layout.refuse_headless(sample, lines)
    may_be_sheet_of_prose = may_be_prose and _suffix(path) == ".tsv"
    if (named and not may_be_sheet_of_prose) or column_layout.fits_untagged(sample):
        return "columns"
    return "text" if may_be_prose else "tokens"
