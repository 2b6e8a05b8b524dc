"""The component in fresh processes, in workers, and where nothing can be written."""

import json
import multiprocessing
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

import spacy_nedard
from spacy_nedard import Linker

TEXTS = ["Paris is the capital of France.", "", "Acme Rockets hired Einstein."] * 2

FRESH_PROCESS = """
import json, sys
import spacy
from spacy.tokens import DocBin

def loaded():
    return sorted({"numba", "gensim", "duckdb", "pyarrow", "fastapi", "requests"} & {*sys.modules})

nlp = spacy.blank("en")
report = {"blank": loaded()}
docs = DocBin().from_disk(sys.argv[1]).get_docs(nlp.vocab)
report["stored"] = [[[e.kb_id_, e._.nedard_score] for e in doc.ents] for doc in docs]
nlp.add_pipe("nedard_linker")
report["linked"] = [ent.kb_id_ for ent in nlp("Paris is the capital of France.").ents]
report["linking"] = loaded()
nlp.add_pipe("entity_linker", config={"generate_empty_kb": {"@misc": "spacy_nedard.EmptyKB.v1"}})
report["kb"] = type(nlp.get_pipe("entity_linker").kb).__name__
print(json.dumps(report))
"""


def python(code, *arguments, cwd, **environment):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    pipe = subprocess.PIPE
    return subprocess.Popen(
        command, cwd=cwd, env=os.environ | environment, stdout=pipe, stderr=pipe, text=True
    )


def output(process):
    stdout, stderr = process.communicate()
    assert process.returncode == 0, stderr
    return stdout.strip(), stderr


def links(docs):
    return [[[ent.kb_id_, ent._.nedard_score] for ent in doc.ents] for doc in docs]


@pytest.fixture(scope="module")
def nlp(starter_index):
    nlp = spacy.blank("en")
    nlp.add_pipe("nedard_linker").add_entity("acme", "Acme Rockets", "maker of rockets")
    return nlp


@pytest.fixture(scope="module")
def report(nlp, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fresh")
    DocBin(docs=nlp.pipe(TEXTS), store_user_data=True).to_disk(folder / "docs.spacy")
    return json.loads(output(python(FRESH_PROCESS, "docs.spacy", cwd=folder))[0])


@pytest.fixture
def unwritable(tmp_path):
    """A path below a file: even root can make no folder there."""
    (tmp_path / "file").touch()
    return str(tmp_path / "file" / "folder")


def test_entry_points_need_no_import(report):
    assert (report["linked"], report["kb"]) == (["Q90", "Q142"], "IndexKB")


def test_other_spacy_programs_pay_for_no_heavy_import(report):
    assert set(report["blank"]) <= {"requests"}  # Older spaCy releases import it themselves.
    assert set(report["linking"]) - set(report["blank"]) == {"numba"}


def test_a_doc_bin_is_read_in_a_new_process(nlp, report):
    assert report["stored"] == links(nlp.pipe(TEXTS))


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_workers_give_the_same_links(nlp, start, monkeypatch):
    if start not in multiprocessing.get_all_start_methods():
        pytest.skip(f"This system cannot {start}.")
    monkeypatch.setattr(spacy.language, "mp", multiprocessing.get_context(start))
    expected = links(nlp.pipe(TEXTS))
    assert links(nlp.pipe(TEXTS, n_process=2, batch_size=2)) == expected
    assert expected[2][0][0] == "acme"


def test_an_install_with_nowhere_to_cache_compiled_code(starter_index, tmp_path, unwritable):
    ignore = shutil.ignore_patterns("__pycache__")
    copy = shutil.copytree(
        Path(spacy_nedard.__file__).parent, tmp_path / "spacy_nedard", ignore=ignore
    )
    for package in list(copy.rglob("__init__.py")):
        (package.parent / "__pycache__").touch()
    code = (
        "import spacy_nedard as s; "
        "print(s.Linker(method='prior').link('France', [(0, 6)])[0].kb_id, s.__file__)"
    )
    folders = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), unwritable)
    assert output(python(code, cwd=tmp_path, **folders))[0] == f"Q142 {copy / '__init__.py'}"


def test_an_unwritable_data_folder_gets_a_temporary_starter(unwritable, monkeypatch, caplog):
    monkeypatch.setenv("NEDARD_HOME", unwritable)
    for _ in range(2):
        assert Linker().link("France", [(0, 6)])[0].kb_id == "Q142"
    assert caplog.text.count("Building the starter") <= 1


def test_two_processes_build_the_starter_once(starter_index, tmp_path):
    code = "from spacy_nedard.locate import locate_index; print(locate_index('starter'))"
    processes = [python(code, cwd=tmp_path, NEDARD_HOME=str(tmp_path)) for _ in range(2)]
    paths, messages = zip(*map(output, processes), strict=True)
    assert "".join(messages).count("Building the starter") == 1
    assert paths[0] == paths[1]
    built = Linker(paths[0]).index.store
    built.verify()
    assert built.fingerprint == Linker(starter_index).index.store.fingerprint
