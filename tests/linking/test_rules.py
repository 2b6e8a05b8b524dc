"""Pins, blocks and limits on types."""

import pickle

import pytest
from small_wikis import build, item, write_wiki

from spacy_nedard import Linker, NedardError

TEXT = "Paris is the capital of France."


@pytest.fixture
def linker(starter_index):
    return Linker()


def ids(linker, text):
    return [link.kb_id for link in linker.link(text)]


def scores(linker, text, end):
    (link,) = linker.link(text, [(0, end)], candidates=30)
    return {candidate.entity.id: candidate.score for candidate in link.candidates}


@pytest.mark.parametrize("method", ["hybrid", "prior", "v2", "combined", "tficf"])
def test_a_pin_wins_in_any_case_and_the_last_one_counts(starter_index, method):
    linker = Linker(method=method)
    linker.pin("Paris", "Q167646")
    linker.pin("PARIS", "Q47899")
    linker.pin("Paris", "Q830149")
    for one in (linker, pickle.loads(pickle.dumps(linker))):
        assert scores(one, TEXT, 5) == scores(one, TEXT.lower(), 5) == {"Q830149": 1}


@pytest.mark.parametrize("name", ["Zzyzx", "head office", "Jobs", "Shell", "HQ", "Site 7"])
def test_a_pinned_name_is_found(linker, name):
    linker.pin(name, "Q90")
    assert ids(linker, f"We called {name} today.") == ids(linker, f"{name} rang.") == ["Q90"]


@pytest.mark.parametrize("mention", ["Paris's", "Paris’s", "the Paris", "Paris Inc."])
def test_a_pin_holds_whatever_the_span_s_edges(linker, mention):
    linker.pin("Paris", "Q830149")
    assert scores(linker, f"{mention} mayor spoke.", len(mention)) == {"Q830149": 1}


def test_a_pin_leaves_other_names_alone(linker):
    linker.pin("McDonald", "Q90")
    linker.pin("Paris", "NIL")
    assert ids(linker, "Paris Hilton ate at McDonald's.") == ["Q47899", "Q38076"]
    assert ids(linker, TEXT) == ["Q142"] and linker.link(TEXT, [(0, 5)])[0].kb_id == "NIL"


def test_a_block_removes_one_candidate_and_overrules_a_pin(linker):
    before = scores(linker, TEXT, 5)
    linker.block("Q90")
    del before["Q90"]
    assert scores(linker, TEXT, 5) == before and ids(linker, TEXT) == ["Q142"]
    linker.pin("France", "Q90")
    assert ids(linker, "We toured France.") == []


@pytest.mark.parametrize(
    ("rule", "arguments", "message"),
    [
        ("pin", ["Paris", "Q0"], "'Q0'"),
        ("pin", ["?!", "Q90"], "a letter"),
        ("block", ["q90"], "'q90'"),
        ("limit_types", [[]], "None lifts"),
    ],
)
def test_a_bad_rule_changes_nothing(linker, rule, arguments, message):
    with pytest.raises(NedardError, match=message):
        getattr(linker, rule)(*arguments)
    assert linker.customisation() == Linker().customisation()


@pytest.fixture(scope="module")
def typed_index(tmp_path_factory):
    """Q10 (city) and Q11 (town) lead up to Q12, which stands in a cycle with Q13."""
    folder = tmp_path_factory.mktemp("typed")
    pages = {
        "Orla": "A city near [[Brem]] and [[Orla (singer)|Orla]].",
        "Brem": "A town near [[Orla]].",
        "Orla (singer)": "A singer from [[Orla]].",
    }
    items = [
        item(1, "Orla", P31=10),
        item(2, "Brem", P31=11),
        item(3, "Orla (singer)", P31=5),
        *(item(below, P279=above) for below, above in {10: 11, 11: 12, 12: 13, 13: 12}.items()),
    ]
    return build(folder / "index", write_wiki(folder, pages, items=items))


@pytest.mark.parametrize(
    ("types", "expected"),
    [
        ("Q10", {"Q1", "own"}),
        (["Q13"], {"Q1", "Q2", "own"}),
        (["Q5", "Q10"], {"Q1", "Q3", "own"}),
        (["boat"], {"own"}),
        (["Q99"], set()),
        (None, {"Q1", "Q2", "Q3", "own"}),
    ],
)
def test_types_reach_through_subclasses_and_leave_scores_alone(typed_index, types, expected):
    linker = Linker(typed_index)
    linker.add_entity("own", "Orla", types=["boat", "Q10"])
    before = scores(linker, "Orla", 4) | scores(linker, "Brem", 4)
    linker.limit_types("Q5")
    linker.limit_types(types)
    for one in (linker, pickle.loads(pickle.dumps(linker))):
        after = scores(one, "Orla", 4) | scores(one, "Brem", 4)
        assert after == {id: before[id] for id in expected}


def test_a_pin_overrules_types(typed_index):
    linker = Linker(typed_index)
    linker.limit_types("Q5")
    linker.pin("Brem", "Q2")
    assert scores(linker, "Brem", 4) == {"Q2": 1}


def test_an_index_with_no_types_refuses_a_limit(tmp_path):
    index = build(tmp_path / "index", write_wiki(tmp_path, {"Orla": "[[Brem]]", "Brem": "Town."}))
    with pytest.raises(NedardError, match="knows no types"):
        Linker(index).limit_types("Q5")
