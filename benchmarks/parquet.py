"""`chaintag extract` from Parquet to Parquet, beside `extract_many` on texts that are in memory.

    python benchmarks/parquet.py [MESSAGES]...

Each runs in a new process. The command's time includes reading and writing, and neither includes
loading the model. CPU seconds are given too, as they vary less on a busy machine.
"""

import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from corpora import UNER, messages
from measure import peak_megabytes, print_table

from chaintag import Tagger
from chaintag.cli import applying, options


def report(work: Callable[[], object]) -> None:
    started, used = time.perf_counter(), time.process_time()
    work()
    print(time.perf_counter() - started, time.process_time() - used, peak_megabytes())


def contender(name: str, model: str, path: str) -> None:
    tagger = options.load(model, None, usual=options.SPANS)
    if name == "command":
        options.load = lambda *_: tagger
        report(lambda: applying.extract(path, output=f"{path}.parquet", overwrite=True))
    else:
        texts = pq.read_table(path)["text"].to_pylist()
        report(lambda: deque(tagger.extract_many(texts), 0))


def row(model: str, count: int, folder: Path) -> list[str]:
    path, texts = folder / "messages.parquet", list(islice(cycle(messages(1)), count))
    pq.write_table(pa.table({"id": range(count), "text": texts}), path)
    runs = (
        [sys.executable, __file__, "--run", x, model, str(path)]
        for x in ("command", "extract_many")
    )
    ours, plain = (list(map(float, subprocess.check_output(x).split())) for x in runs)
    rates = [f"{count / x[0]:,.0f}/s" for x in (ours, plain)]
    ratios = [f"{plain[n] / ours[n]:.2f}" for n in (0, 1)]
    return [f"{count:,}", *rates, *ratios, f"{ours[2]:.0f} MB"]


def main(counts: list[int], folder: Path) -> None:
    """A small CRF is much faster than English, so the files weigh more beside it."""
    Tagger.train(UNER.path("train")).save(small := str(folder / "model"))
    models = {"English": "en", "A CRF from Universal NER": small}
    header = ["Model", "Messages", "The command", "`extract_many`", "Ratio", "By CPU", "Memory"]
    print_table(header, ([name, *row(x, n, folder)] for name, x in models.items() for n in counts))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--run"]:
        contender(*sys.argv[2:])
    else:
        with tempfile.TemporaryDirectory() as name:
            main(list(map(int, sys.argv[1:])) or [10**6], Path(name))
