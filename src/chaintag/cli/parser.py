"""The command line. A command is a function, and its annotated parameters are its arguments."""

import argparse
import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple, NoReturn, get_args, get_origin

import chaintag
from chaintag.cli.messages import inert

# Each command's module. Only that of the command given is imported, for a fast start.
COMMANDS = {
    **dict.fromkeys(("train", "induce"), "training"),
    "pretrain": "pretraining",
    **dict.fromkeys(("tag", "extract", "sample"), "applying"),
    "redact": "redacting",
    "convert": "converting",
    **dict.fromkeys(("evaluate", "score", "suggest", "audit"), "judging"),
    **dict.fromkeys(("explain", "info"), "describing"),
}


class Argument(NamedTuple):
    """A positional argument. Its type and default are those of the parameter."""

    help: str
    metavar: str


class Option(NamedTuple):
    """A flag, named after its parameter unless `flags` says otherwise. A list repeats."""

    help: str
    metavar: str | None = None  # None for a switch
    flags: tuple[str, ...] = ()
    type: Callable[[str], Any] | None = None


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        formatter = partial(argparse.HelpFormatter, width=80)  # to ask the terminal slows the start
        super().__init__(allow_abbrev=False, formatter_class=formatter, **settings)

    def error(self, message: str) -> NoReturn:
        super().error(inert(message))


def parse(words: Sequence[str]) -> Callable[[], None]:
    """The call that the words ask for. Help exits with status 0, and a mistake with 2."""
    if not words or words[0] not in COMMANDS:
        _exit_without_command(words)
    command = _command(words[0])
    parser, actions = _parser_of(command)
    with_values = {flag for x in actions if x.nargs != 0 for flag in x.option_strings}
    return partial(command, **vars(parser.parse_args(_options_first(words[1:], with_values))))


def flags() -> dict[str, str]:
    """The flag that sets each parameter, in any command."""
    actions = (x for name in COMMANDS for x in _parser_of(_command(name))[1] if x.option_strings)
    return {x.dest: x.option_strings[0] for x in actions}


def _command(name: str) -> Callable[..., None]:
    command: Callable[..., None] = getattr(import_module(f"chaintag.cli.{COMMANDS[name]}"), name)
    return command


def _exit_without_command(words: Sequence[str]) -> NoReturn:
    parser = _Parser(
        prog="chaintag",
        description="Sequence labelling: part-of-speech tagging, NER, chunking and field parsing.",
        epilog="`chaintag COMMAND --help` describes a command.",
    )
    parser.add_argument("--version", action="version", version=f"chaintag {chaintag.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name in COMMANDS:
        commands.add_parser(name, help=_command(name).__doc__)
    parser.parse_args(words[:1])
    parser.print_help(sys.stderr)
    sys.exit(2)


def _parser_of(command: Callable[..., None]) -> tuple[_Parser, list[argparse.Action]]:
    parser = _Parser(prog=f"chaintag {command.__name__}", description=command.__doc__)
    actions = [_add(parser, *x) for x in _parameters(command)]
    parser.usage = f"%(prog)s {''.join(map(_in_usage, actions))}[options]"
    return parser, actions


def _in_usage(action: argparse.Action) -> str:
    if action.option_strings:
        return f"{action.option_strings[-1]} {action.metavar} " if action.required else ""
    return {"+": "{}... ", "*": "[{}]... ", "?": "[{}] "}.get(str(action.nargs), "{} ").format(
        action.metavar
    )


def _parameters(command: Callable[..., None]) -> Iterator[tuple[str, Any, Any]]:
    """Each one's name, annotation and default. `**more` is annotated with a dict of annotations."""
    for parameter in inspect.signature(command).parameters.values():
        if parameter.kind is parameter.VAR_KEYWORD:
            yield from ((x, y, None) for x, y in get_args(parameter.annotation)[1].items())
        else:
            yield parameter.name, parameter.annotation, parameter.default


def _add(parser: _Parser, name: str, annotation: Any, default: Any) -> argparse.Action:
    kind, described = get_args(annotation)
    kind = get_args(kind)[0] if type(None) in get_args(kind) else kind
    is_required, is_list = default is inspect.Parameter.empty, get_origin(kind) is list
    default = None if is_required else default
    settings: dict[str, Any] = {"help": described.help.replace("%", "%%"), "default": default}
    if isinstance(described, Argument):
        settings["nargs"] = ("+" if is_list else None) if is_required else "*" if is_list else "?"
        return parser.add_argument(name, metavar=described.metavar, **settings)
    if kind is bool:
        settings["action"] = "store_true" if default is False else argparse.BooleanOptionalAction
    else:
        settings |= {"metavar": described.metavar, "required": is_required}
        settings |= {"action": "append"} if is_list else {"type": described.type or kind}
        if default not in (None, "-"):
            settings["help"] += f" Default: {default}."
    names = described.flags or ["--" + name.replace("_", "-")]
    return parser.add_argument(*names, dest=name, **settings)


def _options_first(words: Sequence[str], with_values: set[str]) -> list[str]:
    """Lets options stand between arguments, and take values that start with a dash, as getopt does.

    argparse does neither by itself.
    """
    options, arguments, rest = list[str](), list[str](), iter(words)
    for word in rest:
        if word == "--":
            arguments += rest
        elif word == "-" or not word.startswith("-"):
            arguments.append(word)
        elif word in with_values and (value := next(rest, "--")) != "--":
            options += [f"{word}={value}"] if value.startswith("-") else [word, value]
        else:
            options.append(word)
    return [*options, "--", *arguments] if arguments else options
