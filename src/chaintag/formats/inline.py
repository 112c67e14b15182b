"""The formats with a sentence a line: `pairs`, `slash` and its kin, and untagged `tokens`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from chaintag.data import CorpusError, Sentence
from chaintag.data.source import Schema, Source, Values
from chaintag.formats.common import fields
from chaintag.formats.common.head import MOST, Head, usual_rows
from chaintag.formats.common.output import SPACED, Field, as_fields, outputs
from chaintag.formats.lines import Lines

JOINTS = {"slash": "/", "underscore": "_", "pipes": "|"}  # between a word and its tag

_SLASH_TAG = SPACED.without("/")


@dataclass(slots=True)
class Line(Source):
    schema: Schema  # names the columns as if they stood in a table
    columns: tuple[list[str], ...]

    def column(self, name: str) -> Values:
        return fields.read_tags(self.columns[self.schema.names.index(name)])


def fits_pairs(sample: Head) -> bool:
    table = sample.spaced
    even = [row for row in table if len(row) % 2 == 0]
    long = [row for row in even if len(row) > 2]
    in_tabs = sample.has_tabs and len(usual_rows(sample.tabbed)) >= MOST * len(sample.tabbed)
    if in_tabs or not long or len(even) < MOST * len(table):
        return False
    words, tags = ([x for row in long for x in row[start::2]] for start in (0, 1))
    is_table = len(usual_rows(table)) >= MOST * len(table)
    if is_table and sample.are_tags([row[0] for row in long], [row[2] for row in long]):
        return False
    always_even = sample.shape_is_telling and len(even) == len(table) and not is_table
    return always_even or sample.are_tags(words, tags)


def fits_joined(joint: str, sample: Head) -> bool:
    items = [item for row in sample.spaced for item in row]
    words, tags = fields.split_at_last(joint, items)
    return len(words) >= 0.75 * len(items) and sample.are_tags(words, tags)


def refuse_column(lines: Lines, column: fields.Column) -> None:
    if column is not None:
        cause = "a file with a sentence a line has no columns to choose (`column=`)"
        raise lines.error(None, f"{cause}; if it has a word a line, use `format=` columns")


def tagged_schema(lines: Lines) -> Schema:
    return Schema(lines.name, ("2",), "2")


def sentence_of(
    lines: Lines, schema: Schema, number: int, words: list[str], *columns: list[str]
) -> Sentence:
    lines.check_length(number, len(words))
    line = Line(schema, columns)
    return Sentence.parsed(words, schema.tags and line.column(schema.tags), number, line)


def read_tokens(lines: Lines, column: fields.Column) -> Iterator[Sentence]:
    refuse_column(lines, column)
    schema = Schema(lines.name)

    def parse(number: int, line: str) -> Sentence:
        return sentence_of(lines, schema, number, fields.split_spaced(line))

    return lines.parsed(parse, lines.filled())


def read_pairs(lines: Lines, column: fields.Column) -> Iterator[Sentence]:
    refuse_column(lines, column)
    schema = tagged_schema(lines)

    def parse(number: int, line: str) -> Sentence:
        items = fields.split_spaced(line)
        if len(items) % 2:
            cause = f"an odd number of fields ({len(items)}), so some word or tag is missing"
            raise lines.error(number, f"{cause}; if the file is not in pairs, use `format=`")
        return sentence_of(lines, schema, number, items[::2], items[1::2])

    return lines.parsed(parse, lines.filled(), most_bad=1 / 3)  # half of any lines are even


def read_joined(joint: str, lines: Lines, column: fields.Column) -> Iterator[Sentence]:
    """Only pipes may join several tags to a word: the other joints are common within words."""
    if joint == "|":
        schema = _piped_schema(lines, column)
    else:
        refuse_column(lines, column)
        schema = tagged_schema(lines)
    n_tags = len(schema.names)

    def parse(number: int, line: str) -> Sentence:
        rows = [item.rsplit(joint, n_tags) for item in fields.split_spaced(line)]
        for row in rows:
            if len(row) <= n_tags or "" in row:
                form = "word" + f"{joint}TAG" * n_tags
                raise lines.error(number, f"expected {form}, not {joint.join(row)!r:.60}")
            if row[0][-1] == "<" and joint == "/" and ">" in row[1]:
                raise lines.error(number, f"{joint.join(row)!r:.60} is markup, not word/TAG")
        return sentence_of(lines, schema, number, *map(list, zip(*rows, strict=True)))

    return lines.parsed(parse, lines.filled())


def _piped_schema(lines: Lines, column: fields.Column) -> Schema:
    counts = Counter(x.count("|") for line in lines.head for x in fields.split_spaced(line))
    width = 1 + max(counts.most_common(1)[0][0] if counts else 1, 1)
    names = fields.column_names([""] * width)
    try:
        place = -1 if column is None else fields.find_column(column, [""] * width, 0)
    except ValueError as error:
        raise lines.error(None, error) from None
    return Schema(lines.name, tuple(names[1:]), names[place], column is not None)


def own_columns(sentence: Sentence) -> tuple[str, ...]:
    """Those of a sentence from such a line. They must move to a table to stand beside others."""
    source = sentence.source
    return source.schema.names if type(source) is Line else ()


def holds(sentence: Sentence) -> bool:
    """Whether a line has a place for all that the sentence has."""
    first, *more = outputs(sentence, False, own_columns(sentence))
    return not more and not first.confidences


def _write(sentences: Iterable[Sentence], name: str, joint: str, tag_field: Field) -> Iterator[str]:
    for sentence in sentences:
        tags, *more = outputs(sentence, False)
        if more or tags.confidences:
            extra = "more than one column of tags" if more else "confidence"
            raise CorpusError(f"{name} has no place for {extra}; write another format")
        SPACED.check(name, "word", sentence.words)
        pairs = zip(sentence.words, as_fields(name, tags, tag_field), strict=True)
        yield " ".join(map(joint.join, pairs)) + "\n"


def write_pairs(sentences: Iterable[Sentence]) -> Iterator[str]:
    return _write(sentences, "pairs", " ", SPACED)


def write_slash(sentences: Iterable[Sentence]) -> Iterator[str]:
    return _write(sentences, "slash", "/", _SLASH_TAG)
