"""What import-linter cannot see: the imports of compiled modules, and private names."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SOURCE = ROOT / "src" / "chaintag"
FILES = sorted(x for x in SOURCE.rglob("*.p*") if x.suffix in (".py", ".pyx", ".pxd", ".pxi"))
IMPORT = re.compile(r"^\s*from chaintag\.([\w.]+) c?import (\([^)]*\)|.*)", re.MULTILINE)
OF_NAMED_TUPLES = {"_asdict", "_fields", "_make", "_replace"}


def imports():
    """The importing package, and each dotted name that it imports."""
    for path in FILES:
        for module, names in IMPORT.findall(path.read_text(encoding="utf-8")):
            package = Path(path.relative_to(SOURCE).parts[0]).stem
            yield from ((package, f"{module}.{name}") for name in re.findall(r"\w+", names))


def test_compiled_modules_import_down_the_layout_too():
    tomllib = pytest.importorskip("tomllib")
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    layers = ["__init__", *settings["tool"]["importlinter"]["contracts"][0]["layers"]]
    depth = {name: n for n, layer in enumerate(layers) for name in layer.split(" | ")}
    pairs = {(package, name.partition(".")[0]) for package, name in imports()}
    assert ("features", "linear") in pairs
    assert not [(a, b) for a, b in pairs if a != b and depth[a] >= depth[b]]


def test_no_package_imports_anothers_private_names():
    assert ("linear", "linear._loss.SentenceLoss") in imports()
    assert not [x for package, x in imports() if "._" in x and not x.startswith(f"{package}.")]


def test_no_module_uses_anothers_private_attributes():
    strays = []
    for path in (x for x in FILES if x.suffix == ".py"):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        used = [x for x in nodes if isinstance(x, ast.Attribute) and re.match("_[a-z]", x.attr)]
        own = {x.attr for x in used if isinstance(x.ctx, ast.Store)} | OF_NAMED_TUPLES
        own |= {x.name for x in nodes if isinstance(x, ast.FunctionDef)}
        own |= {
            x.target.id for x in nodes if isinstance(x, ast.AnnAssign) and hasattr(x.target, "id")
        }
        strays += [(path.name, x.attr) for x in used if x.attr not in own]
    of_libraries = {"_get_param_names", "_current_level"}
    assert {name for _, name in strays} == of_libraries | {"_are_functorch_transforms_active"}
