"""A frozen index of format 1, built from assets/wikipedia.xml and assets/wikidata.json.

Never build it again: it stands for the indexes that users have.
"""

import shutil
from pathlib import Path

import pytest

from spacy_nedard import Linker
from spacy_nedard.linking.methods import METHODS


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format1")
    shutil.unpack_archive(Path(__file__).with_name("format1.zip"), folder)
    return folder


def test_it_opens_whole(folder):
    linker = Linker(folder)
    linker.index.store.verify()
    assert linker.index.store.manifest["format"] == 1
    assert linker.entity("Q90").title == "Paris"


def test_it_links_raw_text(folder):
    links = Linker(folder).link("Paris is the capital of France.")
    assert [(link.text, link.kb_id) for link in links] == [("Paris", "Q90"), ("France", "Q142")]


@pytest.mark.parametrize("method", METHODS)
def test_every_method_links(folder, method):
    (link,) = Linker(folder, method, threshold=0).link("She flew to France.", [(12, 18)])
    assert link.kb_id == "Q142"
