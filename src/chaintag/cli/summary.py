"""What `info` says of a model, and `train` of its corpus, so that a misreading shows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from chaintag.data.adjustments import ADJUSTMENTS
from chaintag.data.edits import is_lemma
from chaintag.data.spans import SpanTags

_MOST_TAGS = 12
_LONGEST_LIST = 140  # characters; a longer one is only counted
_SHOWN = ("kind", "layers", "scheme", "features", "gazetteers", "rules", "sentences", "mentions")
_RATES = {"f1": "F1", "inner_recall": "inner recall", "word_accuracy": "word accuracy"}


def model_summary(facts: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Headings and values, from `describe()`."""
    gazetteers = [f"{label} ({n:,})" for label, n in facts["gazetteers"].items()]
    lines = {
        "Kind": facts["kind"],
        "Vocabulary": f"{facts['known_words']:,} word types",
        "Input columns": ", ".join(facts["features"]),
        "Gazetteers": gazetteers and _counted(gazetteers, "label"),
        "Rules": facts["rules"] and _counted(list(facts["rules"]), "label"),
        "Word clusters": _clusters(facts),
        "Encoder": _encoder(facts),
        "Tokenizer": _tokenizer(facts),
        **{f"Layer {name}": _layer(name, x) for name, x in facts["layers"].items()},
        **(_provenance(facts["provenance"]) if facts["provenance"] else {}),
        "Credit": facts["credit"],
    }
    return ((name, value) for name, value in lines.items() if value)


def _provenance(made: Mapping[str, Any]) -> dict[str, str | None]:
    options = (f"{x}={_option(y)}" for x, y in made["options"].items() if y and x not in _SHOWN)
    return {
        "Trained by": f"chaintag {made['version']}, with seed {made['seed']}",
        "Options": " ".join(options),
        "Corpus": _corpus(made["corpus"]),
        "Dev corpus": made["dev"] and _corpus(made["dev"]),
        "Dev scores": "; ".join(f"{layer}: {said}" for layer, said in _dev_scores(made)),
    }


def _option(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(str, value))
    return "yes" if value is True else f"{value!s:.40}"


def _corpus(own: Mapping[str, Any]) -> str:
    spans = f", with {own['spans']:,} spans" * bool(own["spans"])
    return (
        f"{own['words']:,} words in {own['sentences']:,} sequences{spans}; hash {own['sha256']:.12}"
    )


