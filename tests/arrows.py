"""A made-up format, written as a new one would be: `word -> TAG`, and a blank line after each."""

from chaintag.formats.common.output import SPACED, only_tags
from chaintag.formats.common.plain import plain_sentences
from chaintag.formats.format import Format


def fits(head):
    return bool(head.lines) and all(" -> " in line for line in head.lines)


def parse(block):
    rows = [line.split(" -> ") for line in block]
    if any(len(row) != 2 for row in rows):
        raise ValueError("expected word -> TAG")
    return [word for word, _ in rows], [tag for _, tag in rows]


def read(lines, options):
    return plain_sentences(lines, lines.blocks(), parse)


def write(sentences, path):
    for sentence in sentences:
        tags = only_tags("arrows", sentence, SPACED, SPACED)
        yield "".join(map("{} -> {}\n".format, sentence.words, tags)) + "\n"


ARROWS = Format("arrows", read, fits, write, suffixes=(".arrows",), has_signature=True)
