"""The `chaintag` command: arguments and printing only."""

import errno
import gc
import io
import os
import signal
import sys
import warnings
from typing import NoReturn

from chaintag.cli.messages import inert, with_flags
from chaintag.cli.parser import parse

_YOUNG_OBJECTS = 50_000  # more than a batch keeps alive, so that few collections visit any


def script() -> None:
    """`main`, in a process of its own."""
    # By default NumPy's idle threads spin for a tenth of a second, on the cores that we need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    main()


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    for name in ("SIGTERM", "SIGHUP"):  # as exits, they remove any draft on their way out
        number = getattr(signal, name, None)
        if number is not None and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda received, _: sys.exit(128 + received))
    warnings.formatwarning = _as_a_line
    try:
        _run()
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        if _is_closed_pipe(error):  # the reader, such as `head`, has had enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(1)
        place = f"{error.filename}: " if error.filename else ""
        _fail(f"{place}{error.strerror or error}")
    except MemoryError:
        _fail("not enough memory")
    except (ValueError, TypeError, ImportError) as error:
        _fail(with_flags(str(error)))


def _run() -> None:
    gc.disable()  # importing makes many objects, and no garbage
    call = parse(sys.argv[1:])
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS)
    gc.enable()
    call()


def _is_closed_pipe(error: OSError) -> bool:
    """On Windows that is EINVAL, with no file's name."""
    is_on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return is_on_windows or isinstance(error, BrokenPipeError)


def _as_a_line(message: object, *_: object, **__: object) -> str:
    return f"chaintag: {inert(with_flags(str(message)))}\n"


def _fail(message: str) -> NoReturn:
    sys.exit(f"chaintag: {inert(message)}")
