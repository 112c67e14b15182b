"""Runs the command in forks of one process that has imported it, as imports are most of a run.

Each run has a process, streams and an exit status of its own, and nothing of pytest's.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress

ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@contextmanager
def runner():
    """Gives a function from arguments, input and a folder to the status, output and errors."""
    if sys.platform != "linux":  # elsewhere, forking is absent or unsafe
        yield _in_new_process
        return
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, __file__], env=_environment(), **pipes) as server:

        def run(arguments, given, folder):
            pickle.dump(
                (list(map(os.fsencode, arguments)), given, folder, _environment()), server.stdin
            )
            server.stdin.flush()
            return pickle.load(server.stdout)

        yield run


def _environment():
    return {**os.environ, **ASCII_LOCALE}


def _in_new_process(arguments, given, folder):
    command = [sys.executable, "-m", "chaintag", *arguments]
    ended = subprocess.run(
        command, input=given, capture_output=True, cwd=folder, env=_environment()
    )
    return ended.returncode, ended.stdout, ended.stderr


def _serve():
    """Returns only in a fork, which is then ready to be the command."""
    with os.fdopen(os.dup(0), "rb") as requests, os.fdopen(os.dup(1), "wb") as answers:
        while requests.peek(1):
            arguments, given, folder, environment = pickle.load(requests)
            theirs, ours = os.pipe()
            with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
                if not (child := os.fork()):
                    for number, own in enumerate((theirs, output.fileno(), errors.fileno())):
                        os.dup2(own, number)
                    os.close(ours)
                    os.chdir(folder)
                    os.environ.clear()
                    os.environ.update(environment)
                    sys.argv[1:] = map(os.fsdecode, arguments)
                    return
                os.close(theirs)
                with suppress(BrokenPipeError), os.fdopen(ours, "wb") as pipe:
                    pipe.write(given)
                status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
                output.seek(0)
                errors.seek(0)
                pickle.dump((status, output.read(), errors.read()), answers)
                answers.flush()
    sys.exit()


if __name__ == "__main__":
    del sys.path[0]  # this folder, which the command does not see
    from chaintag.cli import main, parser

    parser.flags()  # imports every command
    _serve()
    main()
