"""Runs `nedard` and `spacy assemble` command lines in this process, which saves their start-up."""

import re
import shlex
import shutil
from pathlib import Path

import spacy.cli
from typer.testing import CliRunner

from spacy_nedard.cli.app import app

ROOT = Path(__file__).parents[1]
_PROGRAMS = {
    re.compile(r"(nedard|python -m spacy_nedard) "): app,
    re.compile(r"(python -m )?spacy (?=assemble )"): spacy.cli.app,
}


def copy_project(folder):
    for name in ("assets", "configs"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("downloads"))
    shutil.copy(ROOT / "project.yml", folder)


def is_known(line):
    return any(start.match(line) for start in _PROGRAMS)


def run_line(line):
    """Return the standard output of a line that `is_known`."""
    ((found, program),) = [(m, own) for start, own in _PROGRAMS.items() if (m := start.match(line))]
    arguments = shlex.split(line[found.end() :], comments=True)
    result = CliRunner().invoke(program, arguments, catch_exceptions=False)
    assert result.exit_code == 0, f"{line}\n{result.output}"
    return result.stdout
