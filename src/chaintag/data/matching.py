"""Which of a sentence's columns each layer is read from, which it is written to, and which
are a model's input.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, groupby
from operator import attrgetter

from chaintag.data.layer import UNNAMED, Layer
from chaintag.data.sentence import Sentence
from chaintag.data.source import NO_VALUE, CorpusError, Schema, Values, find_name, says_nothing

# Far into a column of a layer's own, a rare tag may come up that training never saw.
_MOST_STRAYS, _MOST_STRAY_SHARE = 10, 0.1


def gold_columns(names: Sequence[str], sentence: Sentence) -> list[str | None]:
    """The column of each layer, where None means the sentence's `tags`.

    The first layer takes those if it has no column, as it must in a file without names.
    """
    columns = _named_columns(names, sentence)
    if None in columns[1:]:
        raise no_column(names[columns.index(None, 1)], sentence, "`layers=` chooses the layers")
    return columns


def columns_to_learn(names: Sequence[str], sentence: Sentence) -> list[str | None]:
    """As `gold_columns`, but a name that no column has can only name the one column meant."""
    columns, schema = [sentence.find(name) for name in names], sentence.schema
    tag_column, chosen = sentence.tag_column, schema is not None and schema.chosen
    if chosen and tag_column not in columns:
        if len(names) > 1 or (columns[0] is not None and sentence.has_column(columns[0])):
            raise CorpusError(
                f"`column=` chooses {tag_column!r}, but `layers=` names other columns"
            )
        return [tag_column]
    if None in columns:
        is_a_name = len(names) == 1 and not names[0].lstrip("+-").isdecimal()
        is_alone = schema is None or (
            len(schema.names) <= 1 and says_nothing(tag_column or UNNAMED)
        )
        if not (is_a_name and is_alone):
            raise no_column(names[columns.index(None)], sentence, "check `layers=`")
    return columns


def no_column(name: str, sentence: Sentence, advice: str) -> CorpusError:
    names = ", ".join(sentence.columns)
    holder = sentence.place() or "a sentence"
    others = f"only {names}" if names else "nor any other"
    return CorpusError(f"{holder} has no column named {name!r}, {others}; {advice}")


def _named_columns(names: Sequence[str], sentence: Sentence) -> list[str | None]:
    """A column that the user chose is the first layer's, unless it is another's by name."""
    columns, schema = [sentence.find(name) for name in names], sentence.schema
    if schema is not None and schema.chosen and schema.tags not in columns:
        columns[0] = schema.tags
    return columns


def unused_name(name: str, taken: Sequence[str]) -> str:
    candidates = (name if n == 1 else f"{name}_{n}" for n in range(1, len(taken) + 2))
    return next(x for x in candidates if find_name(x, taken) is None)


class Destinations:
    """Chooses the columns that predictions go to, once for each file in a stream.

    A column is replaced only if the user chose it, if it bears the layer's name, or if it holds
    nothing but the layer's own kind of tags. Otherwise the layer gets a new one.
    """

    def __init__(self, layers: Sequence[Layer]) -> None:
        self._layers, self._names = layers, [layer.name for layer in layers]
        self._columns: dict[Schema, list[str]] = {}
        self._watched: dict[Schema, list[tuple[Layer, str]]] = {}  # replaced for what they hold
        self._proven: set[tuple[Schema, str]] = set()  # those that were not merely empty

    def of(self, sentences: Sequence[Sentence]) -> list[list[str]]:
        """For each sentence, the column of each layer."""
        result: list[list[str]] = []
        for schema, group in groupby(sentences, attrgetter("schema")):
            run = list(group)
            if schema is None:
                result += ([x.find(name) or name for name in self._names] for x in run)
                continue
            if schema not in self._columns:
                self._columns[schema] = self._choose(schema, run)
            self._check_watched(schema, run)
            result += [self._columns[schema]] * len(run)
        return result

    def _choose(self, schema: Schema, sample: list[Sentence]) -> list[str]:
        chosen: list[str] = []
        watched = self._watched[schema] = []
        named = _named_columns(self._names, sample[0])
        for layer, column in zip(self._layers, named, strict=True):
            by_user = schema.chosen and column == schema.tags
            if column is None or (says_nothing(column) and not by_user):
                if column is None and not chosen and _may_fill(layer, schema, named):
                    column = schema.tags
                if column is None or _count_strays(layer, column, sample)[0]:
                    name = UNNAMED if layer.name.isdecimal() else layer.name
                    column = unused_name(name, [*sample[0].columns, *chosen])
                else:
                    watched.append((layer, column))
            chosen.append(column)
        return chosen

    def _check_watched(self, schema: Schema, sentences: list[Sentence]) -> None:
        for layer, column in self._watched[schema]:
            n_strays, n_values = _count_strays(layer, column, sentences)
            is_proven = (schema, column) in self._proven
            if n_strays > is_proven * max(_MOST_STRAYS, _MOST_STRAY_SHARE * n_values):
                start = "with this model's tags" if is_proven else "empty"
                raise CorpusError(
                    f"{schema.file}: column {column} starts {start}, but after line "
                    f"{sentences[0].line} it holds values that are not this model's tags; to "
                    "replace them, choose it with `column=`"
                )
            if n_values:
                self._proven.add((schema, column))


def _may_fill(layer: Layer, schema: Schema, named: list[str | None]) -> bool:
    """Whether the default tag column could be that of a first layer with none of its own."""
    is_for_other_tags = schema.guessed or (layer.scheme is not None and schema.tags == "upos")
    return schema.tags not in named and not is_for_other_tags


def _count_strays(layer: Layer, column: str, sentences: list[Sentence]) -> tuple[int, int]:
    """How many values are not the layer's tags, and how many there are to go by."""
    tags = set(layer.tags)
    counts = Counter(chain.from_iterable(sentence.column(column) for sentence in sentences))
    for silent in {None} | (tags & {"O", layer.blank}):
        del counts[silent]
    return sum(n for value, n in counts.items() if value not in tags), counts.total()


def input_values(sentence: Sentence, name: str, may_be_empty: bool) -> Values:
    """A column that a model reads."""
    if not sentence.words:
        return []
    column = sentence.find(name)
    if column is None or not sentence.has_column(column):
        raise no_column(name, sentence, "the model reads it as one of its `features=`")
    values = sentence.checked_column(column)
    if not may_be_empty and is_empty(values):
        place = sentence.place() or "a sentence"
        raise CorpusError(f"the model reads the column {name!r}, which is empty in {place}")
    return values


def is_empty(values: Values) -> bool:
    return set(values) <= {None, NO_VALUE}
