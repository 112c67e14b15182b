"""What the readers share about fields: splitting them, naming them, and which hold the tags."""

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from chaintag._support.patterns import pattern
from chaintag.data.source import NO_VALUE, Schema, Values
from chaintag.formats.lines import BLANK, Lines

Column: TypeAlias = str | int | None

COLUMN_HINT = "choose the tags with `column=`"
SPACED_FIELD = pattern(r"[^ \t\f\v]+")
DOCUMENT_START = pattern(r"[ \t]*-DOCSTART-(?:[ \t]|$)")
NOT_A_WORD = pattern(r"[0-9]+[-.][0-9]+")  # the number of a multiword range or an empty node

_ITEM = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?[0-9]+|None|null|nan|NA"""
_PRINTED_ITEM = pattern(_ITEM)
_PRINTED_LIST = pattern(rf"[\[({{]\s*(?:{_ITEM})(?:[,\s]+(?:{_ITEM}))*[,\s]*[\])}}]")
_SHORTENED = pattern(rf"\[(?:(?:{_ITEM})[,\s]+)+(?:\.\.\.|…)(?:[,\s]+(?:{_ITEM}))*\]")
# What NumPy and R print around a list, or around each item.
_WRAPPER = pattern(
    rf"np\.\w+\(({_ITEM})\)|^array\(|^c(?=\()|(?<=\])(?:,\s+dtype=[^()]{{1,20}})?\)$"
)
_ESCAPE = pattern(r"""(?a)\\(?:['"\\/bfnrt]|x[\da-fA-F]{2}|(?:u|U000[\da-fA-F])[\da-fA-F]{4})""")
_BEFORE_COMMA = pattern(r"(,|[^,]+)(?:,|$)")
_WORD_NAMES = ("word", "words", "token", "tokens", "form", "wordform", "text")
_PLAIN_TAG_NAMES = {"tag", "tags", "label", "labels"}
_TAG_NAME = pattern(r"(u|x)?(pos|ner|ne|chunk|entity|bio|iob2?|gold|pred(icted)?)?(tag|label)?s?")
_SENTENCE_NAME = pattern(r"sent(ence)?s?(id|idx|index|no|nr|num|number)?|sid")
_DOCUMENT_NAME = pattern(r"(doc(ument)?|file)(id|idx|index|no|nr|num|number|name)?")
_OTHER_NAME = pattern(
    r"(word|token|row)?(id|idx|index|no|nr|num|number)?|unnamed\d*|start|end"
    r"|(confidence|note|comment|remark|lemma|offset)s?"
)


def split_spaced(line: str) -> list[str]:
    """Split at ASCII white space only."""
    return line.split() if line.isascii() and line.isprintable() else SPACED_FIELD.findall(line)


def split_tags(cell: str, n_words: int | None = None) -> list[str]:
    """A sentence's tags, with spaces or commas between, or as a program prints a list."""
    if items := printed_items(cell := cell.strip()):
        return list(map(_printed_tag, items))
    tags = cell.split()  # no tag holds any space
    if not all(len(tag) > 1 and tag[-1] == "," for tag in tags[:-1]):
        return tags
    if len(cell) > 2 and cell[0] + cell[-1] in ("[]", "{}"):  # as Polars, Spark and SQL print it
        tags = cell[1:-1].split()
    if len(tags) == 1 and n_words != 1:  # the tag of one word may have a comma
        return _BEFORE_COMMA.findall(tags[0])
    return [tag[:-1] for tag in tags[:-1]] + tags[-1:]


def split_words(cell: str) -> list[str]:
    """A sentence's words, with spaces between or as a program prints a list."""
    if is_printed_list(cell := cell.strip(BLANK)):
        return list(map(_printed_word, printed_items(cell)))
    return [] if cell == "[]" else split_spaced(cell)


def paired(word_text: str, tag_text: str, place: str = "") -> tuple[list[str], list[str]]:
    """The words and the tags of a sentence, from a cell of each."""
    if "..." in word_text and _SHORTENED.fullmatch(word_text.strip()):
        raise ValueError("the list of words was printed with ... for its middle, which is lost")
    if not (words := split_words(word_text)) and tag_text.strip() == "[]":
        return [], []
    if len(tags := split_tags(tag_text, len(words))) != len(words):
        raise ValueError(f"{len(words)} words, but {len(tags)} tags{place}")
    return words, tags


def printed_items(cell: str) -> list[str]:
    cell = _WRAPPER.sub(r"\1", cell) if "(" in cell else cell
    return _PRINTED_ITEM.findall(cell[1:-1]) if _PRINTED_LIST.fullmatch(cell) else []


def _printed_tag(item: str) -> str:
    """An empty one is no tag."""
    if item[0] in "'\"":
        return re.sub(r"\\(['\"\\/])", r"\1", item[1:-1])
    return "" if item in ("None", "null", "nan", "NA", "-1", "-100") else item


def _printed_word(item: str) -> str:
    """With the escapes of Python or of JSON."""
    if item[0] not in "'\"":
        return item
    if "\\" not in item:
        return item[1:-1]
    word = _ESCAPE.sub(lambda x: _unescaped(x[0]), item[1:-1])
    return word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins the pairs


def _unescaped(escape: str) -> str:
    return "/" if escape == "\\/" else escape.encode().decode("unicode_escape")


def is_printed_list(cell: str) -> bool:
    """Of strings."""
    return cell.startswith(("['", '["', "[np.str_", 'c("', "array(")) and bool(printed_items(cell))


def split_at_last(mark: str, items: Sequence[str]) -> tuple[list[str], list[str]]:
    """The words and the tags of those items that have both."""
    parts = [part for item in items if all(part := item.rpartition(mark))]
    return [word for word, _, _ in parts], [tag for _, _, tag in parts]


def is_markup(line: str) -> bool:
    """Whether a line may be something other than a word, so that it says little about a file."""
    return line.startswith("#") or bool(DOCUMENT_START.match(line))


def less_varied(tags: Sequence[str], words: Sequence[str]) -> bool:
    """Whether there are enough of both to see that the first repeat as tags do."""
    return len(tags) >= max(30, 3 * len(set(tags))) and 2 * len(set(tags)) <= len(set(words))


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def is_position(text: str) -> bool:
    return bool(re.fullmatch(r"[+-]?[0-9]{1,9}", text))


def column_names(header: Sequence[str]) -> list[str]:
    """A column whose name is missing, or is an earlier one's, goes by its position."""
    return [
        name if name and name not in header[:n] and not name.isdecimal() else str(n + 1)
        for n, name in enumerate(header)
    ]


class Choice(NamedTuple):
    """Which column holds the tags; the fields are those of a `Schema`."""

    name: str | None
    chosen: bool = False
    guessed: bool = False
    doubt: str | None = None

    def at(self, lines: Lines, line: int | None) -> "Choice":
        """With the file and the line in its doubt."""
        return self._replace(doubt=self.doubt and str(lines.error(line, self.doubt)))

    def schema(self, file: str, names: tuple[str, ...], unit: str = "line") -> Schema:
        return Schema(file, names, *self, unit=unit)


def find_column(column: str | int, names: Sequence[str], word: int | None) -> int:
    """From a name or a position; positions count from 1, or back from -1."""
    text = str(column).strip()
    lowered = [name.strip().lower() for name in names]
    if text and text.lower() in lowered and not isinstance(column, int):
        index = lowered.index(text.lower())
    elif not is_position(text):
        named = ", ".join(filter(None, names))
        known = f"the names are {named}" if named else "give a position, counting from 1"
        raise ValueError(f"no column is named {text!r} (`column=`); {known}")
    elif 1 <= abs(int(text)) <= len(names):
        index = int(text) - 1 if int(text) > 0 else len(names) + int(text)
    else:
        raise ValueError(f"there is no column {text} (`column=`); they run from 1 to {len(names)}")
    if index == word:
        raise ValueError(f"column {text} holds the words, not tags (`column=` counts from 1)")
    return index


def names_tags(name: str) -> bool:
    return len(bare := _bare(name)) > 1 and bool(_TAG_NAME.fullmatch(bare))


class Header:
    """The roles of the columns in a row of names."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = [name.strip(BLANK) for name in names]
        bare = self._bare = [_bare(name) for name in names]
        self.word = next((bare.index(name) for name in _WORD_NAMES if name in bare), None)
        self.sentence = [n for n, name in enumerate(bare) if _SENTENCE_NAME.fullmatch(name)]
        self.document = [n for n, name in enumerate(bare) if _DOCUMENT_NAME.fullmatch(name)]
        self._tag_like = [n for n, name in enumerate(names) if names_tags(name)]

    @property
    def convincing(self) -> bool:
        """Whether this can hardly be a row of data."""
        return self.word is not None and bool(self.sentence or self._tag_like)

    def choose(self, column: Column, names: Sequence[str]) -> Choice:
        """`names` are what the columns go by."""
        if column is not None:
            return Choice(names[find_column(column, self.names, self.word)], chosen=True)
        taken = {self.word, *self.sentence, *self.document}
        others = [
            n
            for n, name in enumerate(self._bare)
            if n not in taken and not _OTHER_NAME.fullmatch(name)
        ]
        plain = [n for n in others if self._bare[n] in _PLAIN_TAG_NAMES]
        candidates = plain or self._tag_like or others
        if len(candidates) > 1:
            listed = ", ".join(self.names[n] for n in candidates)
            return Choice(
                None, doubt=f"several columns could hold the tags ({listed}); {COLUMN_HINT}"
            )
        return Choice(names[candidates[0]] if candidates else None, guessed=not self._tag_like)


def read_tags(fields: list[str]) -> Values:
    if NO_VALUE in fields or not all(fields):
        return [None if tag in ("", NO_VALUE) else tag for tag in fields]
    return list(fields)
