"""PubTator: a title, an abstract and a line for each mention, all after the article's id."""

from collections.abc import Iterator
from functools import partial

from chaintag._support.patterns import pattern
from chaintag.data import Document
from chaintag.data.document import Origin
from chaintag.formats.common.head import Head
from chaintag.formats.format import Format, ReadOptions
from chaintag.formats.lines import BLANK, Lines, Piece
from chaintag.formats.standoff.offsets import Draft, Given
from chaintag.formats.standoff.validator import validated

_PASSAGE = pattern(r"[ \t]*([^|\t]+)\|([a-z])\|(.*)")
_MENTION = pattern(r"([^\t]+)\t([0-9]{1,12})\t([0-9]{1,12})\t([^\t]*)\t([^\t]+)(?:\t.*)?")
_RELATION = pattern(r"[^\t]+\t[^\t0-9][^\t]*\t.*")


def _fits(head: Head) -> bool:
    if head.may_be_prose or len(head.lines) < 2:
        return False
    title, second = _PASSAGE.fullmatch(head.lines[0]), head.lines[1]
    if title is None or title[2] != "t":
        return False
    return second.startswith(f"{title[1]}|a|") or bool(_MENTION.fullmatch(second))


def _articles(lines: Lines) -> Iterator[Piece]:
    """Each starts at its title, whether or not a blank line precedes it."""
    article: list[tuple[int, str]] = []
    for number, line in filter(None, lines.filled()):
        if article and (passage := _PASSAGE.match(line)) and passage[2] == "t":
            yield article[0][0], article
            article = []
        if not line.startswith("#"):
            article.append((number, line))
    if article:
        yield article[0][0], article


def _draft(lines: Lines, first: int, article: list[tuple[int, str]]) -> Draft:
    passages, spans, name = list[str](), list[Given](), None
    for number, line in article:
        if match := _PASSAGE.fullmatch(line):
            passages.append(match[3])
        elif match := _MENTION.fullmatch(line.strip(BLANK)):
            spans.append(Given(int(match[2]), int(match[3]), match[5], match[4] or None, number))
        elif _RELATION.fullmatch(line):
            continue
        else:
            raise lines.error(number, f"not a title, an abstract or a mention: {line!r:.60}")
        if (name := name or match[1]) != match[1] or not passages:
            raise lines.error(number, f"{match[1]!r:.40} is not the id of the title above")
    text = " ".join(x.rstrip(BLANK) for x in passages).rstrip(BLANK)
    return Draft(text, spans, Origin(lines.name, first, fields={"id": name}))


def _read(lines: Lines, _: ReadOptions) -> Iterator[Document]:
    return validated(lines.parsed(partial(_draft, lines), _articles(lines)), lines.on_bad)


PUBTATOR = Format("pubtator", _read, _fits, has_signature=True, is_standoff=True)