def _dev_scores(made: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for layer, rates in made["dev"]["scores"].items() if made["dev"] else ():
        said = (f"{label} {rates[x]:.2%}" for x, label in _RATES.items() if x in rates)
        yield layer, ", ".join(said)


def _layer(name: str, layer: Mapping[str, Any]) -> str:
    tags, scheme = layer["tags"], layer["scheme"]
    if is_lemma(name):
        return f"{len(tags):,} edit scripts"
    said = _counted(layer["types"], "type") if scheme else _counted(tags, "tag")
    said = f"{scheme} spans of {said}" if scheme else said
    said += f"; inner spans to a depth of {layer['inner_depth']}" * bool(layer["inner_depth"])
    said += f"; {layer['blank']} means no value" * (layer["blank"] is not None)
    if layer["unredacted"]:
        said += f"; by default, redact keeps {' '.join(layer['unredacted'])}"
    said += "; uses the encoder" * bool(layer["uses_encoder"])
    return said + "; uses other mentions in the document" * bool(layer["uses_mentions"])


def _shown_tags(layer: Mapping[str, Any]) -> list[str]:
    """Without those of hidden types."""
    marks = SpanTags(layer["tags"], layer["scheme"]).marks
    hidden = {x.tag for x in marks if layer["scheme"] and x and x.label not in layer["types"]}
    return [tag for tag in layer["tags"] if tag not in hidden]


def _counted(names: Sequence[str], noun: str) -> str:
    count, listed = f"{len(names):,} {noun}{'s' * (len(names) != 1)}", " ".join(names)
    return f"{count}: {listed}" if 0 < len(listed) <= _LONGEST_LIST else count


def _clusters(facts: Mapping[str, Any]) -> str | None:
    return f"from {' and '.join(sources)}" if (sources := facts["word_classes"]) else None


def _encoder(facts: Mapping[str, Any]) -> str | None:
    return (
        "{depth} convolutions of width {width}".format(**own) if (own := facts["encoder"]) else None
    )


def _tokenizer(facts: Mapping[str, Any]) -> str:
    how = (
        "as its corpus was split" if facts["learnt_splitting"] else "at white space and punctuation"
    )
    if facts["keeps_punctuation"]:
        how = "at white space, with punctuation kept on its words"
    how += ", and within words where spans ended" * bool(facts["learnt_span_edges"])
    return f"splits {how}" + "; each text is one sequence" * (not facts["sentences"])


def texts_summary(counts: Mapping[str, int]) -> Iterator[str]:
    if counts:
        yield f"Spans: {counts.get('spans', 0):,} in {counts.get('texts', 0):,} texts"
        yield from (f"  {x}: {counts[name]:,}" for name, x in ADJUSTMENTS.items() if name in counts)


def training_summary(facts: Mapping[str, Any], formats: Iterable[str]) -> Iterator[str]:
    """From a new tagger's `describe()`."""
    corpus, unit = facts["corpus"], "sentences" if facts["sentences"] else "sequences"
    yield (
        f"Read {corpus['words']:,} words in {corpus['sentences']:,} {unit}, "
        f"as {' and '.join(dict.fromkeys(formats))}"
    )
    counts = dict(corpus.get("texts", {}))
    if not facts["sentences"]:
        counts.pop("joined_sentences", None)
    yield from texts_summary(counts)
    if corpus["untagged_sentences"]:
        yield f"Sentences left out for having no tags: {corpus['untagged_sentences']:,}"
    if n_copies := corpus.get("dev_copies"):
        yield f"Dev sentences left out as near-duplicates of training ones: {n_copies:,}"
    for name, layer in facts["layers"].items():
        read, tags = corpus["layers"][name], _shown_tags(layer)
        source = "" if read["column"] in (None, name) else f", from column {read['column']}"
        shown = [*tags[:_MOST_TAGS], *["..."] * (len(tags) > _MOST_TAGS)]
        yield f"Layer {name}{source}"
        yield f"  Tags: {len(tags):,} ({(', ' if is_lemma(name) else ' ').join(shown)})"
        if layer["reads"]:
            yield f"  Reads the layers: {', '.join(layer['reads'])}"
        yield f"  Unlabelled words: {read['unlabelled_words']:,}"
        if layer["blank"] is not None:
            yield f"  No value is: {layer['blank']}"
        yield f"  Span scheme: {layer['scheme'] or 'none'}"
        if layer["scheme"] is not None:
            yield f"  Tags repaired to fit it: {read['mended_tags']:,}"
        if "inner_spans" in read:
            yield f"  Inner spans: {read['inner_spans']:,}, to a depth of {layer['inner_depth']}"
        if "base" in read:
            new = " ".join(read["new_tags"][:_MOST_TAGS]) or "none"
            yield f"  Fine-tuned from the base's {read['base']}; new tags: {new}"
            for label, n in read["base_spans"].items():
                yield f"  Spans of {label} labelled by the base, as the corpus has none: {n:,}"
    if left := corpus.get("unused_base_layers"):
        yield f"Layers of the base that are not in this model: {', '.join(left)}"
    if types := corpus.get("base_types"):
        kept, lost = ([x for x in types if types[x] is own] for own in (True, False))
        yield f"Types of the base that this model has: {', '.join(kept) or 'none'}"
        if lost:
            yield f"Types of the base that it does not find: {', '.join(lost)}"
            yield "  docs/knowledge.md shows how to keep them"
    for label, n in corpus.get("words_in_names", {}).items():
        size = facts["gazetteers"][label]
        yield f"Gazetteer {label}: {size:,} names, which cover {n:,} of the words"
    for label, own in corpus.get("rules", {}).items():
        n_matches, n_wrong = own["matches"], own["disagreements"]
        yield f"Rule {label}: {n_matches:,} matches, of which the labels disagree with {n_wrong:,}"
    if "untagged_words" in corpus:
        yield f"Untagged words: {corpus['untagged_words']:,}"
        if n_copies := corpus["untagged_copies"]:
            yield f"  Sentences left out as near-duplicates of the corpus's: {n_copies:,}"
        if "taught_words" in corpus:
            yield f"  Pseudo-labelled by the teacher: {corpus['taught_words']:,}"
    if _clusters(facts) or ("untagged_words" in corpus and facts["kind"] == "crf"):
        yield f"Word clusters: {_clusters(facts) or 'none, as the text is too short'}"
    if facts["encoder"]:
        yield f"Encoder: {_encoder(facts)}"
        if credit := facts["encoder"]["credit"]:
            yield f"  It is saved in the model, with its credit and licence: {credit}"
    elif name := corpus.get("suggested_encoder"):
        yield f"This looks like English, so --encoder {name} may be more accurate (CC BY-SA 4.0)"
    yield from (f"Dev scores of {name}: {said}" for name, said in _dev_scores(facts["provenance"]))
    if corpus["unused_columns"]:
        yield f"Unused columns: {', '.join(corpus['unused_columns'])}"
    yield f"Tokenizer: {_tokenizer(facts)}"
    if not facts["sentences"]:
        yield "  A plain file is one text; if it has one a line, tag or extract it with --lines"
