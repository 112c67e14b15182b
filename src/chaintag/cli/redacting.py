"""The command that removes entities from a file's texts."""

import codecs
import os
import sys
import warnings
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from typing import Annotated

from chaintag._support.limits import REDACTION_STYLES, REDACTION_THRESHOLD
from chaintag._support.progress import counted
from chaintag._support.spool import Spool
from chaintag.cli import inputs, options, outputs
from chaintag.cli.messages import inert
from chaintag.cli.parser import Option
from chaintag.cli.progress import progress_bar
from chaintag.data.replacements import replaced
from chaintag.formats import registry
from chaintag.formats.text import TEXT
from chaintag.formats.verbatim import Record, open_verbatim
from chaintag.inference import TextEntity
from chaintag.redaction import Redactor
from chaintag.redaction.names import key_of
from chaintag.redaction.redactor import Redaction

_SPACES_IN_PROSE = 3
_MOST_NAMED = 20  # fields
_HASHES = 2**24


def redact(
    file: options.Input = "-",
    model: options.Model = None,
    layers: options.Layers = None,
    types: Annotated[
        str | None, Option("The types to remove. Default: all but those that `info` names.", "A,B")
    ] = None,
    style: Annotated[str, Option(f"One of {', '.join(REDACTION_STYLES)}.", "NAME")] = "label",
    threshold: Annotated[
        float, Option("Remove a word of this probability; lower misses less.", "P")
    ] = REDACTION_THRESHOLD,
    rules: options.Rules = None,
    output: options.Output = "-",
    format: Annotated[
        str | None, Option(f"One of {', '.join(registry.with_texts())}.", "NAME")
    ] = None,
    text: Annotated[
        list[str] | None,
        Option("A field to redact; repeatable. Default: text.", "NAME", options.TEXT_FLAGS),
    ] = None,
    encoding: options.Encoding = None,
    lines: Annotated[bool, Option("Each line is a document, answered as it arrives.")] = False,
    abbreviations: options.Abbreviations = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Replace the entities in a file's texts, and keep all else as it is."""
    read = model, abbreviations, *options.rule_files(rules)
    target = outputs.Target(output, "redact", overwrite, file, read)
    target.losing("its original text" if target.is_in_place else None)
    pipeline = options.load(model, layers, abbreviations, options.SPANS, rules).models
    redactor, tally = Redactor(pipeline, options.names(types), style, threshold), _Tally()
    named = registry.by_suffix(file)
    is_plain = lines and not text and not (named and (named.write or named.unpack))
    format, how = format or ("text" if is_plain else None), (inputs.live(lines), lines)
    opened = open_verbatim(file, format, text or (), encoding, *how, pipeline.tokenizer.split)
    is_shown = target.path == "-" and os.isatty(1)
    with opened as (found, source, records), progress_bar(not is_shown) as progress:
        written = registry.to_write(target.path) or found.plain
        if written.plain is not found.plain:
            raise ValueError(
                f"{output} names another format, but `redact` keeps {found.plain.name}"
            )
        rewrite = _as_one_document if found is TEXT and not lines else _each_record
        texts = rewrite(redactor, counted(records, progress, "Redacting"), tally)
        if written.pack:
            target.write(written.packed(texts, found))
        else:
            texts = chain(["\ufeff"] * source.has_byte_order_mark, texts)
            target.write(texts if is_shown else codecs.iterencode(texts, source.encoding))
    tally.report()


class _Tally:
    """It holds only hashes of what was removed."""

    def __init__(self) -> None:
        self.counts = Counter[str]()
        self.prose, self.with_mentions = dict[str, None](), dict[str, None]()  # of other fields
        self._was_removed = bytearray(_HASHES)

    def add(self, redaction: Redaction) -> None:
        self.counts.update(redaction.counts)
        for part in redaction.names.parts:
            self._was_removed[hash(part) % _HASHES] = True

    def _shown(self, field: str) -> str:
        """A key may be a name that was removed from another record."""
        is_removed = any(self._was_removed[hash(x) % _HASHES] for x in key_of(field))
        return "[a name]" if is_removed else field

    def report(self) -> None:
        by_label = ", ".join(f"{label} {n:,}" for label, n in self.counts.most_common())
        print(inert(f"Removed: {by_label or 'nothing'}"), file=sys.stderr)
        for what, names in (
            ("hold prose", self.prose),
            ("repeat what was removed", self.with_mentions),
        ):
            if listed := ", ".join(map(self._shown, islice(names, _MOST_NAMED))):
                cause = f"these fields {what}, and were not redacted: {listed}"
                warnings.warn(f"{cause}; add each with `text=`", stacklevel=1)


def _each_record(
    redactor: Redactor, records: Iterable[Record | None], tally: _Tally
) -> Iterator[str]:
    """A record's texts are one document."""
    waiting = deque[Record]()

    def texts() -> Iterator[str | None]:
        for record in records:
            if record is None:
                yield None
            else:
                waiting.append(record)
                yield from [x.text for x in record.fields] or [""]  # so that it comes out in turn

    found = redactor.found(texts(), None)
    for first in found:
        record, redaction = waiting.popleft(), redactor.document()
        own = [first, *islice(found, max(len(record.fields) - 1, 0))][: len(record.fields)]
        redaction.names.add(x for _, entities in own for x in entities)
        yield record.rewritten(redaction.replacements(*x) for x in own)
        tally.add(redaction)
        for name, value in record.others:
            is_prose = name not in tally.prose and value.count(" ") >= _SPACES_IN_PROSE
            repeats = name not in tally.with_mentions and any(redaction.names.mentions(value))
            if is_prose or repeats:  # a key may be somebody's name too
                name = replaced(name, redaction.replacements(name, []))
                (tally.with_mentions if repeats else tally.prose)[name] = None


def _as_one_document(
    redactor: Redactor, pieces: Iterable[Record | None], tally: _Tally
) -> Iterator[str]:
    """Nothing is written until all is read, as a late name may have earlier mentions."""
    redaction, texts = redactor.document(), (x.written for x in pieces if x)
    with closing(Spool()) as spool:
        for text, entities in redactor.found(texts, None, one_document=True):
            redaction.names.add(entities)
            spool.add((text, entities), len(text))
        found: list[TextEntity]
        for text, found in spool:
            yield replaced(text, redaction.replacements(text, found))
    tally.counts.update(redaction.counts)
