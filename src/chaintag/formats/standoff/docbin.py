"""spaCy's binary `DocBin`, in .spacy files."""

import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from chaintag._support.extras import require
from chaintag._support.files import FilePath
from chaintag.data import CorpusError, Document
from chaintag.data.document import Origin
from chaintag.formats.common.fields import Column
from chaintag.formats.standoff.offsets import Draft
from chaintag.formats.standoff.validator import validated


def read(path: FilePath, column: Column) -> Iterator[Document]:
    """`column` names a group of spans to take in place of the entities."""
    return validated(map(Draft.of, _documents(path, column)))


def _documents(path: FilePath, column: Column) -> Iterator[Document]:
    require("spacy", extra="spacy")
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    content, name = Path(path).read_bytes(), os.fspath(path)
    try:
        packed = DocBin().from_bytes(content)
        groups = {
            x for doc in packed.get_docs(Vocab()) for x in (*doc.spans, *[""] * bool(doc.ents))
        }
    except (ValueError, KeyError, TypeError, IndexError, zlib.error) as error:
        raise CorpusError(f"{name}: not a sound DocBin: {error}") from None
    wanted = groups - {""} if column is None else {str(column)} & groups
    group = None if column is None and "" in groups else next(iter(wanted), None)
    if (group is not None and len(wanted) > 1) or (column is not None and not wanted):
        raise CorpusError(
            f"{name}: choose a group of spans with `column=`: {', '.join(sorted(groups))}"
        )
    for number, doc in enumerate(packed.get_docs(Vocab()), 1):
        try:
            yield _document(doc, group, Origin(name, number, "item"))
        except ValueError as error:
            raise CorpusError(f"{name}, item {number}: {error}") from None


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
