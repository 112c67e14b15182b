from chaintag.arrays import Floats, Integers
from chaintag.features._lexicon import Lexicon
from chaintag.features._lookup import Lookup
from chaintag.features._spelling import Speller

class Scorer:
    def score(self, sentences: list[list[str]]) -> tuple[Floats, Integers]: ...

class SumScorer(Scorer):
    def __init__(
        self, lexicon: Lexicon, speller: Speller, lookup: Lookup, templates: list[str]
    ) -> None: ...

class BackoffScorer(Scorer):
    def __init__(
        self,
        lexicon: Lexicon,
        lookup: Lookup,
        levels: list[str],
        strengths: Floats,
        tag_counts: Floats,
    ) -> None: ...
