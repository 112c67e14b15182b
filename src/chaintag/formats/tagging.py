"""A file that a model is to tag: how it is read, and which format its tags are written in."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from chaintag._support.files import FilePath
from chaintag.data import Sentence
from chaintag.data.marks import OUTSIDE_TAGS
from chaintag.data.passage import Excerpt, Passage
from chaintag.data.source import NO_VALUE
from chaintag.formats import registry
from chaintag.formats._json import has_list
from chaintag.formats.columns import COLUMNS
from chaintag.formats.common.fields import Column, names_tags
from chaintag.formats.common.formulas import is_tsv
from chaintag.formats.common.output import has_only_tags
from chaintag.formats.common.plain import Plain
from chaintag.formats.format import Format, ReadOptions
from chaintag.formats.inline import TOKENS
from chaintag.formats.lines import Live
from chaintag.formats.opening import open_file
from chaintag.formats.spreadsheet.sentences import Cells
from chaintag.formats.text import TEXT
from chaintag.tokenizer import Split

_WORDS = ("text", "tokens", "words")


@contextmanager
def open_for_model(
    path: FilePath,
    format: str | None,
    column: Column,
    encoding: str | None,
    tagset: Collection[str],
    split: Split,
    live: Live | None = None,
    by_line: bool = False,
    raw_layers: Callable[[Format], tuple[str, ...]] = lambda _: (),
    text: str | None = None,
) -> Iterator[tuple[Format, Iterator[Any]]]:
    """The format and the sentences. With `live`, PAUSE stands among them where input waits.

    `raw_layers` gives that of `ReadOptions` for the format that is found.
    """
    with open_file(path, format, encoding, tagset, column is None, live, text) as (found, lines):
        if found.is_standoff or not found.streams:
            cause = f"{found.name} cannot be written back with tags; `extract` reads json's texts"
            raise lines.error(None, f"{cause}, and `format=` text reads any file as it stands")
        options = ReadOptions(column, split, by_line, raw_layers(found), text=text)
        yield found, found.items(lines, options)


def output_format(
    found: Format, first: Sequence[Sentence], path: FilePath, asked: str | None
) -> Format:
    """`first` has the first tagged sentence, if there is one."""
    if asked:
        return registry.named(asked)
    own = found.plain
    has_room = own.cell or (not is_tsv(path) and (own.write_text or all(map(has_only_tags, first))))
    likely = registry.to_write(path, likely=own in (TEXT, TOKENS))
    return likely or (own if own.write and has_room else COLUMNS)


def what_is_lost(found: Format, written: Format, first: Sequence[Sentence]) -> str | None:
    """What output in one format may lack of input in another."""
    if not first:
        return "all that it holds, as it has no words"
    source = first[0].source
    if found is TEXT or (isinstance(source, Cells) and source.layout.was_text):
        return "the spacing of its text"
    if source is None or isinstance(source, Plain):
        has_room = written.has_fixed_columns or has_only_tags(first[0])
        return None if source and has_room else "its own tags"
    is_same = (found.name, found.plain) == (written.name, written.plain)
    return None if is_same else "its other columns and comments"


def may_hold_labels(item: object) -> bool:
    """Of a sentence or a record, judged by its columns or fields."""
    if isinstance(item, Sentence):
        source = item.source
        if isinstance(source, Cells) and source.layout.was_text:
            return may_hold_labels((source, source.rows[0]))
        if isinstance(source, Excerpt):
            return may_hold_labels(source.fields)
        return source is not None and bool(source.names())
    if isinstance(item, tuple):  # the record of a sheet's raw text
        sheet, row = item
        return may_hold_labels(dict(zip(sheet.layout.names, row, strict=False)))
    if not isinstance(item, dict):
        return isinstance(item, list)  # spaCy's pair of a text and its spans
    return has_list(item, _WORDS) or _any_names_tags(*item)


@lru_cache(256)
def _any_names_tags(*names: str) -> bool:
    return any(map(names_tags, names))


class OldLabels:
    """Watches what a file had in the columns that predictions fill."""

    def __init__(self) -> None:
        self._labelled: set[str] = set()
        self._with_outside: set[str] = set()
        self._filled: set[str] = set()  # where a blank may be a label, and has become another

    def exist(self) -> bool:
        return bool(self._labelled)

    def lost_in(self, sentence: Sentence) -> str | None:
        source = sentence.source
        for made in sentence.predictions:
            layer, column = made.layer, made.column
            # A text's spans stay in its record, beside the new tags.
            if (
                source is None
                or isinstance(source, Passage)
                or source.schema.find(column) != column
            ):
                continue
            for n, (old, new) in enumerate(zip(source.column(column), made.tags, strict=True)):
                if old in (None, NO_VALUE):
                    is_unlabelled = old is None and source.none_is_unlabelled()
                    may_be_label = (layer.blank or layer.scheme) and not is_unlabelled
                    if may_be_label and new not in (layer.blank, *OUTSIDE_TAGS):
                        self._filled.add(column)
                    continue
                if old != new:
                    return (
                        f"its labels in column {column}, such as {old!r:.40} ({sentence.place(n)})"
                    )
                self._labelled.add(column)
                if old in OUTSIDE_TAGS:
                    self._with_outside.add(column)
        return None

    def lost_blanks(self) -> str | None:
        """Beside labels that have no O, or beside features, a blank says that a word has none."""
        columns = sorted(self._filled & self._labelled - self._with_outside)
        return f"its labels in column {columns[0]}, where a blank is one" if columns else None
