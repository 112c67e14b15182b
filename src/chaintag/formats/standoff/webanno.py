"""WebAnno TSV 3, which INCEpTION also writes: one document, with a row for each token."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from chaintag._support.patterns import pattern
from chaintag.data import Document
from chaintag.data.document import Origin
from chaintag.data.source import find_name
from chaintag.formats.common.fields import Column
from chaintag.formats.common.head import Head
from chaintag.formats.format import Format, ReadOptions
from chaintag.formats.lines import BLANK, Lines
from chaintag.formats.standoff.offsets import Draft, utf16_offsets
from chaintag.formats.standoff.validator import validated

_ROW = pattern(r"[0-9]+-[0-9]+(\.[0-9]+)?\t([0-9]{1,12})-([0-9]{1,12})\t([^\t]*)\t?(.*)")
_STACKED = pattern(r"(?:\\.|[^|\\])+")
_NUMBERED = pattern(r"(.*?)(?<!\\)\[([0-9]+)\]")
_ESCAPE = pattern(r"\\(->|[\\\[\]|_;*tnrf]|u[0-9a-fA-F]{4})")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}
_OF_WORDS = ("POS", "Lemma", "MorphologicalFeatures", "Stem", "Token", "Sentence")
_LINKS = ("identifier",)
_ROLE = "ROLE_"
_LONGEST_GAP = 1000


def _fits(head: Head) -> bool:
    return any(line.startswith("#FORMAT=WebAnno") for line in head.raw[:5])


def _unescaped(text: str) -> str:
    if "\\" not in text:
        return text
    text = _ESCAPE.sub(lambda x: _character(x[1]), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins the pairs


def _character(escape: str) -> str:
    return chr(int(escape[1:], 16)) if escape[0] == "u" else _CONTROLS.get(escape, escape)


@dataclass(eq=False, repr=False)
class _Feature:
    """One column of spans."""

    layer: str
    name: str
    is_link: bool
    spans: dict[object, tuple[int, int, str]] = field(default_factory=dict)

    def add(self, cell: str, start: int, end: int) -> None:
        """The rows of one span share a number in brackets, and * is a span with no value."""
        for value in _STACKED.findall(cell) if cell != "_" else ():
            match = _NUMBERED.fullmatch(value)
            label, key = match.groups() if match else (value, len(self.spans))
            first = self.spans.get(key, (start,))[0]
            self.spans[key] = first, end, "" if label == "*" else _unescaped(label)


def _features(layer: str, names: list[str]) -> Iterator[_Feature]:
    """A link to another span takes two columns: its role, and then its target."""
    for before, name in pairwise(["", *names]):
        yield _Feature(layer, name, before.startswith(_ROLE) or name.startswith(_ROLE))


def _read(lines: Lines, options: ReadOptions) -> Iterator[Document]:
    features, origin = list[_Feature](), Origin(lines.name)
    tokens, starts, pieces = list[tuple[int, int]](), list[int](), list[str]()
    waiting: list[str] = []  # the lines of the next sentence's text
    sentence, size, units, token_units = "", 0, 0, 0
    for number, line in enumerate(lines, 1):
        if line.startswith("#T_SP="):
            layer, *names = line.strip(BLANK).removeprefix("#T_SP=").split("|")
            features += _features(layer.rpartition(".")[2], names or [""])
        elif line.startswith("#Text="):
            waiting.append(_unescaped(line.removeprefix("#Text=")))
        elif row := _ROW.fullmatch(line):
            if waiting:  # the file lacks the white space between sentences, but gives its size
                gap = min(max(int(row[2]) - units, 0 if int(row[2]) == units else 1), _LONGEST_GAP)
                sentence, waiting = "\n".join(waiting).strip(BLANK), []
                pieces += [" " if gap == 1 else "\n" * gap, sentence]
                starts.append(size + gap)
                size = starts[-1] + len(sentence)
                units = int(row[2]) + utf16_offsets(sentence)(len(sentence))
            is_part = bool(row[1] and tokens)
            try:
                since = tokens[-1][0 if is_part else 1] if tokens else 0
                skip = (
                    _characters(sentence[since - starts[-1] :], int(row[2]) - token_units)
                    if is_part
                    else 0
                )
                start, end = _find(sentence, row[4], max(since + skip - starts[-1], 0))
            except (IndexError, ValueError):
                raise lines.error(number, f"{row[4]!r:.40} is not in its #Text line") from None
            start, end = start + starts[-1], end + starts[-1]
            if not is_part:
                tokens.append((start, end))
                token_units = int(row[2])
            for feature, cell in zip(features, row[5].split("\t"), strict=False):
                feature.add(cell.strip(BLANK), start, end)
        elif line.strip(BLANK) and not line.startswith("#"):
            raise lines.error(number, f"not a row of WebAnno TSV 3: {line!r:.60}")
    chosen = _chosen(lines, [x for x in features if not x.is_link], options.column)
    spans = [
        (start, end, label or x.layer) for x in chosen for start, end, label in x.spans.values()
    ]
    document = Document("".join(pieces), sorted(span for span in spans if span[0] < span[1]))
    origin.adjustments["blank"] += len(spans) - len(document.entities)
    origin.tokens, origin.sentence_starts, document.origin = tokens, starts, origin
    yield from validated([Draft.of(document)])


def _characters(text: str, n_units: int) -> int:
    start = text[: max(n_units, 0)].encode("utf-16-le", "surrogatepass")[: 2 * n_units]
    return len(start.decode("utf-16-le", "ignore"))


def _find(sentence: str, token: str, since: int) -> tuple[int, int]:
    found = [
        (n, n + len(x)) for x in (_unescaped(token), token) if (n := sentence.find(x, since)) >= 0
    ]
    return min(found)


def _chosen(lines: Lines, features: list[_Feature], column: Column) -> list[_Feature]:
    """The one feature that has the labels, if there are spans."""
    names = {f"{x.layer}.{x.name}".rstrip("."): x for x in features}
    if column is None:
        others = [x for x in features if x.layer not in _OF_WORDS and x.name not in _LINKS]
        labelled = [x for x in others if any(label for *_, label in x.spans.values())]
        bare = {x.layer: x for x in others if x.spans and all(x.layer != y.layer for y in labelled)}
        unused = [x for x in others if x.layer == "NamedEntity" and not x.spans]
        if not (labelled or unused):  # each layer is a type
            return list(bare.values())
        found = [*labelled, *bare.values(), *unused]
    else:
        exact = find_name(str(column), names)
        wanted = str(column).lower()
        found = [x for x in features if wanted in (x.layer.lower(), x.name.lower())]
        found = [names[exact]] if exact else [x for x in found if x.name not in _LINKS]
    if len(found) > 1 or (column is not None and not found):
        listed = ", ".join(name for name, x in names.items() if x in found or not found)
        raise lines.error(None, f"the labels could be in {listed}; choose one with `column=`")
    return found


WEBANNO = Format("webanno", _read, _fits, has_signature=True, takes_column=True, is_standoff=True)
