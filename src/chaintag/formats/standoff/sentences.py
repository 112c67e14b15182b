"""A text with spans at character offsets, as sentences of words with tags."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, groupby, pairwise

from chaintag._support.limits import check_sentence_size
from chaintag.data import Document, Sentence
from chaintag.data.adjustments import UNREVIEWED
from chaintag.data.document import Origin, TextSpan, trim
from chaintag.data.nesting import on_tokens
from chaintag.data.passage import Excerpt, written_at
from chaintag.data.segmentation import TokenSpans, words_at
from chaintag.data.source import Schema, Values, Written
from chaintag.tokenizer import FINEST, Split

LAYER = "ner"


def counted_in(document: Document, adjustments: Counter[str]) -> list[TextSpan] | None:
    """The spans that can be learnt or scored, or None if the text is left out."""
    origin = document.origin
    if origin.left_out or not origin.is_labelled:
        reason = UNREVIEWED if origin.adjustments[UNREVIEWED] else "unlabelled_texts"
        adjustments[origin.left_out or reason] += 1
        return None
    adjustments.update(origin.adjustments, texts=1)
    return document.flat_entities(adjustments)


def sentences_in(
    document: Document, split: Split | None, adjustments: Counter[str]
) -> list[Sentence]:
    """By its own tokens if it has any. Every span starts and ends with a word of one sentence."""
    text, origin, spans = document.text, document.origin, counted_in(document, adjustments)
    if origin.left_out:
        return []
    own = _own_sentences(document)
    guessed = own or list((split or FINEST.split)(text))
    if own[1:] and split is not None and keeps_texts_whole(split):
        guessed = [list(chain.from_iterable(own))]
    starts = [tokens[0][0] for tokens in guessed]
    found = _joined(guessed, spans or [], adjustments)
    edges = sorted({edge for span in spans or () for edge in span[:2]})
    column = None if spans is None else LAYER
    schema = Schema(origin.file or "", (column,) if column else (), column, unit=origin.unit)
    sentences, last_end, identity = [], 0, object()
    inner = document.inner_entities(spans)
    for whole in found or [[]]:
        tokens, n_cuts = _cut(text, whole, edges)
        check_sentence_size(len(tokens))
        adjustments["cut_words"] += n_cuts
        written = written_at(text, tokens, last_end)
        written = written._replace(
            starts_paragraph=written.starts_paragraph or not last_end,
            is_guess=not own,
            n_cuts=n_cuts,
            is_of_words=origin.is_of_words,
        )
        tags = None if spans is None else _tags(tokens, spans, origin)
        is_last = not found or whole is found[-1]
        joints = _joints(tokens, starts) if len(found) < len(starts) else ()
        source = Excerpt(schema, written, origin.fields, is_last, tags, adjustments, joints)
        words = words_at(text, tokens)
        sentences.append(Sentence.parsed(words, tags and tags.copy(), origin.line, source))
        sentences[-1].inner = on_tokens(tokens, inner)
        sentences[-1].document, last_end = identity, tokens[-1][1] if tokens else 0
    return sentences


def keeps_texts_whole(split: Split) -> bool:
    """A blank line ends a sentence for every tokenizer that finds sentences at all."""
    return len(split("a\n\na")) == 1


def whole_texts(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Neighbours that were cut from one text with spans become one sequence again."""
    for text, run in groupby(sentences, text_cut_into):
        if text is None:
            yield from run
        else:
            yield _as_one(list(run))


def text_cut_into(sentence: Sentence) -> object:
    """What stands for the text with spans that it is a part of, or None."""
    return sentence.document if isinstance(sentence.source, Excerpt) else None


def _as_one(parts: list[Sentence]) -> Sentence:
    source, texts = parts[0].source, [x.written for x in parts if x.written]
    assert isinstance(source, Excerpt)
    text = "".join(x.text + " " * x.space_after for x in texts).rstrip()
    written = Written(text, [y for x in texts for y in x.tokens], True, False, is_guess=True)
    written = written._replace(is_of_words=texts[0].is_of_words)
    tags = source.tags and [tag for x in parts for tag in x.tags]
    source = replace(source, as_written=written, is_last=True, tags=tags)
    words = [word for x in parts for word in x.words]
    whole = Sentence.parsed(words, tags and tags.copy(), parts[0].line, source)
    whole.document, shifts = parts[0].document, accumulate(map(len, parts), initial=0)
    placed = zip(parts, shifts, strict=False)
    whole.inner = [(a + n, b + n, label) for x, n in placed for a, b, label in x.inner]
    return whole


def _joints(tokens: TokenSpans, starts: list[int]) -> list[int]:
    inner = starts[bisect_right(starts, tokens[0][0]) : bisect_left(starts, tokens[-1][1])]
    return [bisect_left(tokens, (start, 0)) for start in inner]


def _own_sentences(document: Document) -> list[TokenSpans]:
    """Whatever the tokens leave out is split by rule. None count if they overlap."""
    text, origin, tokens, last_end = document.text, document.origin, list[tuple[int, int]](), 0
    if not origin.tokens:
        return []
    for start, end in (*origin.tokens, (len(text), len(text))):
        if not last_end <= start <= end <= len(text):
            return []
        if text[last_end:start] not in ("", " "):
            tokens += FINEST.cutter.tokens(text, last_end, start)
        tokens.append(trim(text, start, end))
        last_end = end
    tokens = [(start, end) for start, end in tokens if start < end]
    if origin.sentence_starts is None:
        return list(FINEST.sentences_of(text, tokens))
    cuts = {0, len(tokens), *(bisect_left(tokens, (x, 0)) for x in origin.sentence_starts)}
    return [tokens[first:end] for first, end in pairwise(sorted(cuts))]


def _joined(
    sentences: Sequence[TokenSpans], spans: list[TextSpan], adjustments: Counter[str]
) -> list[TokenSpans]:
    result: list[TokenSpans] = []
    for tokens in sentences:
        before = bisect_left(spans, tokens[0][0], key=lambda span: span.start)
        if result and before and spans[before - 1].end > tokens[0][0]:
            adjustments["joined_sentences"] += 1
            result[-1] += tokens
        else:
            result.append(tokens)
    return result


def _cut(text: str, tokens: TokenSpans, edges: list[int]) -> tuple[TokenSpans, int]:
    """Also returns how many were cut."""
    inner = [edges[bisect_right(edges, start) : bisect_left(edges, end)] for start, end in tokens]
    if not any(inner):
        return tokens, 0
    parts = (pairwise([x[0], *cuts, x[1]]) for x, cuts in zip(tokens, inner, strict=True))
    trimmed = (trim(text, start, end) for start, end in chain.from_iterable(parts))
    return [(start, end) for start, end in trimmed if start < end], sum(map(bool, inner))


def _tags(tokens: TokenSpans, spans: list[TextSpan], origin: Origin) -> Values:
    tags = tags_at(tokens, spans)
    if not origin.is_partial:
        return tags
    pairs = zip(tokens, tags, strict=True)
    return [None if tag == "O" and origin.is_unlabelled(*x) else tag for x, tag in pairs]


def tags_at(tokens: TokenSpans, spans: list[TextSpan]) -> Values:
    """In IOB2. A word is in a span if any of it is."""
    tags: Values = []
    last = -1
    for start, end in tokens:
        n = bisect_right(spans, start, key=lambda span: span.end)
        if n < len(spans) and spans[n].start < end:
            tags.append(f"{'I' if n == last else 'B'}-{spans[n].label}")
            last = n
        else:
            tags.append("O")
    return tags
