"""Runs the examples of the README and the docs on the sample corpus, and checks what they show."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/**/*.md"))]
OF_CLUSTERS = ROOT / "docs/guides/scale.md"  # whose programs tests/tables runs one by one
END = "-- end of example --"
DECIMAL = re.compile(r"\d+\.\d+")
# Training rounds differently on another processor.
TOLERANCE = 0.03


def examples(page, language):
    """Each block of code, with the block of text straight after it, which shows its output."""
    pattern = rf"^```{language}\n(.*?)^```\n(?:\n```text\n(.*?)^```)?"
    return re.findall(pattern, page.read_text(encoding="utf-8"), re.M | re.S)


def each_page(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda x: x.relative_to(ROOT).as_posix())


def pages_with(language):
    return each_page([x for x in PAGES if examples(x, language) and x != OF_CLUSTERS])


def check_outputs(command, blocks, folder):
    """Runs `command` as if from the root of a clone. It prints END after each block."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    options = {"cwd": folder, "env": {**os.environ, "PATH": path}, "encoding": "utf-8"}
    ended = subprocess.run(command, capture_output=True, timeout=300, **options)
    assert ended.returncode == 0, ended.stderr
    outputs = ended.stdout.split(f"{END}\n")[:-1]
    for (code, shown), output in zip(blocks, outputs, strict=True):
        if shown:
            assert DECIMAL.sub("#", output).rstrip() == DECIMAL.sub("#", shown).rstrip(), code
            numbers, expected = ([*map(float, DECIMAL.findall(x))] for x in (output, shown))
            assert numbers == pytest.approx(expected, abs=TOLERANCE), code


@pages_with("python")
def test_python_examples(page, tmp_path):
    blocks = examples(page, "python")
    # Dask's workers import the script again, and must not print END.
    program = "".join(f"{code}if __name__ == '__main__': print({END!r})\n" for code, _ in blocks)
    for module in set(re.findall(r"^(?:import|from) (?:chaintag\.)?(\w+)", program, re.M)):
        pytest.importorskip(module)
    if "Tagger.pretrain(" in program:
        pytest.importorskip("transformers")
    (tmp_path / "example.py").write_text(program, encoding="utf-8")
    check_outputs([sys.executable, "example.py"], blocks, tmp_path)


@pytest.mark.skipif(os.name != "posix" or not shutil.which("bash"), reason="needs bash")
@pages_with("sh")
def test_shell_examples(page, tmp_path):
    blocks = examples(page, "sh")
    script = "".join(f"{code}echo '{END}'\n" for code, _ in blocks)
    script = re.sub(r"^(pip|make) .*\n", "", script, flags=re.M)
    check_outputs(["bash", "-e", "-o", "pipefail", "-c", script], blocks, tmp_path)


def test_every_shown_output_is_checked():
    for page in PAGES:
        checked = [shown for x in ("python", "sh") for _, shown in examples(page, x) if shown]
        assert page.read_text("utf-8").count("```text\n") == len(checked), page


@each_page(PAGES)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", x).lower().replace(" ", "-") for x in headings]


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [x for x in PAGES[1:] if f"]({x.relative_to(ROOT).as_posix()})" not in readme] == []
