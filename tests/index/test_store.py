import errno
import json
import pickle
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_nedard import NedardError
from spacy_nedard.index.store import FORMAT, Store, write_manifest

MEASURED = {"sets": {"news": {"mentions": 4, "methods": {"prior": {"accuracy": 0.75}}}}}


def make_store(folder, start=0):
    folder.mkdir()
    np.save(folder / "large.npy", np.arange(start, start + 10_000))
    np.save(folder / "columns.npy", np.asfortranarray(np.arange(6.0).reshape(2, 3)))
    np.save(folder / "empty.npy", np.zeros((0, 3), np.int8))
    write_manifest(folder, {"language": "en"})
    return folder


@pytest.fixture
def folder(tmp_path):
    return make_store(tmp_path / "index")


@pytest.fixture
def other(tmp_path):
    return make_store(tmp_path / "other", start=7)


def flip(path, place):
    content = bytearray(path.read_bytes())
    content[place % len(content)] ^= 1
    path.write_bytes(content)


def naming(path, fault):
    return pytest.raises(NedardError, match=f"{re.escape(str(path))}'.* {fault}")


def test_arrays_are_read_only_views_of_the_files(folder):
    store = Store.open(folder)
    for name in ("large", "columns", "empty"):
        assert np.array_equal(store[name], np.load(folder / f"{name}.npy"))
        assert not store[name].flags.writeable and not store[name].flags.owndata


def test_a_missing_index_is_named(tmp_path):
    with naming(tmp_path / "enwki", "Build one"):
        Store.open(tmp_path / "enwki")


def test_a_missing_file_is_named(folder):
    (folder / "large.npy").unlink()
    with naming(folder / "large.npy", "is missing"):
        Store.open(folder)


@pytest.mark.parametrize("size", [0, 50, 80_000])
def test_a_cut_off_file_is_named(folder, size):
    path = folder / "large.npy"
    path.write_bytes(path.read_bytes()[:size])
    with naming(path, f"has {size:,} bytes"):
        Store.open(folder)


def test_another_index_s_file_of_the_same_size_is_named(folder, other):
    shutil.copy(other / "large.npy", folder)
    with naming(folder / "large.npy", "belongs to another index"):
        Store.open(folder)


@pytest.mark.parametrize(
    "content", [b"", b"[]", b'{"name": "an app"}', b'{"format": "x"}', b"\xff"]
)
def test_a_foreign_manifest_is_named(folder, content):
    (folder / "manifest.json").write_bytes(content)
    with naming(folder / "manifest.json", "is not the manifest of an index"):
        Store.open(folder)


def test_an_edited_manifest_is_named(folder):
    path = folder / "manifest.json"
    path.write_text(path.read_text().replace('"en"', '"de"'))
    with naming(path, "is damaged"):
        Store.open(folder)


def test_a_newer_format_asks_for_an_upgrade(folder):
    (folder / "manifest.json").write_text(json.dumps({"format": FORMAT + 1}))
    with naming(folder / "manifest.json", "Upgrade spacy_nedard"):
        Store.open(folder)


@settings(max_examples=40)
@given(st.sampled_from(["large.npy", "columns.npy", "empty.npy"]), st.integers(0, 100_000))
def test_verify_finds_any_flipped_bit(folder, name, place):
    flip(folder / name, place)
    with naming(folder / name, "is damaged"):
        Store.open(folder).verify()
    flip(folder / name, place)
    Store.open(folder).verify()


def test_a_replaced_index_stays_readable_and_is_saved_as_it_was(folder, other):
    store = Store.open(folder)
    Store.open(other).save(folder)
    assert (store["large"][0], Store.open(folder)["large"][0]) == (0, 7)
    assert pickle.loads(pickle.dumps(store))["large"][0] == 0
    store.save(folder)
    assert Store.open(folder).fingerprint == store.fingerprint


def test_a_pickle_refuses_an_index_that_was_replaced_since(folder, other):
    pickled = pickle.dumps(Store.open(folder))
    Store.open(other).save(folder)
    with naming(folder, "was replaced"):
        pickle.loads(pickled)


def test_a_full_disk_leaves_the_old_index_whole(folder, other, monkeypatch):
    def fail(path, content):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fail)
    with pytest.raises(NedardError, match="disk is full"):
        Store.open(other).save(folder)
    assert Store.open(folder)["large"][0] == 0
    assert sorted(path.name for path in folder.parent.iterdir()) == ["index", "other"]


def test_cut_off_bytes_are_refused(folder):
    with pytest.raises(NedardError, match="cut off"):
        Store.from_bytes(Store.open(folder).to_bytes()[:-100])


def test_the_evaluation_travels_and_holds_for_its_own_build_only(folder, other, tmp_path):
    (folder / "evaluation.json").write_text(json.dumps(MEASURED))
    Store.from_bytes(Store.open(folder).to_bytes()).save(tmp_path / "copy")
    assert Store.open(tmp_path / "copy").evaluation["sets"] == MEASURED["sets"]
    shutil.copy(tmp_path / "copy/evaluation.json", other)
    assert Store.open(other).evaluation is None


@pytest.mark.parametrize(
    "content", ["", "[]", '{"sets": {}}', '{"sets": {"news": {"methods": 3}}}']
)
def test_a_damaged_evaluation_counts_as_none(folder, content):
    (folder / "evaluation.json").write_text(content)
    assert Store.open(folder).evaluation is None
