"""spaCy's binary `DocBin`, in .spacy files."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from chaintag._support.extras import require
from chaintag.data import Document
from chaintag.data.document import Origin
from chaintag.formats.common.fields import Column
from chaintag.formats.format import Format, ReadOptions
from chaintag.formats.lines import Lines
from chaintag.formats.standoff.offsets import Draft
from chaintag.formats.standoff.validator import validated


def _read(lines: Lines, options: ReadOptions) -> Iterator[Document]:
    """The column names a group of spans to take in place of the entities."""
    return validated(map(Draft.of, _documents(lines, options.column)))


def _documents(lines: Lines, column: Column) -> Iterator[Document]:
    require("spacy", extra="spacy")
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    content, lines.unit = Path(lines.name).read_bytes(), "item"
    try:
        packed = DocBin().from_bytes(content)
        groups = {
            x for doc in packed.get_docs(Vocab()) for x in (*doc.spans, *[""] * bool(doc.ents))
        }
    except (ValueError, KeyError, TypeError, IndexError, zlib.error) as error:
        raise lines.error(None, f"not a sound DocBin: {error}") from None
    wanted = groups - {""} if column is None else {str(column)} & groups
    group = None if column is None and "" in groups else next(iter(wanted), None)
    if (group is not None and len(wanted) > 1) or (column is not None and not wanted):
        raise lines.error(
            None, f"choose a group of spans with `column=`: {', '.join(sorted(groups))}"
        )
    for number, doc in enumerate(packed.get_docs(Vocab()), 1):
        with lines.at(number):
            yield _document(doc, group, Origin(lines.name, number, lines.unit))


def _document(doc: Any, group: str | None, origin: Origin) -> Document:
    spans = doc.ents if group is None else doc.spans.get(group, ())
    # Setting no entities on a Doc marks every word as outside.
    origin.is_labelled = doc.has_annotation("ENT_IOB") if group is None else group in doc.spans
    if group is None and origin.is_labelled:
        missing = (x for x in doc if not (x.ent_iob or x.is_space))
        origin.unlabelled = [(token.idx, token.idx + len(token)) for token in missing]
        origin.is_partial = bool(origin.unlabelled)
    origin.tokens = [(token.idx, token.idx + len(token)) for token in doc]
    if doc.has_annotation("SENT_START"):
        origin.sentence_starts = [sentence.start_char for sentence in doc.sents]
    document = Document(doc.text, [(x.start_char, x.end_char, x.label_) for x in spans])
    document.origin = origin
    return document


DOCBIN = Format(
    "docbin", _read, suffixes=(".spacy",), takes_column=True, is_standoff=True, opens_itself=True
)
