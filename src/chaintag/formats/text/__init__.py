"""`text`: running text."""

from collections.abc import Iterator

from chaintag.data import Document, Sentence
from chaintag.data.document import Origin
from chaintag.formats import raw
from chaintag.formats.format import Format, ReadOptions
from chaintag.formats.lines import Lines


def _read(lines: Lines, options: ReadOptions) -> Iterator[Sentence | Document]:
    if options.as_texts:
        document = Document(lines.text())
        document.origin = Origin(lines.name, is_labelled=False)
        return iter([document])
    if options.by_line and options.split:
        return raw.read_by_line(lines, options.split)
    return raw.read(lines, None, options.split)


TEXT = Format("text", _read, fewest_lines=0)
