import ast
from pathlib import Path

import pytest

import tocsin

PACKAGE = Path(tocsin.__file__).parent
SERVICES = {"encoder", "classifier", "clusterer", "ranker", "replayer", "feeds", "dashboard"}
MAY_IMPORT = {
    "cli": {"runtime", "datasets", "training", "evaluation", "reading", "store", *SERVICES},
    "runtime": {"reading", "store", *SERVICES},
    "training": {"evaluation", "reading", *SERVICES},
    "evaluation": {"reading", "store", *SERVICES},
    **{service: {"reading", "store"} for service in SERVICES},
    "datasets": set(),
    "reading": set(),
    "store": set(),
}


def imported_parts(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("tocsin"):
            yield from (f"{node.module}.{alias.name}".split(".")[1] for alias in node.names)


@pytest.mark.parametrize("part", sorted(MAY_IMPORT))
def test_imports_point_one_way(part):
    used = {name for file in (PACKAGE / part).rglob("*.py") for name in imported_parts(file)}
    assert used & MAY_IMPORT.keys() <= {part, *MAY_IMPORT[part]}


def test_shared_modules_import_no_part():
    used = {name for file in PACKAGE.glob("[a-z]*.py") for name in imported_parts(file)}
    assert not used & MAY_IMPORT.keys()
