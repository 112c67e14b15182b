"""The speed of two commits, in a few minutes: `compare.py OLD [NEW]`, by default the working tree.

Each is built once under build/commits. They take turns in fresh processes, and the best time of
each counts. The exit status is 1 if the new one takes a quarter longer at anything.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from measure import print_table

ROOT = Path(__file__).parents[1]
ROUNDS, SLOWER = 5, 1.25


def source_of(commit: str | None) -> Path:
    if commit is None:
        return ROOT / "src"
    run = {"cwd": ROOT, "text": True}
    name = subprocess.check_output(["git", "rev-parse", "--short", f"{commit}^{{commit}}"], **run)
    folder = ROOT / "build" / "commits" / name.strip()
    if not (folder / "built").exists():
        folder.mkdir(parents=True, exist_ok=True)
        archive = subprocess.check_output(["git", "archive", name.strip()], cwd=ROOT)
        subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
        build = [sys.executable, "setup.py", "--quiet", "build_ext", "--inplace"]
        subprocess.run(build, cwd=folder, check=True, capture_output=True)
        (folder / "built").touch()
    return folder / "src"


def times_of(source: Path) -> dict[str, float]:
    line = [sys.executable, Path(__file__).with_name("quick.py")]
    return json.loads(subprocess.check_output(line, env=os.environ | {"PYTHONPATH": str(source)}))


def compare(old: str, new: str | None = None) -> bool:
    sources = source_of(old), source_of(new)
    rounds = [list(map(times_of, sources)) for _ in range(ROUNDS)]
    best = {name: [min(x[n][name] for x in rounds) for n in (0, 1)] for name in rounds[0][0]}
    rows = (
        [name, f"{a:.3f} s", f"{b:.3f} s", f"{a / b:.2f}x" + ", slower" * (b > SLOWER * a)]
        for name, (a, b) in best.items()
    )
    print_table(["Work", old, new or "The working tree", "Ratio"], rows)
    return all(b <= SLOWER * a for a, b in best.values())


if __name__ == "__main__":
    sys.exit(not compare(*sys.argv[1:]))
