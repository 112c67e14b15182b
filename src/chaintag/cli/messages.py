"""The library's errors speak of Python's arguments. Here they become flags, and safe to print."""

from chaintag._support.patterns import pattern

# An argument is written as `name=`, or opens a message as in "name must be".
_ARGUMENT = pattern(r"`(\w+)=`|^(\w+)(?= must )")
_CONTROL = pattern(r"[\x00-\x1f\x7f-\x9f]")


def inert(text: object) -> str:
    """Shows control characters, which a terminal would obey."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], str(text))


def with_flags(message: str) -> str:
    if not _ARGUMENT.search(message):
        return message
    from chaintag.cli.parser import flags  # it imports every command

    known = flags()
    return _ARGUMENT.sub(
        lambda match: known.get(match[1] or match[2]) or match[2] or f"{match[1]} (Python only)",
        message,
    )
