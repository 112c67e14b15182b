"""Runs each program of the guide, on a real cluster or server at 127.0.0.1."""

import http.client
import json
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import toy

from chaintag import Document, Tagger

pa, pq = map(pytest.importorskip, ("pyarrow", "pyarrow.parquet"))

GUIDE = (Path(__file__).parents[2] / "docs/guides/scale.md").read_text("utf-8")
PROGRAMS = dict(re.findall(r"^## (.*)\n\n```python\n((?s:.*?))^```", GUIDE, re.M))
TAGGER = Tagger.train([Document(*x) for x in toy.marked_texts()])
# The first part has no entities, so its columns' types cannot come from its values.
TEXTS = [None] * 50 + [f"😀 {text}" if text else None for text, _ in toy.marked_texts(350, 1)]
MESSAGES = pa.table({"id": [2**60 + n for n in range(len(TEXTS))], "text": TEXTS})
N_PARTS, N_WORKERS = 8, 2
LOAD = 'Tagger.load("model.chaintag")'
# In a program, this stands for the tagger, and notes each process that unpickles it.
COUNTED = """
import os
from chaintag import Tagger

def load():
    with open(os.environ["LOADS"], "a") as file:
        print(os.getpid(), file=file)
    return Tagger.load(os.path.join(os.path.dirname(__file__), "model.chaintag"))

class Counted(Tagger):
    def __reduce__(self):
        return load, ()
"""
SPARK_OPTIONS = {
    "master": f"local[{N_WORKERS}]",
    "driver.host": "127.0.0.1",
    "driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",  # it starts sooner
    "ui.enabled": "false",
    "sql.files.maxPartitionBytes": "4m",  # a task for each file
    "sql.execution.arrow.maxRecordsPerBatch": "20",
}


@pytest.fixture
def folder(tmp_path):
    TAGGER.save(tmp_path / "model.chaintag")
    (tmp_path / "counted.py").write_text(COUNTED)
    (tmp_path / "loads").touch()
    (tmp_path / "messages").mkdir()
    for n, part in enumerate(MESSAGES.to_batches(len(TEXTS) // N_PARTS)):
        pq.write_table(pa.table(part), tmp_path / f"messages/{n}.parquet")
    return tmp_path


def environment(folder):
    paths = [folder, *map(os.path.abspath, os.environ.get("PYTHONPATH", "").split(os.pathsep))]
    options = "".join(f"--conf spark.{name}={x} " for name, x in SPARK_OPTIONS.items())
    return os.environ | {
        "PYTHONPATH": os.pathsep.join(map(str, paths)),
        "LOADS": str(folder / "loads"),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYSPARK_PYTHON": sys.executable,
        "PYSPARK_SUBMIT_ARGS": f"{options}pyspark-shell",
        "HF_HOME": str(folder / "cache"),
        "HF_HUB_OFFLINE": "1",
    }


def test_every_program_is_run():
    assert len(PROGRAMS) == GUIDE.count("```python") == 4


@pytest.mark.parametrize(
    ("title", "module"),
    [("Spark", "pyspark"), ("Dask", "distributed"), ("Hugging Face datasets", "datasets")],
)
def test_workers_load_the_model_once_and_give_the_rows_of_one_process(title, module, folder):
    pytest.importorskip(module)
    if title == "Spark" and not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("needs Java")
    program = PROGRAMS[title].replace(LOAD, LOAD.replace("Tagger", "Counted"))
    (folder / "program.py").write_text(f"from counted import Counted\n{program}")
    options = {"cwd": folder, "env": environment(folder), "capture_output": True, "text": True}
    ended = subprocess.run([sys.executable, "program.py"], timeout=300, **options)
    assert ended.returncode == 0, ended.stderr

    found = pq.read_table(folder / "entities").sort_by(
        [("id", "ascending"), ("start", "ascending")]
    )
    wanted = TAGGER.extract_table(MESSAGES, keep="id").drop_columns("row")
    assert found.to_pylist() == wanted.to_pylist() and len(wanted) > len(TEXTS)
    processes = (folder / "loads").read_text().split()
    assert len(processes) == len(set(processes)) <= N_WORKERS
    assert processes or module == "datasets"  # whose workers may inherit it by a fork


@pytest.mark.skipif(os.name != "posix", reason="passes a socket to the server")
def test_the_web_service(folder):
    for module in ("fastapi", "uvicorn"):
        pytest.importorskip(module)
    (folder / "service.py").write_text(PROGRAMS["A web service"])
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address, number = listener.getsockname(), listener.fileno()
        command = [sys.executable, "-m", "uvicorn", "service:app", "--fd", str(number)]
        server = subprocess.Popen(command, cwd=folder, env=environment(folder), pass_fds=[number])

    def post(text):
        connection = http.client.HTTPConnection(*address, timeout=60)
        headers = {"Content-Type": "application/json"}
        connection.request("POST", "/entities", json.dumps({"text": text}), headers)
        with connection.getresponse() as response:
            return response.status, json.load(response)

    try:
        assert post(TEXTS[-1]) == (200, [x._asdict() for x in TAGGER.extract(TEXTS[-1])])
        assert post("a" * 100_001)[0] == post(None)[0] == 422
    finally:
        server.terminate()
        server.wait()
