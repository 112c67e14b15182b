"""Names for the class numbers that dataset libraries export in place of tags."""

from collections.abc import Iterable, Iterator, Sequence

from chaintag._support.arguments import names_in
from chaintag.data import Sentence
from chaintag.formats.lines import Lines


def checked_labels(labels: Iterable[str] | None) -> list[str] | None:
    return None if labels is None else names_in("labels", labels)


def with_labels(
    sentences: Iterable[Sentence], labels: Sequence[str], lines: Lines
) -> Iterator[Sentence]:
    """A tag that is already one of the names stays as it is."""
    names: dict[str | None, str | None] = {label: label for label in labels}
    names |= {None: None, "-1": None, "-100": None}
    names |= {str(number): label for number, label in enumerate(labels)}
    for sentence in sentences:
        try:
            sentence.tags = [names[tag] for tag in sentence.tags]
        except KeyError as error:
            cause = f"`labels=` names the classes 0 to {len(labels) - 1}, but a tag is {error}"
            raise lines.error(sentence.line, cause) from None
        yield sentence
