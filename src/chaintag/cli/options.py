"""The arguments that several commands share."""

import gc
import os
from argparse import ArgumentTypeError
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from chaintag.cli.parser import Argument, Option
from chaintag.data.schemes import AUTO, NONE
from chaintag.data.spans import SCHEMES
from chaintag.formats import registry
from chaintag.inference import DECODERS
from chaintag.storage.included import is_included
from chaintag.tagger import Tagger

DECODER_HELP = f"One of {', '.join(DECODERS)}"
SPANS = ("ner",)  # of the English model's layers

Corpus = Annotated[str, Argument("A tagged file. Default: standard input.", "CORPUS")]
Corpora = Annotated[list[str], Argument("Tagged files, or - for standard input.", "CORPUS")]
Input = Annotated[str, Argument("The file to read. Default: standard input.", "FILE")]
Output = Annotated[
    str, Option("The file to write. Default: standard output.", "FILE", ("--output", "-o"))
]
NewModel = Annotated[str, Option("The model file to write.", "MODEL", ("--output", "-o"))]
Model = Annotated[
    str | None,
    Option("A model file, or none for rules alone. Default: en.", "MODEL", ("--model", "-m")),
]
Layers = Annotated[str | None, Option("Use only these of the model's layers, in order.", "A,B")]
Threshold = Annotated[
    float | None, Option("Take every span of this probability; lower raises recall.", "P")
]
Format = Annotated[
    str | None, Option(f"One of {', '.join(registry.readable())}. Default: detected.", "NAME")
]
Column = Annotated[
    str | None,
    Option("The tag column: a name, a position from 1, or a key of MISC or of spans.", "COLUMN"),
]
_TEXT_HELP = "The field that holds the text; a dot reaches inside a record. Default: text."
Text = Annotated[str | None, Option(_TEXT_HELP, "NAME")]
# Where a command reads no tags, its --column can only be the text.
TEXT_FLAGS = "--text", "--column"
TextColumn = Annotated[str | None, Option(_TEXT_HELP, "NAME", TEXT_FLAGS)]
Abbreviations = Annotated[
    str | None, Option("More abbreviations for the tokenizer, one a line.", "FILE")
]
Rules = Annotated[
    list[str] | None,
    Option(
        "LABEL=FILE, LABEL=/pattern/, or built-in rules such as EMAIL,PHONE; repeatable.",
        "RULE",
    ),
]
Types = Annotated[str | None, Option("Only these types of entity.", "A,B")]
Encoding = Annotated[str | None, Option("The input's encoding. Default: UTF-8.", "NAME")]
Labels = Annotated[str | None, Option("Names for class numbers, from 0 up.", "O,B-PER")]
SkipBad = Annotated[bool, Option("Leave out sentences that cannot be read.")]
Lines = Annotated[bool, Option("Each line is a sentence, answered as it arrives.")]
Seed = Annotated[int, Option("The random seed.", "N")]
Sweeps = Annotated[int, Option("Gibbs sweeps.", "N")]
BurnIn = Annotated[int | None, Option("Gibbs sweeps to discard. Default: half.", "N")]
Scheme = Annotated[str, Option(f"The span scheme: {', '.join((AUTO, *SCHEMES, NONE))}.", "NAME")]
Strict = Annotated[bool, Option("A span that breaks its scheme is no span.")]
Overwrite = Annotated[bool, Option("Replace labels, or a file of another kind.")]
Json = Annotated[bool, Option("Print the report as JSON.")]


def count(given: str) -> int:
    if (number := int(given)) < 1:
        raise ArgumentTypeError(f"must be 1 or more, not {number}")
    return number


def names(listed: str | None) -> list[str] | None:
    return None if listed is None else [name.strip() for name in listed.split(",")]


def labelled_path(given: str) -> tuple[str, str]:
    label, equals, path = given.partition("=")
    return (label, path) if equals and not os.path.isfile(given) else ("", given)  # noqa: PTH113


def rules_of(given: list[str] | None) -> list[Any] | None:
    """As `Tagger.with_rules` takes them."""
    found: list[Any] = []
    for label, source in map(labelled_path, given or ()):
        is_file = not label and os.path.isfile(source)  # noqa: PTH113
        found += [{label: source}] if label else [Path(source)] if is_file else names(source) or []
    return found or None


def rule_files(given: list[str] | None) -> list[str]:
    return [source for _, source in map(labelled_path, given or ())]


def load(
    model: str | None,
    layers: str | None,
    abbreviations: str | None = None,
    usual: Sequence[str] | None = None,
    rules: list[str] | None = None,
    types: str | None = None,
) -> Tagger:
    """`usual` are the layers to take of the English model. Rules and types need its ner."""
    if model == "none" and not Path(model).is_file():
        if not rules:
            raise ValueError("with no model, give some `rules=`")
        tagger = Tagger.from_rules(rules_of(rules))
    else:
        if model is None or is_included(model):
            usual = SPANS if rules or types is not None else usual
            tagger = Tagger.pretrained("en", names(layers) or usual)
        else:
            tagger = Tagger.load(model, names(layers))
        tagger = tagger.with_rules(rules_of(rules)) if rules else tagger
    tagger = tagger if types is None else tagger.with_types(names(types) or ())
    tagger = tagger if abbreviations is None else tagger.with_abbreviations(abbreviations)
    gc.freeze()  # all that is loaded stays to the end, so the collector need not keep visiting it
    return tagger
