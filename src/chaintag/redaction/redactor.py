"""`Redactor`: finds what is to go from texts, and what stands in its place."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from chaintag._support.arguments import real_number
from chaintag._support.arrays import Integers
from chaintag._support.limits import REDACTION_STYLES, REDACTION_THRESHOLD
from chaintag._support.unicode import exact
from chaintag.data.replacements import Replacement, replaced
from chaintag.data.segmentation import as_one_text
from chaintag.data.source import find_name
from chaintag.inference import DecodingOptions, TextEntity
from chaintag.inference.documents import Annotator, Text
from chaintag.inference.pipeline import Pipeline, entities_in
from chaintag.models.ruled import Ruled
from chaintag.redaction.likely import LikelyWords
from chaintag.redaction.names import COMMON_WORDS, Key, Mention, Names, key_of
from chaintag.redaction.values import types_of_values

_LEAST_THRESHOLD = 0.001
_OF_TIME = ("DATE", "TIME")


class Redactor:
    def __init__(self, pipeline: Pipeline, types: Any, style: str, threshold: float | None) -> None:
        if style not in REDACTION_STYLES:
            raise ValueError(f"style must be one of {', '.join(REDACTION_STYLES)}, not {style!r}")
        threshold = REDACTION_THRESHOLD if threshold is None else threshold
        if not _LEAST_THRESHOLD <= real_number("threshold", threshold) <= 1:
            raise ValueError(f"threshold must be from {_LEAST_THRESHOLD} to 1, not {threshold}")
        model, *others = pipeline.span_models
        if types is None:
            of_rules = model.types
            every = (y for x in (model, *others) for y in x.types if y not in x.state.unredacted)
            own = list(dict.fromkeys(every))
        else:
            own = of_rules = pipeline.types_among(types)
        self._types, self._rules, self._style = of_rules, None, style
        if isinstance(model, Ruled):  # a match of another type would shield what lies inside it
            self._rules = model.rules.only(of_rules)
            if self._rules.labels != model.rules.labels:
                model = Ruled(model.inner, self._rules)
        if not own and not (self._rules and self._rules.labels):
            raise ValueError("this model keeps all of its types by default; name some in `types=`")
        named = [x for x in others if any(find_name(y, x.types) for y in own)]
        models = [x.unhidden if x.nesting else x for x in (model, *named)]
        wanted = LikelyWords(own or model.types, threshold if own else np.inf)
        self._annotator = Annotator(pipeline.tokenizer, models, wanted, DecodingOptions())
        self._kept = model.state.unredacted_text if types is None else None
        self._ranks = model.lexicon.ranks(COMMON_WORDS)
        self._values = frozenset[str]().union(*map(types_of_values, (model, *named)))

    def found(
        self, texts: Iterable[Text], threads: int | None, one_document: bool = False
    ) -> Iterator[tuple[str, list[TextEntity]]]:
        """Each text, with the runs of words that the model would remove, and every rule's match."""
        for own, shares in self._annotator.stream(texts, threads, one_document):
            found = list(map(entities_in, own, shares))
            if self._kept:
                found = [[x for x in runs if not _is_kept(x, self._kept)] for runs in found]
            for n, match in self._matches(own, shares[0].annotations.matches):
                found[n].append(match)
            yield from zip(own, found, strict=True)

    def _matches(
        self, texts: list[str], matches: Sequence[Integers]
    ) -> Iterator[tuple[int, TextEntity]]:
        """The chain holds none that lost to a longer one, or that lies in markup."""
        if self._rules is not None:
            text, starts = as_one_text(texts)
            labels = [find_name(x, self._types) or x for x in self._rules.labels]
            every = np.hstack([matches, self._rules.terms_anywhere(exact(text))])
            for start, end, n in dict.fromkeys(zip(*every.tolist(), strict=True)):
                shift = starts[owner := bisect_right(starts, start) - 1]
                yield owner, TextEntity(text[start:end], labels[n], start - shift, end - shift, 1.0)

    def document(self) -> "Redaction":
        return Redaction(Names(self._ranks, self._values), self._style)

    def texts(self, texts: Iterable[str], threads: int | None) -> Iterator[str]:
        for text, entities in self.found(texts, threads):
            if entities:
                (redaction := self.document()).names.add(entities)
                text = replaced(text, redaction.replacements(text, entities))
            yield text


class Redaction:
    """Of one document. All its texts' entities go to `names` before any text is replaced."""

    def __init__(self, names: Names, style: str) -> None:
        self.names, self._style = names, style
        self._numbers: dict[tuple[str, Key], int] = {}
        self._n_names = Counter[str]()
        self.counts = Counter[str]()  # of the replacements, by label

    def replacements(self, text: str, entities: Sequence[TextEntity]) -> list[Replacement]:
        own = (Mention(x.start, x.end, key_of(x.text)) for x in entities)
        mentions = _merged(chain(own, self.names.mentions(text)))
        return [Replacement(x.start, x.end, self._stand_in(x)) for x in mentions]

    def _stand_in(self, mention: Mention) -> str:
        label, _ = identity = self.names.identity(mention.key)
        label = label or "ENTITY"
        self.counts[label] += 1
        if self._style == "mask":
            return "*" * (mention.end - mention.start)
        if self._style == "label":
            return f"[{label}]"
        if identity not in self._numbers:
            self._n_names[label] += 1
            self._numbers[identity] = self._n_names[label]
        return f"[{label}_{self._numbers[identity]}]"


def _is_kept(run: TextEntity, lengths_of_time: re.Pattern[str]) -> bool:
    """A name such as "An Day" goes, and so does a type that fine-tuning added."""
    return run.label in _OF_TIME and bool(lengths_of_time.fullmatch(run.text))


def _merged(mentions: Iterable[Mention]) -> list[Mention]:
    """Those that overlap become one, with the key of the first and longest."""
    merged: list[Mention] = []
    for mention in sorted(mentions, key=lambda x: (x.start, -x.end)):
        if not merged or merged[-1].end <= mention.start:
            merged.append(mention)
        elif merged[-1].end < mention.end:
            merged[-1] = merged[-1]._replace(end=mention.end)
    return merged
