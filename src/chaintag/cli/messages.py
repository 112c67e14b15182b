"""The library's errors speak of Python's arguments. Here they become flags, and safe to print."""

import re

_FLAGS = {
    name: "--" + name.replace("_", "-")
    for name in (
        *("format", "column", "encoding", "layers", "features", "kind", "seed", "epochs"),
        *("vectors", "device", "decoder", "method", "sweeps", "burn_in", "labels"),
        *("predicted_column", "scheme", "strict", "threshold", "base", "sentences", "unmarked"),
        *("untagged", "teacher", "teacher_words", "teacher_labels", "encoder", "abbreviations"),
    )
} | {"templates": "--template", "gazetteers": "--gazetteer", "n": "-n", "n_classes": "--classes"}
# An argument is written as `name=`, or opens a message as in "name must be".
_ARGUMENT = re.compile(r"`(\w+)=`|^(\w+)(?= must )")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def inert(text: object) -> str:
    """Shows control characters, which a terminal would obey."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], str(text))


def with_flags(message: str) -> str:
    def flag(match: re.Match[str]) -> str:
        return _FLAGS.get(match[1] or match[2]) or (match[2] or f"{match[1]} (Python only)")

    return _ARGUMENT.sub(flag, message)
