"""An order for items of which a model has no doubt, as one made of rules never has."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest
from typing import TypeAlias

Match: TypeAlias = tuple[str, str]  # an entity's label, and its text in one case


def varied(items: Sequence[int], matches: Mapping[int, list[Match]]) -> list[int]:
    """Items with entities show what is wrong, and the others what is missed, so they alternate.

    Among the first, labels take turns, and no entity comes again before all others have come.
    """
    seen, turns, places = Counter[Match](), Counter[tuple[int, str]](), {}
    for item in (x for x in items if matches.get(x)):
        rarest = min(matches[item], key=seen.__getitem__)
        times, label = seen[rarest], rarest[0]
        places[item] = times, turns[times, label]
        turns[times, label] += 1
        seen.update(set(matches[item]))
    pairs = zip_longest(
        sorted(places, key=places.__getitem__), (x for x in items if x not in places)
    )
    return [x for x in chain.from_iterable(pairs) if x is not None]
