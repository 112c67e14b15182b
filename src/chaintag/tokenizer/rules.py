"""General knowledge of writing, less whatever a corpus does otherwise."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from chaintag.tokenizer.sentence_settings import SentenceSettings

_FEWEST_BREACHES, _MOST_BREACHES = 3, 0.34  # of a kind of constraint: as a count, and as a share
_THE_USERS_OWN = {"given", "after given"}


@dataclass(frozen=True)
class Rules:
    settings: SentenceSettings = SentenceSettings()  # noqa: RUF009
    overruled: frozenset[str] = frozenset()  # kinds of constraint
    fused: frozenset[str] = frozenset()  # if any, no other run of letters is several words
    vocabulary: Callable[[], Sequence[str]] = field(default=list, compare=False)  # the model's

    def beside(self, breaches: Mapping[str, Sequence[int]]) -> "Rules":
        """Without the kinds that a corpus often breaks, from `Segmenter.breaches`."""
        overruled = set(self.overruled)
        for kind, (n_cases, n_broken) in breaches.items():
            if n_cases >= _FEWEST_BREACHES:
                overruled.discard(kind)
            if n_broken >= max(_FEWEST_BREACHES, _MOST_BREACHES * n_cases):
                overruled.add(kind)
        return replace(self, overruled=frozenset(overruled - _THE_USERS_OWN), fused=frozenset())
