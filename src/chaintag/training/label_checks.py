"""Labels that would mislead a model: class numbers, another name for O, stray blanks and so on."""

import warnings
from collections import Counter

import numpy as np

from chaintag._support.arrays import Integers, offsets_from, split_evenly
from chaintag._support.patterns import pattern
from chaintag.chain import Chain, Moves, as_labels
from chaintag.data import CorpusError
from chaintag.data.adjustments import SpanWarning
from chaintag.data.marks import OUTSIDE_TAGS, are_mostly_span_tags, mark_of, usual_spellings
from chaintag.data.schemes import AUTO, NONE
from chaintag.models.training_set import Labels

_OF_SPANS = pattern(
    r"(?i)(?:^|[\W_])(?:ner?|chunks?|entit(?:y|ies)|bio|iob2?|slots?)(?:$|[\W_]|tag)"
)
_LIKE_OUTSIDE = pattern(
    r"(?i)0|-+|oth(?:ers?)?|out(?:side)?|none|null|nil|na|n/a|no[nt]?[_-]?ent.*"
)

_COMMON_WORDS, _FEWEST_EXPECTED = 10, 8
_SCORES_AT_A_TIME = 2**20


def check_class_numbers(layer: str, names: list[str], place: str) -> None:
    """Numbers hide whether they mark spans. A column's name may show that they do."""
    if not all(name.isascii() and name.isdecimal() for name in names):
        return
    hint = "name them in order with `labels=`, such as O,B-PER,I-PER"
    plain = "or pass `scheme=` none to take them as they are"
    if _OF_SPANS.search(layer):
        cause = f"the tags of {layer} are class numbers, which do not show where the spans are"
        raise CorpusError(f"{place}: {cause}; {hint}, {plain}")
    warnings.warn(
        f"the tags of {layer} are numbers, and are learnt as plain tags. If they stand for span "
        f"tags, {hint}; {plain}",
        stacklevel=2,
    )


def check_outside(names: list[str], tags: Integers, offsets: Integers, outside: str | None) -> None:
    """In the IO scheme, where every tag but one is a type. Fields may leave nothing outside."""
    if outside is not None and outside not in (*names, *OUTSIDE_TAGS):
        raise CorpusError(f"`scheme=` names {outside!r}, but the tags are {', '.join(names):.200}")
    if outside is not None or {*names} & {*OUTSIDE_TAGS}:
        return
    likely = next(filter(_LIKE_OUTSIDE.fullmatch, names), None)
    commonest = int(np.bincount(tags + 1)[1:].argmax())
    has_it = tags == commonest
    starts = has_it & ~np.roll(has_it, 1)
    starts[offsets[:-1]] = has_it[offsets[:-1]]
    n_runs = np.add.reduceat(starts.astype(np.int64), offsets[:-1])
    # A field comes once in its record, and what is outside comes back after each span.
    if (
        likely is None
        and 2 * has_it.sum() > (tags >= 0).sum()
        and n_runs.sum() > 1.1 * (n_runs > 0).sum()
    ):
        likely = names[commonest]
    if likely is not None:
        raise CorpusError(
            f"no tag is O, so which lies outside the spans? If it is {likely!r:.40}, pass "
            f"`scheme=` IO:{likely:.40}; if every word is in a span, IO:O"
        )


def respelt(
    names: list[str], tags: Integers, scheme: str, outside: str | None
) -> tuple[list[str], int]:
    """The names with one spelling for each type of span, and how many words had another."""
    counts = dict(zip(names, np.bincount(tags + 1)[1:].tolist(), strict=False))
    if scheme == NONE or (scheme == AUTO and not are_mostly_span_tags(counts)):
        return names, 0
    marks = {x: mark_of(x.strip(), scheme == "IO") for x in names if x != outside}
    labels = Counter[str]()
    for name, mark in marks.items():
        labels[mark.label if mark else ""] += counts.get(name, 0)
    usual, new = usual_spellings(labels), {name: name.strip() for name in marks}
    for name, mark in marks.items():
        if mark and mark.label:
            start = mark.tag.rindex(mark.label) if mark.place == 0 else 0
            new[name] = mark.tag[:start] + usual[mark.label] + mark.tag[start + len(mark.label) :]
    changed = [name for name in new if new[name] != name]
    if n_changed := sum(counts.get(name, 0) for name in changed):
        example = f"{changed[0]!r:.40} as {new[changed[0]]!r:.40}"
        message = f"Tags respelt like the others, such as {example}: {n_changed:,}"
        warnings.warn(message, SpanWarning, stacklevel=2)
    return [new.get(name, "O") for name in names], n_changed


def check_common_words_are_labelled(labels: Labels, words: Integers, offsets: Integers) -> None:
    """Plain tags that words such as "the" never get are types of span, with blanks between."""
    is_labelled = labels.tags >= 0
    counted = np.repeat(np.logical_or.reduceat(is_labelled, offsets[:-1]), np.diff(offsets))
    is_labelled, words = is_labelled[counted], words[counted]
    if 2 * is_labelled.sum() >= len(words):
        return
    counts = np.bincount(words)
    common = np.argsort(-counts)[:_COMMON_WORDS]
    expected, found = is_labelled.mean() * counts[common], np.bincount(words, is_labelled)[common]
    # A few of them, such as "of", may well come up in names.
    shunned = found <= expected / 3
    if 2 * shunned.sum() >= len(common) and expected[shunned].sum() >= _FEWEST_EXPECTED:
        raise CorpusError(
            "most words have no tag, and the commonest hardly ever do. If the tags are types of "
            "span with blanks between, pass `scheme=` IO; if blank words are unlabelled, pass "
            "`scheme=` none"
        )


def first_impossible(labels: Labels, offsets: Integers) -> int | None:
    """The first sentence whose unlabelled words can take no tags that the scheme allows."""
    if labels.layer.scheme is None or labels.tags.min() >= 0:
        return None
    moves, lengths = Moves.from_square(labels.layer.legal.scores()), np.diff(offsets)
    for run in split_evenly(offsets, len(labels.tags) * moves.n_tags // _SCORES_AT_A_TIME):
        tags = labels.tags[offsets[run.start] : offsets[run.stop]]
        if tags.min() < 0:
            free = np.zeros((len(tags), moves.n_tags), np.float32)
            chain = Chain.from_moves(free, moves, offsets_from(lengths[run]))
            is_impossible = np.isneginf(chain.log_likelihood(as_labels(tags, moves.n_tags)))
            if is_impossible.any():
                return int(run.start + is_impossible.argmax())
    return None
