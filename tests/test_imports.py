"""Imports run one way, and the public names load only when they are asked for."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import spacy_nedard

PACKAGE = Path(spacy_nedard.__file__).parent
LAYERS = [
    {"sources"},
    {"index"},
    {"linking"},
    {"training", "pipeline"},
    {"evaluation", "corpora", "server", "packaging"},
    {"cli"},
]
LEVELS = {part: level for level, parts in enumerate(LAYERS) for part in parts}


def imports(path):
    """Every module that a file imports, also inside functions, as a list of its parts."""
    package = ".".join(path.relative_to(PACKAGE.parent).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from ([*module.split("."), alias.name] for alias in node.names)


def offences(part, is_forbidden):
    return [
        f"{path.relative_to(PACKAGE)} imports {'.'.join(module)}"
        for path in (PACKAGE / part).rglob("*.py")
        for module in imports(path)
        if is_forbidden(module)
    ]


def test_every_subpackage_has_a_layer():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LEVELS)


@pytest.mark.parametrize("part", sorted(LEVELS))
def test_no_part_imports_a_higher_one(part):
    higher = [["spacy_nedard", other] for other in LEVELS if LEVELS[other] > LEVELS[part]]
    assert offences(part, lambda module: module[:2] in higher) == []


def test_linking_needs_no_spacy_and_no_build_library():
    heavy = {"spacy", "gensim", "duckdb", "pyarrow"}
    assert offences("linking", lambda module: module[0] in heavy) == []


def test_the_package_and_the_command_start_light():
    code = "import sys, spacy_nedard.cli.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numba", "spacy", "gensim", "duckdb", "pyarrow", "fastapi"} & set(loaded) == set()


def test_public_names():
    for name in set(spacy_nedard.__all__) - {"__version__"}:
        assert getattr(spacy_nedard, name).__name__ == name and name in dir(spacy_nedard)
    assert not hasattr(spacy_nedard, "Linkr")
    assert (PACKAGE / "py.typed").is_file()
