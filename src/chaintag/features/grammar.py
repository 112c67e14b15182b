"""Feature templates as text, such as "plain[-1] class": attributes of nearby words.

A term is an attribute with an optional offset. A template of no terms is a bias.
"""

from collections.abc import Iterable
from typing import NamedTuple

from chaintag._support.limits import MAX_TEMPLATE_TERMS
from chaintag._support.patterns import pattern

_TERM = pattern(r"([$@]?\w+)(?:\[([+-]?[0-9]{1,6})\])?")


class Term(NamedTuple):
    attribute: str
    offset: int


def terms_of(template: str) -> list[Term]:
    terms = []
    for text in template.split():
        if not (match := _TERM.fullmatch(text)):
            raise ValueError(
                f"{template!r:.60} is not a feature template: a term is an attribute with an "
                f"optional offset, such as plain[-1], not {text!r:.40}"
            )
        terms.append(Term(match[1], int(match[2] or 0)))
    return terms


def parse(templates: Iterable[str]) -> list[list[Term]]:
    parsed = list(map(terms_of, templates))
    if len(parsed) + sum(map(len, parsed)) > MAX_TEMPLATE_TERMS:
        raise ValueError(
            f"more than {MAX_TEMPLATE_TERMS:,} templates and terms, which is the limit"
        )
    return parsed
