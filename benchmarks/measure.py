"""What the benchmarks share: timing in turns, and tables."""

import gc
import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

Work = Callable[[], Any]


def data_folder() -> Path:
    if not os.environ.get("CHAINTAG_DATA"):
        raise SystemExit("set CHAINTAG_DATA to the folder of corpora; see docs/benchmarks.md")
    return Path(os.environ["CHAINTAG_DATA"])


def best_prepared(*preparations: Callable[[], Work], rounds: int) -> list[float]:
    """The best seconds of each contender. They take turns; each is prepared anew, untimed."""
    best = [float("inf")] * len(preparations)
    for _ in range(rounds):
        for index, prepare in enumerate(preparations):
            work = prepare()
            gc.freeze()  # so that neither side pays for scanning what the benchmark holds
            started = time.perf_counter()
            result = work()
            best[index] = min(best[index], time.perf_counter() - started)
            del work, result
            gc.unfreeze()
    return best


def best_times(*contenders: Work, rounds: int = 9) -> list[float]:
    return best_prepared(*(lambda work=work: work for work in contenders), rounds=rounds)


def rate(count: float, seconds: float) -> str:
    return f"{count / seconds / 1e6:.3g} M/s"


def versus(count: float, ours: float, theirs: float) -> list[str]:
    return [rate(count, ours), rate(count, theirs), f"{theirs / ours:.1f}x"]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, a row at a time."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def peak_megabytes() -> float:
    """Of this process, on Linux. Unlike getrusage, this does not inherit its parent's peak."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1000
