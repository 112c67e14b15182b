"""A model under rules. A match fixes its words' tags, and the chain decodes the rest around it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from chaintag._support.arrays import Floats, Integers
from chaintag._support.limits import check_tag_count
from chaintag.data import Batch, Layer, Sentence
from chaintag.data.annotations import LabelledSpans
from chaintag.data.batch import MATCHES
from chaintag.data.marks import Mark
from chaintag.data.pieces import words_in
from chaintag.data.source import find_name
from chaintag.data.spans import Spans
from chaintag.data.taggings import tags_for
from chaintag.features.lexicon import Lexicon
from chaintag.models.base import RULES_ALONE, Model
from chaintag.models.state import LayerState
from chaintag.rules import Rules
from chaintag.storage import Fields

_LETTERS = {"IOB1": "BI", "IOB2": "BI", "IOBES": "BIES", "BILOU": "BILU", "IOE": "IE"}


class Blank(Model):
    """Finds nothing, so that rules can stand alone."""

    kind = RULES_ALONE

    def __init__(self, name: str, lexicon: Lexicon) -> None:
        layer = Layer(name, ("O",), "IOB2")
        super().__init__(LayerState(layer, layer.legal.scores(), 1.0), lexicon)

    def fields(self) -> Fields:
        return {"is_blank": True}

    def emissions(self, batch: Batch) -> Floats:
        return np.zeros((batch.offsets[-1], 1), np.float32)


class Ruled(Model):
    """Its tags are the inner model's, and then any more that the rules need.

    Those are impossible outside a match, and their transitions are those of the outside tag.
    """

    def __init__(self, inner: Model, rules: Rules) -> None:
        self.inner, self.rules = inner, rules
        self.resources, self.encoder, self.nesting = inner.resources, inner.encoder, inner.nesting
        self.kind, self.scores_in_threads = inner.kind, inner.scores_in_threads  # type: ignore[misc]
        known = {x.lower(): x for x in reversed(rules.labels)}  # labels may differ only in case
        labels = [find_name(x, inner.all_types) or known[x.lower()] for x in rules.labels]
        layer = _with_types(inner.layer, labels)
        super().__init__(
            inner.state._replace(layer=layer, moves=_moves(inner, layer)), inner.lexicon
        )
        columns = {name: x for name, x in inner.needs.columns.items() if name != MATCHES}
        has_context = inner.needs.documents or bool(rules.patterns or rules.built_ins)
        self.needs = inner.needs._replace(columns=columns, documents=has_context, rules=rules)
        self._codes = {  # twice the number of the type, and one more inside a match
            f"{letter}-{label}": 2 * layer.spans.labels.index(own) + (letter == "I")
            for label, own in zip(rules.labels, labels, strict=True)
            for letter in "BI"
        }

    @property
    def without_rules(self) -> Model:
        return self.inner

    def hiding(self, types: Iterable[str]) -> Model:
        return Ruled(self.inner.hiding(types), self.rules)

    def shared_fields(self) -> Fields:
        return self.inner.shared_fields()

    def fields(self) -> Fields:
        return self.inner.fields()

    def emissions(self, batch: Batch) -> Floats:
        return self._constrained(self.inner.emissions(self._with_matches(batch)), batch)

    def scores(self, batch: Batch, threads: int | None = None) -> Floats:
        return self._constrained(self.inner.scores(self._with_matches(batch), threads), batch)

    def reasons(self, batch: Batch) -> dict[str, Floats]:
        found = self.inner.reasons(self._with_matches(batch))
        return {name: self._widened(scores, 0) for name, scores in found.items()}

    def naive_scores(self, emissions: Floats) -> Floats:
        own, n_tags = emissions.copy(), len(self.inner.layer.tags)
        own[:, :n_tags] = self.inner.naive_scores(emissions[:, :n_tags])
        return own

    def _with_matches(self, batch: Batch) -> Batch:
        """A batch that was made for another model may lack them."""
        if MATCHES not in batch.columns:
            column = self.rules.column(list(map(Sentence, batch.words)))
            batch.columns = {**batch.columns, MATCHES: column}
        return batch

    def _widened(self, scores: Floats, fill: float) -> Floats:
        wide = np.full((len(scores), len(self.layer.tags)), fill, np.float32)
        wide[:, : scores.shape[1]] = scores
        return wide

    def matches(self, batch: Batch) -> LabelledSpans | None:
        if not any(column := self._with_matches(batch).columns[MATCHES]):
            return None
        words = np.flatnonzero(np.array(column, object).astype(bool))
        codes = np.array([self._codes[column[n] or ""] for n in words.tolist()])
        spans = _spans_of(words, codes, batch.offsets)
        return LabelledSpans(spans, np.ones(len(spans.first)), self.layer.spans.labels)

    def _outer_matches(self, matches: Spans, scores: Floats, batch: Batch) -> Spans:
        """A nested model keeps a span of its own that holds a match and more words."""
        best = self.inner.chain_on(scores, batch, 1).viterbi()[0]
        first, last, _ = self.inner.layer.spans.find(best, batch.offsets)
        n = first.searchsorted(matches.first, "right") - 1
        first, last = np.append(first, 0)[n], np.append(last, -1)[n]
        is_held = (matches.last <= last) & (matches.last - matches.first < last - first)
        return Spans(*(x[~is_held] for x in matches))

    def _constrained(self, own_scores: Floats, batch: Batch) -> Floats:
        scores, own = self._widened(own_scores, -np.inf), self.layer.spans
        if (matches := self.matches(batch)) is None:
            return scores
        spans = matches.spans
        if self.nesting is not None:
            spans = self._outer_matches(spans, own_scores, batch)
        words = words_in(np.column_stack([spans.first, spans.last + 1]))
        # No span of the model's may run into a match. Only some schemes can part two of a type.
        is_parted = self.layer.scheme in ("IOB2", "IOBES", "BILOU")
        is_inner = np.ones(len(scores) + 1, bool)
        is_inner[batch.offsets] = False
        for step, edge in (1, spans.last + 1), (-1, spans.first):
            beside, labels = edge[is_inner[edge]] - (step < 0), spans.label[is_inner[edge]]
            is_same = own.label[:-1] == labels[:, None]
            if is_parted:
                is_same &= own.carries_on[:-1] & (step > 0)
            scores[beside] = np.where(is_same, -np.inf, scores[beside])
        scores[words] = -np.inf
        scores[words, tags_for(spans, self.layer, batch.offsets)[words]] = 0
        return scores


def _spans_of(words: Integers, codes: Integers, offsets: Integers) -> Spans:
    """A match that was cut, by a sentence's end or with the tag that opened it, starts anew."""
    follows = np.append(False, (np.diff(words) == 1) & (np.diff(codes // 2) == 0))
    firsts = np.flatnonzero(~(follows & (codes % 2 == 1)) | np.isin(words, offsets))
    return Spans(words[firsts], words[np.append(firsts[1:], len(words)) - 1], codes[firsts] // 2)


def _with_types(layer: Layer, labels: Sequence[str]) -> Layer:
    """With every tag of those types that the scheme has."""
    marks, tags = layer.spans.marks, list(layer.tags)
    for label in dict.fromkeys(labels):
        if layer.scheme == "IO":
            tags += [label] * (label not in layer.spans.labels)
            continue
        roles = {x.role for x in marks if x and x.label == label}
        new = (Mark(f"{letter}-{label}", letter, label) for letter in _LETTERS[layer.scheme or ""])
        tags += (x.tag for x in new if x.role not in roles)
    check_tag_count(len(tags))
    widened = replace(layer, tags=tuple(tags))
    for label in (x for x in labels if x not in widened.spans.labels):
        raise ValueError(f"{label!r:.40} cannot be a type of span in the scheme {layer.scheme}")
    return widened


def _moves(inner: Model, layer: Layer) -> Floats:
    n_tags, outside = len(inner.layer.tags), np.flatnonzero(inner.layer.spans.label[:-1] < 0)
    like = np.full(len(layer.tags) + 1, outside[0] if len(outside) else n_tags)
    like[:n_tags], like[-1] = np.arange(n_tags), n_tags
    moves = np.nan_to_num(inner.state.moves, neginf=0)[np.ix_(like, like)]
    return np.asarray(moves + layer.legal.scores(), np.float32)
