"""Reading and scoring beside conllu and seqeval, and the `tag` command as its input grows."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import conllu
from corpora import CORPORA, EWT
from measure import best_times, print_table, versus
from seqeval.metrics import classification_report

from chaintag import Tagger, read_corpus, score_tags

RUN_AND_REPORT_MEMORY = f"""
import atexit, sys
sys.path.append({str(Path(__file__).parent)!r})
import chaintag.cli, measure
atexit.register(lambda: print(measure.peak_megabytes()))
chaintag.cli.main()
"""


def beside_peers() -> Iterator[list[str]]:
    path = EWT.path("train")

    def theirs() -> int:
        with path.open(encoding="utf-8") as file:
            return sum(map(len, conllu.parse_incr(file)))

    def ours() -> int:
        return sum(map(len, read_corpus(path)))

    yield ["Reading EWT", "conllu", *versus(ours(), *best_times(ours, theirs, rounds=3))]

    spanish = CORPORA["Spanish entities"]
    test = spanish.read("test") * 20
    gold, found = [x.tags for x in test], Tagger.train(spanish.read("train")).predict(test)
    times = best_times(
        lambda: score_tags(gold, found), lambda: classification_report(gold, found), rounds=2
    )
    yield ["Scoring a million words", "seqeval", *versus(sum(map(len, gold)), *times)]


def growth(folder: Path) -> Iterator[list[str]]:
    brown = CORPORA["Brown"].path("train").read_bytes() + b"\n"
    for copies in (1, 10):
        (folder / "corpus").write_bytes(brown * copies)
        command = ["-c", RUN_AND_REPORT_MEMORY, "tag", folder / "corpus", "-o", folder / "tagged"]
        started = time.perf_counter()
        megabytes = float(subprocess.check_output([sys.executable, *command]))
        yield [f"Brown x {copies}", f"{time.perf_counter() - started:.1f} s", f"{megabytes:.0f} MB"]


if __name__ == "__main__":
    print_table(["Work", "Peer", "Ours", "Theirs", "Ratio"], beside_peers())
    with tempfile.TemporaryDirectory() as name:
        print_table(["`chaintag tag`", "Time", "Peak memory"], growth(Path(name)))
