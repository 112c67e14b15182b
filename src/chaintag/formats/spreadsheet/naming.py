"""Makes the column that the user names the one that holds the text."""

from chaintag.data.matching import unused_name
from chaintag.data.source import find_name
from chaintag.formats.common.fields import Header
from chaintag.formats.lines import Lines
from chaintag.formats.spreadsheet.header import heading_with
from chaintag.formats.spreadsheet.writer import rows_as_text


def name_text(lines: Lines, asked: str) -> None:
    """It is renamed `text`, and any column that would be taken in its place gains a number."""
    index, delimiter, header = heading_with(lines.head, asked)
    if not (names := header.names.copy()):
        return
    if (found := find_name(asked, names)) is None:
        cause = f"no column is named {asked!r} (`text=`); the names are {', '.join(names):.200}"
        raise lines.error(index + 1, cause)
    place = names.index(found)
    names[place] = ""
    while (other := Header(names).word) is not None:
        names[other] = unused_name(names[other], names)
    names[place] = "text"
    lines.replace_line(index, rows_as_text([names], delimiter).removesuffix("\n"))
