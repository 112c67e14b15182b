"""The `chaintag` command: arguments and printing only."""

import io
import os
import sys


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        from chaintag.cli.commands import app

        app(prog_name="chaintag")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"chaintag: {place}{error.strerror or error}")
    except MemoryError:
        sys.exit("chaintag: not enough memory")
    except (ValueError, TypeError, ImportError) as error:
        from chaintag.cli.messages import with_flags

        sys.exit(f"chaintag: {with_flags(str(error))}")
