"""Own entities on top of an index."""

import pickle
from itertools import product

import numpy as np
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_nedard import EntityRecord, Linker, NedardError
from spacy_nedard.linking import own
from spacy_nedard.linking.text import name_keys

TEXTS = {
    "pump": "We fitted a Verrow to lift water from wells.",
    "app": "Our salaries and taxes are paid through Verrow.",
    "Q597": "She flew to Alfacinha on Monday.",
}


@pytest.fixture
def linker(starter_index):
    return Linker()


def customise(linker):
    linker.add_entity("pump", "Verrow", "water pump for wells", types="device", url="https://p")
    linker.add_entity("app", "Verrow", "payroll software", context="salaries taxes")
    linker.add_entity("Q597", "Alfacinha")


def ids(linker, text):
    return [link.kb_id for link in linker.link(text)]


def test_namesakes_compete_by_context_and_an_indexed_id_gains_a_name(linker):
    customise(linker)
    assert [ids(linker, text) for text in TEXTS.values()] == [[id] for id in TEXTS]
    pump = linker.entity("pump")
    assert (pump.label, pump.types, pump.url) == ("Verrow", ("device",), "https://p")
    assert linker.entity("Q597").label == "Lisbon"


def test_aliases_surnames_and_lower_case_names(linker):
    assert ids(linker, "Restart kubeflux.") == []
    linker.add_entity("jd", "Jorun Dalsvik", "engineer", aliases="Dalsy", types=["Q5"])
    linker.add_entity("k", "kubeflux (tool)", "deployment tool")
    assert ids(linker, "The engineer Jorun Dalsvik spoke. Then Dalsvik left.") == ["jd"] * 2
    assert ids(linker, "Ask Dalsy to restart kubeflux.") == ["jd", "k"]


def test_weight_decides_where_context_does_not(linker):
    linker.add_entities(EntityRecord(str(n), "Verrow", weight=n) for n in [*range(300), 10**6])
    assert linker.link("Verrow", [(0, 6)], candidates=1)[0].candidates[0].entity.id == "1000000"


@pytest.mark.parametrize("way", ["disk", "bytes", "pickle"])
def test_entities_and_rules_are_saved(starter_index, tmp_path, way):
    nlp, copy = spacy.blank("en"), spacy.blank("en")
    component = nlp.add_pipe("nedard_linker")
    customise(component)
    component.pin("the old town", "Q90")
    component.block("Q45")
    if way == "disk":
        nlp.to_disk(tmp_path)
        copy = spacy.load(tmp_path)
    elif way == "bytes":
        copy.add_pipe("nedard_linker")
        copy.from_bytes(nlp.to_bytes())
    else:
        copy = pickle.loads(pickle.dumps(nlp))
    before, after = component.linker, copy.get_pipe("nedard_linker").linker
    assert after.customisation() == before.customisation()
    for text in [*TEXTS.values(), "We left Portugal for the old town."]:
        assert after.link(text, candidates=3) == before.link(text, candidates=3) != []


def test_the_index_and_other_linkers_are_untouched(linker):
    text = "Einstein saw a Verrow in Alfacinha."
    before = linker.link(text)
    customise(linker)
    assert linker.link(text) != before == Linker(linker.index).link(text)
    linker.index.store.verify()


def test_a_duplicate_adds_nothing(linker):
    linker.add_entity("a", "Verrow")
    for repeated in "ab":
        with pytest.raises(NedardError, match=f"'{repeated}' was already added"):
            linker.add_entities([EntityRecord("b", "Tamsk"), EntityRecord(repeated, "Other")])
    assert linker.entity("b") is None and linker.entity("a").label == "Verrow"


def test_a_table_is_added_whole_or_not_at_all(linker, tmp_path):
    table = tmp_path / "own.csv"
    table.write_text("id,name,weight\na,Verrow,1\nb,Tamsk,much\n")
    with pytest.raises(NedardError, match="own.csv.*3"):
        linker.add_entities(table)
    with pytest.raises(NedardError, match="EntityRecord"):
        linker.add_entities([EntityRecord("a", "Verrow"), {"id": "b", "name": "Tamsk"}])
    assert linker.customisation()["entities"] == []
    table.write_text("id,name,weight\na,Verrow,1\nb,Tamsk,2\n")
    linker.add_entities(str(table))
    assert [linker.entity(id).label for id in "ab"] == ["Verrow", "Tamsk"]


@pytest.mark.parametrize(
    "fields",
    [{"id": "NIL"}, {"id": 7}, {"name": " "}, {"weight": -1}, {"aliases": None}],
)
def test_a_bad_entity_is_refused(linker, fields):
    with pytest.raises(NedardError, match=next(iter(fields))):
        linker.add_entity(**{"id": "a", "name": "Verrow", **fields})
    assert linker.customisation()["entities"] == []


NAMES = ["Paris", "Ek", *map(" ".join, product(["Ann", "Bo"], ["Ek", "Lund"]))]
ROWS = st.tuples(st.sampled_from(NAMES), st.sampled_from([None, 0, 1, 50]), st.booleans())


@settings(max_examples=40)
@given(rows=st.lists(ROWS, max_size=20))
def test_it_does_not_matter_when_the_additions_were_used(starter_index, monkeypatch, rows):
    monkeypatch.setattr(own, "MAX_RECENT", 12)
    monkeypatch.setattr(own, "MAX_CANDIDATES", 4)
    eager = Linker()
    lazy, keys = Linker(eager.index), name_keys([*NAMES, "Ann", "Lund"], eager.index.characters)
    for number, (name, weight, used) in enumerate(rows):
        for linker in (eager, lazy):
            linker.add_entity(str(number), name, weight=weight, types="Q5")
        if used:
            eager.knowledge.match(keys)
    assert all(map(np.array_equal, eager.knowledge.match(keys), lazy.knowledge.match(keys)))
    assert eager.link(", ".join(NAMES)) == lazy.link(", ".join(NAMES))


def test_an_entity_s_profile_does_not_depend_on_what_is_added_with_it(linker):
    other = Linker(linker.index)
    records = [EntityRecord("a", "Verrow", "governs"), EntityRecord("b", "Tamsk", "government")]
    linker.add_entities(records[:1])
    other.add_entities(records)
    assert linker.knowledge.profiles()[1][0] == other.knowledge.profiles()[1][0]
