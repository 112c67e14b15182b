"""Runs a plainly written `tag` or `extract` without Typer, which is slow to start."""

from collections.abc import Callable, Sequence
from typing import Any, get_args


def plain_call(words: Sequence[str]) -> Callable[[], None] | None:
    """None for help, for a mistake, and for any unusual form: Typer deals with those."""
    if not words or words[0] not in ("tag", "extract"):
        return None
    from chaintag.cli import applying

    command, given = getattr(applying, words[0]), dict[str, Any]()
    flags: dict[str, tuple[str, Any]] = {}
    for name, annotation in command.__annotations__.items():
        if name not in ("file", "return"):
            kind, own = get_args(annotation)
            flags |= dict.fromkeys(own.names or [f"--{name.replace('_', '-')}"], (name, kind))
    rest = iter(words[1:])
    for word in rest:
        name, kind = flags.get(word, ("file", str))
        value = word if name == "file" else "" if kind is bool else next(rest, "--")
        if name in given or kind not in (bool, str, str | None) or (value[:1] == "-" and value[1:]):
            return None
        given[name] = kind is bool or value
    return lambda: command(**given)
