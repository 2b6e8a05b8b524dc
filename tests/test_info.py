import json
import shutil

import pytest
from typer.testing import CliRunner

from spacy_nedard import Linker, NedardError
from spacy_nedard.cli.app import app

SETS = {
    "news": {"mentions": 1200, "methods": {"hybrid": {"accuracy": 0.875}}},
    "tweets": {"mentions": 4, "methods": {"prior": {"accuracy": 0.5}}},
}


@pytest.fixture
def index(starter_index, tmp_path):
    return shutil.copytree(starter_index, tmp_path / "index")


def info(*arguments):
    return CliRunner().invoke(app, ["info", *map(str, arguments)], catch_exceptions=False).stdout


def rows(*arguments):
    return [line.split() for line in info(*arguments).splitlines()]


def test_the_starter_is_the_default(starter_index):
    shown = rows()
    assert ["path", str(starter_index)] in shown
    assert ["entities", f"{len(Linker().index):,}"] in shown
    assert ["index.qids_only", "true"] in shown
    assert ["entities", "namesakes.tsv"] in [row[:2] for row in shown]
    assert shown[-1][:2] == ["Not", "measured"]


def test_json_has_the_size_and_the_accuracy(index):
    (index / "evaluation.json").write_text(json.dumps({"sets": SETS}))
    facts = json.loads(info(index, "--json", "--verify"))
    assert facts["size"] == sum(path.stat().st_size for path in index.glob("*.npy"))
    assert facts["accuracy"]["news"] == {"mentions": 1200, "methods": {"hybrid": 0.875}}
    assert rows(index)[-3:] == [
        ["set", "mentions", "hybrid", "prior"],
        ["news", "1,200", "87.5"],
        ["tweets", "4", "50.0"],
    ]


def test_another_build_s_accuracy_is_not_shown(index):
    (index / "evaluation.json").write_text(json.dumps({"fingerprint": "0" * 32, "sets": SETS}))
    assert json.loads(info(index, "--json"))["accuracy"] is None


def test_verify_finds_a_byte_that_opening_does_not_read(index):
    path = max(index.glob("*.npy"), key=lambda path: path.stat().st_size)
    content = bytearray(path.read_bytes())
    content[len(content) // 4] ^= 1
    path.write_bytes(content)
    assert "fingerprint" in info(index)
    with pytest.raises(NedardError, match=f"{path.name}' is damaged"):
        info(index, "--verify")
