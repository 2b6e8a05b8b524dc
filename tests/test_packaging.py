import csv
import hashlib
import json
import os
import shutil
import subprocess
import sys
from base64 import urlsafe_b64decode
from email import message_from_bytes
from pathlib import Path
from zipfile import ZipFile

import pytest
import spacy
from command_lines import ROOT, run_line

from spacy_nedard import NedardError, __version__
from spacy_nedard.packaging.card import data_sources

SETS = {
    "news": {"mentions": 8, "methods": {"hybrid": {"accuracy": 0.875}, "prior": {"accuracy": 0.5}}}
}
TEXT = "Acme Rockets opened an office in Paris, France."
USE = f"""
import json, mmap, spacy, spacy_nedard
from spacy_nedard.cli.app import app

nlp = spacy.load("en_nedard_my_index")
array = nlp.get_pipe("nedard_linker").linker.index.store["profiles"]
while hasattr(array, "base"):
    array = array.base
mapped = isinstance(getattr(array, "obj", array), mmap.mmap)
print(json.dumps([[ent.kb_id_ for ent in nlp({TEXT!r}).ents], mapped, spacy_nedard.__file__]))
app(["package", "--base", "en_nedard_my_index", "--output", "again"])
"""


def package(folder, options=""):
    return [Path(line) for line in run_line(f"nedard package -o '{folder}' {options}").splitlines()]


def read(wheel, ending):
    with ZipFile(wheel) as archive:
        return archive.read(min((n for n in archive.namelist() if n.endswith(ending)), key=len))


def load(wheel, folder):
    shutil.unpack_archive(wheel, folder, "zip")
    return spacy.load(next(folder.glob("*/*/config.cfg")).parent)


@pytest.fixture(scope="module")
def wheels(starter_index, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    index = shutil.copytree(starter_index, folder / "My index")
    (index / "evaluation.json").write_text(json.dumps({"sets": SETS}))
    options = f"--index '{index}' --entities '{ROOT}/assets/entities.csv' --version v1.2"
    made = package(folder / "dist", f"{options} --method prior")  # It has the least to compile.
    shutil.rmtree(index)
    return made


def test_there_are_two_wheels_and_their_records_are_right(wheels):
    names = [f"spacy_nedard-{__version__}", "en_nedard_my_index-1.2"]
    assert [wheel.name for wheel in wheels] == [f"{name}-py3-none-any.whl" for name in names]
    assert set(wheels[0].parent.iterdir()) == set(wheels)
    for wheel in wheels:
        *rows, last = csv.reader(read(wheel, "RECORD").decode().splitlines())
        with ZipFile(wheel) as archive:
            assert [row[0] for row in (*rows, last)] == archive.namelist()
            assert not any("__pycache__" in name for name in archive.namelist())
            for name, digest, size in rows:
                content, promised = archive.read(name), digest.removeprefix("sha256=") + "="
                assert hashlib.sha256(content).digest() == urlsafe_b64decode(promised)
                assert len(content) == int(size)


def test_the_model_states_its_accuracy_requirements_and_licences(wheels):
    meta = json.loads(read(wheels[1], "meta.json"))
    assert meta["performance"] == {"nel_accuracy_news": 0.5}
    metadata = message_from_bytes(read(wheels[1], "METADATA"))
    assert [r.partition(">=")[0] for r in metadata.get_all("Requires-Dist")] == [
        "spacy_nedard",
        "spacy",
    ]
    assert metadata["License"] == "CC BY-SA 4.0"
    assert "| news | 8 | 87.5 | 50.0 |" in metadata.get_payload()
    assert "| own entities | 3 |" in read(wheels[1], "README.md").decode()
    assert b"Wikipedia contributors" in read(wheels[1], "LICENSES_SOURCES")
    assert b"MIT License" in read(wheels[0], "LICENSE")


def test_installed_wheels_link_from_mapped_files_and_package_again(wheels, tmp_path):
    pytest.importorskip("pip")
    site = tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile"]
    subprocess.run([*pip, "--target", site, *wheels], check=True, capture_output=True)
    environment = os.environ | {"PYTHONPATH": str(site), "NEDARD_HOME": str(tmp_path / "home")}
    output = subprocess.check_output([sys.executable, "-c", USE], cwd=tmp_path, env=environment)
    expected = [["acme", "Q90", "Q142"], True, str(site / "spacy_nedard/__init__.py")]
    assert json.loads(output.splitlines()[0]) == expected
    assert not (tmp_path / "home").exists()
    for name in ("METADATA", "entry_points.txt", "LICENSE"):
        assert read(tmp_path / "again" / wheels[0].name, name) == read(wheels[0], name)


def test_a_base_keeps_its_tags_entities_and_licence(starter_index, tmp_path):
    base = pytest.importorskip("en_core_web_sm").load()
    _, wheel = package(tmp_path, "--base en_core_web_sm --keep tagger --keep ner")
    nlp = load(wheel, tmp_path / "model")
    assert nlp.component_names == ["tok2vec", "tagger", "ner", "nedard_linker"]
    text = "Cos the colour of France's flag ain't grey, Einstein realised he'd gotta go."
    assert [token.tag_ for token in nlp(text)] == [token.tag_ for token in base(text)]
    assert ("GPE", "Q142") in [(ent.label_, ent.kb_id_) for ent in nlp(text).ents]
    assert b"ExplosionAI" in read(wheel, "LICENSES_SOURCES")


def test_a_saved_pipeline_is_packaged_with_its_rules(starter_index, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("nedard_linker").pin("Paris", "Q142")
    nlp.to_disk(tmp_path / "saved")
    _, wheel = package(tmp_path, f"--base '{tmp_path}/saved' --name mine --license Proprietary")
    loaded = load(wheel, tmp_path / "model")
    assert (loaded("We saw Paris.").ents[0].kb_id_, loaded.meta["license"]) == (
        "Q142",
        "Proprietary",
    )
    with pytest.raises(NedardError, match="has its own linker, so --index"):
        package(tmp_path, f"--base '{tmp_path}/saved' --index starter")


def test_a_private_wiki_gets_no_public_licence():
    facts = {"wiki": "intranet", "article_url": "https://example.org/wiki/", "sources": []}
    assert data_sources(facts, False) == [{"name": "The wiki intranet", "license": "not stated"}]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--name a/b", "cannot name a package"),
        ("--version soon", "is not a version"),
        ("--index nowhere", "No index at"),
        ("--base nowhere", "No spaCy pipeline 'nowhere'"),
        ("--keep tagger", "none is given"),
        ("--base blank:en --keep tagger", "no component 'tagger'"),
        ("--base blank:de", "is for the language 'en'"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(starter_index, tmp_path, options, message):
    with pytest.raises(NedardError, match=message):
        package(tmp_path / "dist", options)
    assert not (tmp_path / "dist").exists()
