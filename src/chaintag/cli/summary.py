"""What `train` says of the corpus that it read, so that a misreading shows."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

_MOST_TAGS = 12


def splitting(facts: Mapping[str, Any]) -> str:
    return "as learnt" if facts["learnt_splitting"] else "at white space and punctuation"


def training_summary(facts: Mapping[str, Any], formats: Iterable[str]) -> Iterator[str]:
    """From a new tagger's `describe()`."""
    corpus = facts["corpus"]
    yield (
        f"Read {corpus['words']:,} words in {corpus['sentences']:,} sentences, "
        f"as {' and '.join(dict.fromkeys(formats))}"
    )
    if corpus["untagged_sentences"]:
        yield f"Sentences left out for having no tags: {corpus['untagged_sentences']:,}"
    if n_copies := corpus.get("dev_copies"):
        yield f"Dev sentences left out for being copies of training ones: {n_copies:,}"
    for name, layer in facts["layers"].items():
        read, tags = corpus["layers"][name], layer["tags"]
        source = "" if read["column"] in (None, name) else f", from column {read['column']}"
        shown = " ".join(tags[:_MOST_TAGS]) + " ..." * (len(tags) > _MOST_TAGS)
        yield f"Layer {name}{source}"
        yield f"  Tags: {len(tags):,} ({shown})"
        yield f"  Unlabelled words: {read['unlabelled_words']:,}"
        if layer["blank"] is not None:
            yield f"  No value is: {layer['blank']}"
        yield f"  Span scheme: {layer['scheme'] or 'none'}"
        if layer["scheme"] is not None:
            yield f"  Tags mended to fit it: {read['mended_tags']:,}"
    if corpus["unused_columns"]:
        yield f"Unused columns: {', '.join(corpus['unused_columns'])}"
    yield f"Raw text will be split {splitting(facts)}"
