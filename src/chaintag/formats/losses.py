"""What a format drops of the items that are written in it.

The writers themselves warn of the columns and the spans that they leave out.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from chaintag._support.patterns import pattern
from chaintag._support.unicode import PARAGRAPH_BREAK
from chaintag.data import Document, Sentence
from chaintag.data.passage import Excerpt
from chaintag.data.source import Source, says_nothing
from chaintag.formats.common.json_values import objects_in, value_of
from chaintag.formats.common.rows import Rows
from chaintag.formats.conllu import CONLLU
from chaintag.formats.format import Format
from chaintag.formats.jsonl import Item
from chaintag.formats.spreadsheet.sentences import Cells
from chaintag.formats.standoff.records import TEXT_FIELD, UNLABELLED
from chaintag.formats.standoff.span_shapes import holds_spans

_SPACING = "the spacing of texts, and so their offsets"
_OF_ANY_SPAN = pattern(r"(?i).*(start|end|begin|label|type|text).*|tag|entity.*")
_MOST_NAMED = 20


class Losses:
    def __init__(self, format: Format, column: str | None) -> None:
        """`column` names the spans or tags that were read, if the user did."""
        self._format, self._column = format.plain, column
        self._lost = defaultdict[str, dict[str, None]](dict)

    def add(self, what: str, names: Iterable[str] | None = None) -> None:
        """With `names`, only if there are any."""
        if names is None or (names := list(names)):
            known = self._lost[what]
            known.update(dict.fromkeys(islice(names or (), _MOST_NAMED - len(known))))

    def __str__(self) -> str:
        lost = self._lost.items()
        return "; ".join(what + f" ({', '.join(x)})" * bool(x) for what, x in lost)

    def of_text(self, document: Document) -> None:
        origin, text, write = document.origin, document.text, self._format.write_text
        if origin.left_out:
            return
        kept = value_of(write(document)) if write else (TEXT_FIELD, UNLABELLED)
        fields = {
            name: value
            for name, value in (origin.fields or {}).items()
            if name not in kept and value not in (None, "", [], text)
        }
        lists = {x: y for x, y in (origin.fields or {}).items() if holds_spans(y) and x != "tokens"}
        read = self._column or next(iter(lists), None)
        names = (name for span in objects_in(lists.get(read or "")) for name in span)
        self.add("fields of spans", (x for x in names if not _OF_ANY_SPAN.fullmatch(x)))
        self.add("fields", (x for x in fields if x != read))
        if write and origin.tokens:
            self.add("where tokens and sentences end")
        elif not write and (self._format is not CONLLU or text != _plainly_spaced(text)):
            self.add(_SPACING)

    def of_sentences(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """Passes them on."""
        document = None
        for number, sentence in enumerate(sentences, 1):
            source = sentence.source
            is_of_text = isinstance(source, Excerpt)
            if source is not None and not isinstance(source, self._format.sources):
                is_next = sentence.document is not None and sentence.document == document
                if is_next and not (is_of_text and self._format is CONLLU):
                    self.add("where documents start")
                if not sentence.words and not self._format.write_text:
                    self.add("empty sentences")
                if not is_of_text:
                    self._of_source(sentence, source, number)
            document = sentence.document
            yield sentence

    def _of_source(self, sentence: Sentence, source: Source, number: int) -> None:
        format, tags, written = self._format, sentence.tag_column, sentence.written
        if written and written.text != " ".join(sentence.words) and format is not CONLLU:
            self.add(_SPACING)
        if format is not CONLLU:  # a lone column of tags takes the format's usual name
            named = source.portable(False) if format.cell and not format.names_columns else [tags]
            self.add("column names", (x for x in named if x and not says_nothing(x)))
        if isinstance(source, Rows):
            others = {*source.lines} - {source.lines[n] for n in source.word_lines}
            others = {*others, *source.before, *source.after}
            if any(x.startswith("#") for x in others):
                self.add("comments")
            if any(x[:1].isdecimal() for x in others):
                self.add("multiword tokens and empty nodes")
        elif isinstance(source, Item):
            kept = (source.word_key, *source.names())
            filled = (name for name, value in source.fields.items() if value is not None)
            self.add("fields", (name for name in filled if name not in kept))
        elif isinstance(source, Cells):
            names = {*source.numbering()} - {*source.portable(format.names_columns)}
            if sentence.words and any(source.column(x)[0] != str(number) for x in names):
                self.add("sentence ids")
            if source.layout.title:
                self.add("the title")


def _plainly_spaced(text: str) -> str:
    return "\n\n".join(" ".join(x.split()) for x in PARAGRAPH_BREAK.split(text.strip()))
