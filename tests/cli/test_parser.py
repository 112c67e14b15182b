"""Which call a command line makes, and the status of one that makes none."""

import shlex
import subprocess
import sys

import pytest

import chaintag
from chaintag.cli.messages import with_flags
from chaintag.cli.parser import COMMANDS, parse


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("tag", {"file": "-", "model": None, "seed": 0, "confidence": False}),
        ("tag - -o - --column -1", {"file": "-", "output": "-", "column": "-1"}),
        ("tag -men --threshold=.5 --lines a", {"model": "en", "threshold": 0.5, "file": "a"}),
        ("tag -m a --model b --seed -1", {"model": "b", "seed": -1}),
        ("tag -o -a --column '' -- -b", {"output": "-a", "column": "", "file": "-b"}),
        ("score a --strict b --labels -,X", {"gold": "a", "predicted": "b", "labels": "-,X"}),
        ("score --json a", {"gold": "a", "predicted": None, "json": True}),
        ("train a -o m - --seed 2 b", {"corpus": ["a", "-", "b"], "mentions": True, "seed": 2}),
        ("train a -o m --no-mentions --sentences", {"mentions": False, "sentences": True}),
        ("train a -o m --no-sentences --epochs 3", {"sentences": False, "epochs": 3}),
        ("train --template 'a b' x --template c -o m", {"templates": ["a b", "c"]}),
        ("train a -o m --gazetteer X=y", {"gazetteers": ["X=y"], "sentences": None}),
        ("train a -o m --learning-rate .1", {"learning_rate": 0.1, "smoothing": None}),
        ("induce a -o m --classes 8", {"n_classes": 8}),
        ("explain -m a -- '-5 is cold'", {"text": "-5 is cold", "model": "a"}),
        ("audit a -n5 b", {"corpus": ["a", "b"], "n": 5}),
    ],
)
def test_a_line_gives_these_arguments(line, expected):
    name, *_ = words = shlex.split(line)
    call = parse(words)
    assert call.func.__name__ == name
    assert {name: call.keywords[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "commands:"),
        ("tags", "invalid choice"),
        ("--vers", "--vers"),
        ("tag --conf", "--conf"),
        ("tag a b", "unrecognized"),
        ("tag a \x1b[2J", "\\x1b[2J"),
        ("tag --seed x", "--seed"),
        ("tag -m", "expected one argument"),
        ("tag --lines=yes", "--lines"),
        ("train a", "--output"),
        ("train -o m", "CORPUS"),
        ("explain", "TEXT"),
        ("suggest a -n 0", "1 or more"),
    ],
)
def test_a_mistake_has_status_2(capsys, line, message):
    with pytest.raises(SystemExit, match="^2$"):
        parse(line.split())
    printed = capsys.readouterr()
    assert message in printed.err and not printed.out


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("--version", f"chaintag {chaintag.__version__}\n"),
        ("-h", "named entities"),
        ("train a --help", "chaintag train CORPUS... -o MODEL [options]"),
        *((f"{name} -h", f"usage: chaintag {name} ") for name in COMMANDS),
    ],
)
def test_help_has_status_0(capsys, monkeypatch, line, shown):
    monkeypatch.setenv("NO_COLOR", "1")
    with pytest.raises(SystemExit, match="^0$"):
        parse(line.split())
    assert shown in capsys.readouterr().out


def test_messages_name_the_flags():
    assert with_flags("n_classes must be; `templates=`, `burn_in=`, `n=`, `backoff=`") == (
        "--classes must be; --template, --burn-in, -n, backoff (Python only)"
    )
    assert with_flags("emissions must be") == "emissions must be"


def _loaded_by_numpy():
    command = [sys.executable, "-c", "import sys, numpy; print(*sys.modules)"]
    return set(subprocess.check_output(command, text=True).split())


def test_tag_imports_nothing_slow_that_it_does_not_use():
    script = "import sys, chaintag.cli; chaintag.cli.main(); print(*sys.modules)"
    ended = subprocess.run([sys.executable, "-c", script, "tag"], input=b"Hi", capture_output=True)
    loaded = set(ended.stdout.decode().split())
    assert "chaintag.cli.applying" in loaded
    assert not loaded & {"chaintag.cli.training", "chaintag.cli.judging", "rich", "torch"}
    assert not loaded & {"concurrent.futures", "numpy.ma"} - _loaded_by_numpy()
