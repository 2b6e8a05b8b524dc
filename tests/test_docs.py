"""Runs the python and bash blocks of each page, in order, in a folder with the project's files.

A page's python blocks share their variables; each bash block has its own shell. A block is passed
over if the line before it is `<!-- not run: REASON -->`.
"""

import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile
from unittest.mock import patch

import pytest
from command_lines import ROOT, copy_project, is_known, run_line

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(
    r"^(?P<mark> *<!-- not run: .+ -->\n)?"
    r"(?P<indent> *)```(?P<kind>\w*)\n(?P<code>(?s:.*?))^ *```$",
    re.MULTILINE,
)
SET_UP = re.compile(r"^(python3? -m )?(pip install|pytest|spacy download)\b.*\n", re.MULTILINE)
NEEDS_SHELL = re.compile(r"[|&;<>$`*?~\\]")
FETCHES = re.compile(r"\b(curl|wget|git clone)\b.*https?://(?!127\.0\.0\.1|localhost)")


def examples(text):
    """Yield the kind, first line number and code of each block to run."""
    for block in BLOCK.finditer(text):
        if block["kind"] in ("python", "bash") and not block["mark"]:
            code = re.sub(rf"(?m)^{block['indent']}", "", block["code"])
            if block["kind"] == "bash":
                code = SET_UP.sub("", code.replace("\\\n", ""))
            yield block["kind"], text.count("\n", 0, block.start("code")) + 1, code


def run_bash(code, stack):
    assert not FETCHES.search(code), f"Mark this block as not run:\n{code}"
    lines = [line for line in code.splitlines() if line.strip() and not line.startswith("#")]
    if all(is_known(line) and not NEEDS_SHELL.search(line) for line in lines):
        for line in lines:
            run_line(line)
        return
    log = stack.enter_context(TemporaryFile("w+", errors="replace"))  # noqa: SIM115
    shell = subprocess.Popen(
        ["bash", "-e", "-c", code],
        stdin=subprocess.DEVNULL,
        stdout=log,
        stderr=log,
        start_new_session=True,
    )
    stack.callback(stop_group, shell.pid)  # A server that it started lasts to the page's end.
    status = shell.wait(300)
    log.seek(0)
    assert status == 0, f"{code}\n{log.read()[-3000:]}"


def stop_group(leader):
    with suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)


@pytest.fixture
def workplace(starter_index, tmp_path, monkeypatch):
    """An offline project folder, with a data folder of its own that has the starter."""
    resolve, home, folder = socket.getaddrinfo, tmp_path / "home", tmp_path / "project"

    def resolve_loopback(host, *arguments, **options):
        if host not in (None, "localhost", "127.0.0.1", "::1"):
            pytest.fail(f"An example reaches for {host}. Mark it as not run.")
        return resolve(host, *arguments, **options)

    (home / "indexes").mkdir(parents=True)
    (home / "indexes" / starter_index.name).symlink_to(starter_index)
    copy_project(folder)
    monkeypatch.chdir(folder)
    monkeypatch.setattr(socket, "getaddrinfo", resolve_loopback)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with patch.dict(os.environ, NEDARD_HOME=str(home), NEDARD_MIRROR="offline", PATH=path):
        yield


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(examples(page.read_text("utf-8")))], ids=lambda p: p.name
)
def test_examples_run(page, workplace):
    variables = {"__name__": "__main__"}
    with ExitStack() as stack:
        for kind, line, code in examples(page.read_text("utf-8")):
            if "en_core_web_sm" in code and not find_spec("en_core_web_sm"):
                pytest.skip(f"From line {line} on, {page.name} needs en_core_web_sm.")
            if kind == "python":
                exec(compile("\n" * (line - 1) + code, page, "exec"), variables)
            else:
                run_bash(code, stack)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", BLOCK.sub("", page.read_text("utf-8")))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_marked_blocks_and_set_up_lines_are_passed_over():
    page = (
        "<!-- not run: needs the network -->\n```bash\nnedard download enwiki\n```\n"
        '```bash\npip install ".[test]"\nnedard info \\\n  --json\npython -m pytest\n```\n'
        "```json\n{}\n```\n- Then:\n  ```python\n  x = 1\n  ```\n"
    )
    assert list(examples(page)) == [
        ("bash", 6, "nedard info   --json\n"),
        ("python", 16, "x = 1\n"),
    ]
