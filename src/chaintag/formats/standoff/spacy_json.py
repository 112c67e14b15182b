"""The training format of spaCy 2, as records like any other tool's."""

from typing import Any

from chaintag.formats.common.json_values import objects_in
from chaintag.formats.standoff.offsets import Edges


def from_spacy_paragraph(paragraph: dict[str, Any]) -> tuple[dict[str, Any], Edges]:
    """Also returns where its unlabelled words are.

    Its tokens have no offsets, and it may have no raw text.
    """
    sentences = [objects_in(x.get("tokens")) for x in objects_in(paragraph.get("sentences"))]
    rows = [token for tokens in sentences for token in tokens]
    text = paragraph.get("raw") or "".join(f"{x.get('orth')}{x.get('space', ' ')}" for x in rows)
    tokens, starts, spans, end = list[Any](), [], list[Any](), 0
    unlabelled = []
    for sentence in filter(None, sentences):
        starts.append(len(tokens))
        for token in sentence:
            word, tag = str(token.get("orth")), str(token.get("ner") or "-")
            if (start := str(text).find(word, end)) < 0:
                raise ValueError(f"the token {word!r:.40} is not in the raw text")
            tokens.append({"start": start, "end": (end := start + len(word))})
            if tag[0] in "-!" and word.strip():  # ! only says what a word is not
                unlabelled.append((start, end))
            elif tag[:2] in ("I-", "L-") and spans and spans[-1][2] == tag[2:]:
                spans[-1][1] = end
            elif tag[1:2] == "-":
                spans.append([start, end, tag[2:]])
    item = {"text": text, "tokens": tokens, "sents": [tokens[n] for n in starts]}
    has_tags = any((x.get("ner") or "-") != "-" for x in rows)
    if has_tags or paragraph.get("entities"):
        item["entities"] = paragraph.get("entities") or spans
    return item, unlabelled if has_tags else []
