"""The arguments that several commands share."""

import gc
from typing import Annotated, Any, NamedTuple

from chaintag.data.schemes import AUTO, NONE
from chaintag.data.spans import SCHEMES
from chaintag.formats.corpus import FORMATS
from chaintag.inference import DECODERS
from chaintag.tagger import ENGLISH_LAYERS, Tagger, is_included


class Parameter(NamedTuple):
    """A command's option, or else its argument."""

    is_option: bool
    help: str | None
    names: tuple[str, ...]
    settings: dict[str, Any]  # for Typer


def option(help: str, *names: str, **settings: Any) -> Parameter:
    return Parameter(True, help, names, settings)


def argument(help: str | None = None, **settings: Any) -> Parameter:
    return Parameter(False, help, (), settings)


Corpus = Annotated[str, argument(metavar="CORPUS", help="A tagged file, or - for stdin.")]
Corpora = Annotated[list[str], argument(metavar="CORPUS...", help="Tagged files, or - for stdin.")]
Output = Annotated[str, option("Where to write.", "--output", "-o", metavar="FILE")]
TextColumn = Annotated[str | None, option("The field of the text. Default: text.", metavar="NAME")]
Threshold = Annotated[
    float | None, option("Take every span this likely: lower finds more.", metavar="P")
]
DECODER_HELP = f"One of {', '.join(DECODERS)}"
Input = Annotated[
    str, argument(metavar="FILE", help="Default: standard input.", show_default=False)
]
Model = Annotated[
    str | None,
    option("A file, or en. Default: en, the English model.", "--model", "-m", metavar="MODEL"),
]
Layers = Annotated[
    str | None, option("Use only these of the model's layers, in this order.", metavar="A,B")
]
Format = Annotated[
    str | None, option(f"One of {', '.join(FORMATS)}. Default: recognised.", metavar="NAME")
]
Column = Annotated[
    str | None,
    option(
        "The tag column: a name, a position from 1, or a key of MISC or of spans.", metavar="COLUMN"
    ),
]
Abbreviations = Annotated[
    str | None, option("More of them for raw text, one a line.", metavar="FILE")
]
Encoding = Annotated[str | None, option("Default: UTF-8.", metavar="NAME")]
Labels = Annotated[str | None, option("Names for class numbers, from 0 up.", metavar="O,B-PER")]
SkipBad = Annotated[bool, option("Leave out sentences that cannot be read.", "--skip-bad")]
Lines = Annotated[bool, option("Each line is a sentence, answered as it arrives.", "--lines")]
Seed = Annotated[int, option("The same seed gives the same result.", metavar="N")]
Sweeps = Annotated[int, option("Gibbs sweeps.", metavar="N")]
BurnIn = Annotated[int | None, option("Gibbs sweeps to drop. Default: half.", metavar="N")]
Scheme = Annotated[
    str, option(f"How tags mark spans: {', '.join((AUTO, *SCHEMES, NONE))}.", metavar="NAME")
]
Strict = Annotated[bool, option("A span that breaks its scheme is no span.", "--strict")]
Overwrite = Annotated[bool, option("Replace labels, or a file of another kind.", "--overwrite")]
Json = Annotated[bool, option("Print the report as JSON.", "--json")]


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
