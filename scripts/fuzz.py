"""Fuzzes a reader of model files or of raw text, guided by the coverage of its Python.

`make fuzz` runs: PYTHONPATH=tests python scripts/fuzz.py crfsuite|model|text SECONDS FOLDER
"""

import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["chaintag"]):
    import fuzzing

    name, seconds, folder = sys.argv[1:]
    seeds, target = fuzzing.TARGETS[name]
    Path(folder).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds()):
        Path(folder, f"seed-{number}").write_bytes(seed)
        target(seed)  # so that what is imported late is instrumented too

options = ["-seed=1", f"-max_total_time={seconds}", "-timeout=30", f"-artifact_prefix={folder}/"]
atheris.Setup([sys.argv[0], *options, folder], target)
atheris.Fuzz()
