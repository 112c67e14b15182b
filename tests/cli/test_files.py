"""The command with pipes, terminals, signals and redirected files."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell and signals")

FILES = Path(__file__).parents[1] / "cases" / "files"
COMMAND = [sys.executable, "-m", "chaintag"]
GOLD = "Ada B-PER\nleft O\n"
GIVE_UP = 120  # seconds, after which a command is taken to hang


@pytest.fixture
def shell(tmp_path):
    def shell(line):
        script = f'chaintag() {{ "$0" -m chaintag "$@"; }}; {line}'
        return subprocess.run(
            ["sh", "-c", script, sys.executable], capture_output=True, text=True, cwd=tmp_path
        )

    return shell


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("chaintag train - -o f < f", "would destroy an input"),
        ("cat f | chaintag train - -o f", "f: this file is no model"),
        ("chaintag tag --format text -o f < f", "would destroy the input"),
        *(
            (f"chaintag {command} f >> f", "standard output is the input file")
            for command in ("tag", "sample", "evaluate", "score")
        ),
        ("chaintag train f -o /dev/stdout >> f", "would destroy an input"),
        ("chaintag tag f -o /dev/fd/3 3>> f", "would destroy an input"),
        ("chaintag info f >> f", "standard output is the input file"),
        ("chaintag tag <&-", "standard input is closed"),
        ("chaintag score - < f", "one file needs three columns"),
    ],
)
def test_a_corpus_is_not_destroyed(shell, write, line, message):
    path, ended = write("f", GOLD), shell(line)
    assert ended.returncode == 1 and message in ended.stderr
    assert path.read_text() == GOLD


def test_a_model_replaces_a_model_or_an_empty_file(shell, write):
    write("f", GOLD)
    assert shell(": > m; for n in 1 2; do chaintag train f -o m || exit 1; done").returncode == 0


def test_dev_stdout_is_written_in_place(shell, write):
    path = write("log", "earlier\n")
    shell("echo Thanks | chaintag tag -o /dev/stdout >> log")
    assert path.read_text() == "earlier\nThanks\tNOUN\n\n"


def test_sigterm_leaves_no_draft(tmp_path):
    command = [*COMMAND, "tag", "--lines", "-o", "out"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, cwd=tmp_path) as process:
        while not any(x.stat().st_size for x in tmp_path.glob(".chaintag-*")):
            process.stdin.write(b"We saw it.\n" * 10_000)
            process.stdin.flush()
        process.terminate()
        assert process.wait(GIVE_UP) == 128 + signal.SIGTERM
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "line", ["chaintag score - < {}", "cat {} | chaintag score /dev/stdin", "chaintag score {}"]
)
def test_score_reads_one_file_once(shell, line):
    ended = shell(line.format(f"'{FILES}/pad_in_predictions.txt'") + " --json")
    assert (json.loads(ended.stdout)["n_words"], ended.returncode) == (4, 0)


def test_score_asks_where_conllu_has_its_predictions(shell, write):
    write("a.conllu", "1\ta\t_\tX\tX\t_\t0\troot\t0:root\tSpaceAfter=No\n")
    assert "--predicted-column" in shell("chaintag score a.conllu").stderr
    report = json.loads(shell("chaintag score a.conllu --predicted-column xpos --json").stdout)
    assert report["word_accuracy"] == 1


def test_bad_sentences_are_counted_and_numbers_are_named(shell):
    train = f"chaintag train '{FILES}/one_spaced_line.tsv' -o m --kind hmm"
    assert "--skip-bad" in shell(train).stderr
    assert "Left out 1 bad sentence" in shell(f"{train} --skip-bad").stderr
    ended = shell(f"chaintag evaluate '{FILES}/class_numbers.jsonl' -m m --labels O,B-PER --json")
    assert (json.loads(ended.stdout)["f1"], json.loads(ended.stdout)["n_words"]) == (1, 2)


def test_escape_codes_reach_no_terminal(shell, write):
    write("a.csv", "word,\x1b[2Ja,\x9bb\nx,y,z\n")
    write("b", "a\t\x9bX\t\x1bX\n")
    shown = shell("chaintag train a.csv -o m; chaintag score b --json; chaintag tag '\x1b[2J'")
    assert "\\x1b[2Ja, \\x9bb" in shown.stderr and "\x9bX" in json.loads(shown.stdout)["per_tag"]
    assert not {"\x1b", "\x9b"} & set(shown.stdout + shown.stderr)


@pytest.fixture
def converse():
    """Sends each question, and reads its answer while the input is still open."""
    import pty
    import select

    def converse(arguments, exchanges, terminal=False):
        theirs, ours = pty.openpty()[::-1] if terminal else os.pipe()
        command = [*COMMAND, "tag", *arguments]
        with subprocess.Popen(command, stdin=theirs, stdout=subprocess.PIPE, bufsize=0) as process:
            try:
                for question, answer in exchanges:
                    os.write(ours, question.encode())
                    heard = b""
                    while len(heard) < len(answer):
                        assert select.select([process.stdout], [], [], GIVE_UP)[0]
                        heard += (more := process.stdout.read(4096))
                        assert more
                    assert heard.decode() == answer
                if terminal:
                    os.write(ours, b"\x04")
                    assert process.wait(GIVE_UP) == 0
            finally:
                os.close(ours)
                os.close(theirs)

    return converse


@pytest.mark.parametrize(
    ("arguments", "exchanges"),
    [
        (
            "--to slash",
            [
                ("I agree. We saw\n", "I/PRON agree/VERB ./PUNCT\n"),
                ("it\n\n", "We/PRON saw/VERB it/PRON\n"),
            ],
        ),
        ("--to slash --lines", [("I agree\n", "I/PRON agree/VERB\n"), ("We\n", "We/PRON\n")]),
        (
            "--format columns",
            [("I\n\nWe\n", "I\tPRON\n\n"), ("agree\n\n", "We\tPRON\nagree\tVERB\n\n")],
        ),
        ("", [('{"tokens": ["I"]}\n', '{"tokens": ["I"], "tags": ["PRON"]}\n')] * 2),
        (
            "",
            [
                ("sentence,word\n1,I\n2,We\n", "sentence,word,tag\n1,I,PRON\n"),
                ("3,I\n", "2,We,PRON\n"),
            ],
        ),
    ],
)
def test_what_is_complete_is_answered_when_input_pauses(converse, arguments, exchanges):
    converse(arguments.split(), exchanges)


def test_one_ctrl_d_ends_a_terminals_input(converse):
    converse(["--to", "slash"], [("I agree.\n", "I/PRON agree/VERB ./PUNCT\n")], terminal=True)
