"""What the formats share about single fields: naming a column, and what a field can hold."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from chaintag.corpus.lines import BLANK, CorpusError
from chaintag.corpus.sentence import Sentence

Column: TypeAlias = str | int | None

UNTAGGED = "_"
COLUMN_HINT = "choose the tags with --column (column= in Python)"
SPACED_FIELD = re.compile(r"[^ \t\f\v]+")

# Each finds what a field of that kind cannot hold.
NOT_SPACED = re.compile(r"\A(?:\Z|\ufeff)|[ \t\f\v\r\n\0]")
NOT_TABBED = re.compile(r"\A(?:\Z|[ \f\v])|[ \f\v]\Z|[\t\r\n\0]")

_WORD_NAMES = ("word", "words", "token", "tokens", "form", "wordform", "text")
_PLAIN_TAG_NAMES = {"tag", "tags", "label", "labels"}
_TAG_NAME = re.compile(
    r"(u|x)?(pos|ner|ne|chunk|entity|bio|iob2?|gold|pred(icted)?)?(tag|label)?s?"
)
_SENTENCE_NAME = re.compile(r"sent(ence)?s?(id|idx|index|no|nr|num|number)?|sid")
_DOCUMENT_NAME = re.compile(r"(doc(ument)?|file)(id|idx|index|no|nr|num|number|name)?")
_OTHER_NAME = re.compile(
    r"(word|token|row)?(id|idx|index|no|nr|num|number)?|unnamed\d*|start|end"
    r"|(confidence|note|comment|remark|lemma|offset)s?"
)


def split_spaced(line: str) -> list[str]:
    """Split at ASCII white space only."""
    return line.split() if line.isascii() and line.isprintable() else SPACED_FIELD.findall(line)


def less_varied(tags: Sequence[str], words: Sequence[str]) -> bool:
    """Whether there are enough of both to see that the first repeat as tags do."""
    return len(tags) >= max(30, 3 * len(set(tags))) and 2 * len(set(tags)) <= len(set(words))


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def find_column(column: str | int, names: Sequence[str], word: int | None) -> int:
    """From a name or a position; positions count from 1, or back from -1."""
    text = str(column).strip()
    lowered = [name.strip().lower() for name in names]
    if text and text.lower() in lowered and not isinstance(column, int):
        index = lowered.index(text.lower())
    elif not re.fullmatch(r"[+-]?[0-9]+", text):
        named = ", ".join(filter(None, names))
        known = f"the names are {named}" if named else "give a position, counting from 1"
        raise ValueError(f"no column is named {text!r} (--column); {known}")
    elif 1 <= abs(int(text)) <= len(names):
        index = int(text) - 1 if int(text) > 0 else len(names) + int(text)
    else:
        raise ValueError(f"there is no column {text} (--column); they run from 1 to {len(names)}")
    if index == word:
        raise ValueError(f"column {text} holds the words, not tags (--column counts from 1)")
    return index


class Header:
    """The roles of the columns in a row of names."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = [name.strip(BLANK) for name in names]
        bare = self._bare = [_bare(name) for name in names]
        self.word = next((bare.index(name) for name in _WORD_NAMES if name in bare), None)
        self.sentence = [n for n, name in enumerate(bare) if _SENTENCE_NAME.fullmatch(name)]
        self.document = [n for n, name in enumerate(bare) if _DOCUMENT_NAME.fullmatch(name)]
        self._tag_like = [
            n for n, name in enumerate(bare) if len(name) > 1 and _TAG_NAME.fullmatch(name)
        ]

    @property
    def convincing(self) -> bool:
        """Whether this can hardly be a row of data."""
        return self.word is not None and bool(self.sentence or self._tag_like)

    def tag_column(self, column: Column) -> int | None:
        if column is not None:
            return find_column(column, self.names, self.word)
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
            raise ValueError(f"several columns could hold the tags ({listed}); {COLUMN_HINT}")
        return candidates[0] if candidates else None


def refuse_misfits(
    format_name: str, noun: str, values: Iterable[str], misfit: re.Pattern[str]
) -> None:
    for value in filter(misfit.search, values):
        raise cannot_hold(format_name, noun, value)


def cannot_hold(format_name: str, noun: str, value: str) -> CorpusError:
    return CorpusError(f"{format_name} cannot hold the {noun} {value!r:.60}; jsonl can hold any")


def written_tags(format_name: str, sentence: Sentence, misfit: re.Pattern[str]) -> list[str]:
    """The tags, with _ for each missing one."""
    if UNTAGGED in sentence.tags:
        raise cannot_hold(format_name, "tag", UNTAGGED)
    tags = [UNTAGGED if tag is None else tag for tag in sentence.tags]
    refuse_misfits(format_name, "tag", set(tags), misfit)
    return tags


def read_tags(fields: list[str]) -> list[str] | list[str | None]:
    return [None if tag == UNTAGGED else tag for tag in fields] if UNTAGGED in fields else fields


def written_confidence(value: float) -> str:
    return f"{value:.4f}"
