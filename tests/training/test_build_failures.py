"""Bad input, and builds that fail, are killed or run again."""

import bz2
import errno
import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock
from small_wikis import PAGES, build, wiki_xml, write_wiki

from spacy_nedard import Linker, NedardError
from spacy_nedard.cli.app import main

XML = wiki_xml(PAGES).encode()
FILES = {
    "cut.xml": XML[:-200],
    "cut.xml.bz2": bz2.compress(XML)[:-100],
    "empty.xml": b"",
    "page.html": b"<html><body>403</body></html>",
    "bare.xml": wiki_xml({"Orla": "A city.", "Brem": "A town."}).encode(),
    "lost.xml": wiki_xml({"Orla": "A city near [[Brem]]."}).encode(),
    "own.csv": b"id,name\na,Verrow\n",
    "more.csv": b"id,name\na,Tamsk\n",
    "twice.csv": b"id,name\na,Verrow\na,Tamsk\n",
    "unnamed.csv": b"id,text\na,Verrow\n",
}
PROPS, TABLE = "--page-props props.sql -o out", "--entities own.csv -o out"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"build --wikipedia cut.xml {PROPS}", "'cut.xml' is cut off"),
        (f"build --wikipedia cut.xml.bz2 {PROPS}", "'cut.xml.bz2' is cut off"),
        (f"build --wikipedia empty.xml {PROPS}", "'empty.xml' is empty"),
        (f"build --wikipedia page.html {PROPS}", "not MediaWiki's"),
        (f"build --wikipedia props.sql {PROPS}", "not a MediaWiki XML dump"),
        (f"build --wikipedia bare.xml {PROPS}", "no links"),
        (f"build --wikipedia lost.xml {PROPS}", "--partial"),
        (f"build --wikipedia gone.xml {PROPS}", "No file at 'gone.xml'"),
        (f"build --wikipedia wiki.xml wiki.xml {PROPS}", "each part once"),
        (f"build --wikipedia wiki.xml --language de {PROPS}", "--language"),
        ("build --wikipedia wiki.xml -o out", "--page-props"),
        ("build --wikipedia wiki.xml --page-props wiki.xml -o out", "'wiki.xml'"),
        ("build --wikipedia wiki.xml --wikidata props.sql -o out", "'props.sql'"),
        (f"build wiki.xml {PROPS}", "Put --wikipedia before"),
        ("build -o out", "Nothing to build from"),
        ("build --entities own.csv", "--output"),
        ("build --entities twice.csv -o out", "already on line 2"),
        ("build --entities unnamed.csv -o out", "'name'"),
        (f"build {TABLE} --entities more.csv", "both 'own.csv' and 'more.csv'"),
        (f"build {TABLE} more.csv", "--entities"),
        ("build --entities own.csv -o .", "which the build replaces"),
        ("build --entities own.csv -o more.csv", "more than an index"),
        (f"build {TABLE} --work out/work", "--work"),
        (f"build {TABLE} --language german", "'german'"),
        (f"build {TABLE} --memory 0.5", "--memory"),
        (f"build {TABLE} --config gone.cfg", "gone.cfg"),
        (f"build {TABLE} --config own.csv", "own.csv"),
        ("link --index gone own.csv", "No index at"),
    ],
)
def test_bad_input_gives_one_message(tmp_path, monkeypatch, line, message):
    write_wiki(tmp_path, PAGES)
    for name, content in FILES.items():
        (tmp_path / name).write_bytes(content)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NEDARD_MIRROR", "offline")
    monkeypatch.setattr(sys, "argv", ["nedard", *line.split()])
    monkeypatch.setattr(logging.getLogger("spacy_nedard"), "handlers", [])
    with pytest.raises(SystemExit) as exit:
        main()
    text = exit.value.code  # Python prints a string, and exits with status 1.
    assert text.startswith("Error: ") and message in text and "\n" not in text
    assert not Path("out").exists() and Path("more.csv").read_bytes() == FILES["more.csv"]


@pytest.fixture(scope="module")
def first_build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    options = write_wiki(folder, PAGES)
    return build(folder / "index", options), options


@pytest.fixture
def built(first_build, tmp_path):
    """An index with its work folder, and the options that built it."""
    index, options = first_build
    shutil.copytree(index.parent, tmp_path, dirs_exist_ok=True)
    return tmp_path / "index", options


def contents(index):
    return {path.name: path.read_bytes() for path in index.iterdir()}


def redone(caplog, index, options):
    caplog.clear()
    with caplog.at_level(logging.INFO, "spacy_nedard"):
        build(index, options)
    return {message.split(":")[0] for message in caplog.messages if ": done" in message}


def test_only_what_depends_on_a_change_is_redone(built, caplog, tmp_path):
    index, options = built
    before = contents(index)
    assert redone(caplog, index, [*options, "--memory", 3]) == set()
    assert contents(index) == before
    assert redone(caplog, index, [*options, "--set", "ranker.epochs=2"]) == {"ranker"}
    stages = redone(caplog, index, [*options, "--set", "index.vocabulary=10"])
    assert {"words", "ranker"} <= stages and not {"wikipedia", "entities"} & stages
    stages = redone(caplog, index, [*options[:3], tmp_path / "props.sql"])
    assert {"page-props", "entities"} <= stages and "wikipedia" not in stages


def test_a_failed_build_leaves_the_index_whole(built, tmp_path):
    index, options = built
    before = contents(index)
    (tmp_path / "bare.xml").write_bytes(FILES["bare.xml"])
    with pytest.raises(NedardError, match="no links"):
        build(index, ["--wikipedia", tmp_path / "bare.xml", *options[2:]])
    assert contents(index) == before


KILLED = """
import os, sys
from spacy_nedard.cli.app import main
from spacy_nedard.training import build
build.train_ranker = lambda folder, *_, **__: ((folder / "half.npy").touch(), os._exit(9))
main()
"""


def test_a_killed_build_leaves_the_index_whole_and_resumes(built, caplog):
    index, options = built
    before, options = contents(index), [*options, "--partial"]
    command = [sys.executable, "-c", KILLED, "build", *map(os.fspath, [*options, "-o", index])]
    assert subprocess.run(command, capture_output=True).returncode == 9
    assert contents(index) == before
    stages = redone(caplog, index, options)
    assert "ranker" in stages and not {"entities", "profiles"} & stages
    assert Linker(index).entity("enwiki:Nowhere") and not list(index.parent.rglob("half.npy"))


@pytest.mark.parametrize(("module", "name"), [(np, "save"), (shutil, "copyfileobj")])
def test_a_full_disk_is_named_and_loses_nothing(built, monkeypatch, module, name):
    def fail(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    index, options = built
    before, options = contents(index), [*options, "--set", "ranker.epochs=2"]
    with monkeypatch.context() as patch, pytest.raises(NedardError, match="disk is full"):
        patch.setattr(module, name, fail)
        build(index, options)
    assert contents(index) == before and not list(index.parent.rglob("*.draft"))
    assert contents(build(index, options)) != before


def test_one_build_at_a_time(built):
    index, options = built
    with FileLock(index.with_name("index.work") / "lock"):  # noqa: SIM117
        with pytest.raises(NedardError, match="Another build"):
            build(index, options)
