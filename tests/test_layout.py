import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

import tocsin

PACKAGE = Path(tocsin.__file__).parent
LAYERS = [
    {"errors", "samples", "overlap"},
    {"logs", "settings", "text"},
    {"records"},
    {"state", "inference", "facts"},
    {"store"},
    {"inputs"},
    {"stages"},
    {"pipeline", "dashboard"},
    {"runners", "evaluation"},
    {"training"},
    {"cli"},
]
HEIGHTS = {part: height for height, parts in enumerate(LAYERS) for part in parts}
PARTS = sorted([*PACKAGE.glob("[a-z]*.py"), *(f.parent for f in PACKAGE.glob("*/__init__.py"))])


def imports(path):
    for file in [path] if path.is_file() else path.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from (alias.name.split(".") for alias in node.names)


@pytest.mark.parametrize("path", PARTS, ids=lambda path: path.stem)
def test_imports_point_one_way(path):
    used = {name[1] for name in imports(path) if name[0] == "tocsin"} - {path.stem}
    assert {part for part in used if HEIGHTS[part] >= HEIGHTS[path.stem]} == set()


def test_every_imported_package_is_declared():
    def plain(requirement):
        return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-").replace(".", "-")

    project = tomllib.loads((PACKAGE.parents[1] / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    declared = set(map(plain, project["dependencies"] + extras["train"] + extras["registry"]))
    used = {name[0] for name in imports(PACKAGE)} - {*sys.stdlib_module_names, "tocsin"}
    providers = packages_distributions()
    assert {name for name in used if not declared & set(map(plain, providers[name]))} == set()


def test_no_stage_imports_another():
    stages = {path.parent.name for path in PACKAGE.glob("stages/*/stage.py")}
    for stage in stages:
        found = imports(PACKAGE / "stages" / stage)
        assert {name[2] for name in found if name[:2] == ["tocsin", "stages"]} & stages <= {stage}


@pytest.mark.parametrize("folder", ["benchmarks", "harness"])
def test_nothing_else_imports_the_tests(folder):
    assert "tests" not in {name[0] for name in imports(PACKAGE.parents[1] / folder)}
