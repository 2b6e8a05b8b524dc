"""A pipeline is saved and loaded with its index, and never harms a mapped one."""

import json
import pickle
import shutil
from pathlib import Path

import pytest
import spacy
from spacy.cli import app as spacy_cli
from typer.testing import CliRunner

from spacy_nedard import NedardError

CONFIGS = Path(__file__).parents[2] / "configs"
TEXT = "Acme Rockets opened an office in Paris, France."
EXPECTED = ["acme", "Q90", "Q142"]


@pytest.fixture
def index(starter_index, tmp_path):
    return shutil.copytree(starter_index, tmp_path / "index")


@pytest.fixture
def nlp(index):
    nlp = spacy.blank("en")
    linker = nlp.add_pipe("nedard_linker", config={"index": str(index)})
    linker.add_entity("acme", "Acme Rockets", "maker of rockets")
    return nlp


@pytest.fixture
def saved(nlp, tmp_path):
    nlp.to_disk(tmp_path / "saved")
    return tmp_path / "saved"


def ids(nlp):
    return [ent.kb_id_ for ent in nlp(TEXT).ents]


def store(nlp):
    return nlp.get_pipe("nedard_linker").linker.index.store


def test_a_saved_pipeline_needs_nothing_outside_it(saved, index, tmp_path):
    shutil.rmtree(index)
    assert ids(spacy.load(saved.rename(tmp_path / "moved"))) == EXPECTED


def test_a_saved_pipeline_never_builds_the_starter(starter_index, tmp_path, monkeypatch):
    nlp = spacy.blank("en")
    nlp.add_pipe("nedard_linker")
    nlp.to_disk(tmp_path / "saved")
    monkeypatch.setenv("NEDARD_HOME", str(tmp_path / "home"))
    assert ids(spacy.load(tmp_path / "saved"))[-2:] == EXPECTED[-2:]
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize("through_link", [False, True])
def test_saving_over_the_mapped_directory(saved, tmp_path, through_link):
    loaded, target = spacy.load(saved), saved
    if through_link:
        target = tmp_path / "link"
        target.symlink_to(saved)
    loaded.get_pipe("nedard_linker").pin("Paris", "NIL")
    loaded.to_disk(target)
    assert ids(loaded) == ids(spacy.load(saved)) == ["acme", "Q142"]
    store(spacy.load(saved)).verify()


def test_a_loaded_pipeline_outlives_its_directory(saved, tmp_path):
    loaded = spacy.load(saved)
    shutil.rmtree(saved)
    loaded.to_disk(tmp_path / "again")
    for nlp in (loaded, pickle.loads(pickle.dumps(loaded)), spacy.load(tmp_path / "again")):
        assert ids(nlp) == EXPECTED


def test_bytes_hold_the_index_and_own_entities(nlp, index):
    data = nlp.to_bytes()
    shutil.rmtree(index)
    assert ids(spacy.util.load_model_from_config(nlp.config).from_bytes(data)) == EXPECTED


def test_a_pickle_holds_a_path_and_not_the_arrays(nlp, index, monkeypatch):
    monkeypatch.chdir(index.parent)
    linker = nlp.get_pipe("nedard_linker").from_disk("index").linker
    linker.link(TEXT)
    assert len(pickle.dumps(linker)) < 1000
    pickled = pickle.dumps(nlp)
    assert len(pickled) < len(pickle.dumps(spacy.blank("en"))) + store(nlp).size / 20
    monkeypatch.chdir(index)
    assert store(pickle.loads(pickled)).path == index


def test_measured_accuracy_travels(index, tmp_path):
    sets = {"news": {"mentions": 4, "methods": {"hybrid": {"accuracy": 0.75}}}}
    (index / "evaluation.json").write_text(json.dumps({"sets": sets}))
    nlp = spacy.blank("en")
    nlp.add_pipe("nedard_linker").from_disk(index)
    nlp.to_disk(tmp_path / "saved")
    assert store(spacy.load(tmp_path / "saved")).evaluation["sets"] == sets


@pytest.mark.parametrize("content", [None, "", "{}", "[]"])
def test_a_damaged_customisation_is_named(saved, content):
    path = saved / "nedard_linker/customisation.json"
    path.unlink() if content is None else path.write_text(content)
    with pytest.raises(NedardError, match="customisation.json' is missing or damaged"):
        spacy.load(saved)


def assemble(config, output, *overrides):
    arguments = ["assemble", CONFIGS / config, output, *overrides]
    result = CliRunner().invoke(spacy_cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def test_assemble_takes_the_index_and_entities_from_paths(index, tmp_path):
    table = tmp_path / "own.csv"
    table.write_text("id,name\nacme,Acme Rockets\n")
    assemble("pipeline.cfg", tmp_path / "out", "--paths.index", index, "--paths.entities", table)
    shutil.rmtree(index)
    table.unlink()
    assert ids(spacy.load(tmp_path / "out")) == EXPECTED


def test_assemble_with_a_base_keeps_its_tags(starter_index, tmp_path):
    base = pytest.importorskip("en_core_web_sm").load()
    assemble("pipeline_tagger.cfg", tmp_path / "out")
    nlp = spacy.load(tmp_path / "out")
    text = "Cos the colour of France's flag ain't grey, Einstein realised he'd gotta go."
    assert [(t.norm_, t.tag_) for t in nlp(text)] == [(t.norm_, t.tag_) for t in base(text)]
    assert "Q142" in [ent.kb_id_ for ent in nlp(text).ents]
