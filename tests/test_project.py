"""project.yml's workflows, on the samples in assets/. docs/project.md runs them on the starter."""

import bz2
import gzip
import json
from dataclasses import asdict
from pathlib import Path
from zipfile import ZipFile

import pytest
import spacy
from command_lines import ROOT, copy_project, is_known, run_line
from confection import Config
from mock_wikimedia import MockWikimedia, classic_dump
from weasel.util import load_project_config, parse_config_overrides

from spacy_nedard import Linker
from spacy_nedard.training.settings import Settings, read_settings

SAMPLES = {
    "wikipedia": "assets/wikipedia.xml",
    "build_options": " --page-props assets/page_props.sql --page assets/page.sql --hold-out 3",
    "index": "my work/index",
    "output": "my work",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    copy_project(folder)
    return folder


@pytest.fixture(autouse=True)
def inside(folder, monkeypatch):
    monkeypatch.chdir(folder)


def run(workflow, **variables):
    arguments = [word for name, value in variables.items() for word in (f"--vars.{name}", value)]
    project = load_project_config(Path(), overrides=parse_config_overrides(arguments))
    scripts = {command["name"]: command["script"] for command in project["commands"]}
    return "".join(
        run_line(line) for name in project["workflows"][workflow] for line in scripts[name]
    )


def paris(index):
    return Linker(index).link("Paris", [(0, 5)], candidates=1)[0].candidates[0].entity.id


def test_the_build_config_holds_every_default():
    path = ROOT / "configs/build.cfg"
    assert read_settings(path) == Settings()
    names = {section: set(values) for section, values in asdict(Settings()).items()}
    assert {section: set(values) for section, values in Config().from_disk(path).items()} == names


def test_it_only_strings_commands_together_and_its_assets_are_there():
    project = load_project_config(Path())
    assert all(is_known(line) for command in project["commands"] for line in command["script"])
    assert all(Path(asset["dest"]).is_file() for asset in project["assets"])


def test_evaluate_scores_unseen_articles_beside_the_prior():
    assert "smoke test" in run("evaluate", **SAMPLES)
    scored = json.loads(Path("my work/scores.json").read_text())["sets"]["noner"]
    assert scored["mentions"] and not scored["seen_documents"]
    assert set(scored["methods"]) == {"hybrid", "prior"}
    assert spacy.load("my work/pipeline")("We saw the Seine.").ents[0].kb_id_ == "Q1471"


def test_package_states_the_accuracy():
    run("package", **SAMPLES, name="tiny")
    assert len(list(Path("dist").glob("*.whl"))) == 2
    with ZipFile("dist/en_nedard_tiny-0.1.0-py3-none-any.whl") as wheel:
        assert (
            "nel_accuracy_noner"
            in json.loads(wheel.read("en_nedard_tiny/meta.json"))["performance"]
        )


def test_adapt_writes_another_index():
    run("adapt", **SAMPLES)
    before, after = (Linker(f"my work/{name}").index.store for name in ("index", "adapted"))
    assert before.fingerprint != after.fingerprint and after.evaluation is None
    assert paris("my work/adapted") == "Q90"


def test_download_builds_a_named_index(tmp_path, monkeypatch):
    articles = bz2.compress(Path("assets/wikipedia.xml").read_bytes())
    properties = gzip.compress(Path("assets/page_props.sql").read_bytes())
    monkeypatch.setenv("NEDARD_HOME", str(tmp_path))
    with MockWikimedia(classic_dump("simplewiki", "20260101", [articles], properties)) as server:
        monkeypatch.setenv("NEDARD_MIRROR", server.url)
        run("download")
    assert paris("simplewiki") == "Q90"
    assert json.loads(run_line("nedard info simplewiki --json"))["dump_date"] == "2026-01-01"


@pytest.mark.parametrize(
    "options",
    [
        "--wikipedia assets/wikipedia.xml --wikidata assets/wikidata.json",
        "--contexts assets/contexts.tsv --candidates assets/candidates.tsv",
    ],
)
def test_the_other_samples_build(options, tmp_path):
    run_line(f"nedard build {options} --entities assets/entities.csv --output '{tmp_path}/index'")
    lines = run_line(f"nedard link --index '{tmp_path}/index' assets/texts.jsonl").splitlines()
    assert {"Q90", "acme"} <= {ent["kb_id"] for line in lines for ent in json.loads(line)["ents"]}
