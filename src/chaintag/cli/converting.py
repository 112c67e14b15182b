"""The command that writes a file in another format."""

import sys
from typing import Annotated

from chaintag.cli import inputs, options, outputs
from chaintag.cli.parser import Option
from chaintag.cli.progress import progress_bar
from chaintag.formats import registry
from chaintag.formats.converting import Conversion, Input


def convert(
    file: options.Input = "-",
    output: options.Output = "-",
    to: Annotated[
        str | None,
        Option(f"One of {', '.join(registry.writable())}. Default: by the name.", "FORMAT"),
    ] = None,
    format: options.Format = None,
    column: options.Column = None,
    text: options.Text = None,
    encoding: options.Encoding = None,
    labels: options.Labels = None,
    skip_bad: options.SkipBad = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a file in another format, and say what that format cannot hold."""
    target = outputs.Target(output, "convert", overwrite, file)
    target.losing("its original form" if target.is_in_place else None)
    target.carries_labels = True
    bad = inputs.BadSentences(skip_bad)
    given = Input(file, format, column, text, encoding, options.names(labels), bad.add)
    with bad, progress_bar(target.path != "-") as progress:
        target.write(conversion := Conversion(given, target.path, to, progress))
    read = ", ".join(dict.fromkeys(conversion.read))
    print(f"Read {read}, and wrote {conversion.written.name}", file=sys.stderr)
