"""The arguments that several commands share."""

from typing import Annotated, Any

import typer

from chaintag.corpus.formats import READERS
from chaintag.tagger import Tagger


def option(help: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=help, metavar=metavar)


Corpus = Annotated[str, typer.Argument(metavar="CORPUS", help="A tagged file, or - for stdin.")]
Input = Annotated[
    str, typer.Argument(metavar="FILE", help="Default: standard input.", show_default=False)
]
Model = Annotated[
    str | None, option("Default: the English model.", "--model", "-m", metavar="MODEL")
]
Format = Annotated[
    str | None, option(f"One of {', '.join(READERS)}. Default: recognised.", metavar="NAME")
]
Column = Annotated[
    str | None, option("The tag column: a name, or a position from 1.", metavar="COLUMN")
]
Encoding = Annotated[str | None, option("Default: UTF-8.", metavar="NAME")]
Seed = Annotated[int, option("The same seed gives the same result.", metavar="N")]
Sweeps = Annotated[int, option("Gibbs sweeps.", metavar="N")]
BurnIn = Annotated[int | None, option("Gibbs sweeps to drop. Default: half.", metavar="N")]
Strict = Annotated[bool, option("A span that breaks its scheme is no span.", "--strict")]
Json = Annotated[bool, option("Print the report as JSON.", "--json")]


def load(model: str | None) -> Tagger:
    return Tagger.pretrained("en") if model is None else Tagger.load(model)
