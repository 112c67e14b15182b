"""The arguments that several commands share."""

import gc
from argparse import ArgumentTypeError
from typing import Annotated

from chaintag.cli.parser import Argument, Option
from chaintag.data.schemes import AUTO, NONE
from chaintag.data.spans import SCHEMES
from chaintag.formats import registry
from chaintag.inference import DECODERS
from chaintag.tagger import ENGLISH_LAYERS, Tagger, is_included

DECODER_HELP = f"One of {', '.join(DECODERS)}"

Corpus = Annotated[str, Argument("A tagged file. Default: standard input.", "CORPUS")]
Corpora = Annotated[list[str], Argument("Tagged files, or - for standard input.", "CORPUS")]
Input = Annotated[str, Argument("The file to read. Default: standard input.", "FILE")]
Output = Annotated[
    str, Option("The file to write. Default: standard output.", "FILE", ("--output", "-o"))
]
NewModel = Annotated[str, Option("The model file to write.", "MODEL", ("--output", "-o"))]
Model = Annotated[
    str | None, Option("A model file. Default: en, the English model.", "MODEL", ("--model", "-m"))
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
TextColumn = Annotated[str | None, Option("The field that holds the text. Default: text.", "NAME")]
Abbreviations = Annotated[
    str | None, Option("More abbreviations for the tokenizer, one a line.", "FILE")
]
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


def load(
    model: str | None,
    layers: str | None,
    abbreviations: str | None = None,
    usual: str | None = "upos",
) -> Tagger:
    """`usual` is the layer to take of the English model, or None for all."""
    is_english = model is None or is_included(model)
    chosen = names(usual if layers is None and is_english else layers)
    tagger = (
        Tagger.pretrained("en", chosen or ENGLISH_LAYERS)
        if model is None
        else Tagger.named(model, chosen)
    )
    tagger = tagger if abbreviations is None else tagger.with_abbreviations(abbreviations)
    gc.freeze()  # all that is loaded stays to the end, so the collector need not keep visiting it
    return tagger
