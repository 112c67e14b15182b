"""The commands, by name."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, get_args

import typer

import chaintag
from chaintag.cli import applying, describing, judging, training

app = typer.Typer(
    help="Label sequences: parts of speech, entities, chunks.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"chaintag {chaintag.__version__}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    pass


def _for_typer(command: Callable[..., None]) -> Callable[..., None]:
    """With Typer's descriptions of its parameters in place of ours."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        command(**arguments)

    signature, parameters = inspect.signature(command), []
    for parameter in signature.parameters.values():
        kind, own = get_args(parameter.annotation)
        make: Any = typer.Option if own.is_option else typer.Argument
        described: Any = Annotated[kind, make(*own.names, help=own.help, **own.settings)]
        parameters.append(parameter.replace(annotation=described))
    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {x.name: x.annotation for x in parameters}
    return run


for command in (
    *(training.train, training.induce, applying.tag, applying.extract, applying.sample),
    *(judging.evaluate, judging.score, judging.suggest, judging.audit),
    *(describing.explain, describing.info),
):
    app.command()(_for_typer(command))
