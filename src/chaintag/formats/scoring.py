"""Gold and predicted tags from one file, which is read once so that it may be a pipe."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from chaintag._support.files import FilePath
from chaintag.data import Sentence
from chaintag.formats.class_numbers import checked_labels
from chaintag.formats.corpus import check_arguments, read_lines, sentences_of
from chaintag.formats.detect import detect_format
from chaintag.formats.lines import open_lines


@contextmanager
def open_two_columns(
    path: FilePath,
    format: str | None,
    gold: str | None,
    predicted: str | None,
    encoding: str | None,
    labels: Sequence[str] | None,
) -> Iterator[tuple[Iterator[Sentence], Iterator[Sentence]]]:
    """By default the last two, as conlleval takes them."""
    check_arguments(path, format, encoding)
    labels = checked_labels(labels)
    with open_lines(path, encoding) as lines:
        found = format or detect_format(path, lines)
        if found in ("webanno", "brat", "docbin"):
            raise lines.error(None, f"{found} has no column for predictions")
        if found == "conllu":
            if predicted is None:
                cause = "CoNLL-U has no column for predictions"
                hint = "give a second file, or name one with `predicted_column=`"
                raise lines.error(None, f"{cause}; {hint}")
            gold = gold or "upos"
        elif format is None and found in ("tokens", "pairs"):  # tags of any look, in rows alike
            found = "columns"
        widths = {len(x.split()) for x in lines.head if x.strip() and not x.startswith("#")}
        if found == "columns" and gold is None and widths and max(widths) < 3:
            cause = "one file needs three columns: the words, the gold tags and the predicted ones"
            raise lines.error(None, f"{cause}; or give a second file")
        twin = lines.twin()
        yield (
            sentences_of(read_lines(lines, found, gold or "-2", labels)),
            sentences_of(read_lines(twin, found, predicted or "-1", labels)),
        )
